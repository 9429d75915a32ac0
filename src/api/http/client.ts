import { advice, astra, type Message } from '../../base/advice'
import { AstraError, invalid, throwIfFatal } from '../../base/errors'
import { getOrInsert, keysOf, parseJson } from '../../base/json'
import { LIMITS } from '../../base/reading/limits'
import { REDACTED } from '../../base/secrets'
import { withCommas } from '../../base/text'
import { routes, type Method, type Route, type RouteName } from '../wire'
import type { Corrections } from '../wire/corrections'
import { Translator } from '../wire/translate'
import {
  CHECK_ADDRESS,
  createReplyError,
  isTooBulky,
  isWebPage,
  createUnconfirmedWriteError,
  type Asked,
} from './failures'
import { readContext } from './hydra'
import { Multipart } from './multipart'
import { Pacer } from './pacer'
import {
  fillPath,
  matchRoute,
  resolveRouteMethod,
  resolveRoutePath,
  withQuery,
  checkReadPath,
  type Query,
} from './paths'
import { Prefetcher } from './prefetch'
import { isGuardedByRole, readOnlyFlagRefusal, checkRoleCanWrite } from './read-only'
import { noteRequest } from './request-count'
import { deliver } from './retry'
import { TransportError, type Incoming, type Transport } from './transport'
import { runShared, getWithdrawal } from './withdrawal'

export interface TokenProvider {
  token(): Promise<string>
  /**
   * Returns a token to try after the server refused `rejected`, or throws. `fresh` is false if another process obtained
   * the token earlier, in which case it may have expired too.
   */
  renew(rejected: string): Promise<{ token: string; fresh: boolean }>
}

export interface HttpClientOptions {
  origin: string
  transport: Transport
  /** The pacer that all clients of one server share. By default a new pacer is created. */
  pacer?: Pacer
  tokens: TokenProvider
  userAgent: string
  corrections: Corrections
  readOnly: boolean
  dryRun: boolean
  signal?: AbortSignal
  log?: (line: string) => void
  /** Receives a notice whenever a result is returned but may be unreliable. */
  onNotice?: (text: Message) => void
}

export interface CallOptions {
  id?: string
  query?: Query
  /** The request body. It is sent as JSON, unless it is a Buffer or a form. */
  body?: unknown
  headers?: Record<string, string>
  /** Sends OPTIONS to ask which methods the path accepts, instead of calling the route. */
  method?: 'OPTIONS'
  /** Values in the body that an error message must not repeat. */
  secrets?: (string | undefined)[]
  /** Aborts only this call. */
  signal?: AbortSignal
  /** Once the request has been sent, even an interrupt does not abort it. */
  needsReply?: true
  /**
   * Marks a write that depends on a recent read. It jumps the queue, and throws `HeldTooLong` if it is delayed for
   * long.
   */
  urgent?: true | undefined
}

/** A request's URL and the properties of its route. */
export interface Target {
  name?: RouteName
  route: Omit<Route, 'evidence'>
  url: URL
}

const MAX_RENEWALS = 3

/** Calls routes. It authenticates requests, renews the token on 401, retries safe requests and guards writes. */
export class HttpClient {
  readonly pacer: Pacer
  readonly prefetcher: Prefetcher
  readonly translator: Translator
  /** Called once, at the next read in an area where a role could forbid a write. */
  onGuardedRead: (() => void) | undefined
  private readonly contexts = new Map<string, Promise<string[] | undefined>>()
  private readonly noticed = new Set<string>()

  constructor(
    readonly options: HttpClientOptions,
    private readonly roles: () => Promise<readonly string[]>,
  ) {
    this.pacer = options.pacer ?? new Pacer(options.log)
    this.prefetcher = new Prefetcher(this.pacer)
    this.translator = new Translator(options.corrections)
  }

  target(name: RouteName, { id, query }: Pick<CallOptions, 'id' | 'query'> = {}): Target {
    const { corrections } = this.options
    const refusal = checkReadPath(name, corrections)
    if (refusal) throw refusal
    const url = this.buildUrl(fillPath(resolveRoutePath(name, corrections), id))
    return {
      name,
      route: { ...routes[name], method: resolveRouteMethod(name, corrections) },
      url: withQuery(url, query),
    }
  }

  /** Builds the target of a raw request. If the path matches a known route, that route's properties apply. */
  targetAt(method: Method, path: string): Target {
    const url = this.buildUrl(path)
    const name = matchRoute(method, url.pathname, this.options.corrections)
    return { route: { ...(name ? routes[name] : { path: url.pathname, writes: method !== 'GET' }), method }, url }
  }

