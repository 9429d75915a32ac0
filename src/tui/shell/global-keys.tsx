import { useQueryClient } from '@tanstack/react-query'
import { useContext, useEffect, useRef } from 'react'
import { signOut } from '../../actions/account/sign-in'
import { createTicket } from '../../actions/inbox/tickets'
import { interrupted } from '../../base/errors'
import { plural } from '../../base/text'
import { HOME_PATH } from '../../core/dashboard'
import { fetchCachedQuery } from '../data'
import { defineKeys, useKeys } from '../keys'
import type { ScreenArea, ScreenPage } from '../pages'
import { withdrawLoad } from '../refresh'
import { listVisibleAreas, listMenuEntries, findMenuPage, pathTo } from '../router'
import { CheckAddress } from '../screens/firewall/check-address'
import { NotificationDrawer } from '../screens/inbox/notifications'
import { SupportMenu, TicketForm } from '../screens/inbox/support'
import { MessageLineContext } from './message-line'
import type { Key } from '../terminal/keyboard'
import { RememberedContext, useProvided, useUi } from '../ui'
import { Confirm } from '../widgets/confirm'
import { countDrafts } from '../widgets/form'
import { createActionHandler } from '../widgets/perform'
import { CommandBar } from './command-bar'
import type { Navigation } from './header'
import { Help } from './help'
import { defaultQuery, type LoadedRecords, type Trail } from './navigation'
import { AuditSwitcher, ProjectSwitcher, SiteSwitcher } from './switchers'

const GLOBAL_KEYS = defineKeys('Everywhere', 'Global', {
  command: { keys: [':'], does: 'Find any screen or action, or paste a dashboard URL', hint: 'commands' },
  nextArea: { keys: ['tab'], does: 'Go to the next area', hint: 'area' },
  previousArea: { keys: ['shift-tab'], does: 'Go to the previous area' },
  home: { keys: ['~'], does: 'Go to the first screen: what needs you' },
  site: { keys: ['s'], does: 'Switch site', hint: 'site', command: 'switch-site' },
  project: { keys: ['p'], does: 'Switch project', hint: 'project', command: 'switch-project' },
  audit: { keys: ['a'], does: 'Switch audit', command: 'switch-audit' },
  page: { keys: [...'0123456789'], does: "Go to one of this area's pages", fixed: true },
  back: { keys: ['esc'], does: 'Go back' },
  check: { keys: ['@'], does: 'Check an address: why it is blocked, on any site', command: 'check-address' },
  notifications: { keys: ['n'], does: 'Show notifications', hint: 'inbox', command: 'notifications' },
  support: { keys: ['H'], does: 'Get support: a ticket, help articles or email', command: 'support' },
  ticket: { keys: [], does: 'Write a support ticket', command: 'ticket', action: createTicket },
  refresh: { keys: ['ctrl-r'], does: 'Refresh', command: 'refresh' },
  help: { keys: ['?'], does: 'List the keys that work here', hint: 'help', command: 'help' },
  signOut: { keys: [], does: 'Sign out on this machine', command: 'logout', action: signOut },
  quit: { keys: ['q'], does: 'Quit. Ctrl-C quits from anywhere, and Ctrl-Z suspends', command: 'quit' },
})

const HELD_KEYS = defineKeys(
  'Dialogs',
  'While a rate limit holds work back',
  {
    stop: { keys: ['esc'], does: 'Drop what has not been sent', hint: 'stop' },
  },
  { name: 'rate-limit' },
)

