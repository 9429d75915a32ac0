// Collects everything that may explain why an address is blocked.
import type { Login, Threat } from '../../../api/firewall/attacks'
import type { Booster, IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { collectAll, type Listing } from '../../../api/listing'
import type { RouteName } from '../../../api/wire'
import type { Message } from '../../../base/advice'
import { awaitLater, MAX_IN_FLIGHT, mapInParallel } from '../../../base/async'
import { asInconclusive, asWarnings, type Diagnostic } from '../../../base/diagnostic'
import { throwIfFatal } from '../../../base/errors'
import { getOrInsert } from '../../../base/json'
import { DAY } from '../../../base/time'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { listLogins, listThreats } from '../attacks'
import type { CheckedBooster } from '../booster-match'
import { loadBoosters, checkBoosters } from '../boosters'
import type { Protection } from '../protection'
import { readInBatches } from '../batches'
import { loadMissedPushes, describeMissedPushWarning, type MissedPush } from '../sync'
import { loadBlockingSettings, warnIfPluginStale } from './effects'
import { overlaps, readNetwork, type Network } from './network'
import {
  isExpired,
  findRulesContaining,
  findRulesInside,
  loadSiteRules,
  warnOfRulesWithoutSite,
  type SiteRules,
} from './rules'
import {
  findMatchingBoosters,
  decide,
  warnOfUnclearWhitelist,
  type BoosterCheck,
  type Decision,
  type Facts,
  type AddressVerdict,
} from './verdict'

export const RECENT_MS = 7 * DAY

export interface SiteCheck extends Decision {
  site: { id: string; domain: string }
  protection: Protection | null
  /** The matching rules, narrowest first. Expired rules are included, because the plugin may still have them cached. */
  rules: IpRule[]
  /** The entries of Astra's whitelist that overlap the address. */
  whitelisted: string[]
  boosters: BoosterCheck[]
  /** A change from this machine that has not been pushed to the plugin. */
  missedPush: MissedPush | null
  /** Warnings that the plugin may behave differently from the verdict. */
  diagnostics: Diagnostic[]
}

export interface AddressCheck {
  ipAddress: string
  sites: SiteCheck[]
  threats: Threat[]
  logins: Login[]
  /** An inconclusive diagnostic for each part that could not be read. The other parts are still reported. */
  diagnostics: Diagnostic[]
}

const MAY_BE_BANNED =
  'The plugin may have given it an automatic ban for its attacks or failed logins. Bans cannot be read from here. A trust rule overrides a ban, but a booster does not.'

/**
 * Finds the rules that contain the address (`whole`) or lie inside it (`parts`). `rules` has only the unexpired
 * matches, and is undefined when some of the site's rules may be missing.
 */
function findMatchingRules(
  address: Network,
  all: SiteRules | undefined,
  now: number,
): { whole: IpRule[]; parts: IpRule[]; rules: Facts['rules'] } {
  const whole = findRulesContaining(all?.rules ?? [], address)
  const parts = findRulesInside(all?.rules ?? [], address)
  const isLive = (rule: IpRule): boolean => !isExpired(rule, now)
  const rules = all?.unplaced === 0 ? { whole: whole.filter(isLive), parts: parts.filter(isLive) } : undefined
  return { whole, parts, rules }
}

export interface SiteVerdicts {
  verdictFor: (ipAddress: string, country: string | null) => AddressVerdict
  /** True when the plugin may not yet have the rules on which the verdicts are based. */
  mayBeBehind: boolean
}

/** Reads a site's rules and settings once, and returns a function that gives the verdict for any address. */
export async function loadSiteVerdicts(ctx: Context, site: Site): Promise<SiteVerdicts> {
  const [all, allBoosters, blocking, missed] = await Promise.all([
    loadSiteRules(ctx, site),
    loadBoosters(ctx, site),
    loadBlockingSettings(ctx, site),
    loadMissedPushes(ctx),
  ])
  const judge = (address: Network, country: string | undefined): AddressVerdict => {
    const { rules } = findMatchingRules(address, all, ctx.now())
    return decide({ address, rules, blocking, boosters: findMatchingBoosters(allBoosters, { address, country }) })
      .verdict
  }
  const known = new Map<string, AddressVerdict>()
  return {
    mayBeBehind: missed.has(site.id) || warnIfPluginStale(site).length > 0,
    verdictFor(ipAddress, country) {
      const address = readNetwork(ipAddress)
      if (typeof address === 'string') return 'unknown'
      return getOrInsert(known, ipAddress, () => judge(address, country ?? undefined))
    },
  }
}

interface SiteListReaders {
  readRules: (site: Site) => Promise<SiteRules>
  readBoosters: (site: Site) => Promise<CheckedBooster[]>
}

/** Returns readers of a site's rules and boosters, which share their requests when there are many sites. */
function createListReaders(ctx: Context, sites: readonly Site[]): SiteListReaders {
  const { ipRules, boosters } = ctx.api
  const share = <T extends IpRule | Booster>(
    route: RouteName,
    list: (siteIds: string[]) => Listing<T>,
  ): Promise<Map<string, T[]> | undefined> | undefined =>
    sites.length > MAX_IN_FLIGHT.read ? awaitLater(readInBatches(ctx, { route, link: 'site', list }, sites)) : undefined
  const allRules = share('ip-rules.list', (site) => ipRules.list({ site }))
  const allBoosters = share('boosters.list', (site) => boosters.list(site))
  return {
    async readRules(site) {
      const bySite = await allRules
      if (!bySite) return loadSiteRules(ctx, site)
      const rules = bySite.get(site.id) ?? []
      await ctx.api.notifyOfBlankFields(rules, 'expiresAt')
      return { rules, unplaced: 0 }
    },
    async readBoosters(site) {
      const bySite = await allBoosters
      return bySite ? checkBoosters(ctx, site, bySite.get(site.id) ?? []) : loadBoosters(ctx, site)
    },
  }
}

export async function checkAddress(
  ctx: Context,
  sites: readonly Site[],
  address: Network,
  sinceMs: number,
): Promise<AddressCheck> {
  const unread: Message[] = []
  const attempt = <T>(what: string, read: Promise<T>): Promise<T | undefined> =>
    read.catch((error: unknown) => {
      throwIfFatal(error, 'not_signed_in')
      return void unread.push(`${what}: ${error.message}`)
    })

  const filter = { ip: address, sinceMs, site: sites.length === 1 ? sites[0]?.id : undefined }
  const isOurs = (row: Threat | Login): boolean =>
    row.ipAddress !== null && (!row.site || sites.some(({ id }) => id === row.site?.id))
  const { readRules, readBoosters } = createListReaders(ctx, sites)
  const [allThreats = [], allLogins = [], missed, readings] = await Promise.all([
    attempt('Threats', collectAll(listThreats(ctx, filter), 'threats')),
    attempt('Logins', collectAll(listLogins(ctx, filter), 'logins')),
    attempt('Missed pushes', loadMissedPushes(ctx)),
    mapInParallel(sites, async (site) => {
      const domain = siteName(site)
      const [all, allBoosters, blocking] = await Promise.all([
        attempt(`IP rules of ${domain}`, readRules(site)),
        attempt(`Boosters of ${domain}`, readBoosters(site)),
        attempt(`Protection of ${domain}`, loadBlockingSettings(ctx, site)),
      ])
      return { site, domain, all, allBoosters, blocking }
    }),
  ])
  const threats = allThreats.filter(isOurs)
  const logins = allLogins.filter(isOurs)
  // The country of an address is known only from the threats and logins that the service recorded for it.
  const seen = address.first === address.last ? [...threats, ...logins] : []
  const country = seen.find((row) => row.country)?.country ?? undefined
  const offences = [...threats, ...logins.filter((login) => login.blocked === true || login.success === false)]

  const checks = readings.map(({ site, domain, all, allBoosters, blocking }): SiteCheck => {
    const { whole, parts, rules } = findMatchingRules(address, all, ctx.now())
    const boosters = allBoosters && findMatchingBoosters(allBoosters, { address, country })
    const { verdict, decidedBy } = decide({ address, rules, blocking, boosters })
    unread.push(...warnOfRulesWithoutSite(site, all?.unplaced ?? 0))
    if (blocking && verdict === 'unknown') unread.push(...warnOfUnclearWhitelist(domain, blocking.whitelist))

    const endsEarly = verdict !== 'partly' && (decidedBy === 'rule' || decidedBy === 'whitelist')
    const hasOffended = offences.some((row) => (row.site?.id ?? site.id) === site.id)
    const mayBeBanned = hasOffended && !endsEarly && blocking?.protection === 'blocking'
    const missedPush = missed?.get(site.id) ?? null
    return {
      site: { id: site.id, domain },
      verdict,
      decidedBy,
      protection: blocking?.protection ?? null,
      rules: [...parts, ...whole],
      whitelisted:
        blocking?.whitelist.networks.filter((entry) => overlaps(entry, address)).map(({ text }) => text) ?? [],
      boosters: (boosters ?? []).map((booster) => ({ ...booster, reached: booster.reached && !endsEarly })),
      missedPush,
      diagnostics: asWarnings([
        ...(missedPush ? [describeMissedPushWarning(site, missedPush)] : []),
        ...(decidedBy ? warnIfPluginStale(site) : []),
        ...(mayBeBanned ? [MAY_BE_BANNED] : []),
      ]),
    }
  })
  return { ipAddress: address.text, sites: checks, threats, logins, diagnostics: asInconclusive(unread) }
}

export type AddressCheckJson<Text> = Omit<AddressCheck, 'sites' | 'diagnostics'> & {
  sites: (Omit<SiteCheck, 'diagnostics'> & { caveats: Text[] })[]
  problems: Text[]
}

/** Converts a check to its JSON shape, in which the diagnostics are called `caveats` and `problems`. */
export function toAddressCheckJson<Text>(
  { diagnostics, ...check }: AddressCheck,
  format: (message: Message) => Text,
): AddressCheckJson<Text> {
  const toTexts = (list: Diagnostic[]): Text[] => list.map(({ message }) => format(message))
  const sites = check.sites.map(({ diagnostics, ...site }) => ({ ...site, caveats: toTexts(diagnostics) }))
  return { ...check, sites, problems: toTexts(diagnostics) }
}
