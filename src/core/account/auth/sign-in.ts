import type { ServiceApi } from '../../../api'
import type { GrantReply, OAuthClient, Tokens } from '../../../api/account/auth'
import type { User } from '../../../api/account/users'
import { collect } from '../../../api/listing'
import type { CodeType } from '../../../api/vocabulary'
import { advice, astra, option } from '../../../base/advice'
import { AstraError, hasCode, invalid, findRefusal, throwIfFatal, unlessCode } from '../../../base/errors'
import type { FormAnswers } from '../browser/form'
import { OFFER_PASTING, type Dashboard } from './dashboard'

export const CODE_METHODS = ['authenticator', 'email', 'backup'] as const
export type CodeMethod = (typeof CODE_METHODS)[number]

export interface Attempt {
  email: string
  password: string
  client: OAuthClient
  trustedDevice?: string
}

/** The password was right, and the server wants a code. */
export interface Challenge {
  kind: 'challenge'
  attempt: Attempt
  progressToken: string
  /** The server's names for the account's two-factor methods. */
  offered: string[]
}

export interface Granted {
  kind: 'granted'
  tokens: Tokens
  email?: string
  /** How the user signed in. Undefined means with a password. */
  method?: 'google' | 'microsoft' | 'token' | 'browser'
  client?: OAuthClient
  trustedDevice?: string | undefined
}

export const BY_COOKIE = advice`Or sign in on the dashboard, with ${astra('login', { browser: true })} or ${astra('login', { withToken: true })}`

export async function beginSignIn(api: ServiceApi, attempt: Attempt): Promise<Granted | Challenge> {
  const { email, client } = attempt
  const reply = await api.auth.signInWithPassword(attempt)
  if (reply.kind === 'tokens') return { ...reply, kind: 'granted', email, client }
  if (reply.kind === 'refused') throw createSignInError(reply)
  return { kind: 'challenge', attempt, progressToken: reply.progressToken, offered: reply.methods }
}

interface AttemptWithoutClient extends FormAnswers {
  trustedDevice?: string | undefined
  /** Whether to verify a token from the plain sign-in route with an API call before using it. */
  checksToken: boolean
}

/** Tries the service's plain sign-in route, and then the dashboard's form in a headless browser. */
export async function signInWithoutClient(
  api: ServiceApi,
  dashboard: Dashboard,
  attempt: AttemptWithoutClient,
): Promise<Granted> {
  const { email, password } = attempt
  const reply = await unlessCode(
    api.auth.signInWithoutClient(email, password),
    'no_route',
    'not_found',
    'bad_reply',
    'server',
  )
  if (reply?.kind === 'tokens') {
    const isRefused = attempt.checksToken && !(await isTokenAccepted(api, reply.tokens.access))
    if (!isRefused) return { kind: 'granted', tokens: reply.tokens, email }
  }
  const obstacle = findRefusal(() => dashboard.prepareWindow())
  if (obstacle) {
    const said = reply?.kind === 'refused' && reply.message ? `: ${reply.message}` : '.'
    throw new AstraError('sign_in_failed', `Signing in without a client id did not work${said}`, {
      hint: [
        `The dashboard's form could not be tried instead. ${obstacle.message}`,
        ...obstacle.hint,
        'If you have an OAuth client, set ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET.',
        OFFER_PASTING,
      ],
    })
  }
  try {
    return { kind: 'granted', email, ...(await dashboard.signInOnForm(attempt, attempt.trustedDevice)) }
  } catch (error) {
    throw hasCode(error, 'sign_in_failed') ? error.withHint(OFFER_PASTING) : error
  }
}

function isTokenAccepted(api: ServiceApi, token: string): Promise<boolean> {
  return findTokenOwner(api, token).then(
    () => true,
    (error: unknown) => !hasCode(error, 'sign_in_failed'),
  )
}

/** Whether a refusal means that the refresh token will never work again. */
export function isDeadRefreshToken(error: unknown, message: string | undefined): boolean {
  return error === 'invalid_grant' || /refresh token is invalid/i.test(message ?? '')
}

function createSignInError(reply: Extract<GrantReply, { kind: 'refused' }>): AstraError {
  if (reply.passwordNotAllowed) {
    return new AstraError('sign_in_failed', reply.message ?? 'This account cannot sign in with a password.', {
      hint: [
        'Sign in with Google or Microsoft. On the sign-in screen, Ctrl-O has them.',
        advice`In a shell: ${astra('login', { google: true })}, or ${astra('login', { microsoft: true })}`,
        BY_COOKIE,
      ],
    })
  }
  if (reply.error === 'invalid_client') return createClientRefusedError()
  return new AstraError('sign_in_failed', `The sign-in was refused${reply.message ? `: ${reply.message}` : '.'}`, {
    hint: 'Check the email and the password, or try another way to sign in. If you are locked out, contact support.',
  })
}

