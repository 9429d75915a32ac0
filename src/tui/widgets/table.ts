// Draws the rows of a list. Only the visible rows are formatted.
import { cellOf, muted, textOf, toned, type Column, type Format, type Span } from '../../present/kit/document'
import { idColumn } from '../../present/kit/format'
import { fitColumns, tableRow } from '../../present/kit/layout'
import { makeClickable, type Cell } from './lines'
import { padLine } from './panel'

/** Column widths are computed from this many first rows plus the visible rows, so that the columns rarely shift. */
const SAMPLE = 200
const GUTTER = 3

/** Returns the columns without the id column. */
export function shownColumns<T>(columns: Column<T>[]): Column<T>[] {
  return columns.filter((column) => column.header !== idColumn.header)
}

/** Builds a synthetic row from the longest cell of each column. */
export function findLongestCells<T>(columns: Column<T>[], rows: readonly T[], format: Format): Span[] {
  const sample = rows.slice(0, SAMPLE)
  return columns.map((column) =>
    sample.map((row) => textOf(cellOf(column, row, format))).reduce((a, b) => (b.length > a.length ? b : a), ''),
  )
}

interface View<T> {
  columns: Column<T>[]
  longest: Span[]
  rows: readonly T[]
  selected: T | undefined
  marks?: ReadonlySet<string>
  width: number
  format: Format
  /** Receives the index in `rows` of the row that the user clicked. */
  onClick?: (index: number) => unknown
}

export function renderTableLines<T extends { id: string }>(view: View<T>): Cell[][] {
  const { columns, rows, format } = view
  const cells = rows.map((row) => columns.map((column) => cellOf(column, row, format)))
  const widths = fitColumns(columns, [view.longest, ...cells], view.width - GUTTER)
  const header = columns.map((column) => muted(column.header.toUpperCase()))
  const body = rows.map((row, index): Cell[] => {
    const isMarked = view.marks?.has(row.id)
    const cellsLine = tableRow(columns, widths, cells[index] ?? [])
    const isSelected = row === view.selected
    const gutter = toned(
      `${isSelected ? '▸' : ' '}${isMarked ? '●' : ' '} `,
      isSelected || isMarked ? 'accent' : undefined,
    )
    const line = makeClickable(padLine([gutter, ...cellsLine], view.width), () => view.onClick?.(index))
    return isSelected ? line.map((cell) => ({ ...cell, bar: true })) : line
  })
  return [[{ text: ' '.repeat(GUTTER) }, ...tableRow(columns, widths, header)], ...body]
}
