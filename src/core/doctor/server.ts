// Queries a server without changing anything on it. Each answer is cached.
import type { ServiceApi } from '../../api'
import { fillPath, resolveRouteMethod, resolveRoutePath, findWriteRoute } from '../../api/http/paths'
import type { Method, RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { throwIfFatal } from '../../base/errors'
import { getOrInsert } from '../../base/json'
import { succeeded, type Exchange, type Recording } from './recording'
import { readOpenApi, type DescribedOperation } from './openapi'

export type ProbeAnswer = 'yes' | 'no' | 'unknown'

export interface Reply {
  /** Undefined when there was no answer that could be read. */
  status: number | undefined
  body?: unknown
}

const DOCS = '/docs.json?spec_version=3'
const NO_SUCH_PATH = '/no-such-route/for/astra-doctor'
const CONTEXTS_TO_TRY = 4
const SURE_ROUTES: RouteName[] = ['auth.token', 'users.me', 'ip-rules.list', 'sites.list', 'api.entry-point']

function statusOf(error: unknown): number | undefined {
  throwIfFatal(error)
  return error.status
}

export class Server {
  /** The operations in the server's OpenAPI docs. Empty if the server does not publish docs. */
  docs: DescribedOperation[] = []
  private answersOptions = false
  private readonly contexts = { served: 0, refused: 0 }
  private readonly replies = new Map<string, Promise<Reply>>()
  private readonly methods = new Map<string, Promise<string[] | undefined>>()

  /** The recorded calls that this same origin answered successfully. */
  readonly observed: Exchange[]

  private constructor(
    readonly api: ServiceApi,
    readonly recording: Recording | undefined,
  ) {
    this.observed = recording?.origin === api.client.options.origin ? recording.exchanges.filter(succeeded) : []
  }

  static async open(api: ServiceApi, recording?: Recording): Promise<Server> {
    // The client is read-only as a safeguard, whatever the route table says.
    const server = new Server(api.with({ readOnly: true, onNotice: undefined }), recording)
    const { corrections } = api.client.options
    const root = resolveRoutePath('api.entry-point', corrections)
    const [docs, nowhere, ...somewhere] = await Promise.all([
      server.read(root + DOCS, { accept: 'application/json' }),
      server.readAllowedMethods(root + NO_SUCH_PATH),
      ...SURE_ROUTES.map((name) => server.readAllowedMethods(resolveRoutePath(name, corrections))),
    ])
    server.docs = readOpenApi(docs.body)
    // A proxy may give the same answer to every OPTIONS request, which makes the answers useless.
    server.answersOptions = nowhere?.length === 0 && somewhere.some((methods) => methods?.length)
    return server
  }

  /** Sends a GET. Call it only for a collection, the entry point, the docs, `me`, or a known read-only route. */
  read(path: string, headers?: Record<string, string>): Promise<Reply> {
    const { client } = this.api
    if (findWriteRoute('GET', path.replace(/\?.*/, ''), client.options.corrections))
      return Promise.resolve({ status: undefined })
    return getOrInsert(this.replies, path, () =>
      client.json(client.targetAt('GET', path), { headers }).then(
        (body) => ({ status: 200, body }),
        (error: unknown) => ({ status: statusOf(error) }),
      ),
    )
  }

  /**
   * Reads the fields of a JSON-LD context. A server with contexts turned off fails slowly, so this stops after a few
   * failures.
   */
  async readContextFields(context: string): Promise<string[] | undefined> {
    if (this.contexts.served === 0 && this.contexts.refused >= CONTEXTS_TO_TRY) return undefined
    const fields = await this.api.client.readContextFields(context)
    this.contexts[fields ? 'served' : 'refused']++
    return fields
  }

  /**
   * Asks which methods a path accepts, with an OPTIONS request that has no effect. Returns undefined if that is
   * unknown.
   */
  async readMethods(template: string, id: string = '1'): Promise<string[] | undefined> {
    return this.answersOptions ? this.readAllowedMethods(fillPath(template, id)) : undefined
  }

  async has(method: Method, template: string, id?: string): Promise<ProbeAnswer> {
    const isIt = (one: DescribedOperation | Exchange): boolean => one.method === method && one.path === template
    if (this.docs.some(isIt)) return 'yes'
    const methods = await this.readMethods(template, id)
    if (methods) return methods.includes(method) ? 'yes' : 'no'
    return this.observed.some(isIt) ? 'yes' : 'unknown'
  }

  findDocumented(name: RouteName, corrections: Corrections): DescribedOperation | undefined {
    return this.docs.find(isCallOf(name, corrections))
  }

  listRecorded(name: RouteName, corrections: Corrections): Exchange[] {
    return this.recording?.exchanges.filter(isCallOf(name, corrections)) ?? []
  }

  private readAllowedMethods(path: string): Promise<string[] | undefined> {
    const { client } = this.api
    const target = { url: client.buildUrl(path), route: { method: 'GET', path, writes: false } } as const
    return getOrInsert(this.methods, path, () =>
      client.exchange(target, { method: 'OPTIONS' }).then(
        ({ reply: { status, headers } }) =>
          status === 404 ? [] : (String(headers.allow ?? '').match(/[A-Z]+/g) ?? undefined),
        (error: unknown) => void statusOf(error),
      ),
    )
  }
}

export function isCallOf(name: RouteName, corrections: Corrections): (call: DescribedOperation | Exchange) => boolean {
  const method = resolveRouteMethod(name, corrections)
  const path = resolveRoutePath(name, corrections)
  return (call) => call.method === method && call.path === path
}
