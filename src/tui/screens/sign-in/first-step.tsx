import { useState, type ReactElement } from 'react'
import { COOKIE_STEPS } from '../../../core/auth/sign-in'
import { parseEmail } from '../../../core/validate'
import type { Block } from '../../../present/document'
import { defineKeys, useKeys } from '../../keys'
import { useApp } from '../../ui'
import { Dialog } from '../../widgets/dialog'
import { useForm } from '../../widgets/form'
import { Picker } from '../../widgets/picker'
import { intro, type Begin, type Flow } from './flow'

const PASSWORD_KEYS = defineKeys('Sign-in', 'Email and password', {
  reveal: { keys: ['ctrl-t'], does: 'Show or hide the password or the token', hint: 'show/hide' },
  others: {
    keys: ['ctrl-o'],
    does: 'Other ways: a pasted token, a forgotten password, a new account, a demo role',
    hint: 'other ways',
  },
})

interface FirstStepProps {
  flow: Flow
  withToken: boolean
  email: string | undefined
  notes: Block[]
  begin: Begin
  others: (email: string) => void
}

export function FirstStep({ flow, withToken, email, notes, begin, others }: FirstStepProps): ReactElement {
  const { ctx } = useApp()
  const [shown, setShown] = useState(false)
  const lead = withToken
    ? COOKIE_STEPS.map((step, index) => `${index + 1}. ${step}`)
    : [`Sign in to ${ctx.settings.origin}`]
  const [above, room] = intro([...lead, ...notes], flow.room)
  const secret = { required: true, secret: !shown }
  const form = useForm<string>(
    withToken
      ? {
          fields: { token: { label: 'Token', placeholder: 'Paste it here', ...secret } },
          async onSubmit({ token = '' }) {
            const login = await flow.prepare()
            return flow.finish(login, login.withToken(token))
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
  useKeys(PASSWORD_KEYS, { reveal: () => setShown(!shown), others: () => others(form.values.email ?? '') })
  return <Dialog title="Welcome to astra" room={flow.room} lines={[[], ...above, ...form.lines, []]} />
}

interface OtherWaysProps {
  withToken: boolean
  setWithToken: (withToken: boolean) => void
  begin: Begin
  typed: string
  onFile: (() => void) | false
}

export function OtherWays({ withToken, setWithToken, begin, typed, onFile }: OtherWaysProps): ReactElement {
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
  const choices = [
    ...(onFile ? [{ label: 'Keep the sign-in in a file', about: 'only you can read it', choose: onFile }] : []),
    withToken
      ? { label: 'Sign in with email and password', choose: () => setWithToken(false) }
      : { label: 'Paste a token', about: 'for Google and Microsoft accounts too', choose: () => setWithToken(true) },
    { label: 'Forgot your password?', about: 'opens the browser', choose: () => browse(reset) },
    { label: 'New here? Get started', about: 'opens the browser', choose: () => browse('/signup') },
    ...roles,
    { label: 'Quit', choose: () => leave(false) },
  ]
  return <Picker title="Other ways" choices={choices} />
}
