// Checks the user's key bindings against the key tables. The tables are complete only after `../app` has loaded.
import { advice, astra } from '../../base/advice'
import { findRefusal, invalid } from '../../base/errors'
import { entryOf } from '../../base/json'
import { parseKeyList } from '../../core/config/interface'
import { isTextKey } from '../widgets/text-field'
import { isDialogTable, keyTables, nameAction, type KeyOverrides, type KeySpec, type KeyTable } from '.'
import { toLatinKey } from './layouts'
import { canOverlap } from './overlaps'

export interface KeyAction {
  /** The public name, such as `global.help`. */
  name: string
  table: KeyTable
  spec: KeySpec
}

export function listKeyActions(): KeyAction[] {
  return keyTables.flatMap((table) =>
    Object.entries(table.keys).map(([key, spec]) => ({ name: nameAction(table, key), table, spec })),
  )
}

/** Finds a rebindable action by its public name, or throws an error that lists the closest names. */
export function findKeyAction(name: string): KeyAction {
  const actions = listKeyActions()
  const found = actions.find((action) => action.name === name)
  if (found && !found.spec.fixed) return found
  if (found) throw invalid(`keys.${name} cannot be changed.`, 'The page numbers are fixed.')
  const names = actions.filter(({ spec }) => !spec.fixed).map((action) => action.name)
  const sameAction = names.filter((other) => other.endsWith(`.${name.split('.').at(-1)}`))
  const sameTable = names.filter((other) => other.startsWith(`${name.split('.')[0]}.`))
  const closest = (sameTable.length > 0 ? sameTable : sameAction).map((other) => `keys.${other}`)
  throw invalid(`There is no setting "keys.${name}".`, [
    ...(closest.length > 0 ? [`Choose from: ${closest.join(', ')}`] : []),
    'docs/keys.md lists every name.',
  ])
}

/** Throws if the keys would leave a dialog's action out of reach, or take a key away from a text field. */
function refuseUnusableKeys({ name, table, spec }: KeyAction, keys: readonly string[]): void {
  if (keys.length === 0 && isDialogTable(table))
    throw invalid(`keys.${name} needs a key, because dialogs and the sign-in screen have no command bar.`)
  if (!table.field || spec.outsideText) return
  const key = keys.find((own) => isTextKey(own, table.field === 'lines') && !spec.keys.includes(own))
  if (key === undefined) return
  throw invalid(
    `keys.${name} cannot use ${key}, because that key types or edits text there.`,
    'Choose a key that a text field does not use, such as ctrl-g or f2.',
  )
}

/** Throws if the action shares a key with another action that can be active on the same screen. */
function refuseClash(action: KeyAction, overrides: KeyOverrides): void {
  const listKeys = ({ name, spec }: KeyAction): readonly string[] => entryOf(overrides, name) ?? spec.keys
  for (const other of listKeyActions()) {
    if (other.name === action.name || !canOverlap(action.table, other.table)) continue
    // Some defaults share a key on purpose. For example, Esc clears a filter before it goes back.
    const isSharedByDefault = (key: string): boolean => action.spec.keys.includes(key) && other.spec.keys.includes(key)
    const taken = listKeys(other).map(toLatinKey)
    const key = listKeys(action).find((own) => taken.includes(toLatinKey(own)) && !isSharedByDefault(own))
    if (key === undefined) continue
    const otherName = `keys.${other.name}`
    throw invalid(
      `keys.${action.name} and ${otherName} would both use ${key}.`,
      other.spec.fixed
        ? `Choose another key, because ${otherName} is fixed.`
        : advice`Choose another key, or free this one first: ${astra('config set', otherName, isDialogTable(other.table) ? 'KEY' : 'none')}`,
    )
  }
}

/** Checks a change before it is stored. An undefined `typed` restores the default keys, which can clash too. */
export function checkKeyChange(stored: KeyOverrides, name: string, typed: string | undefined): void {
  const { [name]: old, ...others } = stored
  // A stored name that this version does not know must still be removable.
  if (typed === undefined && old && !listKeyActions().some((action) => action.name === name)) return
  const action = findKeyAction(name)
  if (typed === undefined) return refuseClash(action, others)
  const keys = parseKeyList(typed)
  refuseUnusableKeys(action, keys)
  refuseClash(action, { ...others, [name]: keys })
}

/**
 * Checks stored bindings, which a manual edit or a new version's defaults can have made invalid. An invalid binding is
 * dropped, and a clashing binding of a page is kept. A clash in a dialog could turn "no" into "yes" or leave no way out,
 * so it restores the default keys of all dialogs. Each case is reported in `errors`.
 */
export function loadKeyOverrides(stored: KeyOverrides = {}): { overrides: KeyOverrides; errors: string[] } {
  const overrides: Record<string, string[]> = {}
  const errors: string[] = []
  const actions: KeyAction[] = []
  const passes = (check: () => void): boolean => {
    const refusal = findRefusal(check)
    if (refusal) errors.push(refusal.message)
    return !refusal
  }
  for (const [name, typed] of Object.entries(stored)) {
    passes(() => {
      const action = findKeyAction(name)
      const keys = typed.flatMap(parseKeyList)
      refuseUnusableKeys(action, keys)
      overrides[name] = keys
      actions.push(action)
    })
  }
  const clashing = actions.filter((action) => !passes(() => refuseClash(action, overrides)))
  const resetsDialogs = clashing.some(({ table }) => isDialogTable(table))
  const kept = actions.filter(({ table }) => !resetsDialogs || !isDialogTable(table))
  return { overrides: Object.fromEntries(kept.map(({ name }) => [name, overrides[name] ?? []])), errors }
}