/** Binds the keys that work on every page, and returns the navigation that the header's tabs use too. */
export function useGlobalKeys({ before, back }: Trail, records: LoadedRecords, hasSites: boolean): Navigation {
  const ui = useUi()
  const { user, place, go, open, leave, busy, say, stop } = ui
  const { working, limited } = useContext(MessageLineContext)
  useKeys(HELD_KEYS, { stop: working && limited ? stop : undefined })
  const client = useQueryClient()
  const areas = listVisibleAreas(user)
  const lastIn = useRef(new Map<ScreenArea | undefined, string>())
  useEffect(() => void lastIn.current.set(place.area, place.path), [place])

  /** An issue's path always names its audit, but that does not mean that the user wants lists limited to that audit. */
  const auditFor = (page: ScreenPage): string | undefined =>
    page.showsStanding && place.item ? undefined : place.audit

  /** Opens a page for the current site or project. If none is selected, the switcher opens first. */
  function goTo(page: ScreenPage): unknown {
    if (!page.needs) return go(page.pattern)
    const kind = page.needs === 'site' ? 'site' : 'project'
    const arrive = (id: string | null): void => {
      if (id === null) open(kind === 'site' ? <SiteSwitcher page={page} /> : <ProjectSwitcher page={page} />)
      else go(pathTo(page, id, id === place.project ? auditFor(page) : undefined))
    }
    const known = place[kind] ?? records.recent[kind] ?? records[kind]?.id
    if (known) return arrive(known)
    return fetchCachedQuery(ui, defaultQuery(kind)).then(arrive)
  }

  const toPage = ({ name }: Key): unknown => {
    const entry = place.area && listMenuEntries(place.area, hasSites).find(({ key }) => key === name)
    return entry && goTo(entry.page)
  }
  const openArea = (area: ScreenArea | undefined): void =>
    go(lastIn.current.get(area) ?? area?.pages[0]?.pattern ?? '/')
  const stepArea = (by: number): void =>
    openArea(areas.at((areas.findIndex((area) => area === place.area) + by) % areas.length))
  /** When there is no history, Esc goes up one level: from an issue to Issues, and from Issues to Projects. */
  const up = (): void => {
    const parent = findMenuPage(place)
    const path = parent && parent !== place.page && pathTo(parent, place.site ?? place.project, auditFor(parent))
    go(path || (place.area?.pages[0]?.pattern ?? '/'), { replace: true })
  }
  const askSignOut = createActionHandler(ui, signOut, {}, { ask: true, onDone: ui.showSignIn })
  const refresh = async (): Promise<void> => {
    await busy('Refreshing', async ({ signal }) => {
      signal.addEventListener('abort', () =>
        client
          .getQueryCache()
          .findAll({ predicate: ({ state }) => state.data !== undefined })
          .forEach(withdrawLoad),
      )
      await client.invalidateQueries({}, { throwOnError: true })
      if (signal.aborted) throw interrupted()
    })
    say('Up to date.')
  }

  const remembered = useProvided(RememberedContext)
  const quit = (): void => {
    const drafts = countDrafts(remembered)
    if (drafts === 0) return leave('quit')
    open(
      <Confirm
        title="Quit"
        body={[`What you typed in ${plural(drafts, 'form')} has not been sent, and will be lost.`]}
        question="Quit anyway?"
        onYes={() => Promise.resolve(leave('quit'))}
      />,
    )
  }

  const wantsOut = place.url.pathname === '/logout'
  useEffect(() => {
    if (!wantsOut) return
    go('/', { replace: true })
    if (typeof askSignOut === 'function') void askSignOut()
  })

  const { project } = records
  const pages = areas.flatMap((area) => listMenuEntries(area, hasSites).map(({ page }) => ({ area, page })))
  useKeys(GLOBAL_KEYS, {
    command: () => open(<CommandBar pages={pages} onPage={goTo} />),
    home: () => go(HOME_PATH),
    site: () => open(<SiteSwitcher />),
    project: () => open(<ProjectSwitcher />),
    audit: project
      ? () => open(<AuditSwitcher project={project} current={records.audit?.id} />)
      : 'Audits belong to a project. Press p to choose one.',
    page: toPage,
    nextArea: () => stepArea(1),
    previousArea: () => stepArea(-1),
    back: before.length > 0 ? back : up,
    check: () => open(<CheckAddress />),
    notifications: () => open(<NotificationDrawer />),
    support: () => open(<SupportMenu records={place.page?.needs ? records : {}} />),
    ticket: () => open(<TicketForm records={place.page?.needs ? records : {}} />),
    refresh,
    help: () => open(<Help />),
    signOut: askSignOut,
    quit,
  })
  return { openArea, openPage: goTo }
}
