import { useMemo, useState, type ReactElement } from 'react'
import { bold, muted, toned, type Block, type Span } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { pad, measureWidth } from '../../present/kit/width'
import {
  defineKeys,
  formatKeyLabel,
  KeyMapContext,
  useKeys,
  type Binding,
  type KeyMap,
  type KeySpec,
  type KeyTable,
} from '../keys'
import { fire } from '../keys/reader'
import type { Key } from '../terminal/keyboard'
import { useApp, useProvided, type App } from '../ui'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { makeClickable } from './lines'
import { clamp, windowTop } from './movement'
import { spread } from './panel'
import { applyEditKey, renderFieldLine, createFieldState } from './text-field'

interface Searchable {
  label: string
  about?: string | undefined
  /** Aliases, which match only from their start. A numeric id matches only in full. */
  also?: string[]
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0
  for (const letter of letters) if ((from = text.indexOf(letter, from) + 1) === 0) return false
  return true
}

/** Scores how well an item matches. A lower score is better, and undefined means no match. */
function scoreMatch({ label, about = '', also = [] }: Searchable, wanted: string): number | undefined {
  const name = label.toLowerCase()
  const others = also.map((other) => other.toLowerCase())
  // An exact alias ranks the same as an exact label, so that the order of the items breaks the tie.
  if (name === wanted || others.includes(wanted)) return 0
  if (name.startsWith(wanted)) return 1
  if (name.includes(wanted) || (/\D/.test(wanted) && others.some((other) => other.startsWith(wanted)))) return 2
  const all = `${name} ${about.toLowerCase()}`
  if (wanted.split(/\s+/).every((word) => all.includes(word))) return 3
  // Among fuzzy matches, a shorter label ranks higher.
  return hasInOrder(name, wanted) ? 4 + name.length : undefined
}

