// Describes output as data. The text here is unescaped: `layout` escapes all of it before it reaches a screen.

import type { FormatAdvice } from '../../base/advice'
import { withCommas } from '../../base/text'

/**
 * The meaning of a colour. The tones from `critical` to `good` rate how bad something is. `active` marks work in
 * progress, `code` marks text to type or copy, and `muted` marks text that can be skipped. `accent` marks the user's
 * selection and never describes a record.
 */
export type Tone = 'critical' | 'danger' | 'caution' | 'warn' | 'good' | 'active' | 'code' | 'accent' | 'muted'

export interface Styled {
  text: string
  tone?: Tone | undefined
  bold?: boolean | undefined
}

export type Span = string | Styled

/** The context that is needed to format a table cell or a field. */
export interface Format {
  now: number
  timeZone?: string | undefined
  /** Formats a suggested next step for the current front end. */
  formatAdvice: FormatAdvice
  /** The interface shows display names. Commands show the service's codes, because their options accept those codes. */
  showsNames?: boolean
}

export interface Column<T> {
  header: string
  /** Returns the machine-readable value for pipes and CSV, such as a raw code or an ISO date. */
  value: (row: T) => string | number | boolean | null | undefined
  /** Returns the human-readable value, if it differs from `value`. */
  show?: (row: T, format: Format) => Span
  /** The column can shrink to this many cells before any column is dropped. */
  shrinkTo?: number
  /** The column is dropped when the table does not fit. The rightmost optional column is dropped first. */
  optional?: true
  /** A printed table shows this column whole, on lines of its own under each row. */
  isBelow?: true
  align?: 'right'
}

export type TableColumn = Pick<Column<never>, 'header' | 'shrinkTo' | 'optional' | 'isBelow' | 'align'>

export type Block =
  | string
  | { kind: 'text'; spans: Span[]; indent?: number; hanging?: number }
  | { kind: 'fields'; rows: [label: string, value: Span | null | undefined][] }
  | { kind: 'table'; columns: TableColumn[]; rows: Span[][]; indent?: number }
  /** A table from user-written text. Its cells wrap and are never truncated. The first row is the header. */
  | { kind: 'grid'; rows: Span[][][]; indent: number }

export function textOf(span: Span): string {
  return typeof span === 'string' ? span : span.text
}

export function toned(text: string, tone: Tone | undefined): Styled {
  return { text, tone }
}

export function bold(text: string, tone?: Tone): Styled {
  return { text, tone, bold: true }
}

export function muted(text: string): Styled {
  return { text, tone: 'muted' }
}

export function line(...spans: Span[]): Block {
  return { kind: 'text', spans }
}

export function indented(...spans: Span[]): Block {
  return { kind: 'text', spans, indent: 2 }
}

export function heading(text: string): Block {
  return line(bold(text))
}

/** Builds the heading above a record's fields: the record's name, followed by text such as "audit 16". */
export function recordHeading(name: string, noun: string, { id }: { id: string }): Block {
  return line(bold(name), muted(`  ${noun} ${id}`))
}

export function success(text: string): Block {
  return { kind: 'text', spans: [toned('✓ ', 'good'), text], hanging: 2 }
}

export function warning(text: string): Block {
  return { kind: 'text', spans: [toned('! ', 'warn'), text], hanging: 2 }
}

/** Builds a list of labelled values. Rows without a value are omitted. */
export function fields(...rows: [label: string, value: Span | null | undefined][]): Block {
  return { kind: 'fields', rows }
}

export function cellOf<T>(column: Column<T>, row: T, format: Format): Span {
  return column.show ? column.show(row, format) : String(column.value(row) ?? '')
}

export function table<T>(columns: Column<T>[], rows: readonly T[], format: Format, indent?: number): Block {
  return {
    kind: 'table',
    columns,
    rows: rows.map((row) => columns.map((column) => cellOf(column, row, format))),
    indent,
  }
}

/** Shows the first `most` items, followed by a line that counts the rest. */
export function showFirst<T>(items: readonly T[], show: (item: T) => Block, most: number = 20): Block[] {
  const more = items.length > most ? [indented(muted(`and ${withCommas(items.length - most)} more`))] : []
  return [...items.slice(0, most).map(show), ...more]
}
