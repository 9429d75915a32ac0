import { advice, option, type Message } from '../../../../base/advice'
import { parseSheetRows, UnclosedQuote, type SheetRow } from '../../../../base/reading/sheet'
import { foldName } from '../../../../base/text'
import { holdsEntry, isEntry, resemblesAddress } from '../entry'
import { isName } from '../network'
import { readActionFromWord, combineActions, VerdictTally } from './action-words'
import { buildChoicesHint, differByFamily, FORMULA_GUARD, ColumnLayout, namesAddress, namesNote } from './columns'
import {
  readNonBlankLines,
  LONGEST_ROW,
  NotAList,
  type SourceAction,
  type ParsedLine,
  type FormatReadOptions,
  type SourceRow,
} from './row'

/** The address columns to read. With `end`, the single column in `taken` holds the start of a range. */
interface Choice {
  taken: number[]
  end?: number
}

const SAMPLED_ROWS = 1000
const MAX_COLUMNS = 500
/** Matches a cell that starts with `#` but is not a comment: a row number, or a spreadsheet's error value. */
const HASH_VALUE = /^#(\d+|N\/A|[A-Z][A-Z/0]+[!?])$/
const AS_RANGES = advice`If each row is a range from its first address to its second, pass ${option('inputFormat', 'ranges')}.`

const isData = (row: SheetRow): boolean => !isCommentRow(row) && row.cells.some(holdsEntry)

