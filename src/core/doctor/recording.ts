// Turns the calls that a browser made to the API into a recording that `doctor --fix` learns from. No call is sent
// again.
import { isSignInPath } from '../../api/http/paths'
import { METHODS, routes, type Method } from '../../api/wire'
import { isOneOf, valueAt } from '../../base/json'
import { redact } from '../../base/secrets'
import { foldName } from '../../base/text'

/** One request and its response, from a HAR file or a live browser. It holds no headers and no cookies. */
export interface RecordedCall {
  method: string
  url: string
  status: number
  /** The response's media type. */
  contentType: string
  /** The parsed JSON of the request. Undefined when the body is missing, cut or not JSON. */
  requestBody: unknown
  /** The parsed JSON of the response. Undefined when the body is missing, cut or not JSON. */
  responseBody: unknown
}

/** A recorded call, in the form that `doctor --fix` compares with routes. */
export interface Exchange {
  method: Method
  /** The path, with `{id}` in place of each id. */
  path: string
  /** The first id in the path, which identifies the record that the request is about. */
  id: string | undefined
  query: URLSearchParams
  sent: unknown
  status: number
  reply: unknown
}

export interface Recording {
  origin: string
  /** The exchanges, in the order that they were made. */
  exchanges: Exchange[]
  /** The number of responses whose body is missing or cut. */
  unreadable: number
}

const OUR_PARTS = new Set(Object.values(routes).flatMap(({ path }) => path.split('/').map(foldName)))

/** Drops the calls that sign in or out, and hides the secret fields in the bodies and queries of the others. */
export function removeSecrets(calls: readonly RecordedCall[]): RecordedCall[] {
  return calls.flatMap((call) => {
    if (!URL.canParse(call.url)) return []
    const url = new URL(call.url)
    if (isSignInPath(url.pathname)) return []
    const query = [...url.searchParams].filter(([name, value]) => valueAt(redact({ [name]: value }), [name]) === value)
    return {
      ...call,
      url: `${url.origin}${url.pathname}?${new URLSearchParams(query).toString()}`,
      requestBody: redact(call.requestBody),
      responseBody: redact(call.responseBody),
    }
  })
}

/**
 * Whether a path segment is an id. An id may be a slug, so any segment after a plural counts, unless a known route has
 * it.
 */
function isId(part: string, before: string): boolean {
  if (OUR_PARTS.has(foldName(part)) && part !== 'id') return false
  return !/^([a-z_-]{1,40}|v\d)$/i.test(part) || before.endsWith('s')
}

/** Converts a call to an exchange. Returns nothing for a method that no route uses, such as a CORS preflight. */
export function toExchanges({ method, url, status, requestBody, responseBody }: RecordedCall): Exchange[] {
  if (!isOneOf(METHODS, method) || !URL.canParse(url)) return []
  const { pathname, searchParams: query } = new URL(url)
  const parts = pathname.replace(/(\.json(ld)?|\/)$/, '').split('/')
  const masked = parts.map((part, index) => (index > 0 && isId(part, parts[index - 1] ?? '') ? '{id}' : part))
  const id = parts[masked.indexOf('{id}')]
  return [{ method, path: masked.join('/'), id, query, sent: requestBody, status, reply: responseBody }]
}

const isJson = ({ contentType }: RecordedCall): boolean => contentType.includes('json')
const isLinkedData = ({ contentType, responseBody }: RecordedCall): boolean =>
  contentType.includes('ld+json') || typeof valueAt(responseBody, ['@id']) === 'string'
const originOf = ({ url }: RecordedCall): string => new URL(url).origin

/** Returns the configured origin if it answered with JSON, or else the origin that sent the most JSON-LD replies. */
function findApiOrigin(calls: RecordedCall[], configured: string): string | undefined {
  if (calls.some((call) => originOf(call) === configured && (isJson(call) || isLinkedData(call)))) return configured
  const counts = new Map<string, number>()
  for (const origin of calls.filter(isLinkedData).map(originOf)) counts.set(origin, (counts.get(origin) ?? 0) + 1)
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0]
}

/** Builds a recording from calls in the order that they were made. Undefined when none of them went to the API. */
export function buildRecording(calls: readonly RecordedCall[], configuredOrigin: string): Recording | undefined {
  const safe = removeSecrets(calls).filter(({ method }) => isOneOf(METHODS, method))
  const origin = findApiOrigin(safe, configuredOrigin)
  if (origin === undefined) return undefined
  const own = safe.filter((call) => originOf(call) === origin)
  return {
    origin,
    exchanges: own.flatMap(toExchanges),
    unreadable: own.filter((call) => isJson(call) && call.status === 200 && call.responseBody === undefined).length,
  }
}

export function succeeded({ status }: Exchange): boolean {
  return (status >= 200 && status < 300) || status === 304
}
