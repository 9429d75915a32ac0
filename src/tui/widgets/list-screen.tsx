import { Box } from 'ink'
import { useContext, useMemo, type ReactElement } from 'react'
import { keysOf } from '../../base/json'
import { plural, withCommas } from '../../base/text'
import { line, muted, toned, warning, type Block, type Format, type Span } from '../../present/kit/document'
import { clip, layout, type Line } from '../../present/kit/layout'
import { findListError, type LoadedRows } from '../data'
import { defineKeys, useKeys, type Handlers, type KeyTable } from '../keys'
import { useKeyMentions } from '../keys/mentions'
import { errorBlock, RETRY } from '../shell/message-line'
import { ChosenContext, useRemembered, useSize, useUi, type Size } from '../ui'
import { findUnknownField, type Sort, type Term } from './filter'
import { useFreshInView } from './in-view'
import { Lines } from './lines'
import { useListRows, type RowSource } from './list-rows'
import { DeleteView, SaveView, sortLabel, SortMenu, useIsFilterRestored } from './list-view'
import { START, useCursor } from './movement'
import { inside, panel, placeholders } from './panel'
import { usePreviewLayout, usePreviewLines } from './preview'
import { Reader } from './reader'
import { useSubject, type Copied } from './subject'
import { findLongestCells, shownColumns, renderTableLines } from './table'
import { applyEditKey, renderFieldLine, type TextFieldState } from './text-field'
import { TYPING_KEYS } from './text-search'

const LIST_KEYS = defineKeys('Lists and pages', 'Lists', {
  open: { keys: ['enter'], does: 'Open the row', hint: 'open' },
  mark: { keys: ['space'], does: 'Mark the row for a bulk action', hint: 'mark' },
  markAll: { keys: ['*'], does: 'Mark every row that the filter shows', command: 'mark-all' },
  filter: {
    keys: ['/'],
    does: 'Filter by words and field:value, with - to exclude',
    hint: 'filter',
    command: 'filter',
  },
  sort: { keys: ['S'], does: 'Sort by a column', hint: 'sort', minor: true, command: 'sort' },
  saveView: { keys: [], does: 'Save this filter and sort as a named view', command: 'save-view' },
  deleteView: { keys: [], does: 'Delete a saved view', command: 'delete-view' },
  clear: { keys: ['esc'], does: 'Clear the filter, then the marks', hint: 'clear' },
})

/** The rows that a list's actions apply to. */
export interface ListSelection<T> {
  row: T | undefined
  /** The marked rows, or the selected row if none is marked. */
  rows: T[]
  unmark: (rows: { id: string }[]) => void
}

/** The part of a filter and sort that can be expressed as command-line flags. */
export interface CommandFlagsForView {
  flags: string[]
  terms: Term[]
  sorts: boolean
}

export interface ListScreenProps<T, Name extends string> extends RowSource<T> {
  title: string
  /** Extra text for the panel's title, after the row count, such as the active filters. */
  facts?: (Span | false | undefined)[]
  /** A notice above the rows that says what the list omits. */
  notice?: Block | undefined
  /** Shows the id column at any terminal width. */
  keepsIds?: boolean
  /** The fraction of the width that the list takes when the preview is shown. */
  share?: number
  /** If the first row is selected, the selection stays at the top when new rows arrive. */
  staysOnTop?: boolean
  /** The sentence shown when the list is empty. It should name the next step. */
  empty: string
  /** Builds the preview that a wide terminal shows beside the list. Without `onOpen`, Enter opens the preview. */
  preview?: (row: T, format: Format) => Block[]
  onOpen?: (row: T, among: T[]) => unknown
  /** Lets the user mark rows for bulk actions. */
  bulk?: boolean
  keys?: KeyTable<Name>
  /** Returns footer hints for keys whose meaning depends on the selected row. */
  hints?: (row: T) => Partial<Record<NoInfer<Name>, string | undefined>>
  actions?: (selection: ListSelection<T>) => Handlers<NoInfer<Name>>
  /** The arguments of the `astra` command that prints this list. */
  command: string[]
  express?: (terms: Term[], sort: Sort | undefined, rows: T[]) => CommandFlagsForView
  /** Returns the id to copy, for rows whose `id` is internal to the interface. */
  idOf?: (row: T) => string | undefined
  web?: (row: T | undefined) => string | undefined
}

/** From this terminal width, short ids get a column. On narrower terminals, the user can still copy an id. */
const ROOM_FOR_IDS = 130
const SHORT_ID = 8
const NO_MARKS: ReadonlySet<string> = new Set()

