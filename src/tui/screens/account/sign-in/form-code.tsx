// Asks for the one-time code that the dashboard's own form wants, when no OAuth client is known.
import { useEffect, type ReactElement } from 'react'
import { AstraError, invalid } from '../../../../base/errors'
import { validateFormCode } from '../../../../core/account/auth/form-code'
import type { CodeRequest } from '../../../../core/account/browser/form'
import { warning } from '../../../../present/kit/document'
import { Dialog, useClose } from '../../../widgets/dialog'
import { useForm } from '../../../widgets/form'
import { METHODS } from './code-step'
import { intro, type Flow } from './flow'

interface Props {
  flow: Flow
  email: string
  request: CodeRequest
  onCode: (code: string) => void
  onGone: (error: AstraError) => void
}

function FormCodeDialog({ flow, email, request, onCode, onGone }: Props): ReactElement {
  const close = useClose()
  const { name, ask } = METHODS[request.isEmailed ? 'email' : 'authenticator']
  const [above, room] = intro([ask, ...(request.refusal ? [warning(request.refusal.message)] : [])], flow.room)
  const check = (typed: string): void => {
    const problem = validateFormCode(request, typed)
    if (problem) throw invalid(problem)
  }
  const form = useForm(
    {
      fields: { code: { label: name, placeholder: `${request.digits} digits`, required: true, check } },
      onSubmit: ({ code }) => Promise.resolve(onCode(code)),
    },
    room,
    { onDone: close, onCancel: close, signsIn: true },
  )
  // The hidden browser waits for the code. However this dialog ends, that wait must end too, so that the browser closes.
  useEffect(
    () => () => onGone(new AstraError('interrupted', 'No code was entered, so you are not signed in.')),
    [onGone],
  )
  return <Dialog title={email} room={flow.room} lines={[[], ...above, ...form.lines, []]} />
}

/** Opens a dialog for the code. The promise is rejected if the dialog closes without a code. */
export function askForFormCode(flow: Flow, email: string, request: CodeRequest): Promise<string> {
  return new Promise((onCode, onGone) => flow.open(<FormCodeDialog {...{ flow, email, request, onCode, onGone }} />))
}
