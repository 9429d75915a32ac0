// Plans changes to IP rules. No function in this file writes to the service.
import type { IpRule, IpRuleFields } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { collect } from '../../../api/listing'
import { refuseIfMissing } from '../../../api/records/absent'
import type { RuleType } from '../../../api/vocabulary'
import { mapInParallel } from '../../../base/async'
import { orMissing } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import type { RuleState } from '../../../store/firewall/journal'
import type { Context } from '../../context'
import { findSite } from '../../lookup'
import { lacksPlugin } from '../jobs'
import type { Held, HoldCheck } from './held'
import type { Network } from './network'
import type { ListEntry } from './parse-list'
import {
  addressOf,
  checkUpdate,
  endOf,
  isExpired,
  parseRuleNetwork,
  loadSiteRules,
  ruleHasValues,
  stateOf,
  parseNoteTag,
  type SiteRules,
} from './rules'

export interface Addition {
  action: 'add'
  site: Site
  fields: IpRuleFields
  /** The sync's own expired rule for this network. It is renewed in place, so that expired rules do not accumulate. */
  revives?: IpRule | undefined
  /** Another tag's rule for this network. The server may refuse the new rule as a duplicate of that rule. */
  twin?: IpRule | undefined
  /** The id that the rule had before it was removed. */
  restores?: string
  /** Set when the expiry is a duration from the time of the plan, and not a fixed date. */
  lifetimeMs?: number | undefined
}

export interface Update {
  action: 'update'
  site: Site
  rule: IpRule
  fields: Partial<IpRuleFields>
  /** Set when the expiry is a duration from the time of the plan, and not a fixed date. */
  lifetimeMs?: number | undefined
}

export interface Removal {
  action: 'remove'
  site: Site
  rule: IpRule
}

export type RuleStep = Addition | Update | Removal

/** A site and its rules at the time when the plan was made. */
export interface SiteSnapshot extends SiteRules {
  site: Site
  /** The networks that the user wants blocked on the site, including networks that are already blocked. */
  blocks: Network[]
}

export type Misfit = 'fed' | 'ends_sooner' | 'never_ends'

export interface RulePlan {
  add: Addition[]
  update: Update[]
  remove: Removal[]
  unchanged: number
  held: Held[]
  snapshots: SiteSnapshot[]
  /** Existing rules that count as present, although they differ from what the user asked for. */
  misfits: { site: Site; rule: IpRule; because: Misfit }[]
}

/** The values that an entry gets unless its own columns override them. */
export interface Defaults {
  type: RuleType
  note?: string | undefined
  expiresAt?: string | null | undefined
  /** The tag that the note starts with. Only that tag's rules count as present. */
  tag?: string | undefined
}

export interface WantedRules extends Defaults {
  networks: readonly Network[]
}

export function emptyPlan(): RulePlan {
  return { add: [], update: [], remove: [], unchanged: 0, held: [], snapshots: [], misfits: [] }
}

export function stepsOf({ add, update, remove }: RulePlan): RuleStep[] {
  return [...add, ...update, ...remove]
}

export function addressIn(step: RuleStep): string {
  return step.action === 'add' ? step.fields.ipAddress : addressOf(step.rule)
}

/** Returns the rule's values after the step or, for a removal, before it. */
export function stateAfter(step: RuleStep): RuleState {
  const had: Partial<RuleState> = step.action === 'add' ? {} : step.rule
  const gets: Partial<RuleState> = step.action === 'remove' ? {} : step.fields
  const { type = had.type, ipAddress = had.ipAddress, note = had.note, expiresAt = had.expiresAt } = gets
  return stateOf({ type, ipAddress, note, expiresAt })
}

/** Reads all the rules of each site. It throws if the server's list is incomplete. */
export async function snapshotSites(
  ctx: Context,
  sites: readonly Site[],
  { own, forRemoval }: { own?: (site: Site) => ReadonlySet<string | null>; forRemoval?: true } = {},
): Promise<SiteSnapshot[]> {
  return mapInParallel(sites, async (site) => ({
    site,
    ...(await loadSiteRules(ctx, site, own?.(site), { settled: forRemoval })),
    blocks: [],
  }))
}

/**
 * Throws if the server's rules lack any of these fields. Without notes, no rule would belong to a tag, and every run
 * would add the rules again. Without expiries, an expired rule would look active.
 */
export async function requireRuleFields(
  { api }: Context,
  snapshots: readonly SiteSnapshot[],
  ...fields: ('note' | 'expiresAt')[]
): Promise<void> {
  const rules = snapshots.flatMap((snapshot) => snapshot.rules)
  await refuseIfMissing(api.client, rules, fields)
}

/** Finds the sites that hold the rules with these ids. The caller reports any id that matches no rule. */
export async function findSitesOfRules(ctx: Context, ids: readonly string[]): Promise<Site[]> {
  const sites = new Map<string, Site>()
  const known = new Set<string>()
  for (const id of ids) {
    if (known.has(id)) continue
    const ref = (await orMissing(ctx.api.ipRules.view(id)))?.site
    if (!ref) break
    if (sites.has(ref.id)) continue
    sites.set(ref.id, await ctx.api.sites.view(ref.id))
    // Listing the site's rules saves a request for each id. The list may be incomplete while another run changes it.
    if (ids.length > 1)
      for (const rule of (await collect(ctx.api.ipRules.list({ site: ref.id }))).rows)
        if (rule.site?.id === ref.id) known.add(rule.id)
  }
  return [...sites.values()]
}

