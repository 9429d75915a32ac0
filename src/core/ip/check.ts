// Everything that may explain why an address is blocked, for whoever has been paged about it.
import { collectAll } from '../../api/listing'
import type { Booster } from '../../api/resources/boosters'
import type { IpRule } from '../../api/resources/ip-rules'
import type { Login } from '../../api/resources/logins'
import type { Site } from '../../api/resources/sites'
import type { Threat } from '../../api/resources/threats'
import { AstraError, hasCode } from '../../base/errors'
import { mapInParallel } from '../../base/parallel'
import type { Context } from '../context'
import { loginsOf, threatsOf } from '../firewall/attacks'
import { boostersOf, boostersThatMayApply } from '../firewall/boosters'
import { siteName } from '../names'
import { protectionStatus, type Protection } from '../protection'
import { DAY } from '../time'
import { rulesContaining, rulesInside } from './match'
import type { Network } from './network'
import { isExpired, rulesOf, unplacedWarning } from './rules'

export const RECENT_MS = 7 * DAY

/**
 * What the IP rules alone do to the address. `not_enforced`: a block rule on a site that is not blocking.
 * `partly`: a network was asked about, and there are rules for parts of it.
 */
export type Verdict = 'trusted' | 'blocked' | 'not_enforced' | 'partly' | 'no_rule' | 'unknown'

export interface SiteCheck {
  site: { id: string; domain: string }
  verdict: Verdict
  protection: Protection | null
  /** Narrowest first, expired ones too: the plugin may still have them. */
  rules: IpRule[]
  boosters: (Booster & { certain: boolean })[]
}

export interface AddressCheck {
  ipAddress: string
  sites: SiteCheck[]
  threats: Threat[]
  logins: Login[]
  /** What could not be read. The rest is still worth having. */
  problems: string[]
}

function verdictOf(inForce: IpRule[], parts: IpRule[], protection: Protection | null): Verdict {
  if (inForce.some((rule) => rule.type === 'trust')) return 'trusted'
  if (parts.some((rule) => inForce.length === 0 || rule.type === 'trust')) return 'partly'
  if (inForce.length === 0) return 'no_rule'
  if (protection === null || !inForce.some((rule) => rule.type === 'block')) return 'unknown'
  return protection === 'blocking' ? 'blocked' : 'not_enforced'
}

export async function checkAddress(
  ctx: Context,
  sites: readonly Site[],
  address: Network,
  sinceMs: number,
): Promise<AddressCheck> {
  const problems: string[] = []
  const attempt = <T>(what: string, read: Promise<T>): Promise<T | undefined> =>
    read.catch((error: unknown) => {
      if (!(error instanceof AstraError) || hasCode(error, 'interrupted', 'not_signed_in')) throw error
      return void problems.push(`${what}: ${error.message}`)
    })

  const filter = { ip: address, sinceMs, site: sites.length === 1 ? sites[0]?.id : undefined }
  const isOurs = (row: Threat | Login): boolean =>
    row.ipAddress !== null && (!row.site || sites.some(({ id }) => id === row.site?.id))
  const [allThreats = [], allLogins = []] = await Promise.all([
    attempt('Threats', collectAll(threatsOf(ctx, filter), 'threats')),
    attempt('Logins', collectAll(loginsOf(ctx, filter), 'logins')),
  ])
  const [threats, logins] = [allThreats.filter(isOurs), allLogins.filter(isOurs)]
  // Only the service knows where an address is, and it says so on what it has seen from there.
  const seen = address.first === address.last ? [...threats, ...logins] : []
  const country = seen.find((row) => row.country)?.country ?? undefined

  const checks = await mapInParallel(
    sites,
    async (site): Promise<SiteCheck> => {
      const domain = siteName(site)
      const [all, boosters = [], status] = await Promise.all([
        attempt(`IP rules of ${domain}`, rulesOf(ctx, site)),
        attempt(`Boosters of ${domain}`, boostersOf(ctx, site)),
        attempt(`Protection of ${domain}`, protectionStatus(ctx, site)),
      ])
      const [rules, parts] = [rulesContaining(all?.rules ?? [], address), rulesInside(all?.rules ?? [], address)]
      const protection = status?.protection ?? null
      const isLive = (rule: IpRule): boolean => !isExpired(rule, ctx.now())
      problems.push(...unplacedWarning(site, all?.unplaced ?? 0))
      return {
        site: { id: site.id, domain },
        verdict: all?.unplaced === 0 ? verdictOf(rules.filter(isLive), parts.filter(isLive), protection) : 'unknown',
        protection,
        rules: [...parts, ...rules],
        boosters: boostersThatMayApply(boosters, { address, country }).map(({ booster, certain }) => ({
          ...booster,
          certain,
        })),
      }
    },
    4,
  )
  return { ipAddress: address.text, sites: checks, threats, logins, problems }
}
