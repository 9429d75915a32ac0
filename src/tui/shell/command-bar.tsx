import { useState, type ReactElement } from 'react'
import { KeyMapContext } from '../keys'
import type { Area, Page } from '../pages'
import { useProvided, useUi } from '../ui'
import { actionChoices } from '../widgets/action-menu'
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
    ...actionChoices(map, ui),
  ])
  const fromText = (text: string): Choice[] =>
    /^(https?:\/\/|\/)/i.test(text) ? [{ label: 'Go to', about: text, choose: () => ui.go(text) }] : []
  return <Picker title="Commands" placeholder="A screen, an action or a URL" choices={choices} fromText={fromText} />
}
