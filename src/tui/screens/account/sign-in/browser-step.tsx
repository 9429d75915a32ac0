import { useEffect, type ReactElement } from 'react'
import { hasCode } from '../../../../base/errors'
import type { Block } from '../../../../present/kit/document'
import { layout } from '../../../../present/kit/layout'
import { defineKeys, useKeys } from '../../../keys'
import { useKeyName } from '../../../keys/mentions'
import { errorBlock } from '../../../shell/message-line'
import { useApp } from '../../../ui'
import { Dialog } from '../../../widgets/dialog'
import { SIGNING_IN, useTask } from '../../../widgets/task'
import type { Flow } from './flow'

export const BROWSER_KEYS = defineKeys(
  'Sign-in',
  'In a browser',
  {
    open: { keys: ['enter'], does: "Open the dashboard's sign-in page in a browser window", hint: 'open the browser' },
    cancel: { keys: ['esc'], does: 'Close that window without signing in', hint: 'cancel' },
    others: { keys: ['ctrl-o'], does: 'Other ways: a password, a pasted token, Google, Microsoft', hint: 'other ways' },
  },
  { name: 'sign-in-browser' },
)

interface BrowserStepProps {
  flow: Flow
  store: string | undefined
  /** Text under the instruction, such as why the user must sign in. */
  preface: Block[]
  showOtherWays: () => void
}

export function BrowserStep({ flow, store, preface, showOtherWays }: BrowserStepProps): ReactElement {
  const { ctx, formatAdvice, stop } = useApp()
  const task = useTask(SIGNING_IN)
  // Choosing another credential store clears the keychain error.
  const { setError } = task
  useEffect(() => setError(undefined), [store, setError])
  const signIn = (): Promise<boolean> =>
    task.run(async ({ signal }) => {
      const login = await flow.prepare()
      return flow.finish(login, login.withBrowser(signal))
    })
  useKeys(BROWSER_KEYS, {
    open: task.running ? undefined : signIn,
    cancel: task.running ? stop : undefined,
    others: task.running ? undefined : showOtherWays,
  })

  const openKey = useKeyName(BROWSER_KEYS, 'open')
  const dashboard = ctx.session.dashboard.origin ?? 'the dashboard'
  const instruction = task.running
    ? 'Sign in in the browser window. It closes by itself when you are done.'
    : `Press ${openKey} to open ${dashboard} in a private browser window, and sign in there as usual.`
  const failure = task.error && !hasCode(task.error, 'interrupted') ? ['', errorBlock(task.error, formatAdvice)] : []
  const lines = layout(['', instruction, ...preface, ...failure, ''], flow.room.width)
  return <Dialog title="Welcome to astra" room={flow.room} lines={lines} />
}