  /** Translates a route's filters and sort order into the server's names. */
  buildQuery(name: RouteName, filter: Query): Query {
    const { of, order = {} } = routes[name]
    if (!of) return filter
    const orders = Object.entries(this.translator.query(of, order)).map(([field, way]) => [`order[${field}]`, way])
    return { ...this.translator.query(of, filter), ...(Object.fromEntries(orders) as Query) }
  }

  /** Returns a record's IRI for a request body: the IRI that the server gave, or else the item's path. */
  iri({ id, '@id': given }: { id?: unknown; '@id'?: unknown }, resource: string): string {
    // The signed-in account's IRI may be /me, which does not identify the user in a request body.
    if (typeof given === 'string' && !given.endsWith('/me')) return given
    const route = keysOf(routes).find((name) => name === `${resource}.list` || name === `${resource}.view`)
    if (!route) throw new Error(`the table has no path for ${resource}`)
    return fillPath(resolveRoutePath(route, this.options.corrections).replace(/(\/\{id\})?$/, '/{id}'), String(id))
  }

  /**
   * Lists the fields in a resource's JSON-LD context, including null fields. Undefined if the context cannot be read.
   */
  readContextFields(context: string): Promise<string[] | undefined> {
    return getOrInsert(this.contexts, context, () =>
      runShared(() => this.json(this.targetAt('GET', context))).then(readContext, (error: unknown) => {
        throwIfFatal(error)
        return undefined
      }),
    )
  }

  /**
   * Prefetches the context of a type, by the path that the framework would give it. The reply is used only if a record
   * names that same path, so a wrong guess costs one request and changes no result.
   */
  prefetchContext(type: 'User' | 'Project' | 'Audit' | 'Issue'): void {
    const path = `${resolveRoutePath('api.entry-point', this.options.corrections).replace(/\/$/, '')}/contexts/${type}`
    if (!this.contexts.has(path)) this.prefetcher.start(async () => this.json(this.targetAt('GET', path)))
  }

  /** Sends notices to another listener from now on. */
  onNotice(listener: (text: Message) => void): void {
    this.options.onNotice = listener
  }

  notify(text: Message): void {
    const key = JSON.stringify(text)
    if (!this.noticed.has(key)) this.options.onNotice?.(text)
    this.noticed.add(key)
  }

  /**
   * Throws if read-only mode or the account's role forbids this write, before anything is sent or the user is asked.
   */
  async assertWritable(route: Target['route']): Promise<void> {
    if (!route.writes || route.signIn) return
    if (this.options.readOnly) throw readOnlyFlagRefusal()
    const refusal = isGuardedByRole(route.path) && checkRoleCanWrite(route.path, await this.roles())
    if (refusal) throw refusal
  }

  /** Calls a route and returns the JSON of a successful reply, or null if the reply has no body. */
  async call(name: RouteName, call: CallOptions = {}): Promise<unknown> {
    return this.json(this.target(name, call), call)
  }

  async json(target: Target, call: CallOptions = {}): Promise<unknown> {
    return (await this.read(target, call)).json
  }

  /** Returns a successful reply's parsed JSON and its original text. */
  async read(target: Target, call: CallOptions = {}): Promise<{ text: string; json: unknown }> {
    const isPlainRead = target.route.method === 'GET' && !target.route.writes && !call.headers
    const reply = await (isPlainRead ? this.sendRead(target, call) : this.send(target, call))
    const text = reply.body.toString()
    const json = text.trim() === '' ? null : parseJson(text)
    if (json !== undefined) return { text, json }
    const kind = isWebPage(reply) ? 'a web page' : 'invalid or truncated JSON'
    const error = new AstraError('bad_reply', `The server answered ${target.url.pathname} with ${kind}.`, {
      hint: CHECK_ADDRESS,
    })
    throw target.route.writes ? createUnconfirmedWriteError(error) : error
  }

  /** Returns a 2xx reply, and throws the matching error for any other status. */
  async send(target: Target, call: CallOptions = {}): Promise<Incoming> {
    const { reply, asked } = await this.exchange(target, call)
    if (reply.status >= 300) throw createReplyError(reply, asked)
    return reply
  }

