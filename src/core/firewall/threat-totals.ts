// Reads the attacks of a period across sites, and totals them by address, network, country, path or site.
import type { Threat } from '../../api/firewall/attacks'
import type { Site } from '../../api/firewall/sites'
import { createIncompleteListError } from '../../api/listing'
import type { AstraError } from '../../base/errors'
import { distinctBy, getOrInsert, groupBy } from '../../base/json'
import { compareNaturally, withCommas } from '../../base/text'
import { parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { buildTimeQuery, getAttackedPath } from './attacks'
import { combineSiteErrors, onSite, readSites, siteRef, type OnSite, type SiteRef } from './fleet'
import { BITS, createNetworkAt, readNetwork, type Network } from './ip/network'

/** A period that includes `from` and excludes `until`. Both are timestamps. */
export interface ThreatPeriod {
  from: number
  until: number
}

export interface ThreatSample {
  /** The attacks that were read. Every count made from them is a lower bound if `problem` is set. */
  rows: OnSite<Threat>[]
  /** Why attacks may be missing. */
  problem: string | null
  /** The server's count for the period. Null if it gave none, or was seen to ignore a filter. */
  total: number | null
  pages: number
}

/**
 * Whether these rows show that the server lists newest first and has passed `from`. A server that ignores the date
 * filter would otherwise be read back to its first attack.
 */
function hasPassed(times: readonly number[], from: number): boolean {
  const last = times.at(-1) ?? from
  return last < from && last < (times[0] ?? last) && times.every((time, at) => time <= (times[at - 1] ?? time))
}

/**
 * Reads the attacks on `sites` as one list, of at most `maxPages` pages. Several sites are read from the account-wide
 * list. The period has a fixed end, so that an attack in progress does not shift the pages.
 */
export async function sampleThreats(
  ctx: Context,
  sites: readonly Site[],
  { from, until }: ThreatPeriod,
  { maxPages = Infinity, ahead }: { maxPages?: number; ahead?: number } = {},
): Promise<ThreatSample> {
  const byId = new Map(sites.map((site) => [site.id, site]))
  const site = sites.length === 1 ? sites[0]?.id : undefined
  const listing = ctx.api.threats.list({ site, ...buildTimeQuery(from, until) }, { ahead })
  const rows: OnSite<Threat>[] = []
  const times: number[] = []
  let pages = 0
  for await (const page of ctx.api.where(listing, ['site', 'createdAt'], () => true)) {
    pages++
    for (const row of page.rows) {
      const time = parseTimestamp(row.createdAt)
      const attacked = byId.get(row.site?.id ?? '')
      if (time === null) return { rows, problem: `attack ${row.id} has no readable date`, total: null, pages }
      times.push(time)
      if (attacked && time >= from && time < until) rows.push(onSite(attacked, row))
    }
    if (page.end?.complete === false) return { rows, problem: page.end.problem, total: null, pages }
    // The query starts a second early, and rows of that second do not show that the filter was ignored.
    if (page.end || hasPassed(times, from - 2000)) break
    if (pages >= maxPages) {
      const total = rows.length === times.length ? page.total : null
      return { rows, problem: `astra read only ${withCommas(times.length)} attacks`, total, pages }
    }
  }
  return { rows, problem: null, total: rows.length, pages }
}

/** Up to this many sites are read one by one. More sites are cheaper to read from the account-wide list. */
const MAX_SEPARATE_SITES = 5

/** Reads every attack of a period. If `error` is set, some are missing, and totals of `rows` are lower bounds. */
export async function readThreats(
  ctx: Context,
  sites: readonly Site[],
  period: ThreatPeriod,
): Promise<{ rows: OnSite<Threat>[]; error: AstraError | undefined }> {
  if (sites.length === 1 || sites.length > MAX_SEPARATE_SITES) {
    const { rows, problem } = await sampleThreats(ctx, sites, period)
    return { rows, error: problem ? createIncompleteListError('attacks', problem) : undefined }
  }
  const { done, failed } = await readSites(ctx, sites, (site) => sampleThreats(ctx, [site], period))
  const short = done.flatMap(({ item, result: { problem } }) =>
    problem ? [{ item, error: createIncompleteListError('attacks', problem) }] : [],
  )
  return {
    rows: done.flatMap(({ result }) => result.rows),
    error: combineSiteErrors([...failed, ...short], sites.length, true),
  }
}

/** An attacker's network is its /24, or its /64 for IPv6: the blocks that one customer of a provider usually holds. */
const NETWORK_PREFIX = { 4: 24, 6: 64 } as const

export function readAttackerAddress({ ipAddress }: { ipAddress: string | null }): Network | undefined {
  const address = readNetwork(ipAddress?.trim() ?? '')
  return typeof address === 'string' ? undefined : address
}

export function widenToNetwork({ family, first, prefix }: Network): Network {
  const wider = Math.min(prefix, NETWORK_PREFIX[family])
  const hostBits = BigInt(BITS[family] - wider)
  return createNetworkAt(family, (first >> hostBits) << hostBits, wider)
}

export const THREAT_GROUPINGS = ['ip', 'network', 'country', 'path', 'site'] as const
export type ThreatGrouping = (typeof THREAT_GROUPINGS)[number]

export interface ThreatTotal {
  /** Null groups the attacks for which the server gave no usable value. */
  key: string | null
  count: number
  /** The sites that these attacks hit. */
  sites: SiteRef[]
}

/** Totals attacks by one of their properties, with the highest count first. */
export function totalThreats(threats: readonly OnSite<Threat>[], by: ThreatGrouping): ThreatTotal[] {
  // Parsing an address is slow, and a flood repeats a few addresses many times.
  const addressKeys = new Map<string | null, string>()
  const getAddressKey = (threat: Threat): string =>
    getOrInsert(addressKeys, threat.ipAddress, () => {
      const address = readAttackerAddress(threat)
      return address ? (by === 'network' ? widenToNetwork(address) : address).text : ''
    })
  const getKey: (threat: OnSite<Threat>) => string = {
    ip: getAddressKey,
    network: getAddressKey,
    country: ({ country }: Threat): string => country?.toUpperCase() ?? '',
    path: (threat: Threat): string => getAttackedPath(threat) ?? '',
    site: ({ site }: OnSite<Threat>): string => site.domain ?? site.id,
  }[by]
  return [...groupBy(threats, getKey)]
    .sort(([keyA, a], [keyB, b]) => b.length - a.length || compareNaturally(keyA, keyB))
    .map(([key, group]) => ({
      key: key || null,
      count: group.length,
      sites: distinctBy(group, ({ site }) => site.id).map(({ site }) => siteRef(site)),
    }))
}

/** Counts attacks in `steps` equal parts of a period, oldest first. */
export function countThreatsOverTime(
  threats: readonly Threat[],
  { from, until }: ThreatPeriod,
  steps: number,
): number[] {
  const counts = Array.from({ length: steps }, () => 0)
  for (const { createdAt } of threats) {
    const step = Math.floor((((parseTimestamp(createdAt) ?? from) - from) / (until - from)) * steps)
    counts[step] = (counts[step] ?? 0) + 1
  }
  return counts
}
