import { Hono } from 'hono'
import { schema, TABLES } from '../schema'
import { isObject, type Row, type TableName } from '../state'
import type { World } from '../world'
import { findPathRow, requireStaff, type SignedInCall, type OpenCall } from './call'
import { buildCollectionPage, forgetSelection, type CollectionFilter } from './collection'
import { denied, Refusal, reply } from './errors'
import { METHODS, createOperation, type ServedMethod, type Operation } from './operation'
import { serialize } from './serialize'

/** A route handler. It returns a Response, a value to send with status 200, or nothing for 204. */
type Handler<C> = (call: C) => unknown

const READ_ONLY_ROLES = { '/api/waf/': 'ROLE_WAF_ADMIN_READ_ONLY', '/api/vapt/': 'ROLE_VAPT_ADMIN_READ_ONLY' }

/** A table's standard routes. Reads are always served, and each write is served only if its handler is given. */
export interface TableRoutes<T extends TableName> {
  filters?: Record<string, CollectionFilter>
  create?: (call: SignedInCall) => Row<T>
  /** Returns the fields to change. */
  update?: (call: SignedInCall, row: Row<T>) => object
  /** Allows deletion. A function runs first, and may refuse the request or make related changes. */
  delete?: true | ((call: SignedInCall, row: Row<T>) => void)
  /** Restricts the table's writes to staff. */
  forStaff?: true
}

export function authenticate({ world, headers }: OpenCall): Row<'users'> | undefined {
  const token = /^Bearer (.+)$/.exec(headers.get('authorization') ?? '')?.[1]
  return world.find('users', world.sessions.userOf(token ?? ''))
}

export function created<T extends TableName>({ world }: SignedInCall, table: T, row: Row<T>): Response {
  return reply(serialize(world, table, row), 201)
}

/** Updates the row whose id is in the request's path, and returns the serialized row. */
export function updatePathRow<T extends TableName>(
  call: SignedInCall,
  table: T,
  fieldsFor: (row: Row<T>) => object,
): unknown {
  const row = findPathRow(call, table)
  return serialize(call.world, table, Object.assign(row, fieldsFor(row)))
}

export const rejected = (): Response => new Response('The resource server rejected the request.', { status: 401 })

/** Answers 405 if the path exists with other methods, and 404 otherwise. OPTIONS requests get the same answers. */
export function noRoute(method: string, url: URL, allowed: string[] = []): Response {
  const missing = `No route found for "${method} ${url.origin}${url.pathname}"`
  const allow = allowed.join(', ')
  return allow
    ? new Refusal(405, `${missing}: Method Not Allowed (Allow: ${allow})`).toResponse({ allow })
    : new Refusal(404, missing).toResponse()
}

export class Router {
  readonly operations: Operation[] = []
  private readonly app = new Hono()

  constructor(private readonly world: World) {
    this.app.notFound(({ req }) => noRoute(req.method, new URL(req.url), this.methodsAt(req.path)))
    this.app.onError((error) => (error instanceof Refusal ? error : new Refusal(500, error.message)).toResponse())
  }

  async fetch(request: Request): Promise<Response> {
    return this.app.fetch(request)
  }

  private methodsAt(path: string): ServedMethod[] {
    return METHODS.filter((method) => this.app.router.match(method, path)[0].length > 0)
  }

  /** A route that takes no bearer token. `:id` in the path becomes the call's `id`. */
  open(method: ServedMethod, path: string, handler: Handler<OpenCall>, { form = false } = {}): void {
    this.serve(method, path, (call, text) =>
      handler({ ...call, body: form ? Object.fromEntries(new URLSearchParams(text)) : readBody(method, call, text) }),
    )
  }

  /** A route for signed-in users. Pass `writes` for a GET that changes something. */
  on(
    method: ServedMethod,
    path: string,
    handler: Handler<SignedInCall>,
    { writes = method !== 'GET', multipart = false } = {},
  ): Operation {
    const barred = Object.entries(READ_ONLY_ROLES).find(([prefix]) => writes && path.startsWith(prefix))?.[1]
    return this.serve(method, path, (call, text) => {
      const user = authenticate(call)
      if (!user) return rejected()
      if (writes) forgetSelection(this.world)
      if (barred && user.roles.includes(barred)) throw denied()
      return handler({ ...call, user, body: multipart ? {} : readBody(method, call, text) })
    })
  }