  /** Returns the final reply after retries and token renewals, whatever its status. */
  async exchange(target: Target, call: CallOptions = {}): Promise<{ reply: Incoming; asked: Asked }> {
    const { route, name, url } = target
    await this.assertWritable(route)
    if (this.options.dryRun && route.writes && !route.signIn)
      throw new Error(`a dry run tried to write to ${route.path}`)

    let token = route.public ? undefined : await this.options.tokens.token()
    let reply = await this.withRetries(target, call, token)
    // A 401 means that nothing was applied, so a write can be sent again as well.
    for (let renewals = 0; reply.status === 401 && token && renewals < MAX_RENEWALS; renewals++) {
      const renewed = await this.options.tokens.renew(token)
      token = renewed.token
      reply = await this.withRetries(target, call, token)
      if (renewed.fresh) break
    }
    if (isTooBulky(reply)) {
      const message = `The reply to ${url.pathname} has more than the limit of ${withCommas(LIMITS.replyValues)} JSON values.`
      const error = new AstraError('bad_reply', message, { hint: 'Request fewer records at a time.' })
      throw route.writes ? createUnconfirmedWriteError(error) : error
    }
    const secrets = [token, ...(call.secrets ?? [])]
    return { reply, asked: { name, method: route.method, url, writes: route.writes, secrets } }
  }

  /** Sends a read, unless a prefetch has already sent it. */
  private sendRead(target: Target, call: CallOptions): Promise<Incoming> {
    const { onGuardedRead } = this
    if (onGuardedRead && isGuardedByRole(target.route.path)) {
      this.onGuardedRead = undefined
      onGuardedRead()
    }
    return this.prefetcher.read(target.url, (cancellation) => {
      if (!cancellation) return this.send(target, call)
      const { signal } = this.options
      return this.send(target, { ...call, signal: signal ? AbortSignal.any([signal, cancellation]) : cancellation })
    })
  }

  private async withRetries({ route, url }: Target, call: CallOptions, token: string | undefined): Promise<Incoming> {
    noteRequest()
    const { origin, transport, userAgent, log } = this.options
    const { writes, signIn } = route
    const signal = call.signal ?? this.options.signal
    const method = call.method ?? route.method
    const { body, type } = encode(route.method, call.body)
    const headers = {
      accept: 'application/ld+json',
      'user-agent': userAgent,
      ...(type && { 'content-type': type }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...call.headers,
    }
    const waiting = getWithdrawal(signal)
    const sendNow = async (to: URL): Promise<Incoming> => {
      const started = Date.now()
      let reply: Incoming | undefined
      try {
        reply = await transport.send({ method, url: to, headers, body, signal, needsReply: call.needsReply })
      } finally {
        if (writes && !signIn && reply?.status !== 429) waiting.commit()
      }
      log?.(`${method} ${formatUrlForLog(to)} ${reply.status} ${Date.now() - started} ms`)
      return reply
    }
    return deliver(url, {
      send: (to) =>
        this.pacer.send(() => sendNow(to), {
          kind: writes ? 'write' : 'read',
          signal: signIn ? signal : waiting.signal,
          urgent: call.urgent,
        }),
      writes,
      objection: (_, to) => (to.origin === origin ? undefined : `to another origin, ${to.origin}`),
      redirectError: (from, why) =>
        new AstraError('bad_reply', `The server redirected ${from.pathname} ${why}.`, {
          hint: advice`The redirect was not followed. Check the API address (${astra('auth status')}).`,
          mayHaveArrived: writes,
        }),
      signal,
      log,
    }).catch((error: unknown) => {
      throw error instanceof TransportError && error.sent && writes && !signIn
        ? createUnconfirmedWriteError(error)
        : error
    })
  }

  /** Refuses a path that leads to another origin. */
  buildUrl(path: string): URL {
    const { origin } = this.options
    const url = URL.canParse(path, origin) ? new URL(path, origin) : undefined
    if (url?.origin === origin) return url
    throw invalid(
      `"${path}" is not a path on ${origin}.`,
      'Credentials are sent to no other origin. Give a path such as /api/me.',
    )
  }
}

function encode(method: Method, body: unknown): { body?: string | Buffer | Multipart; type?: string } {
  if (body instanceof Multipart) return { body, type: body.type }
  if (body instanceof URLSearchParams) return { body: body.toString(), type: 'application/x-www-form-urlencoded' }
  if (method === 'GET' || (method === 'DELETE' && body === undefined)) return {}
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/ld+json'
  // The server refuses a POST that has no body.
  return { body: Buffer.isBuffer(body) ? body : JSON.stringify(body ?? {}), type }
}

function formatUrlForLog(url: URL): string {
  const query = [...url.searchParams].map(
    ([key, value]) => `${key}=${/code|token|secret|password/i.test(key) ? REDACTED : value}`,
  )
  return url.origin + url.pathname + (query.length > 0 ? `?${query.join('&')}` : '')
}
