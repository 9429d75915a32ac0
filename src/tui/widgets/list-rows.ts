// Decides which rows a list shows, and in which order: loads them, and applies the user's filter and sort.
import { useMemo, useState } from 'react'
import type { Column } from '../../present/kit/document'
import { useRows, type GivenRows, type ListQuery, type LoadedRows } from '../data'
import { useRemembered, useSize, useUi } from '../ui'
import {
  fieldOf,
  fieldsOf,
  createRowFilter,
  parseFilter,
  sortByColumn,
  type Sort,
  type Term,
  type FilterFields,
} from './filter'
import { sortLabel, useListView, usePaused } from './list-view'
import { START, type Position } from './movement'
import { createFieldState, type TextFieldState } from './text-field'

export interface RowSource<T> extends FilterFields<T> {
  /** The source of the rows. A function is called with the filter's terms whenever the typing pauses. */
  query: ListQuery<T> | GivenRows<T> | ((terms: Term[]) => ListQuery<T>)
  /** The query applies the filter itself, so filtering does not load the whole list. */
  filtersItself?: boolean
  /** Memoize this array, because the list caches work by its identity. */
  columns: Column<T>[]
  /** Replaces the server's order. Setting this loads the whole list. */
  order?: ((a: T, b: T) => number) | undefined
}

type ViewState = ReturnType<typeof useListView>

export interface ListRows<T> {
  /** Identifies the list, whatever its filter is. */
  name: string
  list: LoadedRows<T>
  /** The loaded rows in order, including the rows that the filter hides. */
  ordered: readonly T[]
  /** The rows that match the filter. */
  rows: T[]
  /** The selection, which decides how many rows are loaded. */
  position: ReturnType<typeof useRemembered<Position>>
  /** The rows are not in the server's order. */
  isReordered: boolean
  sort: Sort | undefined
  saved: ViewState[0]
  setView: ViewState[1]
  /** The filter that the user is typing, or else the saved filter. */
  filter: TextFieldState
  typing: boolean
  setDraft: (draft: TextFieldState | undefined) => void
  /** The field names that the filter accepts. */
  fields: string[]
  terms: Term[]
}

export function useListRows<T extends { id: string }>(props: RowSource<T>): ListRows<T> {
  const { order, columns: every, rules, wordsIn } = props
  const { format } = useUi()
  const size = useSize()
  const [saved, setView] = useListView()
  const [draft, setDraft] = useState<TextFieldState>()
  const typing = draft !== undefined
  const filter = draft ?? createFieldState(saved.filter)
  const paused = usePaused(filter.text)
  const fields = useMemo(() => fieldsOf({ columns: every }), [every])
  const terms = useMemo(() => parseFilter(filter.text, fields), [filter.text, fields])
  const queryFor = (asked: Term[]): ListQuery<T> | GivenRows<T> =>
    typeof props.query === 'function' ? props.query(asked) : props.query
  const query = queryFor(typing ? parseFilter(paused, fields) : terms)
  const sortColumn = every.find((column) => fieldOf(column) === saved.sort?.by)
  const sort = sortColumn && saved.sort
  const name = JSON.stringify(queryFor([]).key)
  const position = useRemembered(`position ${name} ${sort ? sortLabel(sort) : ''}`, START)

  const isReordered = order !== undefined || sort !== undefined
  const needsAll = isReordered || (terms.length > 0 && !props.filtersItself)
  const list = useRows(query, needsAll ? Infinity : position[0].index + 2 * size.height)
  const ordered = useMemo(() => {
    const usual = order ? list.rows.toSorted(order) : list.rows
    return sortColumn ? sortByColumn(usual, sortColumn, sort?.descending === true) : usual
  }, [list.rows, order, sortColumn, sort?.descending])
  const rows = useMemo(
    () =>
      terms.length > 0 ? ordered.filter(createRowFilter(terms, { columns: every, rules, wordsIn }, format())) : ordered,
    [ordered, terms, every, rules, wordsIn, format],
  )
  const filtering = { saved, setView, filter, typing, setDraft, fields, terms }
  return { name, list, ordered, rows, position, isReordered, sort, ...filtering }
}
