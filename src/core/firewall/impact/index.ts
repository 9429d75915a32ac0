// Estimates who a firewall change would affect, by replaying recent logins and monitored attacks against the policy
// before and after the change.
import type { Login, Threat } from '../../../api/firewall/attacks'
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { mapInParallel } from '../../../base/async'
import type { Diagnostic } from '../../../base/diagnostic'
import { AstraError, throwIfFatal } from '../../../base/errors'
import { distinctBy, groupBy, getOrInsert } from '../../../base/json'
import { plural } from '../../../base/text'
import { parseTimestamp } from '../../../base/time'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { loadBoosters } from '../boosters'
import { isRuleStep, type FirewallStep, type StepOf } from '../engine/steps'
import { groupInOrder, siteNames, siteRef, abbreviateNames, type SiteRef } from '../fleet'
import { loadBlockingSettings } from '../ip/effects'
import type { Network } from '../ip/network'
import { stateAfter, type SiteSnapshot } from '../ip/plan'
import { parseRuleNetwork, loadSiteRules } from '../ip/rules'
import {
  applyToBoosters,
  applyToRules,
  blocksMore,
  createBoosterMatcher,
  groupRules,
  indexAddresses,
  judgeRequest,
  type EnforcedPolicy,
} from './policy'
import { listLoginRequests, readTraffic, toAttackRequest } from './traffic'

export interface LockOut {
  site: SiteRef
  ipAddress: string
  username: string | null
  lastLoginAt: string | null
}

/** The effect of a change. A null field means "unknown", never "none". */
export interface Impact {
  /** The users who signed in within the last 30 days from an address that would now be blocked, most recent first. */
  lockedOut: LockOut[] | null
  /** How many of the attacks that were only monitored in the last 30 days would now be blocked. */
  stopped: number | null
}

export interface Assessment {
  impact: Impact
  diagnostics: ImpactDiagnostic[]
}

/** Says why a figure of the impact may be too low. It is only a warning, because the change goes on. */
interface ImpactDiagnostic extends Diagnostic {
  about: keyof Impact
  message: string
}

interface SiteInput {
  site: Site
  steps: FirewallStep[]
  snapshot: SiteSnapshot | undefined
  logins: Login[]
  attacks: Threat[]
  /** Parses an address or a network. The result is cached, since sites often share their rules. */
  parse: (row: Pick<IpRule, 'ipAddress'>) => Network | undefined
}

interface SiteImpact {
  lockedOut: LockOut[]
  stopped: number
  /** The addresses of logins that could not be judged. */
  undecided: string[]
}

/** Reads the site's policy before and after the steps. Returns undefined early if recent traffic cannot be affected. */
async function readPolicies(
  ctx: Context,
  input: SiteInput,
): Promise<{ before: EnforcedPolicy; after: EnforcedPolicy } | undefined> {
  const { site, steps, parse } = input
  const now = ctx.now()
  const addresses = new Set([...input.logins, ...input.attacks].flatMap((row) => parse(row) ?? []))
  const addressesIn = indexAddresses([...addresses])
  const covered = (rule: Pick<IpRule, 'ipAddress'>): Network[] => {
    const network = parse(rule)
    return network ? addressesIn(network) : []
  }
  const reachesTraffic = (step: FirewallStep): boolean => !isRuleStep(step) || covered(stateAfter(step)).length > 0
  if (addresses.size === 0 || !steps.some((step) => reachesTraffic(step) && blocksMore(step, now))) return undefined

  const blocking = await loadBlockingSettings(ctx, site)
  const modeStep = steps.findLast(
    (step): step is StepOf<'protection'> => !isRuleStep(step) && step.kind === 'protection',
  )
  const protection = modeStep?.to ?? blocking.protection
  if (protection === null) throw new AstraError('incomplete', 'The server did not say whether protection is blocking.')
  if (protection !== 'blocking') return undefined

  // A plan that changes no rule of the site may not have read the site's rules.
  const snapshot = steps.some(isRuleStep) ? input.snapshot : undefined
  const [{ rules, unplaced }, boosters] = await Promise.all([
    snapshot ?? loadSiteRules(ctx, site),
    loadBoosters(ctx, site),
  ])
  if (unplaced > 0) throw new AstraError('incomplete', `${plural(unplaced, 'rule')} came without a site.`)
  const relevant = rules.filter((rule) => covered(rule).length > 0)
  return {
    before: { blocking, rules: groupRules(relevant, covered, now), matchBoosters: createBoosterMatcher(boosters) },
    after: {
      blocking: { ...blocking, protection },
      rules: groupRules(applyToRules(relevant, steps.filter(reachesTraffic)), covered, now),
      matchBoosters: createBoosterMatcher(applyToBoosters(boosters, steps, now)),
    },
  }
}

