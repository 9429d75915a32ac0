import { denied, Refusal, reply } from '../engine/errors'
import { METHODS } from '../engine/operation'
import { noRoute, type Router } from '../engine/router'
import { isObject } from '../state'
import type { World } from '../world'
import type { Dialect } from './dialect'
import { Inward } from './inward'
import { Outward } from './outward'
import { Routes } from './routes'
import { dialectOf, Vocabulary } from './vocabulary'

const PROBLEM = 'application/problem+json; charset=utf-8'

/** Translates requests and replies between a dialect and the router, which knows only the sandbox's own names. */
export class DialectTranslator {
  private last: { key: string; vocabulary: Vocabulary; routes: Routes } | undefined

  constructor(
    private readonly world: World,
    private readonly router: Router,
  ) {}

  async fetch(request: Request): Promise<Response> {
    const dialect = dialectOf(this.world.quirks)
    if (!dialect) return this.router.fetch(request)
    const response = refuseSelfDescription(dialect, request) ?? (await this.translate(dialect, request))
    return dialect.version4 ? asVersion4(response) : response
  }

  private async translate(dialect: Dialect, request: Request): Promise<Response> {
    const { world, router } = this
    const { vocabulary, routes } = this.prepare(dialect)
    const url = new URL(request.url)
    const matches = routes.at(url.pathname)
    const match = matches.find(({ operation }) => operation.method === request.method.replace('HEAD', 'GET'))
    if (!match) {
      const allowed = METHODS.filter((method) => matches.some(({ operation }) => operation.method === method))
      return noRoute(request.method, url, allowed)
    }
    const response = await router.fetch(await new Inward(world, vocabulary, routes, match).translateRequest(request))
    if (!isJson(response)) return response
    const body = new Outward(world, vocabulary, match.operation, url).translateBody(await response.json())
    return new Response(JSON.stringify(body), response)
  }

  /**
   * Builds the vocabulary and routes for a dialect. The cache key is the dialect's content, since a test may change it
   * in place.
   */
  private prepare(dialect: Dialect): { vocabulary: Vocabulary; routes: Routes } {
    const key = JSON.stringify(dialect)
    if (this.last?.key !== key) {
      const vocabulary = new Vocabulary(structuredClone(dialect))
      this.last = { key, vocabulary, routes: new Routes(this.router.operations, vocabulary) }
    }
    return this.last
  }
}

function isJson({ body, headers }: Response): boolean {
  return body !== null && (headers.get('content-type') ?? '').includes('json')
}

/** Returns API Platform 2.7's error for a part of its self-description that the dialect refuses or turns off. */
function refuseSelfDescription({ closed }: Dialect, { method, url }: Request): Response | undefined {
  if (!closed) return undefined
  const address = new URL(url)
  const path = address.pathname
  const problem = { type: 'https://tools.ietf.org/html/rfc2616#section-10', title: 'An error occurred' }
  if (closed === 'docs') {
    if (path === '/api/docs.json')
      return reply({ ...problem, detail: 'Access Denied.' }, 403, { 'content-type': PROBLEM })
    return path === '/api/docs.jsonld' ? denied().toResponse() : undefined
  }
  if (path === '/api/docs.json')
    return reply({ ...problem, status: 404, detail: 'Not Found' }, 404, { 'content-type': 'application/json' })
  if (path.startsWith('/api/contexts/')) return new Refusal(500, 'Internal Server Error').toResponse()
  return path === '/api' ? noRoute(method, address) : undefined
}

async function asVersion4(response: Response): Promise<Response> {
  if (!isJson(response)) return response
  const { status } = response
  const text = await response.text()
  const body: unknown = response.ok ? undefined : JSON.parse(text)
  // The prefix is removed only from keys and types, never from a user's text.
  if (!isObject(body) || !('hydra:description' in body))
    return new Response(text.replace(/(?<=[{,]")hydra:(?=\w+":)|(?<="@type":")hydra:/g, ''), response)
  const { 'hydra:title': title, 'hydra:description': detail, violations } = body
  const headers = { ...Object.fromEntries(response.headers), 'content-type': PROBLEM }
  return reply({ type: `/errors/${status}`, title, status, detail, violations }, status, headers)
}
