// Tries every read-only route in the route table.
import type { ServiceApi } from '../../api'
import { contextOf, readCollection } from '../../api/http/hydra'
import { resolveRoutePath, type Query } from '../../api/http/paths'
import { collect } from '../../api/listing'
import { resourceOf } from '../../api/records/replies'
import { extractIdFromIri } from '../../api/records/source'
import { ROLES } from '../../api/vocabulary'
import { routes, type WireEvidence, type RouteName } from '../../api/wire'
import { isNumeral } from '../../api/wire/corrections'
import { valueUnder } from '../../api/wire/translate'
import { mapInParallel } from '../../base/async'
import type { AstraError } from '../../base/errors'
import { hasCode, throwIfFatal } from '../../base/errors'
import { isRecord, keysOf } from '../../base/json'
import type { OnProgress } from '../bulk'
import { extractLinks, parentOf } from './links'
import type { Server } from './server'
import { isOwnRecord, findShapeFaults, type Sample } from './shape'

export type RouteStatus =
  'working' | 'path_not_found' | 'forbidden' | 'no_data' | 'different_shape' | 'failed' | 'skipped'

/** The result of trying one route. It is safe to publish, because only the HTTP status comes from the reply. */
export interface RouteReport {
  route: RouteName
  /** The route's path, with `{id}` not filled in. */
  path: string
  evidence: WireEvidence
  status: RouteStatus
  /** The fields that differ. */
  fields: string[]
  detail: string | null
}
type Finding = Pick<RouteReport, 'status'> & Partial<RouteReport>

const SAMPLE_ROWS = 100
const ROWS_WITH_NUMBERS = 5000
/** Several ids are tried, because the first record may lack the page, for example a site that is still being set up. */
const IDS_TO_TRY = 3

export function isProblem({ status }: RouteReport): boolean {
  return status === 'path_not_found' || status === 'different_shape' || status === 'failed'
}

export function readRoutes(): RouteName[] {
  return keysOf(routes).filter((name) => !routes[name].writes && name !== 'api.entry-point')
}

export interface Probe {
  reports: RouteReport[]
  samples: Map<RouteName, Sample>
}

class Prober {
  readonly samples = new Map<RouteName, Sample>()
  /** The ids seen so far, keyed by the path of their collection. */
  private readonly ids = new Map<string, Set<string>>()

  constructor(
    private readonly api: ServiceApi,
    /** Undefined when signed out. */
    private readonly server: Server | undefined,
  ) {}

  async probeRoute(route: RouteName): Promise<RouteReport> {
    const finding = await this.examine(route)
    return { route, path: this.path(route), evidence: routes[route].evidence, fields: [], detail: null, ...finding }
  }

  private path(name: RouteName): string {
    return resolveRoutePath(name, this.api.client.options.corrections)
  }

  private collection(name: RouteName): string {
    return this.path(name).split('/{id}')[0] ?? ''
  }

  private idsFor(name: RouteName): string[] {
    return [...(this.ids.get(this.collection(name)) ?? [])].slice(0, IDS_TO_TRY)
  }

  private async examine(name: RouteName): Promise<Finding> {
    const { method, path, public: isPublic } = routes[name]
    if (routes[name].costly) return { status: 'skipped', detail: 'costly for the server' }
    if (method !== 'GET') return { status: 'no_data', detail: 'it needs a request body' }
    if (!isPublic && !this.server) return { status: 'skipped', detail: 'not signed in' }
    if (!path.includes('{id}')) return this.attempt(name)

    // A route such as /verify-certificate/{id} uses the ids from the list route of the same resource.
    const namesake = keysOf(routes).find((other) => other === name.replace(/\..*/, '.list'))
    const own = this.idsFor(name)
    let finding: Finding = { status: 'no_data' }
    for (const id of own.length === 0 && namesake ? this.idsFor(namesake) : own) {
      finding = await this.attempt(name, id)
      if (finding.status !== 'no_data') break
    }
    // In production the framework may answer a wrong path with a bare 404, even for a record that it has just listed.
    return own.length > 0 && finding.detail === 'not_found (404)' ? { status: 'path_not_found' } : finding
  }