async function assessSite(ctx: Context, input: SiteInput): Promise<SiteImpact> {
  const { site, logins, attacks, parse } = input
  const undecided = logins.filter((login) => !parse(login)).map(({ ipAddress }) => ipAddress ?? 'an unknown address')
  const policies = await readPolicies(ctx, input)
  if (!policies) return { lockedOut: [], stopped: 0, undecided }
  const { before, after } = policies

  const judgeLogin = (login: Login, address: Network): boolean =>
    listLoginRequests(site, login).some((request) => {
      const next = judgeRequest(after, address, request)
      if (!next.isBlocked && next.mayBlock.length === 0) return false
      const current = judgeRequest(before, address, request)
      if (current.isBlocked) return false
      if (next.mayBlock.some((condition) => !current.mayBlock.includes(condition))) undecided.push(address.text)
      return next.isBlocked
    })
  const judgeAttack = (attack: Threat, address: Network): boolean => {
    const request = toAttackRequest(attack)
    const next = judgeRequest(after, address, request)
    // Once a site starts to block, its attack checks stop every attack that is not trusted.
    if (before.blocking.protection !== 'blocking') return !next.isTrusted
    return next.isBlocked && !judgeRequest(before, address, request).isBlocked
  }

  const cache = new Map<string, boolean>()
  const lockedOut = logins.flatMap((login): LockOut[] => {
    const address = parse(login)
    const key = JSON.stringify([address?.text, login.country, login.userAgent])
    if (!address || !getOrInsert(cache, key, () => judgeLogin(login, address))) return []
    return [{ site: siteRef(site), ipAddress: address.text, username: login.username, lastLoginAt: login.loggedAt }]
  })
  const stopped = attacks.filter((attack) => {
    const address = parse(attack)
    return address && judgeAttack(attack, address)
  })
  return { lockedOut, stopped: stopped.length, undecided }
}

/** Keeps the latest login of each user and address on each site, most recent first. */
function keepLatest(lockOuts: readonly LockOut[]): LockOut[] {
  const byTime = (a: LockOut, b: LockOut): number =>
    (parseTimestamp(a.lastLoginAt) ?? 0) - (parseTimestamp(b.lastLoginAt) ?? 0)
  const identify = ({ site, ipAddress, username }: LockOut): string => JSON.stringify([site.id, ipAddress, username])
  return distinctBy(lockOuts.toSorted(byTime), identify).sort((a, b) => byTime(b, a))
}

/**
 * Assesses the steps, or returns undefined if none of them blocks more. `snapshots` are the rules that the plan has
 * already read. Data that cannot be read is reported, and never stops the change.
 */
export async function assessImpact(
  ctx: Context,
  steps: readonly FirewallStep[],
  snapshots: readonly SiteSnapshot[] = [],
): Promise<Assessment | undefined> {
  const now = ctx.now()
  const bySite = groupInOrder(steps, ({ site }) => site.id).filter((own) => own.some((step) => blocksMore(step, now)))
  if (bySite.length === 0) return undefined
  const { logins, attacks } = await readTraffic(
    ctx,
    bySite.map(([{ site }]) => site),
  )

  const networks = new Map<string | null, Network | undefined>()
  const parse: SiteInput['parse'] = (row) => getOrInsert(networks, row.ipAddress, () => parseRuleNetwork(row))
  const failures: { site: Site; message: string }[] = []
  const results = await mapInParallel(bySite, async (own) => {
    const [{ site }] = own
    const snapshot = snapshots.find((other) => other.site.id === site.id)
    const traffic = { logins: logins.onSite(site), attacks: attacks.onSite(site) }
    return assessSite(ctx, { site, steps: own, snapshot, parse, ...traffic }).catch((error: unknown) => {
      throwIfFatal(error)
      return void failures.push({ site, message: error.message.replaceAll(siteName(site), 'the site') })
    })
  })

  const assessed = results.filter((result) => result !== undefined)
  const unread = [...groupBy(failures, ({ message }) => message)].map(
    ([message, same]) => `The policy of ${siteNames(same.map(({ site }) => site))} could not be read. ${message}`,
  )
  const undecided = [...new Set(assessed.flatMap((result) => result.undecided))]
  const loginLimits = [
    ...(logins.problem ? [logins.problem] : []),
    ...unread,
    ...(undecided.length > 0
      ? [`The logins from ${abbreviateNames(undecided)} do not record enough to be judged.`]
      : []),
  ]
  const attackLimits = [...(attacks.problem ? [attacks.problem] : []), ...unread]
  const lockedOut = keepLatest(assessed.flatMap((result) => result.lockedOut))
  const stopped = assessed.reduce((sum, result) => sum + result.stopped, 0)
  return {
    impact: {
      lockedOut: lockedOut.length === 0 && loginLimits.length > 0 ? null : lockedOut,
      stopped: stopped === 0 && attackLimits.length > 0 ? null : stopped,
    },
    diagnostics: [
      ...loginLimits.map((message): ImpactDiagnostic => ({ level: 'warning', about: 'lockedOut', message })),
      ...attackLimits.map((message): ImpactDiagnostic => ({ level: 'warning', about: 'stopped', message })),
    ],
  }
}
