import { useState, type ReactElement } from 'react'
import { muted } from '../../present/document'
import { pad } from '../../present/width'
import { fire } from '../key-reader'
import { keyLabel, KeyMapContext } from '../keys'
import type { Area, Page } from '../pages'
import { useProvided, useUi } from '../ui'
import { Picker, type Choice } from '../widgets/picker'

interface Props {
  pages: { area: Area; page: Page }[]
  onPage: (page: Page) => unknown
}

/** Every screen, and every action of the one below. */
export function CommandBar({ pages, onPage }: Props): ReactElement {
  const ui = useUi()
  const map = useProvided(KeyMapContext)
  const [choices] = useState((): Choice[] => [
    ...pages.map(({ area, page }) => ({
      label: page.command ?? page.title,
      about: area.title === page.title ? page.title : `${area.title} › ${page.title}`,
      choose: () => onPage(page),
    })),
    ...map.bindings(0).flatMap((binding): Choice[] => {
      const { command, does, keys, handler } = binding
      if (!command) return []
      // The screen may have changed since the bar opened, so the action is looked up again.
      const run = (): void =>
        fire(map.bindings(0).find((now) => now.command === command) ?? binding, { name: keys[0] ?? '' }, ui)
      const note = keys.length > 0 ? muted(pad(keyLabel(binding, 1), 6, 'right')) : undefined
      return [{ label: command, about: does, note, choose: typeof handler === 'string' ? handler : run }]
    }),
  ])
  const fromText = (text: string): Choice[] =>
    /^(https?:\/\/|\/)/i.test(text) ? [{ label: 'Go to', about: text, choose: () => ui.go(text) }] : []
  return <Picker title="Commands" placeholder="A screen, an action or a URL" choices={choices} fromText={fromText} />
}
