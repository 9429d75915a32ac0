// A screen declares its keys once, in a table that drives dispatch, the footer, help, the command bar and docs/keys.md.
import { createContext, useContext, useLayoutEffect, useRef } from 'react'
import type { Action } from '../../actions/action'
import { entryOf, keysOf } from '../../base/json'
import { checkWriteAccess } from '../../core/account/guards'
import { FOR_STAFF, isStaff } from '../../core/account/roles'
import type { Key } from '../terminal/keyboard'
import { UiContext, useProvided, type Ui } from '../ui'

export type OfferedAction = Pick<Action, 'command' | 'writes' | 'forStaff'>

/** Returns the reason why this account cannot run an action at all, or undefined if it can. */
export function explainAccountRefusal(
  { ctx, user }: Pick<Ui, 'ctx' | 'user'>,
  action: OfferedAction | undefined,
): string | undefined {
  return (
    (action?.writes && checkWriteAccess(ctx, user, action.writes)) ??
    (action?.forStaff && !isStaff(user) ? FOR_STAFF : undefined)
  )
}

export interface KeySpec {
  /** The default keys. The list is empty for an action that only the command bar offers. */
  keys: readonly string[]
  /** The description for help and the docs, written in the imperative. */
  does: string
  /** A word or two for the footer. A key without a hint is listed only in help. */
  hint?: string
  /** When the footer is short of space, this hint is dropped before the screen's other hints. */
  minor?: boolean
  /** The action's name in the command bar. */
  command?: string
  /** The action that the key runs. Read-only mode and roles use it to disable the key. */
  action?: OfferedAction
  /** The user cannot rebind the keys, because the handler depends on which key was pressed. */
  fixed?: true
  /** The action never applies while a text field has the focus, so it may have any key even in a table with fields. */
  outsideText?: true
}

/** Builds the usual key for an action. The footer shows `hint`, and the command bar shows `command` or else `hint`. */
export function actionKey(action: OfferedAction, key: string, does: string, hint: string, command?: string): KeySpec {
  return { keys: [key], does, hint, command: command ?? hint, action }
}

export function deleteKey(action: OfferedAction, does: string, hint: string = 'delete'): KeySpec {
  return { keys: ['d', 'delete'], does, hint, command: 'delete', action }
}

/** The chapters of docs/keys.md, in rising priority. When two chapters bind the same key, the later chapter wins. */
export const SECTIONS = [
  'Everywhere',
  'Lists and pages',
  'Dialogs',
  'Sign-in',
  'Home',
  'Firewall',
  'Pentest',
  'Account',
  'Staff',
] as const
export type Section = (typeof SECTIONS)[number]

export interface KeyTable<Name extends string = string> {
  section: Section
  title: string
  /** The table's part of a setting's name: `ip-rules` in `keys.ip-rules.block`. */
  name: string
  /** The table is active while the user types one line of text, or several lines. */
  field?: 'line' | 'lines'
  keys: Record<Name, KeySpec>
}

/** Every key table that has been defined. docs/keys.md is generated from this list. */
export const keyTables: KeyTable[] = []

/**
 * Defines a key table. Its name, which defaults to the title, and the property names form the public setting names, so
 * they must not change.
 */
export function defineKeys<Name extends string>(
  section: Section,
  title: string,
  keys: Record<Name, KeySpec>,
  options: Partial<Pick<KeyTable, 'name' | 'field'>> = {},
): KeyTable<Name> {
  const table = { section, title, name: title.toLowerCase().replace(/[^a-z\d]+/g, '-'), keys, ...options }
  keyTables.push(table)
  return table
}

/** Returns an action's public name, such as `lists.mark-all`. */
export function nameAction(table: KeyTable, property: string): string {
  return `${table.name}.${property.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`
}

/** Dialogs and the sign-in screen have no global keys and no command bar. */
export function isDialogTable({ section }: KeyTable): boolean {
  return section === 'Dialogs' || section === 'Sign-in'
}

/** The keys that the user has chosen, by the action's public name. */
export type KeyOverrides = Readonly<Record<string, readonly string[]>>

/**
 * A function handles the key. A string explains why the key is unavailable. Undefined means that the key does not
 * apply.
 */
export type Handler = ((key: Key) => unknown) | string | undefined
export type Handlers<Name extends string> = Record<Name, Handler>

