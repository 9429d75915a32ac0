import { QueryClientProvider, useQueryClient } from '@tanstack/react-query'
import { Box, useStdout } from 'ink'
import { useCallback, useEffect, useLayoutEffect, useMemo, useState, type ReactElement, type ReactNode } from 'react'
import type { User } from '../api/account/users'
import type { FormatAdvice, NextStep } from '../base/advice'
import { hasCode, type AstraError } from '../base/errors'
import { openInBrowser } from '../base/programs'
import type { Context } from '../core/context'
import { formatCommandLine, createAdviceFormatter } from '../present/kit/next-steps'
import { createQueryClient, useData } from './data'
import { formatKeyLabel, KeyMap, KeyMapContext, LayerContext, type KeyOverrides } from './keys'
import { updateKeyMentions } from './keys/mentions'
import { KeyReader } from './keys/reader'
import { loadKeyOverrides } from './keys/rebinding'
import { SignIn } from './screens/account/sign-in'
import { parsePublicRecordPath, VisitorScreen } from './screens/pentest/public'
import { Connecting, meQuery, TooSmall } from './shell/notices'
import { Shell } from './shell/shell'
import { MessageLineContext, useMessageLineState } from './shell/message-line'
import { Surfaces, SurfacesContext } from './terminal/surfaces'
import type { TerminalControls } from './terminal/terminal'
import { AppContext, SizeContext, useApp, useSize, type App as AppValue, type Size } from './ui'

const SMALLEST: Size = { width: 50, height: 14 }
/** The sign-in screen's key layer is above any stack of dialogs. */
const SIGN_IN_LAYER = 100

interface Props {
  ctx: Context
  controls: TerminalControls
  /** The key bindings from the config, which have not been checked yet. */
  keys: KeyOverrides | undefined
  path: string
  onLeave: AppValue['leave']
}

export function App({ path, ...props }: Props): ReactElement {
  // `locked` holds the error that brought up the sign-in screen, or `true` when the user signed out.
  const [locked, setLocked] = useState<AstraError | true>()
  const notice = useCallback((error: unknown) => {
    if (hasCode(error, 'not_signed_in', 'keychain')) setLocked((reason) => reason ?? error)
  }, [])
  return (
    <Providers {...props} notice={notice}>
      <Account path={path} locked={locked} setLocked={setLocked} />
    </Providers>
  )
}

function useTerminalSize(): Size {
  const { stdout } = useStdout()
  const measure = useCallback((): Size => ({ width: stdout.columns || 80, height: stdout.rows || 24 }), [stdout])
  const [size, setSize] = useState(measure)
  useLayoutEffect(() => {
    const resized = (): void => setSize(measure())
    stdout.on('resize', resized)
    return () => void stdout.off('resize', resized)
  }, [stdout, measure])
  return size
}

/** Formats a next step as a command for this account. If a key on this screen does the same, the key is named first. */
function formatStep(step: NextStep, keyMap: KeyMap, ctx: Context): string {
  const typed = formatCommandLine(step, ctx)
  const binding = step.command && keyMap.bindings(0).find(({ action }) => action?.command === step.command)
  return binding && formatKeyLabel(binding) ? `${formatKeyLabel(binding, 1)} here, or ${typed}` : typed
}

type ProviderProps = Omit<Props, 'path'> & { notice: AppValue['notice']; children: ReactNode }

