import { useEffect, useState, type ReactElement } from 'react'
import { keysOf } from '../../../../base/json'
import { parseEmail } from '../../../../base/validate'
import { PASTE_STEPS } from '../../../../core/account/auth/pasted'
import { DEMO_STEP, PROVIDER_STEPS, providerUrl } from '../../../../core/account/auth/single-sign-on'
import type { Context } from '../../../../core/context'
import type { Block } from '../../../../present/kit/document'
import { defineKeys, useKeys } from '../../../keys'
import { useApp } from '../../../ui'
import { Dialog } from '../../../widgets/dialog'
import { useForm } from '../../../widgets/form'
import { Picker } from '../../../widgets/picker'
import { intro, type Begin, type Flow, type Way } from './flow'

export const PASSWORD_KEYS = defineKeys(
  'Sign-in',
  'Email and password',
  {
    reveal: { keys: ['ctrl-t'], does: 'Show or hide the password or the token', hint: 'show/hide' },
    others: {
      keys: ['ctrl-o'],
      does: 'Other ways: a browser window, Google, Microsoft, a pasted token, a forgotten password, a new account, a demo role',
      hint: 'other ways',
    },
  },
  { name: 'sign-in-password', field: 'line' },
)

const WAYS: Record<Way, { label: string; about?: string }> = {
  browser: { label: 'Sign in on the dashboard', about: 'opens a browser window' },
  password: { label: 'Sign in with email and password' },
  google: { label: 'Sign in with Google', about: 'opens the browser' },
  microsoft: { label: 'Sign in with Microsoft', about: 'opens the browser' },
  token: { label: 'Paste a token', about: 'from the dashboard' },
}

function listInstructions(ctx: Context, way: Exclude<Way, 'browser' | 'password'>): string[] {
  const numbered = (steps: string[]): string[] => steps.map((step, index) => `${index + 1}. ${step}`)
  if (way === 'token') return numbered(PASTE_STEPS)
  return ctx.demo ? [DEMO_STEP] : [`Start at ${providerUrl(ctx, way)}`, ...numbered(PROVIDER_STEPS[way])]
}

interface FirstStepProps {
  flow: Flow
  way: Exclude<Way, 'browser'>
  store: string | undefined
  email: string | undefined
  /** Text above the form, such as why the user must sign in. */
  preface: Block[]
  begin: Begin
  others: (email: string) => void
}

export function FirstStep({ flow, way, store, email, preface, begin, others }: FirstStepProps): ReactElement {
  const { ctx } = useApp()
  const [shown, setShown] = useState(false)
  const lead = way === 'password' ? [`Sign in to ${ctx.settings.origin}`] : listInstructions(ctx, way)
  const [above, room] = intro([...lead, ...preface], flow.room)
  const secret = { required: true, secret: !shown }
  const form = useForm<string>(
    way !== 'password'
      ? {
          fields: {
            token: { label: way === 'microsoft' ? 'Address' : 'Token', placeholder: 'Paste it here', ...secret },
          },
          async onSubmit({ token = '' }) {
            const login = await flow.prepare()
            if (way === 'microsoft') return flow.finish(login, login.withProvider(way, token))
            return flow.finish(login, way === 'google' ? login.finishGoogleSignIn(token) : login.withToken(token))
          },
        }
      : {
          fields: {
            email: { label: 'Email', required: true, lowerCase: true, initial: email, check: parseEmail },
            password: { label: 'Password', ...secret },
          },
          onSubmit: (values) => begin(values.email ?? '', values.password ?? ''),
        },
    room,
    { signsIn: true },
  )
  // Choosing another credential store clears the keychain error.
  const { setError } = form.task
  useEffect(() => setError(undefined), [store, setError])
  useKeys(PASSWORD_KEYS, { reveal: () => setShown(!shown), others: () => others(form.values.email ?? '') })
  const title = way === 'google' || way === 'microsoft' ? WAYS[way].label : 'Welcome to astra'
  return <Dialog title={title} room={flow.room} lines={[[], ...above, ...form.lines, []]} />
}

interface OtherWaysProps {
  way: Way
  setWay: (way: Way) => void
  begin: Begin
  typed: string
  onFile: (() => void) | false
}

export function OtherWays({ way, setWay, begin, typed, onFile }: OtherWaysProps): ReactElement {
  const { ctx, browse, busy, say, leave } = useApp()
  const roles = (ctx.demo?.accounts ?? []).map(({ role, email, password }) => ({
    label: `Demo role: ${role}`,
    about: email,
    choose: async () => {
      const outcome = await busy('Signing in', () => begin(email, password))
      if (outcome) say(outcome)
    },
  }))
  const reset = `/login${typed ? `?username=${encodeURIComponent(typed)}` : ''}`
  const take = async (other: Way): Promise<void> => {
    setWay(other)
    if (!ctx.demo && (other === 'google' || other === 'microsoft')) await browse(providerUrl(ctx, other))
  }
  const choices = [
    ...(onFile ? [{ label: 'Keep the sign-in in a file', about: 'only you can read it', choose: onFile }] : []),
    ...keysOf(WAYS)
      .filter((other) => other !== way)
      .map((other) => ({ ...WAYS[other], choose: () => take(other) })),
    { label: 'Forgot your password?', about: 'opens the browser', choose: () => browse(reset) },
    { label: 'New here? Get started', about: 'opens the browser', choose: () => browse('/signup') },
    ...roles,
    { label: 'Quit', choose: () => leave('quit') },
  ]
  return <Picker title="Other ways" choices={choices} />
}