/** Returns the items that match the text, best match first. Letters may be omitted: `ipr` finds `ip-rules`. */
export function rankMatches<T extends Searchable>(items: readonly T[], text: string): readonly T[] {
  const wanted = text.trim().toLowerCase()
  if (wanted === '') return items
  return items
    .flatMap((item) => {
      const rank = scoreMatch(item, wanted)
      return rank === undefined ? [] : [{ item, rank }]
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item)
}

export interface PickerChoice {
  label: string
  /** A description beside the label. Search matches it too, but ranks it below labels. */
  about?: string | undefined
  /** Text for the right edge of the row. */
  note?: Span | undefined
  /** Marks the current value. The picker selects this choice initially and labels it "now". */
  current?: boolean | undefined
  /** Aliases that the search also matches. */
  also?: string[]
  /** Runs when the user picks this choice. A string explains why the choice is unavailable. */
  choose: (() => unknown) | string
}

const PICKER_KEYS = defineKeys(
  'Dialogs',
  'Switchers, menus and the command bar',
  {
    choose: { keys: ['enter', 'pasted-enter'], does: 'Choose. Typing searches', hint: 'choose' },
    down: { keys: ['down', 'tab', 'ctrl-n'], does: 'Move down', hint: 'move' },
    up: { keys: ['up', 'shift-tab', 'ctrl-p'], does: 'Move up' },
    pageDown: { keys: ['pgdn'], does: 'Move down a page' },
    pageUp: { keys: ['pgup'], does: 'Move up a page' },
    cancel: { keys: ['esc'], does: 'Close it', hint: 'close' },
  },
  { name: 'menus', field: 'line' },
)

const MOST_ROWS = 12

interface Props {
  title: string
  placeholder?: string
  choices: readonly PickerChoice[]
  /** Builds extra choices from the typed text. These choices are listed first. */
  fromText?: (text: string) => PickerChoice[]
  /** A message under the choices, such as a loading notice or an error. */
  remark?: Block | Block[] | undefined
  /** Called with the search text, and with whether the selection is near the end of the list. */
  onLook?: (text: string, nearEnd: boolean) => void
}

/** A dialog in which the user types to search a list and presses Enter to choose. */
export function Picker({ title, placeholder, choices, fromText, remark, onLook }: Props): ReactElement {
  const { warn } = useApp()
  const close = useClose()
  const room = useDialogRoom(72)
  const [search, setSearch] = useState(createFieldState(''))
  const [position, setPosition] = useState<{ index?: number; top: number }>({ top: 0 })
  const matches = useMemo(() => rankMatches(choices, search.text), [choices, search.text])
  const found = [...(fromText?.(search.text.trim()) ?? []), ...matches]

  const nothing = found.length === 0 ? [muted(search.text ? '  Nothing matches.' : '  There is nothing here.')] : []
  const below = remark ? layout([remark].flat(), room.width) : nothing.map((span) => [span])
  const height = clamp(room.height - 2 - below.length, 1, MOST_ROWS)
  const index = clamp(position.index ?? found.findIndex(({ current }) => current), 0, found.length - 1)
  const top = windowTop(position.top, index, height, found.length)
  const move = (by: number): void => {
    setPosition({ index: clamp(index + by, 0, found.length - 1), top })
    onLook?.(search.text, index + by + height >= found.length)
  }
  const choose = (): unknown => {
    const action = found[index]?.choose
    if (typeof action !== 'function') return action && warn(action)
    close()
    return action()
  }
  const onText = (key: Key): void => {
    const next = applyEditKey(search, key)
    setSearch(next)
    if (next.text === search.text) return
    setPosition({ index: 0, top: 0 })
    onLook?.(next.text, false)
  }
  useKeys(
    PICKER_KEYS,
    {
      choose,
      down: () => move(1),
      up: () => move(-1),
      pageDown: () => move(height),
      pageUp: () => move(-height),
      cancel: close,
    },
    { onText },
  )

  const inView = found.slice(top, top + height)
  const labelWidth = Math.min(room.width / 3, Math.max(0, ...inView.map(({ label }) => measureWidth(label))))
  const rows = inView.map(({ label, about, current, note = current && muted('now'), choose: action }, row) => {
    const selected = top + row === index
    const name = typeof action === 'string' ? muted(label) : selected ? bold(label, 'accent') : label
    const left = [
      toned(selected ? '▸ ' : '  ', 'accent'),
      name,
      muted(about ? `${' '.repeat(Math.max(0, labelWidth - measureWidth(label)))}  ${about}` : ''),
    ]
    return makeClickable(spread(left, note ? [note] : [], room.width), () => move(top + row - index))
  })
  const look = { width: room.width - 2, focused: true, placeholder: placeholder ?? 'Type to search' }
  const lines = [[muted('› '), ...renderFieldLine(search, look)], [], ...rows, ...below]
  const count = found.length > height && muted(`${index + 1} of ${found.length}`)
  return <Dialog title={title} facts={[count]} room={room} lines={lines} />
}

export type SelectOptions<T> = readonly (readonly [label: string, value: T])[]

interface SelectProps<T> {
  title: string
  options: SelectOptions<T>
  /** The setting's current value. */
  now: unknown
  onChoose: (value: T) => unknown
}

/** A picker for the value of a setting. */
export function Select<T>({ title, options, now, onChoose }: SelectProps<T>): ReactElement {
  const choices = options.map(([label, value]) => ({
    label,
    current: JSON.stringify(value) === JSON.stringify(now),
    choose: () => onChoose(value),
  }))
  return <Picker title={title} choices={choices} />
}

export const MENU_KEY: KeySpec = { keys: ['m'], does: 'List everything that can be done with it', hint: 'more' }

/** Converts the page's named actions to picker choices. */
export function listActionChoices(
  map: KeyMap,
  app: App,
  wanted: (binding: Binding) => boolean = () => true,
): PickerChoice[] {
  return map.bindings(0).flatMap((binding): PickerChoice[] => {
    const { command, does, keys, handler } = binding
    if (!command || !wanted(binding)) return []
    // The screen may have changed since the list opened, so the action is looked up again.
    const run = (): void =>
      fire(map.bindings(0).find((now) => now.command === command) ?? binding, { name: keys[0] ?? '' }, app)
    const note = keys.length > 0 ? muted(pad(formatKeyLabel(binding, 1), 6, 'right')) : undefined
    return [{ label: command, about: does, note, choose: typeof handler === 'string' ? handler : run }]
  })
}

/** A menu of one key table's actions, including the actions that have no key. */
export function ActionMenu({ title, table }: { title: string; table: KeyTable }): ReactElement {
  const app = useApp()
  const map = useProvided(KeyMapContext)
  const [choices] = useState(() => {
    const all = listActionChoices(map, app, (binding) => binding.table === table)
    const refused = all.flatMap(({ choose, label }) =>
      typeof choose === 'string' ? [{ label, about: `✗ ${choose}`, choose }] : [],
    )
    return [...all.filter(({ choose }) => typeof choose !== 'string'), ...refused]
  })
  return <Picker title={title} choices={choices} />
}