/** The table screen that all lists share. A list supplies a query, columns and actions. */
export function ListScreen<T extends { id: string }, Name extends string>(
  props: ListScreenProps<T, Name>,
): ReactElement {
  const { title, preview, onOpen, columns: every, wordsIn } = props
  const { ctx, format, open, place, formatAdvice } = useUi()
  const size = useSize()
  const chosenId = useContext(ChosenContext)
  const { name, list, ordered, rows, position, isReordered, sort, ...filtering } = useListRows(props)
  const { saved, setView, filter, typing, setDraft, fields, terms } = filtering
  const [marks, setMarks] = useRemembered(`marks ${name}`, NO_MARKS)
  const withIds = props.keepsIds ?? (size.width >= ROOM_FOR_IDS && (list.rows[0]?.id.length ?? 0) <= SHORT_ID)
  const columns = useMemo(() => (withIds ? every : shownColumns(every)), [every, withIds])
  const longest = useMemo(() => findLongestCells(columns, list.rows, format()), [columns, list.rows, format])
  const marked = useMemo(() => (marks.size > 0 ? ordered.filter((row) => marks.has(row.id)) : []), [ordered, marks])

  const panes = usePreviewLayout(preview !== undefined, props.share)
  const room = inside(panes.listSize)
  const notice = props.notice ? layout([props.notice], room.width).slice(0, 3) : []
  const problem = findListError(list, title.toLowerCase())
  const trouble = [
    ...notice,
    ...layout(problem ? [errorBlock(problem, formatAdvice, RETRY)] : [], room.width).slice(0, 4),
  ]
  const look = { width: room.width - 2, focused: true, placeholder: 'Words, field:value, -excluded' }
  const stray = findUnknownField(terms)
  const fieldList = `Fields: ${fields.join(' ')}`
  const noMatch = `Nothing matches the filter. ${wordsIn ? `Words are matched against: ${wordsIn.filter((one) => fields.includes(one)).join(', ')}. ` : ''}Esc clears it.`
  const emptyText = useKeyMentions(filter.text ? noMatch : props.empty)
  const clearHint = useKeyMentions('Esc clears it.')
  const hiddenCount = ordered.length - rows.length
  const effect = hiddenCount > 0 && !props.filtersItself ? `hides ${plural(hiddenCount, 'row')}` : 'is on'
  const reminder = warning(`Your filter from last time, /${saved.filter}, ${effect}. ${clearHint}`)
  const prompt = [
    ...(useIsFilterRestored() && !typing ? layout([reminder], room.width).slice(0, 2) : []),
    ...(typing ? [[toned('/ ', 'accent'), ...renderFieldLine(filter, look)]] : []),
    ...(typing || stray
      ? [clip([toned(stray ? `No field "${stray}". ` : '', 'warn'), muted(fieldList)], room.width)]
      : []),
  ]
  const height = Math.max(1, room.height - 1 - trouble.length - prompt.length)
  // The list of sites or projects initially selects the record that the header shows.
  const isChooser = place.area?.about !== undefined && place.page === place.area.pages[0] && position[0] === START
  const isOnTop = props.staysOnTop === true && position[0].index === 0
  const { row, index, top, moveTo } = useCursor(
    rows,
    height,
    isChooser ? [{ ...START, id: chosenId }, position[1]] : isOnTop ? [START, position[1]] : position,
    // The selection is not pinned while more pages may change the first or last row, or while the header's record is
    // unknown.
    !isOnTop &&
      (list.end !== undefined || (!isReordered && position[0].index !== Infinity)) &&
      !(isChooser && chosenId === undefined),
  )

  const inView = rows.slice(top, top + height)
  useFreshInView(list, inView)

  const chosen = marked.length > 0 ? marked : row ? [row] : []
  const unmark = (done: { id: string }[]): void => setMarks((all) => removeMarks(all, done))
  const search = (text: TextFieldState): void => {
    setDraft(text)
    position[1](() => ({ ...START }))
  }
  const keep = (text: string): unknown => {
    setDraft(undefined)
    // Clearing the filter leaves the same row selected.
    if (!text) position[1](() => ({ id: row?.id, index, top }))
    return text !== saved.filter && setView({ ...saved, filter: text })
  }
  const toggle = (one: T): void => {
    setMarks((all) => (all.has(one.id) ? removeMarks(all, [one]) : new Set(all).add(one.id)))
    moveTo(index + 1)
  }
  const show = preview && ((one: T): void => open(<Reader title={title} blocks={preview(one, format())} width={100} />))
  const enter = onOpen ?? show
  const markAll = list.end
    ? () => setMarks((all) => new Set([...all, ...rows.map((one) => one.id)]))
    : 'Not every row has loaded. G loads the rest.'
  useKeys(LIST_KEYS, {
    open: row && enter && (() => enter(row, rows)),
    mark: props.bulk && row ? () => toggle(row) : undefined,
    markAll: props.bulk ? markAll : undefined,
    filter: () => setDraft(filter),
    sort: () => open(<SortMenu columns={every} />),
    saveView: () => open(<SaveView view={saved} />),
    deleteView: ctx.profile.here.views?.length ? () => open(<DeleteView />) : undefined,
    clear: filter.text ? () => keep('') : marked.length > 0 ? () => setMarks(() => NO_MARKS) : undefined,
  })
  useKeys(TYPING_KEYS, typing ? { keep: () => keep(filter.text.trim()), drop: () => keep('') } : undefined, {
    modal: true,
    onText: (key) => search(applyEditKey(filter, key)),
  })
  useKeys(props.keys, props.actions?.({ row, rows: chosen, unmark }), { hints: row && props.hints?.(row) })
  const copied = (): Copied => {
    const expressed = props.express?.(terms, sort, rows)
    return {
      command: [...props.command, ...(expressed?.flags ?? [])],
      leftOut: [
        ...terms.filter((term) => !expressed?.terms.includes(term)).map(({ text }) => text),
        ...(sort && !expressed?.sorts ? [sortLabel(sort)] : []),
      ],
    }
  }
  useSubject({
    ids: chosen.flatMap((one) => (props.idOf ? props.idOf(one) : one.id) ?? []),
    command: copied,
    web: props.web?.(row),
  })

  // A click selects a row, and a click on the selected row opens it.
  const onClick = (at: number): unknown => (row && top + at === index ? enter?.(row, rows) : moveTo(top + at))
  const view = { columns, longest, marks, selected: row, width: room.width, format: format() }
  const body =
    rows.length > 0 ? renderTableLines({ ...view, rows: inView, onClick }) : emptyLines(list, emptyText, room)
  const facts = [
    !list.loading &&
      formatCount(list, rows.length, terms.length > 0 && (!props.filtersItself || rows.length < list.rows.length)),
    isReordered && !list.loading && !list.end && toned('partial: the order may change', 'warn'),
    marked.length > 0 && toned(`${withCommas(marked.length)} marked`, 'accent'),
    !typing && filter.text !== '' && toned(`/${filter.text}`, 'accent'),
    sort && toned(sortLabel(sort), 'accent'),
    ...(props.facts ?? []),
  ]
  const foot = rows.length > height ? [muted(`row ${withCommas(index + 1)}`)] : []
  const left = panel({ title, facts, foot, lines: [...trouble, ...prompt, ...body] }, panes.listSize)
  const previewLines = usePreviewLines(panes, row, preview)
  // The panes are separate elements so that their blank rows are identical, and Ink parses each distinct line only
  // once.
  return (
    <Box flexShrink={0} flexDirection={panes.isBelow ? 'column' : 'row'}>
      <Box width={panes.listSize.width} flexShrink={0}>
        <Lines lines={left} />
      </Box>
      <Lines lines={previewLines} />
    </Box>
  )
}

/** Disables single-row actions while several rows are marked. */
export function restrictToOneRow<Name extends string>(
  rows: readonly unknown[],
  handlers: Handlers<Name>,
): Handlers<Name> {
  if (rows.length < 2) return handlers
  const refused = { ...handlers }
  for (const name of keysOf(refused)) refused[name] &&= 'This works on one row. Esc clears the marks.'
  return refused
}

function removeMarks(marks: ReadonlySet<string>, rows: { id: string }[]): Set<string> {
  const left = new Set(marks)
  for (const { id } of rows) left.delete(id)
  return left
}

function formatCount(
  { rows, total, end, error }: LoadedRows<unknown>,
  shown: number,
  filtered: boolean,
): Span | undefined {
  if (error && rows.length === 0) return undefined
  const all = total === null ? `${withCommas(rows.length)}${end?.complete ? '' : '+'}` : withCommas(total)
  return muted(filtered ? `${withCommas(shown)} of ${all}${end || error ? '' : ', searching'}` : all)
}

function emptyLines({ end, error }: LoadedRows<unknown>, sentence: string, room: Size): Line[] {
  if (error || end?.complete === false) return []
  return end ? layout(['', line(muted(sentence))], room.width) : [[], ...placeholders(room.height - 1, room.width)]
}
