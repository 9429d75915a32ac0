import type { ServiceApi } from '../../../api'
import type { Tokens } from '../../../api/account/auth'
import { AstraError, invalid } from '../../../base/errors'
import type { Context } from '../../context'
import { parseToken, PASTE_STEPS, readClaims } from './pasted'
import { BY_COOKIE } from './sign-in'

export const PROVIDER_NAMES = { google: 'Google', microsoft: 'Microsoft' }
export type Provider = keyof typeof PROVIDER_NAMES

export const DEMO_STEP = 'The demo has no identity provider. Enter: sandbox:sso@example.com'

export const PROVIDER_STEPS = {
  google: ['On the dashboard, in a private browser window, choose "Sign in with Google".', ...PASTE_STEPS.slice(1)],
  microsoft: [
    'Sign in with Microsoft, in any browser.',
    'Copy the address that the browser ends on. It has code= in it.',
  ],
}

/** Returns the URL at which a single sign-on starts. Google's button works only on the dashboard's own page. */
export function providerUrl({ api, settings }: Context, provider: Provider): string {
  return provider === 'google' ? `${settings.dashboardUrl}/login` : api.client.target('auth.microsoft-connect').url.href
}

/** Extracts Microsoft's code from a pasted URL, query string or bare code. */
function parseMicrosoftCode(pasted: string): string {
  const text = pasted.trim().replace(/^["'<]|["'>]$/g, '')
  const again = 'Paste the whole address that the browser ended on, or the value after code= in it.'
  if (!/^https?:\/\/|(^|[?#&])(code|error)=/i.test(text)) {
    if (/^[\x21-\x7e]+$/.test(text)) return text
    throw invalid(text ? 'That is neither an address nor a code.' : 'No address or code was given.', again)
  }
  const query = new URLSearchParams(text.replace(/[?#]/g, '&'))
  const refusal = query.get('error_description') ?? query.get('error')
  if (refusal)
    throw new AstraError('sign_in_failed', `Microsoft refused the sign-in: ${refusal}`, { hint: 'Start again.' })
  const code = query.get('code')
  if (code) return code
  throw invalid('That address has no code in it.', [again, BY_COOKIE])
}

export function isGoogleIdToken(pasted: string): boolean {
  return pasted.startsWith('sandbox:') || /(^|\/)accounts\.google\.com$/.test(String(readClaims(pasted).iss))
}

export async function signInWith(api: ServiceApi, provider: Provider, proof: string): Promise<Tokens> {
  const reply = await (provider === 'google'
    ? api.auth.signInWithGoogle(parseToken(proof))
    : api.auth.signInWithMicrosoft(parseMicrosoftCode(proof)))
  if (reply.kind === 'tokens') return reply.tokens
  const why =
    reply.kind === 'refused'
      ? reply.message
      : 'the account also needs a one-time code, which only the dashboard can take.'
  throw new AstraError(
    'sign_in_failed',
    `The ${PROVIDER_NAMES[provider]} sign-in was refused${why ? `: ${why}` : '.'}`,
    {
      hint: [
        `A ${provider === 'google' ? 'token' : 'code'} expires quickly, and may work only once. Get a new one.`,
        BY_COOKIE,
      ],
    },
  )
}

/** Masks an email address with exactly three stars, so that its length is hidden too. */
export function maskEmail(email: string): string {
  return email.replace(/^(.?)[^@]*/u, '$1***')
}

export function lastSingleSignOn({ profile }: Context): { provider: Provider; text: string } | undefined {
  const { method, email } = profile.stored?.lastLogin ?? {}
  if (method !== 'google' && method !== 'microsoft') return undefined
  return { provider: method, text: `Last sign-in: ${PROVIDER_NAMES[method]}${email ? `, ${email}` : ''}` }
}