/** An action on the current screen. `keys` holds the user's keys if the action was rebound. */
export interface Binding extends KeySpec {
  table: KeyTable
  defaultKeys: readonly string[]
  handler: NonNullable<Handler>
}

export interface KeyGroup {
  layer: number
  rank: number
  bindings: Binding[]
  /** Receives the keys that have no binding, such as typed and pasted text. */
  onText?: ((key: Key) => void) | undefined
}

/** Holds the key groups that are on the screen. Only the groups on the top layer receive keys. */
export class KeyMap {
  private readonly groups = new Map<object, KeyGroup>()
  private readonly listeners = new Set<() => void>()

  /** Most users rebind nothing, and then the work of following their keys is skipped on every frame. */
  readonly hasOverrides: boolean

  constructor(private readonly overrides: KeyOverrides) {
    this.hasOverrides = Object.keys(overrides).length > 0
  }

  /** Returns an action's spec with the keys that are in effect. */
  resolve<Name extends string>(table: KeyTable<Name>, name: Name): KeySpec {
    const spec = table.keys[name]
    const keys = this.hasOverrides && entryOf(this.overrides, nameAction(table, name))
    if (!keys) return spec
    const takesPastedEnter = spec.keys.includes('pasted-enter') && keys.includes('enter')
    return { ...spec, keys: takesPastedEnter ? [...keys, 'pasted-enter'] : keys }
  }

  set(owner: object, group: KeyGroup | undefined): void {
    if (group) this.groups.set(owner, group)
    else this.groups.delete(owner)
    for (const listener of this.listeners) listener()
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  get topLayer(): number {
    return Math.max(0, ...[...this.groups.values()].map((group) => group.layer))
  }

  /** Lists the bindings of a layer, with the highest priority first. */
  bindings(layer: number = this.topLayer): Binding[] {
    return this.on(layer).flatMap((group) => group.bindings)
  }

  get onText(): KeyGroup['onText'] {
    return this.on(this.topLayer).find((group) => group.onText)?.onText
  }

  private on(layer: number): KeyGroup[] {
    return [...this.groups.values()].filter((group) => group.layer === layer).sort((a, b) => b.rank - a.rank)
  }
}

export const KeyMapContext = createContext<KeyMap | undefined>(undefined)
/** The key layer is 0 for the page, and one higher for each open dialog. */
export const LayerContext = createContext(0)

export interface KeyOptions {
  onText?: (key: Key) => void
  /** Blocks the other keys of the same layer, for example while the user types a filter. */
  modal?: boolean
  /** Footer hints, by key name, that replace the hints in the table. An empty string hides a hint. */
  hints?: Partial<Record<string, string | undefined>> | undefined
}

/** Binds a table's keys while the component is mounted. If `handlers` is undefined, nothing is bound. */
export function useKeys<Name extends string>(
  table: KeyTable<Name> | undefined,
  handlers: Handlers<NoInfer<Name>> | undefined,
  { onText, modal, hints }: KeyOptions = {},
): void {
  const map = useProvided(KeyMapContext)
  const layer = useContext(LayerContext) + (modal ? 0.5 : 0)
  const ui = useContext(UiContext)
  const owner = useRef(null)

  useLayoutEffect(() => {
    if (!table || !handlers) return map.set(owner, undefined)
    const bindings = keysOf(table.keys).flatMap((name): Binding[] => {
      const spec = map.resolve(table, name)
      const handler = handlers[name]
      if (handler === undefined) return []
      const refusal = ui && explainAccountRefusal(ui, spec.action)
      const hint = hints?.[name] ?? spec.hint
      return [{ ...spec, defaultKeys: table.keys[name].keys, hint, table, handler: refusal ?? handler }]
    })
    map.set(owner, { layer, rank: SECTIONS.indexOf(table.section), bindings, onText })
  })
  useLayoutEffect(() => () => map.set(owner, undefined), [map])
}

const SHOWN: Record<string, string> = { up: '↑', down: '↓', left: '←', right: '→' }

/** Formats a binding's keys for display. At most `most` keys are listed. */
export function formatKeyLabel({ keys, command }: KeySpec, most: number = Infinity): string {
  if (keys.length === 0) return command ? `:${command}` : ''
  if (keys.length === 10 && keys.every((key) => /^\d$/.test(key))) return `${keys[0]}-${keys.at(-1)}`
  return keys
    .filter((key) => key !== 'pasted-enter')
    .slice(0, most)
    .map((key) => SHOWN[key] ?? key)
    .join(' ')
}
