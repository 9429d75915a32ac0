// Stores each list's filter and sort between runs, and implements named views.
import { useState, type ReactElement } from 'react'
import { HOME_PATH } from '../../core/dashboard'
import { muted } from '../../present/kit/document'
import type { ListView } from '../../store/config'
import { useAfter, useRemembered, useUi } from '../ui'
import { fieldOf, type Sort } from './filter'
import { Form } from './form'
import { Picker } from './picker'

const MOST_REMEMBERED = 50
const PAUSE_MS = 400
const PLAIN: ListView = { filter: '' }

/** Home's filter and sort are never stored, because in a later run they could hide something critical. */
function withoutHome(views: Record<string, ListView> = {}): Record<string, ListView> {
  return Object.fromEntries(Object.entries(views).filter(([path]) => path !== HOME_PATH))
}

/** Holds the paths of the lists whose filter the user has changed during this run. */
function useChangedFilters(): ReturnType<typeof useRemembered<string[]>> {
  return useRemembered<string[]>('changed filters', [])
}

/** Returns the current list's view, and a function that sets the view of the list at any path. */
export function useListView(): [ListView, (view: ListView, pathname?: string) => Promise<void>] {
  const { ctx, place } = useUi()
  const [views, setViews] = useRemembered('list views', withoutHome(ctx.profile.here.lists))
  const [, setChangedFilters] = useChangedFilters()
  const set = (view: ListView, pathname: string = place.url.pathname): Promise<void> => {
    const changed = (all: typeof views = {}): typeof views => {
      const others = Object.entries(all).filter(([path]) => path !== pathname)
      const own = view.filter || view.sort ? { [pathname]: view } : {}
      return { ...Object.fromEntries(others.slice(1 - MOST_REMEMBERED)), ...own }
    }
    if (view.filter !== views[pathname]?.filter) setChangedFilters((paths) => [...new Set([...paths, pathname])])
    setViews(changed)
    return ctx.profile.update((here) => (here.lists = withoutHome(changed(here.lists))))
  }
  return [views[place.url.pathname] ?? PLAIN, set]
}

/** Returns whether the current list still has the filter that an earlier run of the interface left on it. */
export function useIsFilterRestored(): boolean {
  const [view] = useListView()
  const { place } = useUi()
  const [changed] = useChangedFilters()
  return view.filter !== '' && !changed.includes(place.url.pathname)
}

/** Debounces typed text, so that not every keystroke sends a request. */
export function usePaused(text: string): string {
  const [paused, setPaused] = useState(text)
  useAfter(PAUSE_MS, text !== paused && `typed ${text}`, () => setPaused(text))
  return paused
}

export function sortLabel({ by, descending }: Sort): string {
  return `sort:${by} ${descending ? '↓' : '↑'}`
}

export function SortMenu({ columns }: { columns: readonly { header: string }[] }): ReactElement {
  const [view, setView] = useListView()
  const { filter, sort } = view
  const choices = columns
    .filter(({ header }) => header)
    .map((column) => {
      const by = fieldOf(column)
      const current = sort?.by === by
      return {
        label: column.header,
        current,
        note: current ? muted('now; choose it again to reverse') : undefined,
        choose: () => setView({ filter, sort: { by, descending: current && !sort.descending } }),
      }
    })
  const usual = { label: 'The usual order', current: !sort, choose: () => setView({ filter }) }
  return <Picker title="Sort by" choices={[usual, ...choices]} />
}

export function SaveView({ view }: { view: ListView }): ReactElement {
  const { ctx, place } = useUi()
  return (
    <Form
      title="Save this view"
      intro={['Typing its name after : opens it. A view of the same name is replaced.']}
      fields={{ name: { label: 'Name', required: true } }}
      onSubmit={async (typed) => {
        const saved = { ...view, name: typed.name.trim(), path: place.path }
        await ctx.profile.update((here) => {
          here.views = [...(here.views ?? []).filter(({ name }) => name !== saved.name), saved]
        })
        return `Saved. :${saved.name} opens it.`
      }}
    />
  )
}

export function DeleteView(): ReactElement {
  const { ctx, say } = useUi()
  const choices = (ctx.profile.here.views ?? []).map(({ name, filter }) => ({
    label: name,
    about: filter,
    async choose() {
      await ctx.profile.update((here) => (here.views = here.views?.filter((view) => view.name !== name)))
      say(`Deleted the view ${name}.`)
    },
  }))
  return <Picker title="Delete a view" choices={choices} />
}
