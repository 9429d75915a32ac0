import { CsvError, parse } from 'csv-parse/sync'
import { isEntry, resemblesAddress } from '../entry'
import { isName } from '../network'
import { columnsOf, foldName, FORMULA_GUARD, namesAddress, typeAmong, withLength } from './columns'
import { LONGEST_ROW, MAX_ENTRIES, tooManyEntries } from './limits'
import { linesOf, NotAList, type Reading, type Row } from './row'

interface TableRow {
  line: number
  cells: string[]
}

const SAMPLED_ROWS = 1000
const MAX_COLUMNS = 500
/** Room for a title, a header and comments above the longest list. */
const MAX_ROWS = MAX_ENTRIES + 1000

function splitRows(content: string, delimiter: string, relaxed: boolean): TableRow[] {
  const rows: TableRow[] = []
  parse(content, {
    delimiter,
    record_delimiter: '\n',
    relax_column_count: true,
    relax_quotes: relaxed,
    skip_empty_lines: true,
    ltrim: relaxed,
    on_record: (cells: string[], { lines }) => {
      const line = lines - (cells.join('').match(/\n/g)?.length ?? 0)
      // Among stray quotes, a cell that runs over lines has more likely swallowed the rows below it.
      if (relaxed && line < lines) throw brokenQuote(line)
      if (rows.push({ line, cells }) > MAX_ROWS) throw tooManyEntries()
      return null
    },
  })
  return rows
}

function brokenQuote(line: unknown): NotAList {
  return new NotAList(
    `has a quote that is not closed, at or above line ${String(line)}`,
    'Correct it, or check that the download finished.',
  )
}

function rowsOf(content: string, delimiter: string, relaxed: boolean = false): TableRow[] {
  try {
    return splitRows(content, delimiter, relaxed)
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    if (relaxed) throw brokenQuote(error.lines)
    return rowsOf(content, delimiter, true)
  }
}

function isRemark({ cells }: TableRow): boolean {
  return cells.every((cell) => cell.trim() === '') || (/^\s*#/.test(cells[0] ?? '') && !/^#\d+$/.test(cells[0] ?? ''))
}

/** The nearest row above the data that names an address column, else the nearest that is as wide as the data. */
function headerAmong(
  above: readonly TableRow[],
  firstData: TableRow | undefined,
  wanted?: string,
): TableRow | undefined {
  const tells = (cell: string): boolean => namesAddress(cell) || foldName(cell) === foldName(wanted ?? 'ip')
  const fits = (row: TableRow): boolean => row.cells.length === firstData?.cells.length
  const worded = above.filter(({ cells }) => !cells.some((cell) => resemblesAddress(cell) || isName(cell.trim())))
  return (
    worded.findLast((row) => row.cells.some(tells) && (!isRemark(row) || fits(row))) ??
    worded.findLast((row) => fits(row) && !isRemark(row))
  )
}

function chooseColumn(names: readonly string[], data: readonly TableRow[], wanted: string | undefined): number {
  const width = Math.max(names.length, ...data.map(({ cells }) => cells.length))
  if (width > MAX_COLUMNS) throw new NotAList(`has more than ${MAX_COLUMNS} columns`, 'Put one address on each line.')
  const all = Array.from({ length: width }, (_, at) => at)
  const label = (at: number): string => (names[at]?.trim() ? `"${names[at].trim()}"` : String(at + 1))
  if (wanted !== undefined) {
    const named = names.findIndex((name) => foldName(name) === foldName(wanted))
    const at = named === -1 && /^\d+$/.test(wanted) ? Number(wanted) - 1 : named
    if (at >= 0 && at < width) return at
    throw new NotAList(`has no column "${wanted}"`, `Its columns are: ${all.map(label).join(', ')}.`)
  }
  const counts = all.map((at) => data.filter(({ cells }) => isEntry(cells[at] ?? '')).length)
  const filled = all.filter((at) => counts[at])
  const told = all.filter((at) => namesAddress(names[at] ?? ''))
  const toldAndFilled = told.filter((at) => counts[at])
  // A note that happens to be an address here and there does not make a column of addresses.
  const mostly = filled.filter((at) => (counts[at] ?? 0) * 2 >= Math.max(...counts))
  const isNote = (at: number): boolean => /^(notes?|comments?|description)$/.test(foldName(names[at] ?? ''))
  const unnamed = mostly.filter((at) => !isNote(at))
  const candidates = [toldAndFilled, unnamed, told].find((columns) => columns.length > 0) ?? []
  if (candidates.length <= 1 || filled.length === 0) return candidates[0] ?? 0
  throw new NotAList(
    `is ambiguous: columns ${candidates.map(label).join(' and ')} each hold addresses`,
    'Choose one with --column, by its name or its number.',
  )
}

export function* readTable(content: string, delimiter: string, wanted: string | undefined): Generator<Row> {
  for (const { line, text } of linesOf(content))
    if (text.length > LONGEST_ROW)
      throw new NotAList(`has a row that is too long, at line ${line}`, 'Put one address on each line.')
  const rows = rowsOf(content, delimiter)
  const isData = (row: TableRow): boolean => !isRemark(row) && row.cells.some(isEntry)
  const firstData = rows.find(isData)
  const above = rows.slice(0, firstData ? rows.indexOf(firstData) : SAMPLED_ROWS)
  const header = headerAmong(above, firstData, wanted)
  const names = header?.cells ?? []
  const column = chooseColumn(names, rows.slice(above.length, above.length + SAMPLED_ROWS).filter(isData), wanted)
  const places = new Map(names.map((name, at) => [foldName(name), at]))
  // Where the header has a space after each separator, that space is no part of any cell.
  const lead = names[1]?.startsWith(' ') ? /^ +/ : ''

  function read(row: TableRow): Reading {
    const { cells, line } = row
    const address = cells[column] ?? ''
    if (row === header || (header && cells.join() === names.join())) return { ignored: 'the header' }
    if (isRemark(row)) return { ignored: 'a comment or an empty row' }
    const isAbove = line < ((header ?? firstData)?.line ?? 0)
    if (isAbove && !resemblesAddress(address) && !isName(address.trim())) return { ignored: 'a title' }
    if (address.trim() === '') return { rejected: 'its address cell is empty' }
    if (names.length === 1) return { entries: cells.filter((cell) => cell.trim() !== '') }
    if (!header && wanted === undefined && cells.filter(isEntry).length > 1)
      return { rejected: 'it has a second address, and no header says which to take; choose one with --column' }
    const field = (name: string): string | undefined =>
      cells[places.get(name) ?? -1]?.replace(lead, '').replace(FORMULA_GUARD, '')
    const columns = columnsOf(field)
    // With no header to go by, or a row that has slipped out of its columns, "allow" counts wherever it stands.
    if (!columns.type && (!places.has('type') || cells.length !== names.length))
      columns.type = typeAmong(cells.filter((_, at) => at !== places.get('note')))
    return { entries: [withLength(address, field)], columns }
  }
  for (const row of rows) yield { line: row.line, text: row.cells.join(delimiter), reading: read(row) }
}