export function createClientRefusedError(): AstraError {
  return new AstraError('sign_in_failed', 'The server does not know this OAuth client.', {
    hint: advice`Check ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET, then run ${astra('login')}.`,
  })
}

/** Lists the methods that can answer a challenge, with the default method first. */
export function listCodeMethods({ offered }: Challenge): [CodeMethod, ...CodeMethod[]] {
  const hasEmail = offered.includes('email')
  if (offered.some((method) => method.startsWith('totp_')))
    return hasEmail ? ['authenticator', 'email', 'backup'] : ['authenticator', 'backup']
  return hasEmail ? ['email', 'backup'] : ['backup']
}

/** Lists the valid lengths of a code. The list is empty for a backup code, which is free text. */
export function codeLengths({ offered }: Challenge, method: CodeMethod): number[] {
  if (method !== 'authenticator') return method === 'email' ? [6] : []
  return [...(offered.includes('totp_google') ? [6] : []), ...(offered.includes('totp_other') ? [8] : [])]
}

/** Removes the spaces and dashes that people type because authenticators show codes in groups. */
function tidy(code: string, method: CodeMethod): string {
  return method === 'backup' ? code.trim() : code.replace(/[\s-]/g, '')
}

/** Returns a message if the code is not in a valid form. */
export function validateCode(challenge: Challenge, method: CodeMethod, code: string): string | undefined {
  const otp = tidy(code, method)
  if (method === 'backup') return otp ? undefined : 'Enter a backup code.'
  const lengths = codeLengths(challenge, method)
  return /^\d+$/.test(otp) && lengths.includes(otp.length)
    ? undefined
    : `The code must be ${lengths.join(' or ')} digits.`
}

export function checkMethod(challenge: Challenge, method: CodeMethod): void {
  const methods = listCodeMethods(challenge)
  if (!methods.includes(method))
    throw invalid(`This account has no ${method} code.`, advice`Use ${option('method')} ${methods.join(' or ')}.`)
}

export async function sendEmailCode(api: ServiceApi, challenge: Challenge): Promise<void> {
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
  api: ServiceApi,
  challenge: Challenge,
  { method, code, trustDevice }: { method: CodeMethod; code: string; trustDevice: boolean },
): Promise<Granted> {
  checkMethod(challenge, method)
  const problem = validateCode(challenge, method, code)
  if (problem) throw invalid(problem, advice`Check the code, or choose another with ${option('method')}.`)
  const otp = tidy(code, method)
  const types: Record<CodeMethod, CodeType> = {
    authenticator: otp.length === 8 ? 'totp_other' : 'totp_google',
    email: 'email',
    backup: 'backup_code',
  }
  const { attempt, progressToken } = challenge
  const reply = await api.auth.signInWithPassword({
    ...attempt,
    code: { otp, type: types[method], progressToken, trusted: trustDevice },
  })
  if (reply.kind === 'tokens') return { ...reply, kind: 'granted', email: attempt.email, client: attempt.client }
  if (reply.kind === 'refused' && (reply.passwordNotAllowed || reply.error === 'invalid_client'))
    throw createSignInError(reply)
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

/** Verifies the token and returns its account. Returns null if the token works but the account's route is unknown. */
export async function verifySignIn(api: ServiceApi): Promise<User | null> {
  try {
    return await api.users.me()
  } catch (error) {
    if (!hasCode(error, 'no_route', 'not_found')) throw error
    // The server returns 404 before it checks the token, so the token is verified with another route.
    await collect(api.sites.list({ pageSize: 1 }), 1).catch((other: unknown) => {
      throw hasCode(other, 'no_route') ? error : other
    })
    return null
  }
}

/** Returns the account that a token belongs to. */
export function findTokenOwner(api: ServiceApi, token: string): Promise<User | null> {
  const refused = new AstraError('sign_in_failed', 'The server did not accept the token.', {
    hint: 'It may have expired. Copy the whole of a new token.',
  })
  return verifySignIn(
    api.with({ tokens: { token: () => Promise.resolve(token), renew: () => Promise.reject(refused) } }),
  )
}
