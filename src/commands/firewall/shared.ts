// Flags that several firewall commands have in common.
import type { Site } from '../../api/firewall/sites'
import type { Listing } from '../../api/listing'
import { invalid } from '../../base/errors'
import { DAY, parseDay, parseDuration, parseMoment, parseTimestamp } from '../../base/time'
import type { Listed } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { duration, parsed, text, texts, toggle, type Input, type Values } from '../../cli/input'
import { sitePath, SITES_PATH } from '../../core/dashboard'
import type { AttackListFilter } from '../../core/firewall/attacks'
import type { Fleet } from '../../core/firewall/fleet'
import { parseNetwork } from '../../core/firewall/ip/network'
import type { Column } from '../../present/kit/document'
import {
  takeArgumentOrFlag,
  resolveFleetInput,
  prefetchForSite,
  severalSites,
  site,
  resolveSiteInput,
  resolveSitesInput,
} from '../targets'
import { fleetColumns, listOn } from './fleet'

/** Inputs for a `sites` command, which takes its site as an argument or as a flag. */
export const oneSite = { named: text('[site]', 'Id, domain, name or dashboard URL'), site }

export function resolveNamedSite(ctx: CliContext, input: Values<typeof oneSite>): Promise<Site> {
  return resolveSiteInput(ctx, takeArgumentOrFlag(input.named, input.site))
}

/** Inputs for a `sites` command that takes several sites. */
export const someSites = {
  named: texts('[site...]', 'Ids, domains, names, globs, @groups or dashboard URLs'),
  ...severalSites,
}

export function resolveNamedFleet(
  ctx: CliContext,
  { named, site, allSites }: Values<typeof someSites>,
): Promise<Fleet> {
  return resolveFleetInput(ctx, { site: [...named, ...site], allSites })
}

/** Returns the `--web` handler for a page of a site. With several sites, the handler opens the list of sites. */
export function sitePage(page: string): (ctx: CliContext, input: Values<typeof severalSites>) => Promise<string> {
  return async (ctx, input) => {
    const [first, other] = await resolveSitesInput(ctx, input)
    return first && !other ? sitePath(first.id, page) : SITES_PATH
  }
}

export const wait = duration('--wait <duration>', 'Wait up to this long for it to finish')
export const noSync = toggle('--no-sync', "Do not push the change to the site's plugin")

/** Parses a date in the past. Returns undefined if the text does not look like a date. */
export function parsePastDate(value: string, name: string): number | undefined {
  if (!/^\s*\d+[-/]|^\s*\d+\.\d+\.|^\s*\d{8}\s*$/.test(value)) return undefined
  const time = parseMoment(value.trim())
  if (time !== null && time <= Date.now()) return time
  throw invalid(
    `${name} cannot be "${value}": it is ${time === null ? 'not an unambiguous date' : 'in the future'}.`,
    'Give a day in UTC such as 2026-03-31, a time with its zone such as 2026-03-31T14:00:00+02:00, or a duration such as 7d.',
  )
}

/** Defines a `--since` flag, whose value is the earliest time to include. */
export function since(description: string, fallback: string): Input<number | undefined> {
  return parsed(
    '--since <when>',
    `${description}: a duration, a date or "all" (default: ${fallback})`,
    (value, name) =>
      value === 'all' ? -Infinity : (parsePastDate(value, name) ?? Date.now() - parseDuration(value, name)),
  )
}

/** A day is included whole, so that one date can be given for both ends of a period. */
export const until = parsed(
  '--until <when>',
  'Where the period ends: a duration before now, a time, or its last day (default: now)',
  (value, name) => {
    const time = parsePastDate(value, name) ?? Date.now() - parseDuration(value, name)
    return parseDay(value.trim()) === null ? time : time + DAY
  },
)

/** Without `--since`, the period is the 7 days before its end. */
export function resolvePeriod(
  ctx: CliContext,
  { since, until }: { since: number | undefined; until: number | undefined },
): { from: number; until: number | undefined } {
  const from = since ?? (until ?? ctx.now()) - 7 * DAY
  if (until !== undefined && until <= from)
    throw invalid('--until must be later than --since.', 'Durations count back from now, as in --since 2h --until 1h.')
  return { from, until }
}

/** Returns a function that gives a watch its sites. A pattern is matched again on each call, to include new sites. */
export async function trackSites(ctx: CliContext, input: Values<typeof severalSites>): Promise<() => Promise<Site[]>> {
  const named = { ...input, site: await ctx.io.readIds(input.site) }
  let fleet: Fleet | undefined
  return async () => (fleet = !fleet || fleet.byPattern ? await resolveFleetInput(ctx, named) : fleet).sites
}

export const attackInputs = {
  ...severalSites,
  ip: parsed('--ip <address>', 'Only from this address or network', (value, name) => parseNetwork(value, name)),
  since: since('How far back to look', '7d'),
  until,
}

/** Lists threats or logins, newest first. For all sites, one account-wide list replaces a request for each site. */
export async function listAttacks<T extends { site: { id: string } | null }>(
  ctx: CliContext,
  input: Values<typeof attackInputs>,
  load: (filter: AttackListFilter) => Listing<T>,
  dateOf: (row: T) => string | null,
): Promise<Listing<T> | Listed<T>> {
  const filter = { ip: input.ip, ...resolvePeriod(ctx, input) }
  await prefetchForSite(ctx, input, (site) => load({ ...filter, site }))
  const fleet = await resolveFleetInput(ctx, input)
  const time = (row: T): number => parseTimestamp(dateOf(row)) ?? 0
  if (!input.allSites || input.site.length > 0)
    return listOn(
      ctx,
      fleet,
      ({ id }) => load({ ...filter, site: id }),
      (a, b) => time(b) - time(a),
    )

  const domains = new Map(fleet.sites.map(({ id, domain }) => [id, domain]))
  const withDomain = (row: T): T => ({
    ...row,
    site: row.site && { ...row.site, domain: domains.get(row.site.id) ?? null },
  })
  async function* listing(): Listing<T> {
    for await (const page of load(filter)) yield { ...page, rows: page.rows.map(withDomain) }
  }
  return { listing: listing(), columns: (usual) => fleetColumns(ctx, usual) as Column<T>[] }
}
