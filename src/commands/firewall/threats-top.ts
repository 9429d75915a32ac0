// The commands that rank attacks: `threats top` and `threats origins`.
import type { Attacker } from '../../api/firewall/attacks'
import type { Site } from '../../api/firewall/sites'
import { createListing, type Listing } from '../../api/listing'
import { AstraError, invalid } from '../../base/errors'
import { DAY, parseDuration, SECOND } from '../../base/time'
import { listCommand, type Listed } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, parsed } from '../../cli/input'
import {
  readAttackerAddress,
  readThreats,
  sampleThreats,
  THREAT_GROUPINGS,
  totalThreats,
  type ThreatGrouping,
  type ThreatPeriod,
  type ThreatTotal,
} from '../../core/firewall/threat-totals'
import { attackerColumns, buildTotalColumns, originColumns } from '../../present/firewall/attacks'
import type { Column } from '../../present/kit/document'
import { resolveFleetInput, severalSites, resolveSitesInput } from '../targets'
import { listOn } from './fleet'
import { parsePastDate, resolvePeriod, sitePage, until } from './shared'

interface Lookback {
  from: number
  /** The whole days that the server's own rankings take. A date is rounded up to them, and other periods have none. */
  days: number | undefined
}

function parseLookback(value: string, name: string): Lookback {
  if (value === 'all') return { from: -Infinity, days: undefined }
  const date = parsePastDate(value, name)
  if (date !== undefined) return { from: date, days: Math.max(1, Math.ceil((Date.now() - date) / DAY)) }
  const length = parseDuration(value, name)
  return { from: Date.now() - length, days: length % DAY === 0 ? length / DAY : undefined }
}

function parseDays(value: string, name: string): number {
  const { days } = parseLookback(value, name)
  if (days !== undefined) return days
  throw invalid(
    `${name} cannot be "${value}": the server counts these by the day.`,
    'Give whole days, such as 1d. For any other period, use: astra threats top --by country',
  )
}

function mostFirst(a: { count: number | null }, b: { count: number | null }): number {
  return (b.count ?? 0) - (a.count ?? 0)
}

async function listTotals(
  ctx: CliContext,
  sites: readonly Site[],
  period: ThreatPeriod,
  by: ThreatGrouping,
): Promise<Listed<ThreatTotal>> {
  const { rows, error: cause } = await readThreats(ctx, sites, period)
  const error =
    cause && new AstraError(cause.code, `The counts are lower bounds. ${cause.message}`, { hint: cause.hint })
  return { listing: createListing(totalThreats(rows, by), error?.message), columns: () => buildTotalColumns(by), error }
}

/** Ranks one site's attackers as the server does, for a period that the server cannot rank. */
async function countAttackers(ctx: CliContext, site: Site, period: ThreatPeriod): Promise<Listing<Attacker>> {
  const { rows, problem } = await sampleThreats(ctx, [site], period)
  const byText = new Map(rows.map((row) => [row.ipAddress, row]))
  const countries = new Map([...byText.values()].map((row) => [readAttackerAddress(row)?.text ?? null, row.country]))
  const attackers = totalThreats(rows, 'ip').map(({ key, count }) => ({
    ipAddress: key,
    country: countries.get(key) ?? null,
    count,
  }))
  return createListing(attackers, problem ?? undefined)
}

export const top = listCommand({
  name: 'top',
  summary: 'Rank attackers, or total attacks by network, country, path or site',
  details:
    "With --by, it counts every attack of the period and totals over the chosen sites. --by site covers all sites unless some are named. Without --by, it lists each site's top attackers separately.",
  examples: [
    'astra threats top --since 30d',
    'astra threats top --since 15m --by network --all-sites',
    'astra threats top --by ip --json | astra ip-rules import - --yes',
  ],
  inputs: {
    ...severalSites,
    by: choice('--by <property>', 'Group the attacks of the chosen sites by this property', THREAT_GROUPINGS),
    since: parsed('--since <when>', 'How far back to count: a duration, a date or "all" (default: 7d)', parseLookback),
    until,
  },
  noun: 'results',
  columns: attackerColumns as Column<Attacker | ThreatTotal>[],
  web: sitePage('dashboard'),
  async load(ctx, { by, since, until, ...named }) {
    const { from } = resolvePeriod(ctx, { since: since?.from, until })
    const period = { from, until: until ?? ctx.now() + SECOND }
    // The two kinds of row never mix, and each listing brings its own columns.
    type Ranking = Listing<Attacker | ThreatTotal> | Listed<Attacker | ThreatTotal>
    if (by) {
      const allSites = named.allSites || (by === 'site' && named.site.length === 0)
      return (await listTotals(ctx, await resolveSitesInput(ctx, { ...named, allSites }), period, by)) as Ranking
    }
    const days = until !== undefined ? undefined : since ? since.days : 7
    const load = (site: Site): Listing<Attacker> | Promise<Listing<Attacker>> =>
      days === undefined
        ? countAttackers(ctx, site, period)
        : createListing(ctx.api.threats.listTopAttackers(site.id, days))
    return (await listOn(ctx, await resolveFleetInput(ctx, named), load, mostFirst)) as Ranking
  },
})

export const origins = listCommand({
  name: 'origins',
  summary: 'List the countries that attacks come from',
  examples: ['astra threats origins --site shop.example.com'],
  inputs: {
    ...severalSites,
    days: parsed(
      '--since <days>',
      'How far back to count: whole days, or a date, rounded up to them (default: 7d)',
      parseDays,
    ),
  },
  noun: 'countries',
  columns: originColumns,
  web: sitePage('dashboard'),
  load: async (ctx, { days = 7, ...input }) =>
    listOn(
      ctx,
      await resolveFleetInput(ctx, input),
      ({ id }) => createListing(ctx.api.threats.listOrigins(id, days)),
      mostFirst,
    ),
})
