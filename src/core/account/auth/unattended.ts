import type { TOTP } from 'otpauth'
import type { ServiceApi } from '../../../api'
import type { OAuthClient } from '../../../api/account/auth'
import { wait } from '../../../base/async'
import { AstraError, hasCode } from '../../../base/errors'
import { parseEmail } from '../../../base/validate'
import type { FormAnswers } from '../browser/form'
import type { Dashboard } from './dashboard'
import { answerChallenge, beginSignIn, codeLengths, signInWithoutClient, type Attempt } from './sign-in'

interface UnattendedOptions {
  env: NodeJS.ProcessEnv
  client: OAuthClient | undefined
  dashboard: Dashboard
  /** The API has refused the token of an earlier sign-in. */
  isRepeat: boolean
}

/** Signs in from ASTRA_EMAIL, ASTRA_PASSWORD and ASTRA_TOTP_SECRET, and returns the access token. Nothing is stored. */
export async function signInUnattended(api: ServiceApi, options: UnattendedOptions): Promise<string> {
  const { env, client, dashboard, isRepeat } = options
  const { ASTRA_EMAIL: email, ASTRA_PASSWORD: password } = env
  if (!email || !password) {
    throw new AstraError('not_signed_in', `${email ? 'ASTRA_PASSWORD' : 'ASTRA_EMAIL'} is empty or unset.`, {
      hint: 'Unattended sign-in needs both ASTRA_EMAIL and ASTRA_PASSWORD. Check that the secret reaches this job.',
    })
  }
  const attempt = { email: parseEmail(email), password }
  const provideCode = createCodeProvider(api, env.ASTRA_TOTP_SECRET)
  if (client) return signInWithClient(api, { ...attempt, client }, provideCode)
  const granted = await signInWithoutClient(api, dashboard, { ...attempt, provideCode, checksToken: isRepeat })
  return granted.tokens.access
}

async function signInWithClient(
  api: ServiceApi,
  attempt: Attempt,
  provideCode: FormAnswers['provideCode'],
): Promise<string> {
  let step = await beginSignIn(api, attempt)
  for (let refusal: AstraError | undefined; step.kind === 'challenge';) {
    const [digits] = codeLengths(step, 'authenticator')
    const code = await provideCode({ digits: digits ?? 6, isEmailed: digits === undefined, refusal })
    // The server may have ended the challenge whose code it refused.
    if (refusal) step = await beginSignIn(api, attempt)
    if (step.kind === 'granted') break
    try {
      step = await answerChallenge(api, step, { method: 'authenticator', code, trustDevice: false })
    } catch (error) {
      if (!hasCode(error, 'sign_in_failed')) throw error
      refusal = error
    }
  }
  return step.tokens.access
}

/**
 * Generates codes from an authenticator's secret. A code works only once (RFC 6238) and another run may have used it,
 * so after one refusal the next code is tried. More attempts could lock the account.
 */
export function createCodeProvider(api: ServiceApi, secret: string | undefined): FormAnswers['provideCode'] {
  let nextCodeAt = 0
  let given = 0
  return async ({ digits, isEmailed, refusal }) => {
    if (isEmailed || !secret) {
      throw new AstraError(
        'code_required',
        'This account needs a one-time code, and there is no terminal to enter it.',
        {
          hint: isEmailed
            ? 'Give the account an authenticator and set ASTRA_TOTP_SECRET, or use ASTRA_TOKEN.'
            : "Set ASTRA_TOTP_SECRET to the authenticator's secret.",
        },
      )
    }
    if (refusal && given > 1) throw explainSecondRefusal(refusal)
    const authenticator = await createAuthenticator(secret, digits)
    if (refusal) {
      const ms = Math.max(0, nextCodeAt - Date.now())
      const text = `The one-time code was refused, perhaps because it was just used. Waiting ${Math.ceil(ms / 1000)}s for the next.`
      api.client.pacer.onWait?.({ text, ms, hasEstimate: false })
      await wait(ms, api.client.options.signal)
    }
    const timestamp = Math.max(nextCodeAt, Date.now())
    nextCodeAt = timestamp + authenticator.remaining({ timestamp })
    given++
    return authenticator.generate({ timestamp })
  }
}

function explainSecondRefusal({ code, message }: AstraError): AstraError {
  return new AstraError(code, message, {
    hint: [
      "Two codes in a row were refused. Check ASTRA_TOTP_SECRET and this machine's clock.",
      'Jobs that start together use the same codes. Sign in once, and give them ASTRA_TOKEN.',
    ],
  })
}

async function createAuthenticator(secret: string, digits: number): Promise<TOTP> {
  const { TOTP, URI } = await import('otpauth')
  try {
    const made = secret.startsWith('otpauth://')
      ? URI.parse(secret)
      : new TOTP({ secret: secret.replace(/[\s-]/g, ''), digits })
    if (!(made instanceof TOTP)) throw new Error('it counts uses, not time')
    // An unknown algorithm throws only when a code is generated.
    made.generate()
    return made
  } catch {
    throw new AstraError('sign_in_failed', 'ASTRA_TOTP_SECRET is not an authenticator secret.', {
      hint: 'Use the base32 text that came with the QR code, or its otpauth:// address.',
    })
  }
}
