// Replaces string-width for Ink. That package is slow to load, and a frame of plain text and box lines does not need
// it.
import { measureWidth } from '../../src/present/kit/width'

// eslint-disable-next-line no-control-regex
const STYLES = /\x1b\[[\d;]*m/g

export default function quickWidth(line: string): number {
  return measureWidth(line.replace(STYLES, ''))
}
