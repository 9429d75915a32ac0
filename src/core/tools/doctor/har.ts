// Reads a browser's recording of the dashboard. Headers and cookies are never looked at, and nothing is sent again.
import { METHODS, routes, type Method } from '../../../api/wire'
import { plainName } from '../../../api/wire/similar-names'
import { invalid } from '../../../base/errors'
import { isList, isOneOf, isRecord, looksLikeJson, parseJson, valueAt } from '../../../base/json'
import { valueLimit } from '../../../base/reading/input'
import { LIMITS } from '../../../base/reading/limits'
import { decodeText } from '../../../base/text'

export interface Exchange {
  method: Method
  /** With `{id}` in place of each id. */
  path: string
  /** The first id in the path, which tells the requests about one record from those about another. */
  id: string | undefined
  query: URLSearchParams
  sent: unknown
  status: number
  reply: unknown
}

export interface Recording {
  origin: string
  /** In the order that they were made. */
  exchanges: Exchange[]
  /** How many replies have a body that is missing or cut. */
  unreadable: number
}

const HOW = "Open the dashboard with the browser's network panel open, use it, and save the panel's log as HAR."
const OUR_PARTS = new Set(Object.values(routes).flatMap(({ path }) => path.split('/').map(plainName)))

/** An id may be a slug, so whatever follows a plural is taken for one unless our own paths have that word. */
function isId(part: string, before: string): boolean {
  if (OUR_PARTS.has(plainName(part)) && part !== 'id') return false
  return !/^([a-z_-]{1,40}|v\d)$/i.test(part) || before.endsWith('s')
}

type Parse = (text: string) => unknown

function bodyOf(holder: unknown, parse: Parse): unknown {
  const text = valueAt(holder, ['text'])
  if (typeof text !== 'string') return undefined
  return parse(valueAt(holder, ['encoding']) === 'base64' ? Buffer.from(text, 'base64').toString() : text)
}

interface Entry {
  origin: string
  exchange: Exchange
  isJson: boolean
  isLinkedData: boolean
  startedAt: number
}

function readEntry(entry: unknown, parse: Parse): Entry[] {
  const [request, response] = [valueAt(entry, ['request']), valueAt(entry, ['response'])]
  if (!isRecord(request) || !isRecord(response)) return []
  const { method, url: address } = request
  if (!isOneOf(METHODS, method) || typeof address !== 'string' || !URL.canParse(address)) return []
  const url = new URL(address)
  const type = String(valueAt(response, ['content', 'mimeType']))
  const parts = url.pathname.replace(/(\.json(ld)?|\/)$/, '').split('/')
  const masked = parts.map((part, index) => (index > 0 && isId(part, parts[index - 1] ?? '') ? '{id}' : part))
  const exchange = {
    method,
    path: masked.join('/'),
    id: parts[masked.indexOf('{id}')],
    query: url.searchParams,
    sent: bodyOf(request.postData, parse),
    status: Number(response.status),
    reply: bodyOf(response.content, parse),
  }
  return [
    {
      origin: url.origin,
      exchange,
      isJson: type.includes('json'),
      isLinkedData: type.includes('ld+json') || typeof valueAt(exchange.reply, ['@id']) === 'string',
      startedAt: Date.parse(String(valueAt(entry, ['startedDateTime']))),
    },
  ]
}

/** The requests to the API: those to `origin` if there are any, else those to whichever origin answered as the API does. */
export function readHar(bytes: Uint8Array, name: string, origin: string): Recording {
  const limited = valueLimit(name, LIMITS.recordingValues)
  // A script has many commas too, and is never parsed.
  const parse: Parse = (text) => (looksLikeJson(text) ? parseJson(limited(text)) : undefined)
  const file = parse(decodeText(bytes))
  if (file === undefined) throw invalid(`${name} is not whole JSON, so it is cut short or is no HAR file.`, HOW)
  const listed = valueAt(file, ['log', 'entries'])
  if (!isList(listed)) throw invalid(`${name} is not a HAR file: it has no log.entries.`, HOW)
  const entries = listed.flatMap((entry) => readEntry(entry, parse))
  const counts = new Map<string, number>()
  for (const entry of entries) if (entry.isLinkedData) counts.set(entry.origin, (counts.get(entry.origin) ?? 0) + 1)
  const isOurs = entries.some((entry) => entry.origin === origin && (entry.isJson || entry.isLinkedData))
  const theirs = isOurs ? origin : [...counts].sort(([, a], [, b]) => b - a)[0]?.[0]
  if (theirs === undefined) throw invalid(`${name} holds no request to the API.`, HOW)
  const own = entries.filter((entry) => entry.origin === theirs).sort((a, b) => a.startedAt - b.startedAt || 0)
  return {
    origin: theirs,
    exchanges: own.map(({ exchange }) => exchange),
    unreadable: own.filter(({ isJson, exchange }) => isJson && exchange.status === 200 && exchange.reply === undefined)
      .length,
  }
}

export function succeeded({ status }: Exchange): boolean {
  return (status >= 200 && status < 300) || status === 304
}