/** Provides the React contexts that every widget needs. */
export function Providers({ ctx, controls, keys, onLeave, notice, children }: ProviderProps): ReactElement {
  const size = useTerminalSize()
  const [{ overrides, errors }] = useState(() => loadKeyOverrides(keys))
  const [keyMap] = useState(() => new KeyMap(overrides))
  const [surfaces] = useState(() => new Surfaces())
  useLayoutEffect(
    () => controls.trackCaret(() => surfaces.findCaret(Math.floor(keyMap.topLayer))),
    [controls, surfaces, keyMap],
  )
  const [client] = useState(() => createQueryClient(notice, ctx.api.client.pacer))
  const { stdout } = useStdout()
  const width = useCallback(() => stdout.columns || 80, [stdout])
  const formatAdvice = useMemo((): FormatAdvice => {
    const format = createAdviceFormatter((step) => formatStep(step, keyMap, ctx))
    return (message) => updateKeyMentions(format(message), keyMap.bindings())
  }, [keyMap, ctx])
  const [status, statusCalls] = useMessageLineState({
    notice,
    formatAdvice,
    client: ctx.api.client,
    signal: ctx.signal,
    width,
  })

  useEffect(() => {
    if (errors[0]) statusCalls.warn(`Check the key bindings in config.json. ${errors[0]}`)
  }, [errors, statusCalls])

  // The cache is cleared on exit, because each query that loses its last observer starts a timer that would keep the
  // process alive.
  useEffect(() => () => void setImmediate(() => client.clear()), [client])

  const app = useMemo(
    (): AppValue => ({
      ...statusCalls,
      ctx,
      controls,
      notice,
      formatAdvice,
      leave: onLeave,
      cache: client,
      refresh: () => void client.invalidateQueries(),
      async browse(address) {
        const url = address.startsWith('/') ? ctx.settings.dashboardUrl + address : address
        if (ctx.demo) return statusCalls.warn(`The sandbox has no web pages. This would open ${address}`)
        if (await openInBrowser(url, ctx.env)) return statusCalls.say('Opened in your browser.')
        controls.copy(url)
        statusCalls.warn(`No browser here, so the address was copied: ${url}`)
      },
    }),
    [ctx, controls, notice, formatAdvice, onLeave, statusCalls, client],
  )

  const fits = size.width >= SMALLEST.width && size.height >= SMALLEST.height
  return (
    <AppContext value={app}>
      <QueryClientProvider client={client}>
        <KeyMapContext value={keyMap}>
          <SurfacesContext value={surfaces}>
            <MessageLineContext value={status}>
              <SizeContext value={fits ? size : SMALLEST}>
                <Box display={fits ? 'flex' : 'none'} flexDirection="column">
                  {children}
                </Box>
              </SizeContext>
              {!fits && <TooSmall size={size} least={SMALLEST} />}
              <KeyReader />
            </MessageLineContext>
          </SurfacesContext>
        </KeyMapContext>
      </QueryClientProvider>
    </AppContext>
  )
}

interface AccountProps {
  path: string
  locked: AstraError | true | undefined
  setLocked: (reason: true | undefined) => void
}

/**
 * Shows the shell or the sign-in screen. The shell stays mounted behind the sign-in screen, so that the user's page,
 * drafts and marks survive an expired sign-in.
 */
function Account({ path, locked, setLocked }: AccountProps): ReactElement {
  const { ctx, refresh } = useApp()
  const client = useQueryClient()
  const { height } = useSize()
  const [user, setUser] = useState<User>()
  const [start, setStart] = useState(path)
  const [visiting, setVisiting] = useState(() => parsePublicRecordPath(new URL(path, ctx.settings.dashboardUrl)))
  // Observing this query makes a change to the user's name or time zone show immediately.
  const latest = useData(user && !locked ? meQuery : undefined).data

  const connected = useCallback((me: User): void => {
    setVisiting(undefined)
    setUser(me)
  }, [])
  const signedIn = (next: User | null): void => {
    if (next && next.id === user?.id) refresh()
    else client.clear()
    if (user && next?.id !== user.id) setStart('/')
    setUser(next ?? undefined)
    setLocked(undefined)
  }
  const showSignIn = useCallback((): void => {
    setUser(undefined)
    setStart('/')
    setLocked(true)
  }, [setLocked])

  return (
    <>
      <Box display={locked ? 'none' : 'flex'} flexDirection="column" height={height}>
        {user && (
          <Shell key={user.id} user={latest?.id === user.id ? latest : user} start={start} showSignIn={showSignIn} />
        )}
        {!user && !locked && <Connecting onUser={connected} />}
      </Box>
      {locked && (
        <LayerContext value={SIGN_IN_LAYER}>
          {visiting ? (
            <VisitorScreen record={visiting} onSignIn={() => setVisiting(undefined)} />
          ) : (
            <SignIn reason={locked === true ? undefined : locked} returning={user} onDone={signedIn} />
          )}
        </LayerContext>
      )}
    </>
  )
}