/** Splits entries into the entries that may get a rule and the entries that are held back. */
export function partitionHeldEntries(
  entries: readonly ListEntry[],
  type: RuleType,
  check: HoldCheck,
): [ListEntry[], Held[]] {
  const held = new Map<string, Held>()
  const allowed = entries.filter((entry) => {
    const reason = check(entry.network, entry.type ?? type)
    if (reason) held.set(entry.network.text, { ipAddress: entry.network.text, reason })
    return !reason
  })
  return [allowed, [...held.values()]]
}

/** Looks up the sites that entries name in a site column. The result is keyed by the text in that column. */
export async function findSitesNamedIn(ctx: Context, entries: readonly ListEntry[]): Promise<Map<string, Site>> {
  const named = new Map<string, Site>()
  for (const { site: name } of entries) {
    if (name !== undefined && !named.has(name)) named.set(name, await findSite(ctx, name))
  }
  return named
}

/** Returns how an existing rule differs from the wanted rule. As in a sync, half of the wanted lifetime is enough. */
function findMisfit(rule: IpRule, wanted: Omit<Defaults, 'type'>, now: number): Misfit | undefined {
  const tag = parseNoteTag(rule.note)
  if (tag && tag !== parseNoteTag(wanted.note)) return 'fed'
  return endOf(rule) - now < (endOf(wanted) - now) / 2 ? 'ends_sooner' : undefined
}

/**
 * Plans the rules that are missing from each site. Networks are compared in canonical form, and an expired rule counts
 * as absent. An entry that names no site goes to each of `sites`.
 */
export async function planImport(
  ctx: Context,
  sites: readonly Site[],
  entries: readonly ListEntry[],
  defaults: Defaults,
  check: HoldCheck,
): Promise<RulePlan> {
  const [allowed, held] = partitionHeldEntries(entries, defaults.type, check)
  const named = await findSitesNamedIn(ctx, allowed)
  const targets = new Map([...sites, ...named.values()].map((site) => [site.id, site]))
  const plan: RulePlan = { ...emptyPlan(), held, snapshots: await snapshotSites(ctx, [...targets.values()]) }
  // A temporary block must not be stored as a permanent block, so the server has to support expiries.
  if (defaults.expiresAt || allowed.some((entry) => entry.expiresAt))
    await requireRuleFields(ctx, plan.snapshots, 'expiresAt')
  if (defaults.tag) await requireRuleFields(ctx, plan.snapshots, 'note')
  for (const { site, rules, blocks } of plan.snapshots) {
    const isChosen = sites.some(({ id }) => id === site.id)
    const inForce = groupBy(
      rules.filter((rule) => !isExpired(rule, ctx.now())),
      (rule) => `${rule.type} ${addressOf(rule)}`,
    )
    const seen = new Set<string>()
    for (const entry of allowed) {
      if (entry.site === undefined ? !isChosen : named.get(entry.site)?.id !== site.id) continue
      const { network, type = defaults.type, note = defaults.note, expiresAt = defaults.expiresAt } = entry
      const key = `${type} ${network.text}`
      // Restoring an export gives each feed its own rule again, so that one feed cannot lift another feed's block.
      const tag = defaults.tag ?? (entry.type && parseNoteTag(entry.note))
      if (seen.size === seen.add(tag ? `${key} ${tag}` : key).size) continue
      if (type === 'block') blocks.push(network)
      const [rule, ...others] = inForce.get(key)?.filter((twin) => !tag || parseNoteTag(twin.note) === tag) ?? []
      if (!rule) {
        plan.add.push({ action: 'add', site, fields: { type, ipAddress: network.text, note, expiresAt } })
        continue
      }
      plan.unchanged++
      const misfit = (twin: IpRule): Misfit | undefined => findMisfit(twin, { note, expiresAt }, ctx.now())
      const because = others.every(misfit) && misfit(rule)
      if (because) plan.misfits.push({ site, rule, because })
    }
  }
  return plan
}

/** Plans rules for typed addresses. The plan has no misfits, because `warnOfExistingRules` reports them in more detail. */
export async function planAdditions(
  ctx: Context,
  sites: readonly Site[],
  wanted: WantedRules,
  check: HoldCheck,
): Promise<RulePlan> {
  prefetchSettings(ctx, sites, wanted.type)
  const entries = wanted.networks.map((network) => ({ network }))
  return { ...(await planImport(ctx, sites, entries, wanted, check)), misfits: [] }
}

export function planRemovals(snapshots: SiteSnapshot[], chosen: readonly IpRule[]): RulePlan {
  const bySite = groupBy(chosen, (rule) => rule.site?.id ?? '')
  const remove = snapshots.flatMap(({ site }) =>
    (bySite.get(site.id) ?? []).map((rule): Removal => ({ action: 'remove', site, rule })),
  )
  return { ...emptyPlan(), remove, snapshots }
}

export function planUpdates(
  snapshots: SiteSnapshot[],
  chosen: readonly IpRule[],
  fields: Partial<IpRuleFields>,
  check: HoldCheck,
): RulePlan {
  const plan = { ...emptyPlan(), snapshots }
  for (const { site, blocks } of snapshots) {
    for (const rule of chosen.filter((candidate) => candidate.site?.id === site.id)) {
      checkUpdate(rule, fields, check)
      const network = parseRuleNetwork(rule)
      if (network && (fields.type ?? rule.type) === 'block') blocks.push(network)
      if (ruleHasValues(rule, fields)) plan.unchanged++
      else plan.update.push({ action: 'update', site, rule, fields })
    }
  }
  return plan
}

/** Reads a single site's settings beside its rules. They are needed next, to warn if a block would have no effect. */
export function prefetchSettings(ctx: Context, [site, otherSite]: readonly Site[], type: RuleType | undefined): void {
  if (site && !otherSite && type === 'block' && !lacksPlugin(site))
    ctx.api.prefetch(() => ctx.api.sites.settings(site.id))
}
