import type { Login, Threat } from '../../api/firewall/attacks'
import type { PagingOptions } from '../../api/http/paging'
import { where, type Listing } from '../../api/listing'
import { dateFormat, DAY, isoSeconds, parseDay, SECOND, timeOf } from '../../base/time'
import type { Context } from '../context'
import { contains, readNetwork, type Network } from './ip/network'

export const LOGIN_RESULTS = ['success', 'failed', 'blocked'] as const
export type LoginResult = (typeof LOGIN_RESULTS)[number]

export interface AttackFilter {
  /** A site's id. Without one, every site of the account. */
  site?: string
  /** An address, or a network that holds it. */
  ip?: Network
  /** How far back to look. */
  sinceMs?: number
  /** The time to look back to, in place of `sinceMs`. */
  from?: number
}

function earliest(ctx: Context, { from, sinceMs = Infinity }: AttackFilter): number {
  return from ?? ctx.now() - sinceMs
}

function narrowing(ctx: Context, filter: AttackFilter): { site?: string; ipAddress?: string; after?: string } {
  const [{ site, ip }, since] = [filter, earliest(ctx, filter)]
  // The server compares text, and an IPv6 address has many spellings.
  const ipAddress = ip?.family === 4 && ip.first === ip.last ? ip.text : undefined
  // A second early, in case the server's "after" leaves out the second that it names.
  return { site, ipAddress, after: since > SECOND ? isoSeconds(since - SECOND) : undefined }
}

/** The server matches parts of addresses, and may ignore a filter altogether. */
function matcher(ctx: Context, filter: AttackFilter): (address: string | null, at: string | null) => boolean {
  const [{ ip }, since] = [filter, earliest(ctx, filter)]
  return (address, at) => {
    if ((timeOf(at) ?? since) < since) return false
    if (!ip || address === null) return true
    const from = readNetwork(address.trim())
    return typeof from !== 'string' && contains(ip, from)
  }
}

export interface ThreatsWanted extends AttackFilter {
  ref?: string
  status?: readonly string[]
  /** A two-letter code. */
  country?: string
  /** A part of the URL's path, in any case. */
  path?: string
  /** A part of it, in any case. */
  userAgent?: string
}

/** A threat that lacks a field is kept: it may be one of those wanted. */
function hasTraits(threat: Threat, { country, path, userAgent }: ThreatsWanted): boolean {
  const holds = (text: string | null | undefined, part: string | undefined): boolean =>
    part === undefined || (text?.toLowerCase().includes(part.toLowerCase()) ?? true)
  const itsPath = threat.attackedUrl?.replace(/^\w+:\/\/[^/?#]*/, '').replace(/[?#].*/s, '')
  const isFrom = !country || (threat.country?.toUpperCase() ?? country) === country
  return isFrom && holds(itsPath, path) && holds(threat.useragent, userAgent)
}

export function threatsOf(ctx: Context, filter: ThreatsWanted, paging?: PagingOptions): Listing<Threat> {
  const matches = matcher(ctx, filter)
  const query = { ...narrowing(ctx, filter), blockRefId: filter.ref, blockingStatus: filter.status }
  return where(
    ctx.api.threats.list(query, paging),
    (threat) => matches(threat.ipAddress, threat.createdAt) && hasTraits(threat, filter),
  )
}

export function loginResult(login: Login): LoginResult | null {
  return login.blocked ? 'blocked' : login.success === null ? null : login.success ? 'success' : 'failed'
}

export function loginsOf(
  ctx: Context,
  filter: AttackFilter & { result?: readonly LoginResult[] },
  paging?: PagingOptions,
): Listing<Login> {
  const matches = matcher(ctx, filter)
  return where(ctx.api.logins.list(narrowing(ctx, filter), paging), (login) => {
    const result = loginResult(login)
    return matches(login.ipAddress, login.loggedAt) && (!result || (filter.result?.includes(result) ?? true))
  })
}

/** What the attacker sent. A value that is not base64 of text is given as it came. */
export function payloadOf({ attackVector }: Pick<Threat, 'attackVector'>): string | null {
  if (!attackVector) return null
  const bytes = Buffer.from(attackVector, 'base64')
  // Buffer skips whatever it cannot read, so only a value that encodes back to itself was base64.
  if (bytes.toString('base64').replace(/=+$/, '') !== attackVector.replace(/\s|=+\s*$/g, '')) return attackVector
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return attackVector
  }
}

export interface DayCount {
  /** The date, as its midnight in UTC. */
  day: number
  count: number
}

/** By the calendar of the time zone, from the oldest day to today. */
export function attacksPerDay(threats: readonly Threat[], days: number, now: number, timeZone?: string): DayCount[] {
  const calendar = dateFormat({ timeZone })
  const dayOf = (time: number): number => parseDay(calendar.format(time).split('/').reverse().join('-')) ?? 0
  const today = dayOf(now)
  const counts = Array.from({ length: days }, (_, index) => ({ day: today - (days - 1 - index) * DAY, count: 0 }))
  for (const threat of threats) {
    const day = counts[days - 1 - Math.max(0, (today - dayOf(timeOf(threat.createdAt) ?? 0)) / DAY)]
    if (day) day.count++
  }
  return counts
}
