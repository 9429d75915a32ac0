// The same service as a later API Platform, set up by other hands, would serve it: collections at other paths, no
// `hydra:` prefix, numeric ids, relations as bare IRIs, and errors as problem+json.
import { schema } from '../schema'
import { isObject } from '../state'
import { Refusal } from './errors'
import type { Router } from './router'

type Move = [from: string, to: string]

function movedPath(path: string): string {
  const area = path.replace(/^\/api\/waf\//, '/api/firewall/').replace(/^\/api\/vapt\//, '/api/pentest/')
  return (area === path ? path.replace(/^\/api\//, '/api/v2/') : area).replaceAll('-', '_')
}

/** Each collection's path in the first dialect and in this one, and the reverse. */
interface Moves {
  out: Move[]
  back: Move[]
}

function move(path: string, moves: Move[]): string | undefined {
  const found = moves.find(([from]) => path.startsWith(from) && /^($|[/?])/.test(path.slice(from.length)))
  return found && found[1] + path.slice(found[0].length)
}

/** An IRI of the first dialect means nothing in this one. */
function inward(moves: Moves, text: string): string {
  return move(text, moves.back) ?? (move(text, moves.out) ? `/unknown${text}` : text)
}

/** `isRecord` is true for the reply itself and for a collection's members, which are not relations. */
function outward(moves: Moves, value: unknown, isRecord: boolean): unknown {
  if (typeof value === 'string') return move(value, moves.out) ?? value.replace(/^hydra:/, '')
  if (Array.isArray(value)) return value.map((item) => outward(moves, item, isRecord))
  if (!isObject(value)) return value
  if (!isRecord && '@id' in value && 'id' in value) return outward(moves, value['@id'], false)
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key.replace(/^hydra:/, ''),
      key === 'id' && /^\d+$/.test(String(field)) ? Number(field) : outward(moves, field, key === 'hydra:member'),
    ]),
  )
}

async function translateReply(moves: Moves, response: Response): Promise<Response> {
  const { status } = response
  const headers = new Headers(response.headers)
  if (!headers.get('content-type')?.includes('json')) return response
  const body: unknown = await response.json()
  if (!isObject(body) || !('hydra:description' in body))
    return new Response(JSON.stringify(outward(moves, body, true)), { status, headers })
  headers.set('content-type', 'application/problem+json; charset=utf-8')
  const { 'hydra:title': title, 'hydra:description': detail, violations } = body
  const problem = { type: `/errors/${status}`, title, status, detail, violations }
  return new Response(JSON.stringify(problem), { status, headers })
}

async function translateBody(moves: Moves, request: Request): Promise<string | ArrayBuffer | null> {
  if (request.method === 'GET' || request.method === 'HEAD') return null
  if (!request.headers.get('content-type')?.includes('multipart'))
    return (await request.text()).replace(/(?<=")\/api\/[^"]*/g, (iri) => inward(moves, iri))
  // Latin-1 leaves the bytes of an uploaded file as they are.
  const parts = Buffer.from(await request.arrayBuffer()).toString('latin1')
  return new Uint8Array(
    Buffer.from(
      parts.replace(/(?<="\r\n\r\n)\/api\/\S*/g, (iri) => inward(moves, iri)),
      'latin1',
    ),
  ).buffer
}

export async function inSecondDialect(router: Router, request: Request): Promise<Response> {
  const out = Object.values(schema)
    .filter(({ path }) => router.methodsAt(path).length > 0)
    .map(({ path }): Move => [path, movedPath(path)])
  const moves = { out, back: out.map(([from, to]): Move => [to, from]) }
  const { method, headers } = request
  const url = new URL(request.url)
  if (move(url.pathname, moves.out))
    return translateReply(moves, new Refusal(404, `No route found for "${method} ${url.pathname}"`).toResponse())
  url.pathname = inward(moves, url.pathname)
  return translateReply(
    moves,
    await router.fetch(new Request(url, { method, headers, body: await translateBody(moves, request) })),
  )
}