  private async attempt(name: RouteName, id?: string): Promise<Finding> {
    const { gives } = routes[name]
    const kind = gives === 'pages' ? 'many' : (gives ?? 'one')
    const ask = (filters?: Query): Promise<unknown> =>
      this.api.client.call(name, { id, query: { ...filters, itemsPerPage: kind === 'many' ? SAMPLE_ROWS : undefined } })
    let body: unknown
    try {
      body = await ask().catch((error: unknown) => {
        if (hasCode(error, 'rejected')) return ask(this.commonFilters())
        throw error
      })
    } catch (error) {
      throwIfFatal(error)
      return classifyProbeFailure(error, id !== undefined)
    }
    const first = kind === 'one' ? [body] : tryReadMembers(body)
    if (!first) return { status: 'different_shape', fields: ['member'], detail: 'not a list' }
    const records = kind === 'many' ? await this.withRareNumbers(name, id, first) : first
    this.learn(name, records)
    const context = isOwnRecord(name) ? contextOf(body) : undefined
    const described = context === undefined ? undefined : await this.server?.readContextFields(context)
    const sample = { records, described, filters: kind === 'many' ? readCollection(body).filters : [] }
    this.samples.set(name, sample)
    const faults = findShapeFaults(this.api.client, name, sample)
    if (faults.length > 0)
      return {
        status: 'different_shape',
        fields: [...new Set(faults.map(({ field }) => field))],
        detail: faults.map(({ field, fault }) => `${field} ${fault}`).join(', '),
      }
    return { status: 'working', detail: records.length === 0 ? 'empty, so its fields were not checked' : null }
  }

  /**
   * Reads more of a list whose enum fields hold numbers, because the user must be asked about every distinct number.
   */
  private async withRareNumbers(name: RouteName, id: string | undefined, first: unknown[]): Promise<unknown[]> {
    const { client } = this.api
    const worded = client.translator.fieldsOf(resourceOf(name)).filter(({ field }) => field.words)
    const hasNumber = (row: unknown): boolean => worded.some(({ theirs }) => isNumeral(String(valueUnder(row, theirs))))
    if (!first.some(hasNumber)) return first
    const more = await collect(this.api.members(client.target(name, { id })), ROWS_WITH_NUMBERS).catch(
      (error: unknown) => void throwIfFatal(error),
    )
    return more?.rows ?? first
  }

  /** Returns filters to try on a route that requires one. The server ignores the filters that it does not know. */
  private commonFilters(): Query {
    const [site] = this.idsFor('sites.list')
    const [project] = this.idsFor('projects.list')
    const [audit] = this.idsFor('audits.list')
    const [issue] = this.idsFor('issues.list')
    return { site, project, audit, issue, cms: 'wordpress', dateOffset: 7, role: ROLES.analyst }
  }

  private learn(name: RouteName, records: unknown[]): void {
    const note = (collection: string, id: string): void =>
      void this.ids.set(collection, (this.ids.get(collection) ?? new Set<string>()).add(id))
    const users = this.collection('users.view')
    const otherUsers = name === 'users.me' ? [...(this.ids.get(users) ?? [])] : []
    // The account's own id is tried first, because the account may be forbidden to read other users.
    if (name === 'users.me') this.ids.delete(users)
    for (const record of records) {
      const id = isRecord(record) ? record.id : undefined
      if (typeof id === 'string' || typeof id === 'number')
        note(name === 'users.me' ? users : this.collection(name), String(id))
    }
    for (const id of otherUsers) note(users, id)
    for (const link of extractLinks(records)) note(parentOf(link), extractIdFromIri(link))
  }
}

export function tryReadMembers(body: unknown): unknown[] | undefined {
  try {
    return readCollection(body).members
  } catch {
    return undefined
  }
}

/** Classifies a failure. The server's message is omitted, because it may quote a name or an address. */
function classifyProbeFailure({ code, status }: AstraError, hadId: boolean): Finding {
  const detail = status ? `${code} (${status})` : code
  if (code === 'no_route' || (code === 'not_found' && !hadId)) return { status: 'path_not_found' }
  if (code === 'forbidden') return { status: 'forbidden' }
  return { status: code === 'not_found' || code === 'rejected' ? 'no_data' : 'failed', detail }
}

export async function probeRoutes(api: ServiceApi, server?: Server, onProgress?: OnProgress): Promise<Probe> {
  // The client is read-only as a safeguard, whatever the route table says.
  const prober = new Prober(api.with({ readOnly: true }), server)
  const names = readRoutes()
  const reports = new Map<RouteName, RouteReport>()
  const needsId = (name: RouteName): boolean => routes[name].path.includes('{id}')
  // Each round learns ids and filters for the next.
  const rounds = [
    (name: RouteName) => !needsId(name),
    (name: RouteName) => needsId(name) || reports.get(name)?.status === 'no_data',
  ]
  for (const isDue of rounds) {
    await mapInParallel(names.filter(isDue), async (name) => {
      reports.set(name, await prober.probeRoute(name))
      onProgress?.(reports.size, names.length)
    })
  }
  return { reports: names.flatMap((name) => reports.get(name) ?? []), samples: prober.samples }
}
