// Turns blocks into lines that fit a width. This module escapes all text, for both the commands and the interface.
import { escapeControls } from '../../base/text'
import { textOf, type Block, type Span, type Styled, type TableColumn, type Tone } from './document'
import { takeWidth, maxLengthForWidth, pad, truncate, measureWidth } from './width'

/** A line of text that is escaped and fits the requested width. */
export type Line = Styled[]

const GAP = 2
const NARROWEST_CELL = 6

export function safe(span: Span): Styled {
  return typeof span === 'string' ? { text: escapeControls(span) } : { ...span, text: escapeControls(span.text) }
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, span) => sum + measureWidth(span.text), 0)
}

/** Puts spans on one line, and truncates the line with an ellipsis if it exceeds the width. */
export function clip(spans: readonly Span[], width: number): Line {
  const line: Line = []
  let room = width
  for (const span of spans.map(safe)) {
    const text = truncate(span.text, room)
    line.push({ ...span, text })
    if (text !== span.text) break
    room -= measureWidth(text)
  }
  return line
}

/** Lays out blocks as lines. `width` is Infinity when the output goes to a pipe. */
export function layout(blocks: readonly Block[], width: number): Line[] {
  return blocks.flatMap((block) => {
    if (typeof block === 'string') return wrap([block], width)
    if (block.kind === 'text') return wrap(block.spans, width, block.indent, block.hanging)
    if (block.kind === 'grid') return layoutGrid(block, width)
    return block.kind === 'fields' ? layoutFields(block.rows, width) : layoutTable(block, width)
  })
}

function wrap(spans: readonly Span[], width: number, indent: number = 0, hanging: number = 0): Line[] {
  const margin = (size: number): Styled => ({ text: ' '.repeat(Math.min(size, Math.floor(width / 2))) })
  let line: Line = [margin(indent)]
  if (width === Infinity) return [[...line, ...spans.map(safe)]]
  const lines = [line]
  let used = lineWidth(line)
  let empty = true
  const startLine = (): void => {
    lines.push((line = [margin(indent + hanging)]))
    used = lineWidth(line)
    empty = true
  }
  for (const span of spans.map(safe)) {
    for (let [word] of span.text.matchAll(/ +|[^ ]+/g)) {
      const size = word.length > maxLengthForWidth(width) ? Infinity : measureWidth(word)
      if (used + size > width) {
        if (word.startsWith(' ')) {
          used = width
          continue
        }
        // A word that is longer than a whole line starts on the current line and is split.
        if (!empty && (used >= width - 1 || size <= width - indent - hanging)) startLine()
        for (let start = takeWidth(word, width - used); start !== word; start = takeWidth(word, width - used)) {
          if (start === '' && empty) return lines
          line.push({ ...span, text: start })
          word = word.slice(start.length)
          startLine()
        }
      }
      const last = line.at(-1)
      if (last && !empty && last.tone === span.tone && last.bold === span.bold) last.text += word
      else line.push({ ...span, text: word })
      used += measureWidth(word)
      empty = false
    }
  }
  return lines
}

function layoutFields(rows: [string, Span | null | undefined][], width: number): Line[] {
  const filled = rows.flatMap(([label, value]) =>
    value && safe(value).text ? [{ label: escapeControls(label), value }] : [],
  )
  const labelWidth = Math.max(0, ...filled.map(({ label }) => measureWidth(label))) + GAP
  return filled.flatMap(({ label, value }) =>
    wrap([{ text: pad(label, labelWidth), tone: 'muted' }, value], width, 0, labelWidth),
  )
}

function layoutTable({ columns, rows, indent = 0 }: Extract<Block, { kind: 'table' }>, width: number): Line[] {
  const inRow = <T>(cells: readonly T[]): T[] => cells.filter((_, at) => !columns[at]?.isBelow)
  const beside = inRow(columns)
  const widths = fitColumns(beside, rows.map(inRow), width - indent)
  const layoutRow = (cells: Span[]): Line => [{ text: ' '.repeat(indent) }, ...tableRow(beside, widths, inRow(cells))]
  const layoutBelow = (cells: Span[]): Line[] =>
    columns.flatMap(({ header, isBelow }, at) => {
      const cell = cells[at] ?? ''
      if (!isBelow || textOf(cell) === '') return []
      return wrap([{ text: `${header}: `, tone: 'muted' }, cell], width, indent + (widths[0] ?? 0) + GAP)
    })
  const header = columns.map((column): Span => ({ text: column.header.toUpperCase(), tone: 'muted' }))
  return [layoutRow(header), ...rows.flatMap((cells) => [layoutRow(cells), ...layoutBelow(cells)])]
}

