// Finds the sites that are under attack now, by comparing their last 15 minutes with their own usual rate.
import type { Threat } from '../../api/firewall/attacks'
import type { Site } from '../../api/firewall/sites'
import { advice, astra } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { groupBy } from '../../base/json'
import { withCommas } from '../../base/text'
import { DAY, HOUR, MINUTE, newestFirst, SECOND, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import type { OnSite } from '../firewall/fleet'
import { protectionOf, type Protection } from '../firewall/protection'
import { readAttackerAddress, sampleThreats, totalThreats } from '../firewall/threat-totals'
import { Collector, isPartialFailure, type AttackSummary, type Item, type StatusDiagnostic } from './items'

const WINDOW = 15 * MINUTE
/** Fewer attacks than this in the window are never an incident, however quiet the site usually is. */
const MIN_ATTACKS = 30
/** An incident has at least this many times the attacks that are usual for the window. */
const MIN_RATIO = 10
const BASELINE = 7 * DAY
const PAGES_IN_FLIGHT = 4

/** Malware scans take two of a site's three requests. A few more go to the list of sites and the plugin versions. */
function countSpareRequests(sites: number): number {
  return Math.max(10, sites - 5)
}

export interface AttackCheck {
  attacks: { site: Site; summary: AttackSummary }[]
  diagnostics: StatusDiagnostic[]
}

/**
 * Reads a site's usual number of attacks a day, in one request. The last day is left out, so that a long attack does not
 * become its own baseline. For a new site, only the last hour is left out. Returns null if the rate cannot be known.
 */
async function readUsualRate(ctx: Context, site: Site, now: number): Promise<number | null> {
  const created = parseTimestamp(site.createdAt) ?? -Infinity
  const until = now - (now - created > 2 * DAY ? DAY : HOUR)
  const from = Math.max(until - BASELINE, created)
  if (until - from < HOUR) return null
  try {
    const { total } = await sampleThreats(ctx, [site], { from, until }, { maxPages: 1, ahead: 1 })
    return total === null ? null : (total * DAY) / (until - from)
  } catch (error) {
    if (isPartialFailure(error)) return null
    throw error
  }
}

function summarize(threats: OnSite<Threat>[], usualPerDay: number | null, isLowerBound: boolean): AttackSummary {
  const newest = threats.toSorted(newestFirst)
  const count = (status: string): number => threats.filter(({ blockingStatus }) => blockingStatus === status).length
  const top = totalThreats(threats, 'ip').find(({ key }) => key !== null)
  const latest = top && newest.find((threat) => readAttackerAddress(threat)?.text === top.key)
  return {
    count: threats.length,
    isLowerBound,
    usualPerDay: usualPerDay && Math.round(usualPerDay * 10) / 10,
    topSource:
      top?.key && latest
        ? { ipAddress: top.key, country: latest.country, count: top.count, lastStatus: latest.blockingStatus }
        : null,
    stopped: count('stopped'),
    blocked: count('blocked'),
    monitored: count('monitored'),
    firstAt: newest.at(-1)?.createdAt ?? null,
  }
}

/** A quiet account takes one request. Each site with enough attacks to be an incident takes one more. */
export async function checkAttacks(ctx: Context, sites: readonly Site[]): Promise<AttackCheck> {
  const found = new Collector()
  const now = ctx.now()
  const spare = countSpareRequests(sites.length)
  const period = { from: now - WINDOW, until: now + SECOND }
  const limits = { maxPages: Math.ceil(spare / 2), ahead: PAGES_IN_FLIGHT }
  const recent =
    sites.length > 0 && (await found.attempt('The latest attacks', sampleThreats(ctx, sites, period, limits)))
  if (!recent) return { attacks: [], diagnostics: found.diagnostics }
  if (recent.problem)
    found.addInconclusive(
      advice`Not every attack of the last 15 minutes was counted, so more sites may be under attack: ${recent.problem}. Count them all with: ${astra('threats top', { by: 'site', since: '15m' })}`,
    )

  const bySite = groupBy(recent.rows, ({ site }) => site.id)
  const busy = sites
    .map((site) => ({ site, threats: bySite.get(site.id) ?? [] }))
    .filter(({ threats }) => threats.length >= MIN_ATTACKS)
    .sort((a, b) => b.threats.length - a.threats.length)
  // Reading ahead may have requested a few pages that were never used.
  const spent = recent.pages > 1 ? recent.pages + PAGES_IN_FLIGHT - 1 : 1
  const affordable = new Set(busy.slice(0, spare - spent))
  const attacks = await mapInParallel(busy, async (entry) => {
    const { site, threats } = entry
    // A busy site whose usual rate is unknown is reported, because a false alarm costs less than a missed attack.
    const usual = affordable.has(entry) ? await readUsualRate(ctx, site, now) : null
    const isUsual = usual !== null && threats.length < (MIN_RATIO * usual * WINDOW) / DAY
    return isUsual ? [] : [{ site, summary: summarize(threats, usual, recent.problem !== null) }]
  })
  return { attacks: attacks.flat(), diagnostics: found.diagnostics }
}

export function formatAttackCount({ count, isLowerBound }: AttackSummary): string {
  return `${isLowerBound ? 'At least ' : ''}${withCommas(count)} attacks in 15 minutes`
}

export function formatUsualRate({ usualPerDay }: AttackSummary): string {
  if (usualPerDay === null) return 'an unknown usual rate'
  return usualPerDay < 1 ? 'under 1 a day' : `about ${withCommas(Math.round(usualPerDay))} a day`
}

function describeOutcome({ count, stopped, blocked, monitored }: AttackSummary, level: Protection | null): string {
  if (level === 'off') return 'They are not being stopped: protection is off.'
  if (level === 'monitoring') return 'They are not being stopped: the site only monitors.'
  if (monitored > 0) return `${withCommas(monitored)} of them reached the site.`
  const unknown = count - stopped - blocked
  return unknown > 0
    ? `The server did not say whether ${withCommas(unknown)} of them were stopped.`
    : 'The firewall stopped them.'
}

/** `knownLevel` is the protection that the site's own status read, for a list of sites that leaves it out. */
export function buildAttackItem(site: Site, attack: AttackSummary, knownLevel: Protection | null = null): Item {
  const level = protectionOf(site.options) ?? knownLevel
  const isUnprotected = level === 'off' || level === 'monitoring'
  const { topSource: top } = attack
  const source =
    top && `Top source: ${top.ipAddress}${top.country ? ` (${top.country})` : ''}, with ${withCommas(top.count)}.`
  const rate = `${formatAttackCount(attack)}, against ${formatUsualRate(attack)}.`
  return {
    ...new Collector({ site }).subject,
    kind: 'under_attack',
    severity: isUnprotected || (level === null && attack.monitored > 0) ? 'critical' : 'high',
    summary: [rate, source, describeOutcome(attack, level)].filter(Boolean).join(' '),
    command: isUnprotected
      ? astra('protection set', 'blocking', { site: site.id })
      : astra('threats top', { by: 'ip', since: '15m', site: site.id }),
    since: attack.firstAt,
    attack,
    records: { site },
  }
}
