// Keeps sentences such as "Press b to block an address" true after the user has rebound a key.
import { useSyncExternalStore } from 'react'
import { useProvided } from '../ui'
import { formatKeyLabel, KeyMapContext, type Binding, type KeyTable } from '.'

/** Matches a key at the start of an instruction: "Press b to", ", or i for", "Ctrl-R tries", "Esc clears". */
const MENTION =
  /(?<=^|[.,] |[Pp]ress | or )(Ctrl-[A-Z]|Esc|Tab|Enter|Space|\S)(?= (to|for|tries|reads|clears|loads|leads|leaves|quits) )/g

/** Returns the key that replaces a default key, or undefined if the default key still works. */
function findCurrentKey(defaultKey: string, bindings: readonly Binding[]): string | undefined {
  const binding = bindings.find(({ defaultKeys }) => defaultKeys.includes(defaultKey))
  return binding && !binding.keys.includes(defaultKey) ? formatKeyLabel(binding, 1) || undefined : undefined
}

/** Replaces each default key that the text mentions with the key that the user has bound instead. */
export function updateKeyMentions(text: string, bindings: readonly Binding[]): string {
  return text.replace(MENTION, (key) => findCurrentKey(key.length > 1 ? key.toLowerCase() : key, bindings) ?? key)
}

/** Applies `updateKeyMentions` with the page's bindings, and renders again when the result changes. */
export function useKeyMentions(text: string): string {
  const map = useProvided(KeyMapContext)
  return useSyncExternalStore(map.subscribe, () => (map.hasOverrides ? updateKeyMentions(text, map.bindings(0)) : text))
}

/** Returns the current key of the page's action whose default key is `defaultKey`. */
export function useKeyLabel(defaultKey: string): string {
  const map = useProvided(KeyMapContext)
  return useSyncExternalStore(
    map.subscribe,
    () => (map.hasOverrides && findCurrentKey(defaultKey, map.bindings(0))) || defaultKey,
  )
}

/** Formats a key for use in a sentence: `y`, `Enter` or `Ctrl-O`. */
export function formatKeyName(key: string): string {
  return key.length > 1 ? key.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase()) : key
}

/** Returns the name of the first key of a dialog's action, for use in a sentence. */
export function useKeyName<Name extends string>(table: KeyTable<Name>, name: NoInfer<Name>): string {
  return formatKeyName(useProvided(KeyMapContext).resolve(table, name).keys[0] ?? '')
}
