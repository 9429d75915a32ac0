import type { Api } from '../../../api'
import type { OAuthClient } from '../../../api/account/auth'
import { AstraError } from '../../../base/errors'
import { parseEmail } from '../../../base/validate'
import { answerChallenge, beginSignIn, codeLengths } from './sign-in'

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
  const step = await beginSignIn(api, { email: parseEmail(email), password, client })
  if (step.kind === 'granted') return step.tokens.access

  const [digits] = codeLengths(step, 'authenticator')
  if (!digits || !secret) {
    throw new AstraError('code_required', 'This account needs a one-time code, and nobody is here to type it.', {
      hint: digits
        ? "Set ASTRA_TOTP_SECRET to the authenticator's secret."
        : 'Give the account an authenticator and set ASTRA_TOTP_SECRET, or use ASTRA_TOKEN.',
    })
  }
  const code = await currentCode(secret, digits)
  return (await answerChallenge(api, step, { method: 'authenticator', code, trustDevice: false })).tokens.access
}

async function currentCode(secret: string, digits: number): Promise<string> {
  const { TOTP, URI } = await import('otpauth')
  try {
    const generator = secret.startsWith('otpauth://')
      ? URI.parse(secret)
      : new TOTP({ secret: secret.replace(/[\s-]/g, ''), digits })
    return generator.generate()
  } catch {
    throw new AstraError('sign_in_failed', 'ASTRA_TOTP_SECRET is not an authenticator secret.', {
      hint: 'Use the base32 text that came with the QR code, or its otpauth:// address.',
    })
  }
}
