// The bundle gives Ink this in place of string-width, which is slow to load and which a frame of plain text and box
// lines has no need of.
import { widthOf } from '../../src/present/kit/width'

// eslint-disable-next-line no-control-regex
const STYLES = /\x1b\[[\d;]*m/g

export default function quickWidth(line: string): number {
  return widthOf(line.replace(STYLES, ''))
}
