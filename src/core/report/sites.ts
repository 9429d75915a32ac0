// A site's figures. They hold counts only: no payload, request or user name reaches a report.
import type { Site } from '../../api/firewall/sites'
import { collectAll, createIncompleteListError } from '../../api/listing'
import { AstraError } from '../../base/errors'
import { isoDay, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { loginResult, listLogins } from '../firewall/attacks'
import { lacksPlugin } from '../firewall/jobs'
import { loadMalwareStatus, scanOutcome, type MalwareSource } from '../firewall/malware'
import { protectionOf, type Protection } from '../firewall/protection'
import { sampleThreats, totalThreats, type ThreatGrouping } from '../firewall/threat-totals'
import { PartReader, type ReportPart } from './parts'
import { isInPeriod, listDays, type ReportPeriod } from './period'

const TOP_COUNT = 5

export interface AttackDay {
  day: string
  attacks: number
  /** The attacks that the firewall stopped, including those from a blocked address. */
  stopped: number
  /** The attacks that the firewall recorded and let through. */
  monitored: number
}

/** A null `key` counts the attacks for which the server gave no value. */
export type TopList = { key: string | null; count: number }[]

interface AttackFigures extends Omit<AttackDay, 'day'> {
  byDay: AttackDay[]
  topSources: TopList
  topCountries: TopList
  topPaths: TopList
}

/** A null figure is unknown, and `unread` says why. `protection` is also null for a site that has no plugin yet. */
export type SiteFigures = Pick<Site, 'id' | 'domain' | 'name' | 'state'> & {
  [K in keyof AttackFigures]: AttackFigures[K] | null
} & {
  protection: Protection | null
  logins: { successful: number; failed: number; blocked: number } | null
  /** `scans` counts the scans that started in the period and finished. The other fields are as of now. */
  malware: { scans: number; lastScanAt: string | null; findings: number } | null
  unread: ReportPart[]
}

const NO_ATTACK_FIGURES = {
  ...{ attacks: null, stopped: null, monitored: null, byDay: null },
  ...{ topSources: null, topCountries: null, topPaths: null },
}

export async function readSiteFigures(
  ctx: Context,
  site: Site,
  period: ReportPeriod,
  source: MalwareSource,
): Promise<SiteFigures> {
  const parts = new PartReader(ctx)
  const [attacks, logins, malware, now] = await Promise.all([
    parts.attempt('attacks', readAttacks(ctx, site, period, parts)),
    parts.attempt('logins', readLogins(ctx, site, period)),
    parts.attempt('malware', readMalware(ctx, site, period, source, parts)),
    parts.attempt('protection', readProtection(ctx, site, parts)),
  ])
  const { id, domain, name } = site
  return {
    ...{ id, domain, name, state: now?.state ?? site.state, protection: now?.protection ?? null },
    ...(attacks ?? NO_ATTACK_FIGURES),
    ...{ logins, malware, unread: parts.unread },
  }
}

async function readAttacks(ctx: Context, site: Site, period: ReportPeriod, parts: PartReader): Promise<AttackFigures> {
  const { rows, problem } = await sampleThreats(ctx, [site], { from: period.from, until: period.to })
  if (problem) throw createIncompleteListError('attacks', problem)
  await ctx.api.notifyOfBlankFields(rows, 'blockingStatus', 'country', 'attackedUrl')
  const days = new Map(listDays(period).map((day) => [day, { day, attacks: 0, stopped: 0, monitored: 0 }]))
  for (const { createdAt, blockingStatus } of rows) {
    const day = days.get(isoDay(parseTimestamp(createdAt) ?? 0))
    if (!day) continue
    day.attacks++
    if (blockingStatus === 'monitored') day.monitored++
    else if (blockingStatus === 'stopped' || blockingStatus === 'blocked') day.stopped++
    else parts.markUnread('attackOutcomes')
  }
  const byDay = [...days.values()]
  const sum = (field: 'stopped' | 'monitored'): number => byDay.reduce((total, day) => total + day[field], 0)
  const listTop = (by: ThreatGrouping): TopList =>
    totalThreats(rows, by)
      .slice(0, TOP_COUNT)
      .map(({ key, count }) => ({ key, count }))
  return {
    ...{ attacks: rows.length, stopped: sum('stopped'), monitored: sum('monitored'), byDay },
    ...{ topSources: listTop('ip'), topCountries: listTop('country'), topPaths: listTop('path') },
  }
}

async function readLogins(ctx: Context, site: Site, period: ReportPeriod): Promise<SiteFigures['logins']> {
  const all = await collectAll(listLogins(ctx, { site: site.id, from: period.from }), 'logins')
  const rows = all.filter(({ loggedAt }) => isInPeriod(period, parseTimestamp(loggedAt)))
  await ctx.api.notifyOfBlankFields(rows, 'blocked')
  const results = rows.map(loginResult)
  if (results.includes(null)) throw new AstraError('bad_reply', 'The server did not say whether each login succeeded.')
  const count = (result: string): number => results.filter((one) => one === result).length
  return { successful: count('success'), failed: count('failed'), blocked: count('blocked') }
}

async function readMalware(
  ctx: Context,
  site: Site,
  period: ReportPeriod,
  source: MalwareSource,
  parts: PartReader,
): Promise<SiteFigures['malware']> {
  const scans = await source.listScans(site)
  const { finished, findings, doubt } = await loadMalwareStatus(ctx, site, {
    ...source,
    listScans: () => Promise.resolve(scans),
  })
  if (doubt) return parts.markUnread('malware', doubt)
  const inPeriod = scans.filter(
    (scan) => scanOutcome(scan) === 'done' && isInPeriod(period, parseTimestamp(scan.createdAt)),
  )
  return { scans: inPeriod.length, lastScanAt: finished?.createdAt ?? null, findings: findings.length }
}

async function readProtection(
  ctx: Context,
  listed: Site,
  parts: PartReader,
): Promise<Pick<SiteFigures, 'state' | 'protection'>> {
  const site = listed.state === null ? await ctx.api.sites.view(listed.id) : listed
  if (lacksPlugin(site)) return { state: site.state, protection: null }
  const protection = protectionOf(site.options) ?? protectionOf(await ctx.api.sites.settings(site.id))
  if (protection === null || site.state === null)
    parts.markUnread('protection', 'The server did not say whether the plugin is connected and blocking.')
  return { state: site.state, protection }
}
