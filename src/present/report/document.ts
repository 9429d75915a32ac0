// A report as data. The HTML and the Markdown are both rendered from it, so they say the same. No text here is escaped.
import { withCommas } from '../../base/text'
import { dateFormat, parseTimestamp } from '../../base/time'
import type { Severity } from '../../api/vocabulary'

export type ReportTone = Severity | 'unknown' | 'good' | 'stopped' | 'monitored'

/** A number or a word that is shown large. */
export interface KeyFigure {
  label: string
  value: string
  note?: string | undefined
  tone?: ReportTone | undefined
}

export type ReportCell = string | { text: string; tone?: ReportTone | undefined; anchor?: string | undefined }

export interface ReportTable {
  kind: 'table'
  title: string
  note?: string | undefined
  /** A `text` column takes the spare width and wraps. A `number` column is aligned right. */
  columns: [header: string, type?: 'text' | 'number'][]
  rows: ReportCell[][]
}

/** A stacked column chart. Each bar has one value for each series. */
export interface ReportChart {
  kind: 'chart'
  title: string
  note?: string | undefined
  /** What the bars stand for, such as "Day". */
  axis: string
  series: { name: string; tone: ReportTone }[]
  bars: { label: string; detail?: string; values: number[] }[]
}

/** Small tables that the HTML puts side by side. */
export interface ReportTableRow {
  kind: 'row'
  tables: ReportTable[]
}

export type ReportBlock = ReportTable | ReportChart | ReportTableRow

export interface DocumentSection {
  anchor: string
  /** The small heading above the title, such as "Website". */
  category?: string
  title: string
  /** Paragraphs that are highlighted under the title. */
  callouts: string[]
  figures: KeyFigure[]
  blocks: ReportBlock[]
}

export interface ReportDocument {
  title: string
  period: string
  subtitle: string
  sections: DocumentSection[]
  /** How the figures were worked out. */
  methods: string[]
}

export const UNKNOWN = 'Unknown'

export function formatCount(count: number | null | undefined): string {
  return count === null || count === undefined ? UNKNOWN : withCommas(count)
}

export function formatDate(date: string | null, withYear: boolean = true): string {
  const time = parseTimestamp(date)
  const format = dateFormat({ day: 'numeric', month: 'short', year: withYear ? 'numeric' : undefined, timeZone: 'UTC' })
  return time === null ? UNKNOWN : format.format(time)
}

export function getCellText(cell: ReportCell): string {
  return typeof cell === 'string' ? cell : cell.text
}

/** Adds up the values, or returns null if any of them is unknown. */
export function sumKnown(values: readonly (number | null | undefined)[]): number | null {
  return values.reduce<number | null>(
    (sum, value) => (sum === null || typeof value !== 'number' ? null : sum + value),
    0,
  )
}

/** Removes the tables that have no rows. */
export function dropEmptyTables(blocks: readonly ReportBlock[]): ReportBlock[] {
  return blocks.filter((block) => block.kind !== 'table' || block.rows.length > 0)
}
