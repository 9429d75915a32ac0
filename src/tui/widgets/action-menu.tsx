import { useState, type ReactElement } from 'react'
import { muted } from '../../present/kit/document'
import { pad } from '../../present/kit/width'
import { keyLabel, KeyMapContext, type Binding, type KeyMap, type KeySpec, type KeyTable } from '../keys'
import { fire } from '../keys/reader'
import { useApp, useProvided, type App } from '../ui'
import { Picker, type Choice } from './picker'

export const MENU_KEY: KeySpec = { keys: ['m'], does: 'List everything that can be done with it', hint: 'more' }

/** The page's actions that have a name, to be chosen rather than pressed. */
export function actionChoices(map: KeyMap, app: App, wanted: (binding: Binding) => boolean = () => true): Choice[] {
  return map.bindings(0).flatMap((binding): Choice[] => {
    const { command, does, keys, handler } = binding
    if (!command || !wanted(binding)) return []
    // The screen may have changed since the list opened, so the action is looked up again.
    const run = (): void =>
      fire(map.bindings(0).find((now) => now.command === command) ?? binding, { name: keys[0] ?? '' }, app)
    const note = keys.length > 0 ? muted(pad(keyLabel(binding, 1), 6, 'right')) : undefined
    return [{ label: command, about: does, note, choose: typeof handler === 'string' ? handler : run }]
  })
}

/** The actions of one key table, with those that have no key of their own. */
export function ActionMenu({ title, table }: { title: string; table: KeyTable }): ReactElement {
  const app = useApp()
  const map = useProvided(KeyMapContext)
  const [choices] = useState(() => {
    const all = actionChoices(map, app, ({ group }) => group === table.title)
    const refused = all.flatMap(({ choose, label }) =>
      typeof choose === 'string' ? [{ label, about: `✗ ${choose}`, choose }] : [],
    )
    return [...all.filter(({ choose }) => typeof choose !== 'string'), ...refused]
  })
  return <Picker title={title} choices={choices} />
}
