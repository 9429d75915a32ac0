import type { Login, Threat, ThreatFilter } from '../../api/firewall/attacks'
import type { PagingOptions } from '../../api/http/paging'
import type { Listing } from '../../api/listing'
import { advice, astra, type Message } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { isOneOf, keysOf } from '../../base/json'
import { dateFormat, DAY, isoSeconds, parseDay, SECOND, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { findSites } from '../lookup'
import { siteName } from '../names'
import { describeRule } from './booster-logic'
import { boosterName, loadBoosters } from './boosters'
import { contains, readNetwork, type Network } from './ip/network'

export const LOGIN_RESULTS = ['success', 'failed', 'blocked'] as const
export type LoginResult = (typeof LOGIN_RESULTS)[number]

export interface AttackListFilter {
  /** A site's id. If omitted, every site of the account is included. */
  site?: string
  /** Matches this address, or any address in this network. */
  ip?: Network
  /** How far back to look, in milliseconds. */
  sinceMs?: number
  /** The earliest time to include. It overrides `sinceMs`. */
  from?: number
  /** Only attacks before this time are included. */
  until?: number
}

function getStartTime(ctx: Context, { from, sinceMs = Infinity }: AttackListFilter): number {
  return from ?? ctx.now() - sinceMs
}

/** Returns the server's date filters for a period. They are slightly wider than it, so callers check each row again. */
export function buildTimeQuery(from: number, until: number = Infinity): { after?: string; before?: string } {
  return {
    // The query starts one second early, in case the server's "after" filter is exclusive.
    after: from > SECOND ? isoSeconds(from - SECOND) : undefined,
    before: until < Infinity ? isoSeconds(Math.ceil(until / SECOND) * SECOND) : undefined,
  }
}

function buildQuery(
  ctx: Context,
  filter: AttackListFilter,
): Pick<ThreatFilter, 'site' | 'ipAddress' | 'after' | 'before'> {
  const { site, ip } = filter
  // The server compares text, and an IPv6 address can be written in many ways.
  const ipAddress = ip?.family === 4 && ip.first === ip.last ? ip.text : undefined
  return { site, ipAddress, ...buildTimeQuery(getStartTime(ctx, filter), filter.until) }
}

/** Rows are checked again here, because the server matches substrings of addresses and may ignore a filter. */
function createMatcher(ctx: Context, filter: AttackListFilter): (address: string | null, at: string | null) => boolean {
  const { ip, until = Infinity } = filter
  const since = getStartTime(ctx, filter)
  return (address, at) => {
    const time = parseTimestamp(at) ?? -Infinity
    if (time < since || time >= until) return false
    if (!ip) return true
    const from = readNetwork(address?.trim() ?? '')
    return typeof from !== 'string' && contains(ip, from)
  }
}

/** Returns the names of the fields that have a filter set. */
function listFilteredFields<Field extends string>(filters: Record<Field, unknown>): Field[] {
  return keysOf(filters).filter((field) => filters[field] !== undefined)
}

export interface ThreatsWanted extends AttackListFilter {
  ref?: string
  status?: readonly string[]
  /** A two-letter country code. */
  country?: string
  /** A case-insensitive substring of the URL's path. */
  path?: string
  /** A case-insensitive substring of the user agent. */
  userAgent?: string
}

/** Returns a URL without its origin and query. The text need not be a valid URL. */
export function extractPath(url: string): string {
  return url.replace(/^\w+:\/\/[^/?#]*/, '').replace(/[?#].*/s, '')
}

export function getAttackedPath({ attackedUrl }: Pick<Threat, 'attackedUrl'>): string | undefined {
  return attackedUrl ? extractPath(attackedUrl) || '/' : undefined
}

function matchesRequest(threat: Threat, { country, path, userAgent }: ThreatsWanted): boolean {
  const includes = (text: string | null | undefined, part: string | undefined): boolean =>
    part === undefined || (text ?? '').toLowerCase().includes(part.toLowerCase())
  const isFrom = !country || threat.country?.toUpperCase() === country
  return isFrom && includes(getAttackedPath(threat), path) && includes(threat.useragent, userAgent)
}

export function listThreats(ctx: Context, filter: ThreatsWanted, paging?: PagingOptions): Listing<Threat> {
  const matches = createMatcher(ctx, filter)
  const query = { ...buildQuery(ctx, filter), blockRefId: filter.ref, blockingStatus: filter.status }
  const { ip: ipAddress, country, path: attackedUrl, userAgent: useragent } = filter
  return ctx.api.where(
    ctx.api.threats.list(query, paging),
    listFilteredFields({ ipAddress, createdAt: query.after ?? query.before, country, attackedUrl, useragent }),
    (threat) => matches(threat.ipAddress, threat.createdAt) && matchesRequest(threat, filter),
  )
}

export function loginResult(login: Login): LoginResult | null {
  return login.blocked ? 'blocked' : login.success === null ? null : login.success ? 'success' : 'failed'
}

export interface LoginsWanted extends AttackListFilter {
  result?: readonly LoginResult[]
}

export function listLogins(ctx: Context, filter: LoginsWanted, paging?: PagingOptions): Listing<Login> {
  const matches = createMatcher(ctx, filter)
  const { result } = filter
  const query = { ...buildQuery(ctx, filter), success: result?.join() === 'success' ? ('1' as const) : undefined }
  return ctx.api.where(
    ctx.api.logins.list(query, paging),
    listFilteredFields({ ipAddress: filter.ip, loggedAt: query.after ?? query.before, success: result }),
    (login) => matches(login.ipAddress, login.loggedAt) && (!result || isOneOf(result, loginResult(login))),
  )
}

/** Decodes the payload that the attacker sent. A value that is not base64-encoded text is returned unchanged. */
export function decodePayload({ attackVector }: Pick<Threat, 'attackVector'>): string | null {
  if (!attackVector) return null
  const bytes = Buffer.from(attackVector, 'base64')
  // Buffer skips invalid characters, so the value is base64 only if encoding the bytes gives the value back.
  if (bytes.toString('base64').replace(/=+$/, '') !== attackVector.replace(/\s|=+\s*$/g, '')) return attackVector
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return attackVector
  }
}

export interface DayCount {
  /** The date, as the timestamp of its midnight in UTC. */
  day: number
  count: number
}

/** Counts attacks for each calendar day in the time zone, from the oldest day to today. */
export function countAttacksPerDay(
  threats: readonly Threat[],
  days: number,
  now: number,
  timeZone?: string,
): DayCount[] {
  const calendar = dateFormat({ timeZone })
  const dayOf = (time: number): number => parseDay(calendar.format(time).split('/').reverse().join('-')) ?? 0
  const today = dayOf(now)
  const counts = Array.from({ length: days }, (_, index) => ({ day: today - (days - 1 - index) * DAY, count: 0 }))
  for (const threat of threats) {
    const day = counts[days - 1 - Math.max(0, (today - dayOf(parseTimestamp(threat.createdAt) ?? 0)) / DAY)]
    if (day) day.count++
  }
  return counts
}

// A block page shows a reference. The functions below explain references that have no threat record.

export interface Explanation {
  message: string
  hint: Message[]
}

const REFERENCE = /^GK-([BD])-(\S+)$/i

/** Whether the reference names a booster (`GK-B-<id>`), or an IP rule or an automatic ban (`GK-D-<hash>`). */
export function hasNoThreat(reference: string): boolean {
  return REFERENCE.test(reference.trim())
}

/** Returns undefined for any other text, such as an attack's reference. Searches every site for a booster. */
export async function explainReference(ctx: Context, typed: string): Promise<Explanation | undefined> {
  const [reference, kind, id] = REFERENCE.exec(typed.trim()) ?? []
  if (!kind || !id) return undefined
  if (kind.toUpperCase() === 'D') {
    return {
      message: `${reference} is a block by an IP rule or an automatic ban. It has no threat record, and does not reveal the address.`,
      hint: [advice`Ask the visitor for their IP address, then run: ${astra('ip-rules check', 'ADDRESS')}`],
    }
  }
  const sites = await findSites(ctx, 'all')
  const boosters = await mapInParallel(sites, (site) => loadBoosters(ctx, site))
  const booster = boosters.flat().find((one) => one.id.toLowerCase() === id.toLowerCase())
  if (!booster) {
    return {
      message: `${reference} is a block by booster ${id}, which no site of this account has now. It has no threat record.`,
      hint: [
        advice`If it was deleted, the plugin can keep it for a day. To remove it now: ${astra('sites sync', 'SITE')}`,
      ],
    }
  }
  const site = sites.find((one) => one.id === booster.site?.id)
  const where = site ? ` of ${siteName(site)}` : ''
  const siteId = site?.id ?? 'SITE'
  const isOver = booster.skipped || booster.status === false
  return {
    message: `${reference} is a block by the booster "${boosterName(booster)}"${where}. It has no threat record.`,
    hint: [
      `Its condition: ${describeRule(booster.jsonLogicFormat.rule) || 'none'}.`,
      ...(isOver
        ? [
            advice`It no longer runs, but the plugin can keep it for a day. To remove it now: ${astra('sites sync', siteId)}`,
          ]
        : [
            advice`To let one visitor through: ${astra('ip-rules add', 'ADDRESS', { type: 'trust', site: siteId })}`,
            advice`To turn it off: ${astra('boosters disable', booster.id, { site: siteId })}`,
          ]),
    ],
  }
}