  /** Serves stored files to signed-in users. The route is not part of the API, so its description leaves the route out. */
  files(path: string, handler: Handler<SignedInCall>): void {
    this.operations.splice(this.operations.indexOf(this.on('GET', path, handler)), 1)
  }

  /** Serves a list. Pass `rows` to list something other than the table's stored rows. */
  list<T extends TableName>(
    table: T,
    filters: Record<string, CollectionFilter> = {},
    {
      path = schema[table].path,
      rows,
      only,
    }: { path?: string; rows?: (call: SignedInCall) => Row<T>[]; only?: string[] } = {},
  ): void {
    this.on('GET', path, (call) => buildCollectionPage(call, table, { filters, only, rows: rows?.(call) })).filters =
      filters
  }

  resource<T extends TableName>(
    table: T,
    { filters, create, update, delete: deletes, forStaff }: TableRoutes<T>,
  ): void {
    const { world } = this
    const { path } = schema[table]
    const write = (method: ServedMethod, tail: string, handler: Handler<SignedInCall>): unknown =>
      this.on(method, path + tail, (call) => {
        if (forStaff) requireStaff(call)
        return handler(call)
      })
    this.list(table, filters)
    this.on('GET', `${path}/:id`, (call) => serialize(world, table, findPathRow(call, table)))
    if (create) write('POST', '', (call) => created(call, table, create(call)))
    if (update) write('PATCH', '/:id', (call) => updatePathRow(call, table, (row) => update(call, row)))
    if (deletes)
      write('DELETE', '/:id', (call) => {
        const row = findPathRow(call, table)
        if (deletes !== true) deletes(call, row)
        removeWithChildren(world, table, row.id)
      })
  }

  private serve(method: ServedMethod, path: string, handler: (call: OpenCall, text: string) => unknown): Operation {
    const operation = createOperation(method, path)
    this.operations.push(operation)
    this.app.on(method, path, async ({ req }) => {
      const isUpload = req.header('content-type')?.startsWith('multipart/form-data')
      const upload = isUpload ? await req.raw.formData().catch(() => undefined) : undefined
      const text = method === 'GET' || isUpload ? '' : await req.text()
      const { world } = this
      const call = { world, url: new URL(req.url), headers: req.raw.headers, id: req.param('id') ?? '', body: {} }
      const result = await handler({ ...call, upload, takes: operation.body }, text)
      if (result === undefined) return new Response(null, { status: 204 })
      return result instanceof Response ? result : reply(result)
    })
    return operation
  }
}

function readBody(method: ServedMethod, { headers }: OpenCall, text: string): Record<string, unknown> {
  if (method === 'GET' || method === 'DELETE') return {}
  const supported = method === 'PATCH' ? ['application/merge-patch+json'] : ['application/ld+json', 'application/json']
  const type = headers.get('content-type')?.split(';')[0]?.trim() ?? ''
  if (!supported.includes(type)) {
    const list = supported.map((name) => `"${name}"`).join(', ')
    throw new Refusal(415, `The content-type "${type}" is not supported. Supported MIME types are ${list}.`)
  }
  try {
    const body: unknown = JSON.parse(text)
    if (isObject(body)) return body
  } catch {
    // Invalid JSON is refused below, like any other body that is not an object.
  }
  throw new Refusal(400, 'Syntax error')
}

function removeWithChildren(world: World, table: TableName, id: string): void {
  world.remove(table, id)
  for (const child of TABLES) {
    const { parent, relations } = schema[child]
    if (!parent || relations?.[parent]?.to !== table) continue
    const orphans = world.rows(child).filter((row) => row[parent] === id)
    for (const row of orphans.reverse()) removeWithChildren(world, child, row.id)
  }
}
