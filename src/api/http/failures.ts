import { advice, astra, type Message } from '../../base/advice'
import { AstraError, type ErrorCode } from '../../base/errors'
import { looksLikeJson, parseJson, countJsonValues } from '../../base/json'
import { LIMITS } from '../../base/reading/limits'
import { scrub } from '../../base/secrets'
import { routes, type Method, type RouteName } from '../wire'
import { readErrorText, listRefusedFields } from './hydra'
import type { Incoming } from './transport'

/** A summary of a request, used to explain its reply in an error. */
export interface Asked {
  /** Absent for a raw request, such as one from `astra api`. */
  name?: RouteName
  method: Method
  url: URL
  writes: boolean
  secrets: (string | undefined)[]
}

/** The error for a request that the server understood but rejected. */
export class Rejection extends AstraError {
  /** The fields that the server rejected, in the server's own names. */
  readonly fields: string[]

  constructor(message: string, { status, body }: Incoming) {
    super('rejected', message, { hint: 'Correct that, then try again.', status })
    this.fields = listRefusedFields(parseJson(body.toString()))
  }
}

export const CHECK_ADDRESS = advice`Check the API address (${astra('auth status')}) and any proxy in between, then try again.`
const CHECK_FIRST = 'It may have been applied anyway: check before you repeat it.'

/** Returns the server's error message on one line, or undefined for an HTML error page. */
export function readServerMessage(reply: Incoming, secrets: Asked['secrets']): string | undefined {
  const raw = reply.body.toString().trim()
  const json = parseJson(raw)
  const text = json === undefined ? (/^[^<{[]/.test(raw) ? raw : undefined) : readErrorText(json)
  return text && scrub(text, secrets).replace(/\r?\n/g, '; ').slice(0, 1000)
}

/** Whether the reply has so many JSON values that parsing it could exhaust memory. */
export function isTooBulky({ body }: Incoming): boolean {
  const text = body.length > LIMITS.replyValues ? body.toString() : ''
  return looksLikeJson(text) && countJsonValues(text) > LIMITS.replyValues
}

export function isWebPage(reply: Incoming): boolean {
  return reply.body.toString().trimStart().startsWith('<')
}

/** Returns the wait that a 429 or 503 asks for, in milliseconds. The header holds seconds or a date. */
export function retryAfterMs(reply: Incoming): number | undefined {
  const value = reply.headers['retry-after']
  if (typeof value !== 'string') return undefined
  const ms = /^\d+(\.\d+)?$/.test(value.trim()) ? Number(value) * 1000 : Date.parse(value) - Date.now()
  return Number.isNaN(ms) ? undefined : Math.max(0, ms)
}

export function createReplyError(reply: Incoming, asked: Asked): AstraError {
  const { status } = reply
  const said = readServerMessage(reply, asked.secrets)
  // An import of node:http would load Node's own copy of undici as well, on every run.
  const { STATUS_CODES } = process.getBuiltinModule('node:http')
  const text = said ?? `${status} ${STATUS_CODES[status] ?? ''}`.trim()
  const fail = (code: ErrorCode, message: string, hint: Message): AstraError =>
    new AstraError(code, message, { hint, status, mayHaveArrived: asked.writes && code === 'server' && status >= 500 })

  if ([400, 409, 422].includes(status)) {
    const what = status === 409 ? 'as a duplicate or a conflict' : 'the request'
    return new Rejection(`The server refused ${status === 409 ? 'it ' : ''}${what}: ${text}`, reply)
  }
  if (status === 401)
    return fail('not_signed_in', `The server did not accept the sign-in: ${text}`, advice`Run ${astra('login')}.`)
  // The API never answers with a web page. A 403 page is usually a CDN's challenge, and says nothing about the account.
  if (status === 403 && isWebPage(reply))
    return fail(
      'bad_reply',
      `${asked.url.pathname} was answered by a web page (403), not by the API.`,
      'A CDN, a proxy or a firewall is in the way. Try again in a while, or from another network.',
    )
  if (status === 407)
    return fail('network', 'A proxy wants a user name and a password (407).', 'Give them in HTTPS_PROXY.')
  if (status === 403) {
    return fail(
      'forbidden',
      `Your account may not do this: ${text}`,
      advice`${astra('whoami')} shows the account and its roles.`,
    )
  }
  if (status === 404 || status === 405) {
    // A 404 means a wrong path, and not a missing item, if the route has no id or the reply is a web page.
    const wrongPath =
      status === 405 ||
      isWebPage(reply) ||
      /no route found/i.test(text) ||
      (asked.name && !routes[asked.name].path.includes('{id}'))
    if (!wrongPath)
      return fail('not_found', `Nothing found at ${asked.url.pathname}.`, 'Check the id. It may have been deleted.')
    const hint = asked.name
      ? advice`If the route "${asked.name}" has another path, run ${astra('doctor', { fix: true })}, or: ${astra('config set', `routes.${asked.name}`, 'PATH')}`
      : 'Check the method and the path.'
    return fail('no_route', `The server has no route ${asked.method} ${asked.url.pathname}.`, hint)
  }
  if (status === 429) {
    const ms = retryAfterMs(reply)
    const when = ms ? `in ${Math.ceil(ms / 1000)}s` : 'in a while'
    return fail('rate_limited', 'The server is limiting our requests (429).', `Try again ${when}.`)
  }
  const hint = asked.writes && status >= 500 ? CHECK_FIRST : 'Try again in a while.'
  return fail('server', said ? `The server failed (${status}): ${said}` : `The server failed (${text}).`, hint)
}

/** Creates the error for a write that was sent, but whose reply was lost or unreadable. */
export function createUnconfirmedWriteError(cause: AstraError): AstraError {
  return new AstraError('unconfirmed', `The change could not be confirmed. ${cause.message}`, {
    hint: CHECK_FIRST,
    mayHaveArrived: true,
    cause,
  })
}