function isCommentRow({ cells }: SheetRow): boolean {
  return (
    cells.every((cell) => cell.trim() === '') ||
    (/^\s*(#|\/\/ )/.test(cells[0] ?? '') && !HASH_VALUE.test(cells[0] ?? ''))
  )
}

/**
 * Finds the header: the nearest row above the data that names an address column, or else that is as wide as the data.
 */
function findHeader(
  above: SheetRow[],
  firstData: SheetRow | undefined,
  wanted: readonly string[],
): SheetRow | undefined {
  const namesWantedColumn = (cell: string): boolean =>
    namesAddress(cell) || wanted.some((name) => name !== '*' && foldName(name) === foldName(cell))
  const fits = (row: SheetRow): boolean => row.cells.length === firstData?.cells.length
  const worded = above.filter(({ cells }) => !cells.some((cell) => resemblesAddress(cell) || isName(cell.trim())))
  // A header may be wider than the data, because spreadsheets omit empty cells at the end of a row.
  const isWider = (row: SheetRow): boolean => row.cells.filter(Boolean).length > (firstData?.cells.length ?? Infinity)
  return (
    worded.findLast((row) => row.cells.some(namesWantedColumn) && (!isCommentRow(row) || fits(row))) ??
    worded.findLast((row) => (fits(row) || isWider(row)) && !isCommentRow(row))
  )
}

/** Finds the columns whose values show that they are actions, such as `pass` and `block` in a firewall's log. */
function findVerdictColumns(data: readonly SheetRow[]): number[] {
  const tallies: VerdictTally[] = []
  for (const { cells } of data)
    for (const [at, cell] of cells.slice(0, MAX_COLUMNS).entries()) (tallies[at] ??= new VerdictTally()).add(cell)
  return tallies.flatMap((tally, at) => (tally.isActionColumn ? at : []))
}

function chooseColumns(layout: ColumnLayout, data: SheetRow[], wanted: readonly string[], asRanges: boolean): Choice {
  const { names } = layout
  const width = Math.max(names.length, ...data.map(({ cells }) => cells.length))
  if (width > MAX_COLUMNS) throw new NotAList(`has more than ${MAX_COLUMNS} columns`, 'Put one address on each line.')
  const all = Array.from({ length: width }, (_, at) => at)
  const nameOf = (at: number): string => names[at]?.trim() ?? ''
  const label = (at: number): string => (nameOf(at) ? `"${nameOf(at)}"` : String(at + 1))
  const findColumn = (name: string): number => {
    const named = foldName(name) ? names.findIndex((other) => foldName(other) === foldName(name)) : -1
    return named === -1 && /^\d+$/.test(name) ? Number(name) - 1 : named
  }
  const countsBy = (test: (cell: string) => boolean): number[] =>
    all.map((at) => data.filter(({ cells }) => test(cells[at] ?? '')).length)
  const bare = countsBy(isEntry)
  const counts = countsBy(holdsEntry)
  const filled = all.filter((at) => counts[at] && !namesNote(nameOf(at)))

  const chosen = wanted.flatMap((name) => {
    if (name === '*') return filled
    if (all.includes(findColumn(name))) return [findColumn(name)]
    throw new NotAList(`has no column "${name}"`, `Its columns are: ${all.map(label).join(', ')}.`)
  })
  const [start, end] = (asRanges && chosen.length > 0 ? undefined : layout.findRangeColumns(filled)) ?? []
  if (start !== undefined && end !== undefined && wanted.every((name) => name === '*')) return { taken: [start], end }
  if (asRanges) {
    const [first = 0, last = filled.find((at) => at > first)] = chosen.length > 0 ? chosen : filled
    if (last !== undefined) return { taken: [first], end: last }
    throw new NotAList('has no two columns of addresses to read as ranges', 'Let astra detect the format instead.')
  }
  if (chosen.length > 0) return { taken: [...new Set(chosen)] }

  const addressColumns = all.filter((at) => namesAddress(nameOf(at)))
  // A column with only an occasional address is not an address column.
  const mostly = (by: number[]): number[] => filled.filter((at) => by[at] && by[at] * 2 >= Math.max(...by))
  const tiers = [
    addressColumns.filter((at) => bare[at]),
    addressColumns.filter((at) => counts[at]),
    mostly(bare),
    mostly(counts),
    addressColumns,
  ]
  const taken = tiers.find((columns) => columns.length > 0) ?? [0]
  if (differByFamily(taken.map(nameOf))) return { taken }
  if (taken.length === 1 || filled.length === 0) return { taken: taken.slice(0, 1) }
  const formatColumn = (at: number): string =>
    nameOf(at) && findColumn(nameOf(at)) === at ? nameOf(at) : String(at + 1)
  const ascends = data.every(({ cells }) => isEntry(taken.map((at) => cells[at]).join('-')))
  throw new NotAList(`is ambiguous: columns ${taken.map(label).join(' and ')} each hold addresses`, [
    ...(ascends ? [AS_RANGES] : []),
    ...buildChoicesHint(taken.map((at) => ({ columns: [formatColumn(at)], count: counts[at] ?? 0 }))),
    ...(data.length >= SAMPLED_ROWS ? ['The counts are those of the first 1,000 rows.'] : []),
  ])
}

/** Reads the start of a table: the rows above the first address, and a sample of the rows from there on. */
function readHead(rows: Iterator<SheetRow>): { above: SheetRow[]; below: SheetRow[] } {
  const above: SheetRow[] = []
  const below: SheetRow[] = []
  for (let next = rows.next(); !next.done; next = rows.next()) {
    const part = below.length > 0 || isData(next.value) ? below : above
    if (part.push(next.value) >= (part === below ? SAMPLED_ROWS : 100 * SAMPLED_ROWS)) break
  }
  return { above, below }
}

function* readRows(
  content: string,
  delimiter: string,
  options: FormatReadOptions,
  asRanges: boolean,
): Generator<SourceRow> {
  const rest = parseSheetRows(content, delimiter)
  const { above, below } = readHead(rest)
  const header = findHeader(above, below[0], options.columns)
  const names = header?.cells ?? []
  const heading = names.join(delimiter)
  const data = below.filter(isData)
  const layout = new ColumnLayout(names, options.now, findVerdictColumns(data))
  const { taken, end } = chooseColumns(layout, data, options.columns, asRanges)
  const firstLine = (header ?? below[0])?.line ?? 0
  const [typeAt, noteAt] = ['type', 'note'].map((name) => names.map(foldName).indexOf(name))
  // If the header has a space after each separator, the same space is removed from every cell.
  const lead = names[1]?.startsWith(' ') ? /^ +/ : ''
  const secondAddress: Message[] = [advice`Choose a column by its number, such as ${option('column', '1')}.`, AS_RANGES]

  /** Returns the action word in any cell. In a note column, a word such as "captcha" is a reason and not an action. */
  function readActionWord(cell: string, at: number): SourceAction | undefined {
    const action = at === noteAt ? undefined : readActionFromWord(cell)
    return action === 'other' && namesNote(names[at] ?? '') ? undefined : action
  }

  function read(row: SheetRow, text: string): ParsedLine[] {
    if (header && text === heading) return [{ ignored: 'the header' }]
    const cells = row.cells.map((cell) => cell.replace(lead, '').replace(FORMULA_GUARD, ''))
    const address = cells[taken[0] ?? 0] ?? ''
    if (row.line < firstLine && !resemblesAddress(address) && !isName(address.trim())) return [{ ignored: 'a title' }]
    if (!header && end === undefined && options.columns.length === 0 && cells.filter(isEntry).length > 1)
      return [{ rejected: 'it has a second address, and no header says which to take', hint: secondAddress }]
    const readings = layout.read(cells, names.length === 1 ? cells.map((_, at) => at) : taken, end)
    // Without a type column, or when a row's cells do not line up with the header, "allow" counts in any cell.
    if (typeAt === -1 || cells.length !== names.length)
      for (const reading of readings)
        if ('entries' in reading && (reading.action ?? 'unknown') === 'unknown')
          reading.action = combineActions([reading.action, ...cells.map(readActionWord)])
    return readings.length > 0 ? readings : [{ rejected: 'its address cell is empty' }]
  }

  for (const part of [above, below, rest])
    for (const row of part) {
      const { line, cells } = row
      const text = cells.join(delimiter)
      if (isCommentRow(row)) yield { line, text, body: '', readings: [{ ignored: 'a comment or an empty row' }] }
      else yield { line, text, body: layout.withoutNotes(cells), readings: read(row, text) }
    }
}

export function* readTable(
  content: string,
  delimiter: string,
  options: FormatReadOptions,
  asRanges: boolean,
): Generator<SourceRow> {
  for (const { line, text } of readNonBlankLines(content))
    if (text.length > LONGEST_ROW)
      throw new NotAList(`has a row that is too long, at line ${line}`, 'Put one address on each line.')
  try {
    yield* readRows(content, delimiter, options, asRanges)
  } catch (error) {
    if (!(error instanceof UnclosedQuote)) throw error
    throw new NotAList(error.message, 'Correct it, or check that the download finished.', { suggestScan: true })
  }
}
