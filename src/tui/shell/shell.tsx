import { useQueryClient } from '@tanstack/react-query'
import { Box } from 'ink'
import { useCallback, useEffect, useMemo, useState, type ReactElement } from 'react'
import type { User } from '../../api/resources/users'
import { hasCode } from '../../base/errors'
import { SITES_PATH } from '../../core/dashboard'
import { siteRefusal } from '../../core/guards'
import { projectName } from '../../core/names'
import { line, muted } from '../../present/document'
import { knownTimeZone } from '../../core/time'
import { useData } from '../data'
import { hasSitesQuery, unreadQuery } from '../queries'
import { StatusLine, useStatusLines } from '../status'
import { ChosenContext, KeptContext, RoomContext, UiContext, useApp, useRoom, useUi, type Ui } from '../ui'
import { DetailPane } from '../widgets/detail-pane'
import { useDialogs, WithDialogs } from '../widgets/dialog'
import { Lines } from '../widgets/lines'
import { Loading } from '../widgets/loading'
import { useBannerLines } from './banners'
import { useGlobalKeys } from './global-keys'
import { headerLines } from './header'
import { useScope, useTrail, type LoadedScope, type Trail } from './navigation'
import { Footer, NoScreen } from './notices'

interface Props {
  user: User
  start: string
  signOut: () => Promise<void>
}

/** Everything that a signed-in user sees. */
export function Shell({ user, start, signOut }: Props): ReactElement {
  const app = useApp()
  const [kept] = useState(() => new Map<string, unknown>())
  const trail = useTrail(start, user)
  const { stack, push } = useDialogs()
  const open = useCallback<Ui['open']>(
    (dialog) => push(typeof dialog === 'function' ? <Loading load={dialog} /> : dialog),
    [push],
  )
  const { place, go } = trail
  const timeZone = useMemo(() => knownTimeZone(user.timezone), [user])
  const format = useCallback(() => ({ now: app.ctx.now(), timeZone }), [app, timeZone])
  const ui = useMemo(
    (): Ui => ({ ...app, user, place, format, go, open, signOut }),
    [app, user, place, format, go, open, signOut],
  )
  const statusHeight = useStatusLines().length
  const { height } = useRoom()
  return (
    <UiContext value={ui}>
      <KeptContext value={kept}>
        <WithDialogs stack={stack}>
          <Frame trail={trail} statusHeight={statusHeight} />
        </WithDialogs>
        <Box position="absolute" marginTop={height - 1 - statusHeight}>
          <StatusLine />
        </Box>
      </KeptContext>
    </UiContext>
  )
}

function Frame({ trail, statusHeight }: { trail: Trail; statusHeight: number }): ReactElement {
  const { ctx, user, place } = useUi()
  const { width, height } = useRoom()
  const scope = useScope(place)
  const hasSites = useData(hasSitesQuery).data ?? true
  const unread = useData(unreadQuery).data
  const client = useQueryClient()
  // What the poll has counted must be in the drawer too.
  useEffect(() => void client.invalidateQueries({ queryKey: ['rows', 'inbox'] }), [client, unread])
  useGlobalKeys(trail, scope, hasSites)
  const top = [
    ...headerLines({ user, place, scope, hasSites, unread, settings: ctx.settings }, width),
    ...useBannerLines(place.page?.needs ? scope : {}, width),
  ]
  const pageHeight = height - top.length - statusHeight - 1
  const room = useMemo(() => ({ width, height: pageHeight }), [width, pageHeight])
  return (
    <>
      <Lines lines={top} />
      <Box height={pageHeight + statusHeight} flexDirection="column" flexShrink={0}>
        <RoomContext value={room}>
          <ChosenContext value={(scope.site ?? scope.project)?.id}>
            <CurrentPage key={place.url.pathname} scope={scope} />
          </ChosenContext>
        </RoomContext>
      </Box>
      <Footer />
    </>
  )
}

function CurrentPage({ scope }: { scope: LoadedScope }): ReactElement {
  const { place, go, warn } = useUi()
  const { page } = place
  const refusal = page?.needs === 'site' && !page.beforeSetup && scope.site ? siteRefusal(scope.site) : undefined
  useEffect(() => {
    if (!refusal) return
    go(SITES_PATH, { replace: true })
    warn(refusal)
  }, [refusal, go, warn])

  if (!page) return <NoScreen />
  const screen = refusal ? undefined : page.render(scope)
  if (screen) return screen
  const { project, audit, error } = scope
  if (project && audit === null) {
    const blocks = [
      '',
      line(muted(`${projectName(project)} has no audit yet. Press 1 for its overview, or p for another project.`)),
    ]
    return <DetailPane title={page.title} blocks={blocks} />
  }
  if (!hasCode(error, 'not_found')) return <DetailPane title={page.title} blocks={undefined} error={error} />
  const [kind, id, key] = place.site ? ['site', place.site, 's'] : ['project', place.project, 'p']
  const missing = `This account has no ${kind} with the id ${id}. Press ${key} to choose one.`
  return <DetailPane title={page.title} blocks={['', missing]} />
}
