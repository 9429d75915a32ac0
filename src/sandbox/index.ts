// A local simulation of the service. It shares no code with the client, so that a mistake in either is exposed by the
// other.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { getRequestListener } from '@hono/node-server'
import { serveDashboardPage } from './account/dashboard-page'
import { CLIENT } from './account/sign-in'
import { advanceWorld, createRouter } from './app'
import { DialectTranslator } from './dialect/translator'
import { createRateLimiter, type RateLimit } from './engine/rate-limit'
import { stageAttack } from './firewall/attacks'
import { addSample, type Extras } from './sample'
import type { Account, Role } from './sample/people'
import { emptyState } from './schema'
import type { State } from './state'
import { World, type Quirks, type WorldOptions } from './world'

export type { Account, Quirks, Role, State }
export type { Dialect, Naming, DialectTarget } from './dialect/dialect'
export { DIALECTS, type DialectName } from './dialect/named'

export interface TestSandboxOptions extends WorldOptions, Extras {
  /** The port to listen on. By default, any free port is used. */
  port?: number
  latencyMs?: number
  /** The share of requests, from 0 to 1, that get a 503 and change nothing. */
  faultRate?: number
  rateLimit?: RateLimit
}

export interface LoggedRequest {
  method: string
  path: string
  /** The decoded query string, without the question mark. */
  query: string
  /** The response's status. It is 0 until the request is answered, and stays 0 if the connection is dropped. */
  status: number
}

/**
 * Intercepts a request on its way to the sandbox. `next` handles the request, and returning 'drop' cuts the connection.
 */
export type Intercept = (request: Request, next: () => Promise<Response>) => Promise<Response | 'drop'>

export interface TestSandbox {
  url: string
  client: { id: string; secret: string }
  accounts: Record<Role, Account>
  /** Returns a new, valid access token for a sample account. */
  tokenFor(role: Role): string
  /** The sandbox's live data. A change to `state` or `quirks` shows in the next reply. */
  state: State
  quirks: Quirks
  emails: { to: string; code: string }[]
  /** The latest requests, oldest first. */
  requests: LoggedRequest[]
  intercept: Intercept | undefined
  /** Moves the sandbox's clock. */
  advance(ms: number): void
  /** Starts an attack in which one address hits the site every two seconds, for ten minutes. */
  stageAttack(site: string): void
  expireAccessTokens(): void
  close(): Promise<void>
}

const LOG_LIMIT = 50_000
const FAULT_PAGE = '<html><body><h1>503 Service Unavailable</h1></body></html>'

export async function startSandbox(options: TestSandboxOptions = {}): Promise<TestSandbox> {
  const world = new World(emptyState(), options)
  const accounts = addSample(world, options)
  const translator = new DialectTranslator(world, createRouter(world))
  const overLimit = options.rateLimit && createRateLimiter(options.rateLimit)

  async function handle(request: Request): Promise<Response> {
    const refusal = overLimit?.()
    if (refusal) return refusal
    if (Math.random() < (options.faultRate ?? 0)) {
      return new Response(FAULT_PAGE, { status: 503, headers: { 'content-type': 'text/html' } })
    }
    advanceWorld(world)
    return serveDashboardPage(world, request) ?? translator.fetch(request)
  }

  async function answer(request: Request): Promise<Response | 'drop'> {
    const { url, method, headers } = request
    const { pathname, searchParams } = new URL(url)
    const query = [...searchParams].map((pair) => pair.join('=')).join('&')
    const entry = { method, path: pathname, query, status: 0 }
    if (sandbox.requests.push(entry) > LOG_LIMIT) sandbox.requests.splice(0, LOG_LIMIT / 10)
    if (options.latencyMs) await sleep(options.latencyMs)

    let response: Response | 'drop'
    if (sandbox.intercept) {
      // The interceptor and the sandbox each get a copy of the request, so that both can read its body.
      const body = method === 'GET' || method === 'HEAD' ? null : await request.arrayBuffer()
      const copy = (): Request => new Request(url, { method, headers, body })
      response = await sandbox.intercept(copy(), () => handle(copy()))
    } else response = await handle(request)
    if (response !== 'drop') entry.status = response.status
    return response
  }

  const listener = getRequestListener(
    async (request, { incoming, outgoing }) => {
      const response = await answer(request)
      outgoing.setHeader('date', new Date(world.now()).toUTCString())
      if (response !== 'drop') return response
      incoming.socket.destroy()
      return new Response(null)
    },
    { overrideGlobalObjects: false },
  )
  const server = createServer((incoming, outgoing) => void listener(incoming, outgoing))
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening')
  const address = server.address()

  const sandbox: TestSandbox = {
    url: `http://127.0.0.1:${typeof address === 'object' ? address?.port : address}`,
    client: CLIENT,
    accounts,
    tokenFor: (role) => world.sessions.issueTemporaryToken(accounts[role].id),
    state: world.state,
    quirks: world.quirks,
    emails: world.emails,
    requests: [],
    intercept: undefined,
    advance(ms) {
      world.advance(ms)
      advanceWorld(world)
    },
    stageAttack: (site) => stageAttack(world, site),
    expireAccessTokens: () => world.sessions.expireAccessTokens(),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
  return sandbox
}
