// Reads CSV in the forms that spreadsheets save.
import { CsvError, parse } from 'csv-parse/sync'
import { splitLines } from '../text'

export interface SheetRow {
  line: number
  cells: string[]
}

export class UnclosedQuote extends Error {
  constructor(line: number) {
    super(`has a quote that is not closed, at or above line ${line}`)
  }
}

const PART = 16 * 1024
const LONGEST_PART = 4 * 1024 * 1024

/** Parses rows that contain quotes. `above` is the number of lines before the text. */
function parseQuotedRows(text: string, delimiter: string, above: number, relaxed: boolean = false): SheetRow[] {
  const rows: SheetRow[] = []
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: relaxed,
      skip_empty_lines: true,
      ltrim: relaxed,
      on_record: (cells: string[], { lines }) => {
        const breaks = cells.join('').match(/\n/g)?.length ?? 0
        const line = above + lines - breaks
        // In a file with stray quotes, a cell that spans lines has probably swallowed the rows below it.
        if (relaxed && breaks > 0) throw new UnclosedQuote(line)
        rows.push({ line, cells })
        return null
      },
    })
    return rows
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    if (relaxed) throw new UnclosedQuote(above + Number(error.lines))
    return parseQuotedRows(text, delimiter, above, true)
  }
}

/** Finds where the next chunk ends: at a line break that is far enough from `start` and outside quotes. */
function findEndOfPart(text: string, start: number): number {
  let isQuoted = false
  for (let at = start; at < text.length; at++) {
    if (text[at] === '"') isQuoted = !isQuoted
    else if (text[at] === '\n' && at - start > (isQuoted ? LONGEST_PART : PART)) return at + 1
  }
  return text.length
}

/**
 * Yields the rows of a text whose lines end in `\n`. It parses in chunks, so that a million rows are never in memory at
 * once.
 */
export function* parseSheetRows(text: string, delimiter: string): Generator<SheetRow> {
  for (let start = 0, above = 0; start < text.length;) {
    const part = text.slice(start, findEndOfPart(text, start))
    // Text without quotes skips the parser, which builds an error for each row of a different width and so is slow on
    // empty rows.
    if (part.includes('"')) yield* parseQuotedRows(part, delimiter, above)
    else for (const { line, text: row } of splitLines(part)) yield { line: above + line, cells: row.split(delimiter) }
    start += part.length
    above += part.split('\n').length - 1
  }
}
