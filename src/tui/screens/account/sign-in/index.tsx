import { Box } from 'ink'
import { useState, type ReactElement } from 'react'
import type { User } from '../../../../api/account/users'
import { hasCode, type AstraError } from '../../../../base/errors'
import { createAskingCodeProvider } from '../../../../core/account/auth/form-code'
import { SignInFlow, prefersBrowser } from '../../../../core/account/auth/login'
import type { Challenge } from '../../../../core/account/auth/sign-in'
import { lastSingleSignOn } from '../../../../core/account/auth/single-sign-on'
import type { Context } from '../../../../core/context'
import { bold, line, muted, warning, type Block } from '../../../../present/kit/document'
import type { StoreKind } from '../../../../store/config'
import { defineKeys, useKeys } from '../../../keys'
import { useKeyName } from '../../../keys/mentions'
import { errorBlock, MessageLine, useMessageLineHeight } from '../../../shell/message-line'
import { useApp, useSize } from '../../../ui'
import { useDialogRoom, useDialogs, WithDialogs } from '../../../widgets/dialog'
import { BROWSER_KEYS, BrowserStep } from './browser-step'
import { WithCarousel } from './carousel'
import { CodeStep } from './code-step'
import { FirstStep, OtherWays, PASSWORD_KEYS } from './first-step'
import type { Flow, Way } from './flow'
import { askForFormCode } from './form-code'

const FIRST_RUN_KEYS = defineKeys(
  'Sign-in',
  'First run',
  {
    demo: { keys: ['ctrl-d'], does: 'Try the demo, which has sample data and needs no account', hint: 'demo' },
  },
  { field: 'line' },
)

interface Props {
  /** The error that brought up the sign-in screen. */
  reason: AstraError | undefined
  /** The user whose sign-in expired. */
  returning: User | undefined
  onDone: (user: User | null) => void
}

/**
 * A user who last signed in with a password may have a stored OAuth client, so that user sees the password form first.
 */
function chooseFirstWay(ctx: Context): Way {
  return prefersBrowser(ctx) && ctx.profile.stored?.lastLogin?.method !== 'password' ? 'browser' : 'password'
}

export function SignIn({ reason, returning, onDone }: Props): ReactElement {
  const { ctx, say, leave, formatAdvice } = useApp()
  const { height } = useSize()
  const room = useDialogRoom(72)
  const { stack, push: open } = useDialogs()
  const last = lastSingleSignOn(ctx)
  const [way, setWay] = useState<Way>(() => last?.provider ?? chooseFirstWay(ctx))
  const [challenged, setChallenged] = useState<{ login: SignInFlow; challenge: Challenge }>()
  const [store, setStore] = useState<StoreKind>()
  const [keychainFailed, setKeychainFailed] = useState(hasCode(reason, 'keychain'))
  const [email, setEmail] = useState(returning?.email ?? ctx.profile.here.account)

  const flow: Flow = {
    room,
    open,
    prepare: () =>
      SignInFlow.prepare(ctx, store).catch((error: unknown) => {
        if (hasCode(error, 'keychain')) setKeychainFailed(true)
        throw error
      }),
    async finish(login, result) {
      const signedIn = await (result instanceof Promise ? result : login.keep(result))
      onDone(signedIn.user)
      return `Signed in${signedIn.email ? ` as ${signedIn.email}` : ''}.`
    },
  }
  const begin = async (typed: string, password: string): Promise<string | undefined> => {
    const login = await flow.prepare()
    const provideCode = createAskingCodeProvider(ctx, (request) => askForFormCode(flow, typed, request))
    const result = await login.begin(typed, password, provideCode)
    if (result.kind === 'granted') return flow.finish(login, result)
    setEmail(result.attempt.email)
    setChallenged({ login, challenge: result })
    return undefined
  }

  const offersDemo = !ctx.demo && !returning && !challenged
  useKeys(FIRST_RUN_KEYS, { demo: offersDemo ? () => leave('demo') : undefined })

  const demoKey = useKeyName(FIRST_RUN_KEYS, 'demo')
  const othersKey = useKeyName<'others'>(way === 'browser' ? BROWSER_KEYS : PASSWORD_KEYS, 'others')
  const preface: Block[] = [
    ...(offersDemo ? [line('New here? ', bold(demoKey), ' opens a demo with sample data. It needs no account.')] : []),
    ...(last && way === last.provider ? [line(muted(`${last.text}. ${othersKey} has the other ways.`))] : []),
    ...(returning ? [warning('Your sign-in has expired. Sign in again to continue where you left off.')] : []),
    ...(!returning && !store && reason && !reason.message.startsWith('Not signed in')
      ? [errorBlock(reason, formatAdvice)]
      : []),
    ...(keychainFailed && !store ? [line(muted(`${othersKey} offers to keep the sign-in in a file instead.`))] : []),
  ]
  const useFile = (): void => {
    setStore('file')
    say('The sign-in will be kept in a file that only you can read.')
  }
  const others = (typed: string): void =>
    open(<OtherWays {...{ way, setWay, begin, typed }} onFile={keychainFailed && !store && useFile} />)

  return (
    <Box height={height} flexDirection="column">
      <WithDialogs stack={stack}>
        <Box display={stack.length > 0 ? 'none' : 'flex'}>
          <WithCarousel>
            {challenged ? (
              <CodeStep flow={flow} {...challenged} onBack={() => setChallenged(undefined)} />
            ) : way === 'browser' ? (
              <BrowserStep {...{ flow, store, preface }} showOtherWays={() => others('')} />
            ) : (
              <FirstStep key={way} {...{ flow, way, store, email, preface, begin, others }} />
            )}
          </WithCarousel>
        </Box>
      </WithDialogs>
      <Box position="absolute" marginTop={height - 1 - useMessageLineHeight()}>
        <MessageLine />
      </Box>
    </Box>
  )
}
