import type { TOTP } from 'otpauth'
import type { Api } from '../../../api'
import type { OAuthClient } from '../../../api/account/auth'
import { wait } from '../../../base/async'
import { AstraError, hasCode } from '../../../base/errors'
import { parseEmail } from '../../../base/validate'
import { answerChallenge, beginSignIn, codeLengths, type Challenge, type Granted } from './sign-in'

/** Signs in from ASTRA_EMAIL, ASTRA_PASSWORD and ASTRA_TOTP_SECRET. Nothing is stored. */
export async function signInUnattended(
  api: Api,
  env: NodeJS.ProcessEnv,
  client: OAuthClient | undefined,
): Promise<string> {
  const { ASTRA_EMAIL: email, ASTRA_PASSWORD: password, ASTRA_TOTP_SECRET: secret } = env
  if (!email || !password) {
    throw new AstraError('not_signed_in', `${email ? 'ASTRA_PASSWORD' : 'ASTRA_EMAIL'} is empty or unset.`, {
      hint: 'Unattended sign-in needs both ASTRA_EMAIL and ASTRA_PASSWORD. Check that the secret reaches this job.',
    })
  }
  const attempt = { email: parseEmail(email), password, client }
  const step = await beginSignIn(api, attempt)
  if (step.kind === 'granted') return step.tokens.access

  const [digits] = codeLengths(step, 'authenticator')
  if (!digits || !secret) {
    throw new AstraError('code_required', 'This account needs a one-time code, and nobody is here to type it.', {
      hint: digits
        ? "Set ASTRA_TOTP_SECRET to the authenticator's secret."
        : 'Give the account an authenticator and set ASTRA_TOTP_SECRET, or use ASTRA_TOKEN.',
    })
  }
  const authenticator = await authenticatorOf(secret, digits)
  const answer = async (asked: Challenge | Granted, timestamp: number): Promise<string> => {
    if (asked.kind === 'granted') return asked.tokens.access
    const code = authenticator.generate({ timestamp })
    return (await answerChallenge(api, asked, { method: 'authenticator', code, trustDevice: false })).tokens.access
  }
  const now = Date.now()
  try {
    return await answer(step, now)
  } catch (error) {
    if (!hasCode(error, 'sign_in_failed')) throw error
    // A code works once (RFC 6238), and another run may have used this one. More tries could lock the account.
    const next = now + authenticator.remaining({ timestamp: now })
    const ms = Math.max(0, next - Date.now())
    const text = `The one-time code was refused, as one that was just used is. Waiting ${Math.ceil(ms / 1000)}s for the next.`
    api.client.pacer.onWait?.({ text, ms, hasEstimate: false })
    await wait(ms, api.client.options.signal)
    return answer(await beginSignIn(api, attempt), Math.max(next, Date.now())).catch(explainSecondRefusal)
  }
}

function explainSecondRefusal(error: unknown): never {
  if (!hasCode(error, 'sign_in_failed')) throw error
  throw new AstraError(error.code, error.message, {
    hint: [
      "Two codes in a row were refused. Check ASTRA_TOTP_SECRET and this machine's clock.",
      'Jobs that start together use the same codes. Sign in once, and give them ASTRA_TOKEN.',
    ],
  })
}

async function authenticatorOf(secret: string, digits: number): Promise<TOTP> {
  const { TOTP, URI } = await import('otpauth')
  try {
    const made = secret.startsWith('otpauth://')
      ? URI.parse(secret)
      : new TOTP({ secret: secret.replace(/[\s-]/g, ''), digits })
    if (!(made instanceof TOTP)) throw new Error('it counts uses, not time')
    // An unknown algorithm shows only in use.
    made.generate()
    return made
  } catch {
    throw new AstraError('sign_in_failed', 'ASTRA_TOTP_SECRET is not an authenticator secret.', {
      hint: 'Use the base32 text that came with the QR code, or its otpauth:// address.',
    })
  }
}
