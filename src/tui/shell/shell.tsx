import { useQueryClient } from '@tanstack/react-query'
import { Box } from 'ink'
import { useCallback, useEffect, useMemo, useState, type ReactElement } from 'react'
import type { User } from '../../api/account/users'
import { hasCode } from '../../base/errors'
import { validateTimeZone } from '../../base/time'
import { checkSiteAccess } from '../../core/account/guards'
import { SITES_PATH } from '../../core/dashboard'
import { projectName } from '../../core/names'
import { line, muted } from '../../present/kit/document'
import { useData } from '../data'
import { useKeyLabel, useKeyMentions } from '../keys/mentions'
import { hasSitesQuery, unreadQuery } from '../queries'
import { Badges, MessageLine, useMessageLineHeight } from './message-line'
import { ChosenContext, RememberedContext, SizeContext, UiContext, useApp, useSize, useUi, type Ui } from '../ui'
import { DetailPane } from '../widgets/detail-pane'
import { useDialogs, WithDialogs } from '../widgets/dialog'
import { Lines } from '../widgets/lines'
import { Loading } from '../widgets/reader'
import { useBannerLines } from './banners'
import { useGlobalKeys } from './global-keys'
import { buildHeader } from './header'
import { usePageRecords, useTrail, type LoadedRecords, type Trail } from './navigation'
import { Footer, NoScreen } from './notices'

interface Props {
  user: User
  start: string
  showSignIn: () => void
}

/** Renders the whole interface for a signed-in user. */
export function Shell({ user, start, showSignIn }: Props): ReactElement {
  const app = useApp()
  const [remembered] = useState(() => new Map<string, unknown>())
  const trail = useTrail(start, user)
  const { stack, push } = useDialogs()
  const open = useCallback<Ui['open']>(
    (dialog) => push(typeof dialog === 'function' ? <Loading load={dialog} /> : dialog),
    [push],
  )
  const { place, go } = trail
  const timeZone = useMemo(() => validateTimeZone(user.timezone), [user])
  const format = useCallback(
    () => ({ now: app.ctx.now(), timeZone, formatAdvice: app.formatAdvice, showsNames: true }),
    [app, timeZone],
  )
  const ui = useMemo(
    (): Ui => ({ ...app, user, place, format, go, open, showSignIn }),
    [app, user, place, format, go, open, showSignIn],
  )
  const statusHeight = useMessageLineHeight()
  const { height } = useSize()
  return (
    <UiContext value={ui}>
      <RememberedContext value={remembered}>
        <WithDialogs stack={stack}>
          <Frame trail={trail} statusHeight={statusHeight} />
        </WithDialogs>
        <Box position="absolute" marginTop={height - 1 - statusHeight}>
          <MessageLine />
        </Box>
      </RememberedContext>
    </UiContext>
  )
}

function Frame({ trail, statusHeight }: { trail: Trail; statusHeight: number }): ReactElement {
  const { ctx, user, place } = useUi()
  const { width, height } = useSize()
  const records = usePageRecords(place)
  const hasSites = useData(hasSitesQuery).data ?? true
  const unread = useData(unreadQuery).data
  const client = useQueryClient()
  // When the unread count changes, the notification drawer must reload too.
  useEffect(() => void client.invalidateQueries({ queryKey: ['rows', 'inbox'] }), [client, unread])
  const navigation = useGlobalKeys(trail, records, hasSites)
  const switchKey = useKeyLabel(place.area?.about === 'site' ? 's' : 'p')
  const { lines, modes, modesAt } = buildHeader(
    { user, place, records, hasSites, unread, settings: ctx.settings, switchKey, ...navigation },
    width,
  )
  const top = [...lines, ...useBannerLines(place.page?.needs ? records : {}, width)]
  const pageHeight = height - top.length - statusHeight - 1
  const room = useMemo(() => ({ width, height: pageHeight }), [width, pageHeight])
  return (
    <>
      <Lines lines={top} />
      <Badges labels={modes} at={modesAt} />
      <Box height={pageHeight + statusHeight} flexDirection="column" flexShrink={0}>
        <SizeContext value={room}>
          <ChosenContext value={(records.site ?? records.project)?.id}>
            <CurrentPage key={place.url.pathname} records={records} />
          </ChosenContext>
        </SizeContext>
      </Box>
      <Footer />
    </>
  )
}

function CurrentPage({ records }: { records: LoadedRecords }): ReactElement {
  const { place, go, warn } = useUi()
  const { page } = place
  const chooseAnother = useKeyMentions(`Press ${place.site ? 's' : 'p'} to choose one.`)
  const leaveProject = useKeyMentions('Press 1 for its overview, or p for another project.')
  const refusal =
    page?.needs === 'site' && !page.beforeSetup && records.site ? checkSiteAccess(records.site) : undefined
  useEffect(() => {
    if (!refusal) return
    go(SITES_PATH, { replace: true })
    warn(refusal)
  }, [refusal, go, warn])

  if (!page) return <NoScreen />
  const screen = refusal ? undefined : page.render(records)
  if (screen) return screen
  const { project, audit, error } = records
  if (project && audit === null) {
    const blocks = ['', line(muted(`${projectName(project)} has no audit yet. ${leaveProject}`))]
    return <DetailPane title={page.title} blocks={blocks} />
  }
  if (!hasCode(error, 'not_found')) return <DetailPane title={page.title} blocks={undefined} error={error} />
  const kind = place.site ? 'site' : 'project'
  const missing = `This account has no ${kind} with the id ${place[kind]}. ${chooseAnother}`
  return <DetailPane title={page.title} blocks={['', missing]} />
}
