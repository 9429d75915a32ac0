import { advice, astra } from '../../base/advice'
import { AstraError, invalid, throwIfFatal } from '../../base/errors'
import type { CliContext } from '../../cli/host'
import {
  createAskingCodeProvider,
  MAX_WRONG_CODES,
  removeCodeSeparators,
  validateFormCode,
} from '../../core/account/auth/form-code'
import type { SignInFlow } from '../../core/account/auth/login'
import {
  answerChallenge,
  checkMethod,
  codeLengths,
  validateCode,
  listCodeMethods,
  sendEmailCode,
  type Challenge,
  type CodeMethod,
  type Granted,
} from '../../core/account/auth/sign-in'
import { createCodeProvider } from '../../core/account/auth/unattended'
import type { CodeRequest, FormAnswers } from '../../core/account/browser/form'

const NAMES: Record<CodeMethod, string> = {
  authenticator: 'Authenticator code',
  email: 'Emailed code',
  backup: 'Backup code',
}

interface CodeFlags {
  otp: string | undefined
  method: CodeMethod | undefined
  trustDevice: boolean
}

/**
 * Completes the one-time code step of `login`. The code comes from a flag or a prompt. Without a terminal, an emailed
 * code takes two runs.
 */
export async function passCodeStep(
  ctx: CliContext,
  login: SignInFlow,
  challenge: Challenge,
  flags: CodeFlags,
): Promise<Granted> {
  const method = flags.method ?? listCodeMethods(challenge)[0]
  checkMethod(challenge, method)
  if (flags.otp !== undefined)
    return answerChallenge(ctx.api, challenge, { method, code: flags.otp, trustDevice: flags.trustDevice })
  if (ctx.io.canPrompt) return askForCode(ctx, challenge, method, flags.trustDevice)

  const others = listCodeMethods(challenge).filter((other) => other !== method)
  const hint = [
    'Run the same command again with --otp CODE.',
    ...others.map((other) => `Or use another kind of code: --method ${other}`),
  ]
  if (method === 'email') await login.sendCodeForLater(challenge)
  const message =
    method === 'email'
      ? `A code was emailed to ${challenge.attempt.email}.`
      : `This account needs its ${NAMES[method].toLowerCase()}.`
  throw new AstraError('code_required', message, { hint: [...describeDemoCode(ctx, challenge, method), ...hint] })
}

/** Gives the codes for the dashboard's own form: from `--otp`, from ASTRA_TOTP_SECRET, or by prompt. */
export function createFormCodeProvider({ api, env, io }: CliContext, flags: CodeFlags): FormAnswers['provideCode'] {
  const prompt = async (request: CodeRequest): Promise<string> => {
    if (request.refusal) io.warn(request.refusal.message)
    const question = `${NAMES[request.isEmailed ? 'email' : 'authenticator']} (${request.digits} digits)`
    return (await io.loadPrompts()).text(question, (answer) => validateFormCode(request, answer))
  }
  const provideCode = io.canPrompt
    ? createAskingCodeProvider({ api, env }, prompt)
    : createCodeProvider(api, env.ASTRA_TOTP_SECRET)
  return async (request) => {
    const { isEmailed, refusal } = request
    const method = isEmailed ? 'email' : 'authenticator'
    if (flags.trustDevice || (flags.method ?? method) !== method) {
      throw invalid("Without an OAuth client, astra can enter only the account's first kind of code.", [
        'Leave out --method and --trust-device.',
        advice`Or choose on the dashboard itself: ${astra('login', { browser: true })}`,
      ])
    }
    if (flags.otp === undefined) return provideCode(request)
    if (refusal) throw refusal
    return removeCodeSeparators(flags.otp)
  }
}

function describeDemoCode({ demo }: CliContext, { attempt }: Challenge, method: CodeMethod): string[] {
  const code = demo?.codeFor(attempt.email, method)
  return code ? [`In this demo, the code is ${code}.`] : []
}

async function askForCode(
  ctx: CliContext,
  challenge: Challenge,
  first: CodeMethod,
  trusted: boolean,
): Promise<Granted> {
  const { api, io } = ctx
  const prompts = await io.loadPrompts()
  const trustDevice = trusted || (await prompts.confirm('Remember this device for 7 days?'))
  let method = first
  let shouldSend = method === 'email'
  for (let wrong = 0; ;) {
    try {
      if (shouldSend) {
        shouldSend = false
        await sendEmailCode(api, challenge)
        io.notice(`A code was emailed to ${challenge.attempt.email}.`)
      }
      io.notice(...describeDemoCode(ctx, challenge, method))
      const digits = codeLengths(challenge, method).join(' or ')
      const question = `${NAMES[method]} (${digits ? `${digits} digits, or ` : ''}Enter for another way)`
      const code = await prompts.text(question, (answer) =>
        answer === '' ? undefined : validateCode(challenge, method, answer),
      )
      if (code !== '') return await answerChallenge(api, challenge, { method, code, trustDevice })
      const ways = listCodeMethods(challenge).map((value) => ({
        name: value === 'email' ? 'Email me a new code' : NAMES[value],
        value,
      }))
      method = await prompts.choose('Which kind of code?', ways)
      shouldSend = method === 'email'
    } catch (error) {
      throwIfFatal(error)
      if (++wrong >= MAX_WRONG_CODES) throw error
      io.warn(error.message)
    }
  }
}
