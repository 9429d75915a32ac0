import type { Api } from '../../../api'
import type { GrantReply, OAuthClient, Tokens } from '../../../api/account/auth'
import type { User } from '../../../api/account/users'
import { collect } from '../../../api/listing'
import type { CodeType } from '../../../api/vocabulary'
import { advice, astra, option } from '../../../base/advice'
import { AstraError, hasCode, invalid, throwIfFatal, unlessCode } from '../../../base/errors'

export const CODE_METHODS = ['authenticator', 'email', 'backup'] as const
export type CodeMethod = (typeof CODE_METHODS)[number]

export interface Attempt {
  email: string
  password: string
  client: OAuthClient | undefined
  trustedDevice?: string
}

/** The password was right, and the server wants a code. */
export interface Challenge {
  kind: 'challenge'
  attempt: Attempt & { client: OAuthClient }
  progressToken: string
  /** The server's names for the account's methods. */
  offered: string[]
}

export interface Granted {
  kind: 'granted'
  tokens: Tokens
  email?: string
  /** A password, unless this says otherwise. */
  method?: 'google' | 'microsoft' | 'token'
  client?: OAuthClient
  trustedDevice?: string
}

export const COOKIE_STEPS = [
  'Sign in to the dashboard in a browser, on any machine.',
  'Open the developer tools, then Application (or Storage), then Cookies.',
  'Copy the value of the access_token cookie.',
]

export const BY_COOKIE = advice`Or copy the dashboard's access_token cookie and run: ${astra('login', { withToken: true })}`

const NO_CLIENT_HINT = [
  'Password sign-in needs an OAuth client: set ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET.',
  advice`Without one, copy the dashboard's access_token cookie from your browser and run: ${astra('login', { withToken: true })}`,
]

export async function beginSignIn(api: Api, attempt: Attempt): Promise<Granted | Challenge> {
  const { email, password, client } = attempt
  if (!client) return signInWithoutClient(api, email, password)
  const reply = await api.auth.password({ ...attempt, client })
  if (reply.kind === 'tokens') return { ...reply, kind: 'granted', email, client }
  if (reply.kind === 'refused') throw refusal(reply)
  return {
    kind: 'challenge',
    attempt: { ...attempt, client },
    progressToken: reply.progressToken,
    offered: reply.methods,
  }
}

async function signInWithoutClient(api: Api, email: string, password: string): Promise<Granted> {
  const reply = await unlessCode(api.auth.plainLogin(email, password), 'no_route', 'not_found', 'bad_reply')
  if (reply?.kind === 'tokens') return { kind: 'granted', tokens: reply.tokens, email }
  const said = reply?.kind === 'refused' && reply.message ? `: ${reply.message}` : '.'
  throw new AstraError('sign_in_failed', `Signing in without a client id did not work${said}`, { hint: NO_CLIENT_HINT })
}

function refusal(reply: Extract<GrantReply, { kind: 'refused' }>): AstraError {
  if (reply.passwordNotAllowed) {
    return new AstraError('sign_in_failed', reply.message ?? 'This account cannot sign in with a password.', {
      hint: [
        'Sign in with Google or Microsoft. On the sign-in screen, Ctrl-O has them.',
        advice`In a shell: ${astra('login', { google: true })}, or ${astra('login', { microsoft: true })}`,
        BY_COOKIE,
      ],
    })
  }
  if (reply.error === 'invalid_client') return clientRefused()
  return new AstraError('sign_in_failed', `The sign-in was refused${reply.message ? `: ${reply.message}` : '.'}`, {
    hint: 'Check the email and the password, or try another way to sign in. If you are locked out, contact support.',
  })
}

export function clientRefused(): AstraError {
  return new AstraError('sign_in_failed', 'The server does not know this OAuth client.', {
    hint: advice`Check ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET, then run ${astra('login')}.`,
  })
}

/** The methods that can answer a challenge, the preselected one first. */
export function methodsOf({ offered }: Challenge): [CodeMethod, ...CodeMethod[]] {
  const hasEmail = offered.includes('email')
  if (offered.some((method) => method.startsWith('totp_')))
    return hasEmail ? ['authenticator', 'email', 'backup'] : ['authenticator', 'backup']
  return hasEmail ? ['email', 'backup'] : ['backup']
}

