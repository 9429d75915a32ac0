// Ink assembles a frame character by character, which is most of the cost of a key press. This replacement joins whole
// lines, and cuts a line only where a later line covers part of it.
import Output from '../../node_modules/ink/build/output.js'
import { splitGraphemes, ONE_CELL, measureWidth } from '../../src/present/kit/width'
import quickWidth from './quick-width'

type Transformer = (line: string, index: number) => string

type Operation =
  { type: 'write'; x: number; y: number; text: string; transformers: Transformer[] } | { type: 'clip' | 'unclip' }

interface Piece {
  x: number
  end: number
  line: string
}

// eslint-disable-next-line @typescript-eslint/unbound-method
export const slowGet = Output.prototype.get

// eslint-disable-next-line no-control-regex
const STYLE = /(\x1b\[[\d;]*m)/

/**
 * Returns the part of a piece between two columns. Every style code is kept, so that the styles stay balanced. Half of
 * a wide character becomes a space.
 */
function crop(piece: Piece, from: number, to: number): Piece[] {
  const x = Math.max(piece.x, from)
  const end = Math.min(piece.end, to)
  if (x >= end) return []
  if (x === piece.x && end === piece.end) return [piece]
  let column = piece.x
  const cropText = (text: string): string => {
    const start = column
    const isNarrow = ONE_CELL.test(text)
    column += isNarrow ? text.length : measureWidth(text)
    if (isNarrow) return text.slice(Math.max(0, x - start), Math.max(0, end - start))
    const visible = Math.min(column, end) - Math.max(start, x)
    return visible === column - start ? text : ' '.repeat(Math.max(0, visible))
  }
  const cropRun = (run: string): string => (ONE_CELL.test(run) ? [run] : splitGraphemes(run)).map(cropText).join('')
  const parts = piece.line.split(STYLE).map((part, index) => (index % 2 === 1 ? part : cropRun(part)))
  return [{ x, end, line: parts.join('') }]
}

function joinRow(pieces: readonly Piece[], width: number): string {
  let visible: Piece[] = []
  for (const piece of pieces) {
    const uncovered = visible.flatMap((below) => [...crop(below, 0, piece.x), ...crop(below, piece.end, width)])
    visible = [...uncovered, ...crop(piece, 0, width)]
  }
  let row = ''
  let column = 0
  for (const { x, end, line } of visible.toSorted((a, b) => a.x - b.x)) {
    row += ' '.repeat(x - column) + line
    column = end
  }
  return row.trimEnd()
}

Output.prototype.get = function (this: Output): ReturnType<Output['get']> {
  const rows = Array.from({ length: this.height }, (): Piece[] => [])
  for (const operation of Reflect.get(this, 'operations') as Operation[]) {
    if (operation.type !== 'write') return slowGet.call(this)
    const { x, y, text, transformers } = operation
    for (const [index, plain] of text.split('\n').entries()) {
      const line = transformers.reduce((sofar, transform) => transform(sofar, index), plain)
      if (line !== '') rows[y + index]?.push({ x, end: x + quickWidth(line), line })
    }
  }
  return { output: rows.map((pieces) => joinRow(pieces, this.width)).join('\n'), height: rows.length }
}

export default Output
