import { useEffect, useEffectEvent, useState, type ReactElement } from 'react'
import { SECOND } from '../../../../base/time'
import type { SignInFlow } from '../../../../core/account/auth/login'
import {
  answerChallenge,
  validateCode,
  listCodeMethods,
  sendEmailCode,
  type Challenge,
  type CodeMethod,
} from '../../../../core/account/auth/sign-in'
import { muted } from '../../../../present/kit/document'
import { defineKeys, useKeys } from '../../../keys'
import { useKeyName } from '../../../keys/mentions'
import { useAfter, useApp } from '../../../ui'
import { Dialog } from '../../../widgets/dialog'
import { FORM_KEYS, useForm } from '../../../widgets/form'
import { Picker } from '../../../widgets/picker'
import { intro, type Flow } from './flow'

const AUTO_SUBMIT_MS = 10 * SECOND

const CODE_KEYS = defineKeys(
  'Sign-in',
  'The code',
  {
    method: { keys: ['ctrl-o'], does: 'Switch between authenticator, email and backup code', hint: 'other method' },
    resend: { keys: ['ctrl-r'], does: 'Email a new code', hint: 'resend' },
  },
  { name: 'sign-in-code', field: 'line' },
)

export const METHODS: Record<CodeMethod, { name: string; ask: string }> = {
  authenticator: { name: 'Authenticator code', ask: 'Enter the code from your authenticator app.' },
  email: { name: 'Email code', ask: 'Enter the code that was emailed to you.' },
  backup: { name: 'Backup code', ask: 'Lost your device? Enter one of your backup codes.' },
}

interface CodeStepProps {
  flow: Flow
  login: SignInFlow
  challenge: Challenge
  onBack: () => void
}

export function CodeStep({ flow, login, challenge, onBack }: CodeStepProps): ReactElement {
  const { ctx, busy, say } = useApp()
  const methods = listCodeMethods(challenge)
  const [method, setMethod] = useState(methods[0])
  const demoCode = ctx.demo?.codeFor(challenge.attempt.email, method)
  const [above, room] = intro(
    [METHODS[method].ask, ...(demoCode ? [`In this demo it is ${demoCode}.`] : [])],
    flow.room,
  )
  const form = useForm(
    {
      fields: {
        code: { label: METHODS[method].name, required: true, once: true },
        trust: { label: 'This device', choices: { no: 'Ask again', yes: 'Remember for 7 days' } },
      },
      onSubmit: async ({ code, trust }) =>
        flow.finish(login, await answerChallenge(ctx.api, challenge, { method, code, trustDevice: trust === 'yes' })),
    },
    room,
    { onCancel: onBack, signsIn: true },
  )

  const send = (): Promise<void> =>
    busy('Sending a code', () => sendEmailCode(ctx.api, challenge)).then(
      () => say(`A code was emailed to ${challenge.attempt.email}.`),
      form.task.setError,
    )
  const sendOnArrival = useEffectEvent(send)
  useEffect(() => {
    if (method === 'email') void sendOnArrival()
  }, [method])

  const { code } = form.values
  const isDue = method !== 'backup' && !validateCode(challenge, method, code) && !form.task.error && !form.task.running
  useAfter(AUTO_SUBMIT_MS, isDue && code, form.submit)

  const choices = methods
    .filter((other) => other !== method)
    .map((other) => ({
      label: METHODS[other].name,
      choose() {
        form.clear()
        setMethod(other)
      },
    }))
  useKeys(CODE_KEYS, {
    method: choices.length > 0 ? () => flow.open(<Picker title="Switch to" choices={choices} />) : undefined,
    resend: method === 'email' ? send : undefined,
  })
  const sendKey = useKeyName(FORM_KEYS, 'enter')
  const due = isDue ? [muted(`${sendKey} sends it now. Otherwise it is sent in 10 s.`)] : []
  return <Dialog title={challenge.attempt.email} room={flow.room} lines={[[], ...above, ...form.lines, due]} />
}