/** The numbers of digits that a code may have. None for a backup code, which is free text. */
export function codeLengths({ offered }: Challenge, method: CodeMethod): number[] {
  if (method !== 'authenticator') return method === 'email' ? [6] : []
  return [...(offered.includes('totp_google') ? [6] : []), ...(offered.includes('totp_other') ? [8] : [])]
}

/** Authenticators show a code in groups, and people type it that way. */
function tidy(code: string, method: CodeMethod): string {
  return method === 'backup' ? code.trim() : code.replace(/[\s-]/g, '')
}

/** Why a code cannot be sent yet, if it cannot. */
export function codeProblem(challenge: Challenge, method: CodeMethod, code: string): string | undefined {
  const otp = tidy(code, method)
  if (method === 'backup') return otp ? undefined : 'Enter a backup code.'
  const lengths = codeLengths(challenge, method)
  return /^\d+$/.test(otp) && lengths.includes(otp.length)
    ? undefined
    : `The code must be ${lengths.join(' or ')} digits.`
}

export function checkMethod(challenge: Challenge, method: CodeMethod): void {
  const methods = methodsOf(challenge)
  if (!methods.includes(method))
    throw invalid(`This account has no ${method} code.`, advice`Use ${option('method')} ${methods.join(' or ')}.`)
}

export async function sendEmailCode(api: Api, challenge: Challenge): Promise<void> {
  try {
    await api.auth.sendEmailCode(challenge.progressToken)
  } catch (error) {
    throwIfFatal(error)
    throw new AstraError(error.code, `The code could not be emailed. ${error.message}`, {
      hint: 'Try again, use another method, or contact support.',
    })
  }
}

export async function answerChallenge(
  api: Api,
  challenge: Challenge,
  { method, code, trustDevice }: { method: CodeMethod; code: string; trustDevice: boolean },
): Promise<Granted> {
  checkMethod(challenge, method)
  const problem = codeProblem(challenge, method, code)
  if (problem) throw invalid(problem, advice`Check the code, or choose another with ${option('method')}.`)
  const otp = tidy(code, method)
  const types: Record<CodeMethod, CodeType> = {
    authenticator: otp.length === 8 ? 'totp_other' : 'totp_google',
    email: 'email',
    backup: 'backup_code',
  }
  const { attempt, progressToken } = challenge
  const reply = await api.auth.password({
    ...attempt,
    code: { otp, type: types[method], progressToken, trusted: trustDevice },
  })
  if (reply.kind === 'tokens') return { ...reply, kind: 'granted', email: attempt.email, client: attempt.client }
  if (reply.kind === 'refused' && (reply.passwordNotAllowed || reply.error === 'invalid_client')) throw refusal(reply)
  const said = reply.kind === 'refused' && reply.message ? `: ${reply.message}` : '.'
  throw new AstraError(
    'sign_in_failed',
    `The ${method === 'backup' ? 'backup code' : 'code'} was not accepted${said}`,
    {
      hint:
        method === 'email'
          ? 'Check the code and try again, or sign in without one to get a new one.'
          : 'Check the code and try again.',
    },
  )
}

/** A token as people paste it: in quotes, after "Bearer", or with its cookie's name. */
export function parseToken(text: string): string {
  const token = text
    .trim()
    .replace(/^(bearer\s+|access_token\s*[=:]\s*)/i, '')
    .replace(/^["']|["']?;?$/g, '')
  if (/^[\x21-\x7e]+$/.test(token)) return token
  throw invalid(
    token ? 'That is not a token: it has spaces or unusual characters in it.' : 'No token was given.',
    'Copy it again, whole.',
  )
}

/** Proves that the server takes the token. Null where it keeps the account at a path that we do not know. */
export async function signedInAccount(api: Api): Promise<User | null> {
  try {
    return await api.users.me()
  } catch (error) {
    if (!hasCode(error, 'no_route', 'not_found')) throw error
    // The server looks for a route before it looks at the token, so another call has to try that.
    await collect(api.sites.list({ pageSize: 1 }), 1).catch((other: unknown) => {
      throw hasCode(other, 'no_route') ? error : other
    })
    return null
  }
}

/** The account that a token belongs to. */
export function ownerOf(api: Api, token: string): Promise<User | null> {
  const refused = new AstraError('sign_in_failed', 'The server did not accept the token.', {
    hint: 'It may have expired. Copy a fresh one, whole.',
  })
  return signedInAccount(
    api.with({ tokens: { token: () => Promise.resolve(token), renew: () => Promise.reject(refused) } }),
  )
}
