// Collects what replies, docs and recordings say about each resource, in the server's own names.
import { listRefusedFields } from '../../api/http/hydra'
import { routes, type ResourceName, type RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { valueUnder } from '../../api/wire/translate'
import { isRecord, getOrInsert, keysOf } from '../../base/json'
import { succeeded } from './recording'
import type { Property } from './openapi'
import { tryReadMembers, type Probe } from './probe'
import type { Server } from './server'
import { isOwnRecord } from './shape'

export type SampleRecord = Record<string, unknown>

/** The evidence about the request body of one write route. */
export interface Body {
  route: RouteName
  documented: Property[]
  /** The recorded bodies that the server accepted. */
  accepted: SampleRecord[]
  /** The fields that the server named when it rejected a recorded request. */
  demanded: string[]
}

export interface ResourceObservations {
  /** Every readable field, including null fields. Undefined if the server does not describe the resource. */
  described: string[] | undefined
  documented: Property[]
  rows: SampleRecord[]
  recordedRows: SampleRecord[]
  filters: string[]
  /** The filters that the dashboard sent, each with its value. */
  recordedFilters: [name: string, value: string][]
  bodies: Body[]
}

/** Lists the body fields that recorded traffic shows a write to accept. */
export function listObservedNames({ accepted, demanded }: Body): string[] {
  return [...new Set([...accepted.flatMap(Object.keys), ...demanded])]
}

export function namesIn(body: Body): string[] {
  return [...new Set([...body.documented.map(({ name }) => name), ...listObservedNames(body)])]
}

/** Lists the values that live and recorded rows hold under one of the server's field names. */
export function valuesOf({ rows, recordedRows }: ResourceObservations, theirs: string): unknown[] {
  return [...rows, ...recordedRows].flatMap((row) => [valueUnder(row, theirs)]).filter((value) => value != null)
}

/**
 * Gathers the evidence for each resource. Sign-in routes are excluded, so that nothing is learnt from a password or
 * token.
 */
export function gatherEvidence(
  server: Server,
  { samples }: Probe,
  corrections: Corrections,
): Map<ResourceName, ResourceObservations> {
  const all = new Map<ResourceName, ResourceObservations>()
  for (const route of keysOf(routes)) {
    const { of, signIn, gives, body, method } = routes[route]
    if (!of || signIn || route === 'plugin.versions') continue
    const evidence = getOrInsert(all, of, createEmptyObservations)
    const sample = samples.get(route)
    const operation = server.findDocumented(route, corrections)
    const recorded = server.listRecorded(route, corrections)
    const answered = recorded.filter(succeeded)
    const documented = (isOwnRecord(route) && operation?.gives) || []
    const described = [...(sample?.described ?? []), ...documented.map(({ name }) => name)]
    if (described.length > 0) evidence.described = [...(evidence.described ?? []), ...described]
    evidence.documented.push(...documented)
    evidence.rows = evidence.rows.concat(sample?.records.filter(isRecord) ?? [])
    evidence.filters.push(...(sample?.filters ?? []))
    if (method === 'GET') {
      const rows = answered.flatMap(({ reply }) => (gives ? (tryReadMembers(reply) ?? []) : [reply]))
      const filters = answered.flatMap(({ query }) => [...query])
      evidence.recordedRows = evidence.recordedRows.concat(rows.filter(isRecord))
      for (const [name, value] of filters) evidence.recordedFilters.push([name.replace(/\[\d*\]$/, ''), value])
    }
    if (body)
      evidence.bodies.push({
        route,
        documented: operation?.takes ?? [],
        accepted: answered.map(({ sent }) => sent).filter(isRecord),
        demanded: recorded.flatMap(({ reply }) => listRefusedFields(reply)),
      })
  }
  return all
}

export function createEmptyObservations(): ResourceObservations {
  return {
    described: undefined,
    documented: [],
    rows: [],
    recordedRows: [],
    filters: [],
    recordedFilters: [],
    bodies: [],
  }
}

/** The evidence for the fields inside a map, such as a site's `options`. */
export function selectNestedObservations(
  { rows, recordedRows }: ResourceObservations,
  name: string,
): ResourceObservations {
  const inner = (outer: SampleRecord[]): SampleRecord[] =>
    outer.flatMap((row) => valueUnder(row, name)).filter(isRecord)
  return { ...createEmptyObservations(), rows: inner(rows), recordedRows: inner(recordedRows) }
}