/** Lays out a grid with wrapping cells. If the columns would be too narrow, each row becomes a paragraph. */
function layoutGrid({ rows, indent }: Extract<Block, { kind: 'grid' }>, width: number): Line[] {
  const texts = rows.map((row) => row.map((cell) => cell.map((span) => safe(span).text).join('')))
  const columns = (texts[0] ?? []).map(() => ({ header: '  ' }))
  if (columns.length * (NARROWEST_CELL + GAP) > width - indent)
    return rows.flatMap((row) =>
      wrap(
        row.flatMap((cell, at) => (at > 0 ? [' | ', ...cell] : cell)),
        width,
        indent,
        GAP,
      ),
    )
  const widths = fitColumns(columns, texts, width - indent)
  const margin = { text: ' '.repeat(indent) }
  const [header = [], ...body] = rows.map((row) => {
    const cells = widths.map((room, at) => wrap(row[at] ?? [], room))
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, at): Line => {
      const parts = cells.flatMap((cell, column) => {
        const gap = column === cells.length - 1 ? 0 : (widths[column] ?? 0) + GAP - lineWidth(cell[at] ?? [])
        return [...(cell[at] ?? []), { text: ' '.repeat(Math.max(0, gap)) }]
      })
      return [margin, ...parts]
    })
  })
  const rule: Styled = { text: widths.map((room) => '─'.repeat(room)).join(' '.repeat(GAP)), tone: 'muted' }
  return [...header, [margin, rule], ...body.flat()]
}

/** Returns the width of each column. A width of zero means that the column is dropped. */
export function fitColumns(
  columns: readonly TableColumn[],
  rows: readonly (readonly Span[])[],
  width: number,
): number[] {
  const sizes = columns.map((column, index) => {
    const natural = rows.reduce(
      (most, row) => Math.max(most, measureWidth(safe(row[index] ?? '').text.slice(0, 500))),
      column.header.length,
    )
    return { column, width: natural, least: Math.min(natural, column.shrinkTo ?? natural) }
  })
  const total = (key: 'width' | 'least'): number =>
    sizes.reduce((sum, size) => sum + (size.width > 0 ? size[key] + GAP : 0), -GAP)
  for (const size of sizes.toReversed()) if (size.column.optional && total('least') > width) size.width = 0
  // The widest column shrinks first. Optional columns shrink to their minimum, then the other columns do, and finally
  // any column shrinks below its minimum.
  const floors: ((size: (typeof sizes)[number]) => number)[] = [
    ({ column, least }) => (column.optional ? least : Infinity),
    ({ least }) => least,
    () => 0,
  ]
  for (const floor of floors) {
    while (total('width') > width) {
      const [widest] = sizes.filter((size) => size.width > floor(size)).sort((a, b) => b.width - a.width)
      if (!widest) break
      widest.width--
    }
  }
  return sizes.map((size) => size.width)
}

export function tableRow(columns: readonly TableColumn[], widths: readonly number[], cells: readonly Span[]): Line {
  const last = widths.findLastIndex((width) => width > 0)
  return widths.flatMap((width, index) => {
    if (width === 0) return []
    const cell = safe(cells[index] ?? '')
    const align = columns[index]?.align
    const text = truncate(cell.text, width)
    return index === last
      ? [{ ...cell, text: align ? pad(text, width, align) : text }]
      : [{ ...cell, text: pad(text, width, align) + ' '.repeat(GAP) }]
  })
}

// Most tones use the terminal's own palette, so that they are readable on both light and dark backgrounds. Yellow,
// orange and blue are fixed mid-tones, because a palette's yellow is often unreadable on white and its blue on black.
const CODES: Record<Tone, string> = {
  critical: '1;31',
  danger: '31',
  caution: '38;5;166',
  warn: '38;5;136',
  good: '32',
  active: '38;5;68',
  code: '35',
  accent: '36',
  muted: '2',
}

/** Converts a laid-out line to a string, with colour codes if `colour` is set. */
export function paint(line: readonly Styled[], colour: boolean, tones: Record<Tone, string> = CODES): string {
  return line
    .map(({ text, tone, bold }) => {
      const codes = [...(bold ? ['1'] : []), ...(tone ? tones[tone].split(/(?<=^1);/) : [])]
      return colour && text && codes.length > 0
        ? `${codes.map((code) => `\x1b[${code}m`).join('')}${text}\x1b[39m\x1b[22m`
        : text
    })
    .join('')
}

export function wantsColour(env: NodeJS.ProcessEnv, isTerminal: boolean, allowed: boolean): boolean {
  return allowed && isTerminal && !env.NO_COLOR && env.TERM !== 'dumb'
}
