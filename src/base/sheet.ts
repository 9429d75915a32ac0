// CSV as spreadsheets save it.
import { CsvError, parse } from 'csv-parse/sync'
import { rawLinesOf } from './text'

export interface SheetRow {
  line: number
  cells: string[]
}

export class UnclosedQuote extends Error {
  constructor(line: unknown) {
    super(`has a quote that is not closed, at or above line ${String(line)}`)
  }
}

/** Each row is packed as JSON, since a million arrays of cells would take five times the memory. */
function packedRows(text: string, delimiter: string, relaxed: boolean = false): string[] {
  const rows: string[] = []
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: relaxed,
      skip_empty_lines: true,
      ltrim: relaxed,
      on_record: (cells: string[], { lines }) => {
        const line = lines - (cells.join('').match(/\n/g)?.length ?? 0)
        // Among stray quotes, a cell that runs over lines has more likely swallowed the rows below it.
        if (relaxed && line < lines) throw new UnclosedQuote(line)
        rows.push(JSON.stringify({ line, cells }))
        return null
      },
    })
    return rows
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    if (relaxed) throw new UnclosedQuote(error.lines)
    return packedRows(text, delimiter, true)
  }
}

/** The rows of a text whose lines end in `\n`, one at a time. */
export function* sheetRows(text: string, delimiter: string): Generator<SheetRow> {
  // A sheet that was once formatted to its end is saved with a million empty rows.
  let end = text.length
  while (end > 0 && `${delimiter} \n`.includes(text.charAt(end - 1))) end--
  const filled = text.slice(0, `${text}\n`.indexOf('\n', end))
  if (filled.includes('"')) for (const row of packedRows(filled, delimiter)) yield JSON.parse(row) as SheetRow
  else for (const { line, text: row } of rawLinesOf(filled)) yield { line, cells: row.split(delimiter) }
}
