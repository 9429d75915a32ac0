// Works out what must change for the sites to match a firewall file. Nothing here writes.
import type { Diagnostic } from '../../../base/diagnostic'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { AstraError, type ErrorCode } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import { firstFew, plural } from '../../../base/text'
import type { Context } from '../../context'
import { siteRef, type SiteRef } from '../fleet'
import type { Held } from '../ip/held'
import { indexContainingNetworks } from '../ip/network'
import { addressIn, stepsOf, type SiteSnapshot } from '../ip/plan'
import { isExpired, parseRuleNetwork } from '../ip/rules'
import { planSync } from '../ip/sync'
import { readWhitelist } from '../ip/verdict'
import { protectionOf } from '../protection'
import { listChangeWarnings } from '../settings'
import { warnIfStateTooBroad, diffBoosters, findHeldAddresses, ODD_BOOSTER } from './boosters'
import { describeMassRemoval } from './mass-removal'
import { hasLapsed, listPolicyWarnings, type SitePolicy } from './policy'
import type { FirewallFile } from './read'
import { countByTag, diffRules } from './rules'
import { diffSettings, pickExplicitValues } from './settings'
import { warnOnSite, type SiteDiagnostic, type SiteText } from './site-diagnostics'
import { readEachSite, type SiteState } from './site-state'
import { toChangeRows, type ChangeRow, type FileStep } from './steps'
import { resolveFirewallFile, type PlanOptions, type ResolvedFile } from './wanted'

/** What a plan reports besides its steps. */
export interface PlanRemarks {
  /** What the sites have and the file lacks, each as the removal that pruning would make. */
  extras: ChangeRow[]
  /** Tags that have rules on a site and are neither a feed nor an external tag. Pruning never removes their rules. */
  unknownTags: { site: SiteRef; tag: string; count: number }[]
  /** `feed` is set when a feed lists the address. Any other held address is a difference from the file. */
  held: (Held & { site: SiteRef; feed?: string })[]
  /**
   * A site with a `code` may differ from the file. It could not be compared in full or, if `conflict` is set, it has
   * changed in a way that conflicts with a saved plan.
   */
  skipped: { site: SiteRef; reason: string; code?: ErrorCode; conflict?: boolean }[]
  /** The file's domains and globs that match no site. */
  unmatched: string[]
}

export interface FilePlan extends PlanRemarks {
  /** The sites that were compared. */
  snapshots: SiteSnapshot[]
  steps: FileStep[]
  /** Describes each group of rules or boosters that would lose more than half. An apply refuses these by default. */
  massRemovals: SiteText[]
  /** For a saved plan: the checksum of the whole plan, of which `steps` may be a part. */
  checksum?: string
  /** Warnings about sites and, for an undo, inconclusive diagnostics about the parts of the run that may remain. */
  diagnostics: (Diagnostic | SiteDiagnostic)[]
}

export type ComparedPlan = Omit<FilePlan, 'snapshots'> & { snapshots: SiteState[] }

const RULE_KIND = { kind: 'rule' } as const

export function emptyFilePlan(): FilePlan {
  return {
    snapshots: [],
    steps: [],
    extras: [],
    unknownTags: [],
    held: [],
    skipped: [],
    unmatched: [],
    massRemovals: [],
    diagnostics: [],
  }
}

/** Whether the plan shows any difference between the sites and the file. */
export function hasDrift({ changes, extras, unknownTags, held }: PlanRemarks & { changes: ChangeRow[] }): boolean {
  return changes.length + extras.length + unknownTags.length > 0 || held.some(({ feed }) => feed === undefined)
}

function addMassRemovals(plan: FilePlan, site: Site, texts: readonly string[]): void {
  for (const text of texts) plan.massRemovals.push({ site: siteRef(site), text })
}

function addExtra(plan: FilePlan, step: FileStep, prune: boolean): void {
  if (prune) plan.steps.push(step)
  else plan.extras.push(...toChangeRows(step))
}

function addWarnings(plan: FilePlan, site: Site, texts: readonly string[]): void {
  for (const warning of warnOnSite(site, texts)) plan.diagnostics.push(warning)
}

function compareSettings(
  plan: FilePlan,
  { site, settings }: SiteState,
  policy: SitePolicy,
  { prune }: ResolvedFile,
): void {
  if (!settings) return
  const protection = protectionOf(settings)
  if (policy.protection && policy.protection !== protection)
    plan.steps.push({ kind: 'protection', site, from: protection, to: policy.protection })
  const { from, to, extras } = diffSettings(settings, policy.settings, prune)
  if (Object.keys(to).length > 0) plan.steps.push({ kind: 'settings', site, from, to })
  for (const { name, path } of extras)
    plan.extras.push({ site: siteRef(site), kind: 'setting', action: 'remove', name, from: path, to: null })
  addWarnings(plan, site, listChangeWarnings(settings, pickExplicitValues(policy.settings)))
}

function compareBoosters(plan: FilePlan, state: SiteState, policy: SitePolicy, { check, prune }: ResolvedFile): void {
  if (!policy.boosters) return
  const { site, boosters, oddBoosters } = state
  const ref = siteRef(site)
  for (const name of oddBoosters)
    plan.skipped.push({
      site: ref,
      reason: `The booster "${name}" cannot be compared: ${ODD_BOOSTER}.`,
      code: 'incomplete',
    })
  // Skip names that belong to a booster that cannot be compared, because adding them would create a duplicate.
  const wanted = policy.boosters.filter(({ name }) => !oddBoosters.includes(name))
  const { changes, extras } = diffBoosters(boosters, wanted)
  for (const change of changes) {
    const held = findHeldAddresses(change, check)
    for (const one of held) plan.held.push({ site: ref, ...one })
    if (held.length > 0) continue
    plan.steps.push({ ...change, site })
    if (change.to) addWarnings(plan, site, warnIfStateTooBroad(change.to))
  }
  for (const change of extras) addExtra(plan, { ...change, site }, prune)
  if (prune) addMassRemovals(plan, site, describeMassRemoval(extras.length, boosters.length, 'booster'))
}

function compareRules(
  plan: FilePlan,
  state: SiteState,
  policy: SitePolicy,
  { check, prune }: ResolvedFile,
  now: number,
): void {
  const site = siteRef(state.site)
  const pruned = new Set<string>()
  let had = 0
  for (const type of RULE_TYPES) {
    const wanted = policy[type]?.filter((rule) => !hasLapsed(rule, now))
    if (!wanted) continue
    const diff = diffRules(state, type, wanted, check, now)
    for (const step of diff.changes) plan.steps.push({ ...step, kind: 'rule' })
    for (const one of diff.held) plan.held.push({ site, ...one })
    for (const step of diff.extras) {
      addExtra(plan, { ...step, kind: 'rule' }, prune)
      if (prune) pruned.add(`${type} ${addressIn(step)}`)
    }
    had += diff.had
  }
  addMassRemovals(plan, state.site, describeMassRemoval(pruned.size, had, 'rule', 'without a tag'))
}

/** Reports the rules that neither a list nor a feed accounts for: those with an unknown tag or an unknown type. */
function findUnaccounted(
  plan: FilePlan,
  state: SiteState,
  policy: SitePolicy,
  wanted: ResolvedFile,
  now: number,
): void {
  const site = siteRef(state.site)
  const managed = state.rules.filter(({ type }) => isOneOf(RULE_TYPES, type) && (policy[type] ?? policy.feeds))
  for (const { tag, count } of countByTag(managed, now))
    if (!policy.feeds?.has(tag) && !wanted.externalTags.has(tag.trim())) plan.unknownTags.push({ site, tag, count })

  const odd = state.rules.filter((rule) => !isOneOf(RULE_TYPES, rule.type) && !isExpired(rule, now))
  if (!odd[0]) return
  const reason = `It has ${plural(odd.length, 'rule')} of a type that this release does not know, such as rule ${odd[0].id}.`
  plan.skipped.push({ site, reason, code: 'incomplete' })
}

async function compareFeeds(ctx: Context, plan: FilePlan, states: SiteState[], wanted: ResolvedFile): Promise<void> {
  for (const [feed, { entries, diagnostics }] of wanted.feeds) {
    const uses = states.flatMap((state) =>
      [...(wanted.policies.get(state.site)?.feeds ?? [])].flatMap(([tag, one]) => (one === feed ? { tag, state } : [])),
    )
    const tag = uses[0]?.tag
    if (tag === undefined) continue
    const snapshots = uses.map(({ state }) => state)
    const sites = snapshots.map(({ site }) => site)
    const { type = 'block', note, expires: lifetimeMs } = feed
    const sync = await planSync(
      ctx,
      sites,
      entries,
      { type, tag, note, lifetimeMs, snapshots, isExact: true },
      wanted.check,
    )
    // The steps are mutated because spreading them takes far more memory, and a feed may have 500,000 steps.
    for (const step of stepsOf(sync)) plan.steps.push(Object.assign(step, RULE_KIND))
    for (const site of sites) {
      for (const one of sync.held) plan.held.push({ site: siteRef(site), ...one, feed: tag })
      for (const diagnostic of diagnostics) plan.diagnostics.push({ ...diagnostic, site: siteRef(site) })
    }
    for (const { site, removed, owned, source } of sync.massRemovals) {
      const qualifier = `${source ? `from source ${source} ` : ''}of the feed ${tag}`
      addMassRemovals(plan, site, describeMassRemoval(removed, owned, 'rule', qualifier))
    }
  }
}

/** Explains why a site's new blocks will not work, where the cause is on the site and not in the file. */
function findObstacles(
  { site, settings, rules }: SiteState,
  policy: SitePolicy,
  steps: FileStep[],
  now: number,
): string[] {
  const added = steps.flatMap((step) => (step.kind === 'rule' && step.action === 'add' ? step.fields : []))
  const blocks = added.flatMap((fields) => (fields.type === 'block' ? (parseRuleNetwork(fields) ?? []) : []))
  if (blocks.length === 0 && !steps.some((step) => step.kind === 'booster' && step.to?.action === 'block')) return []
  const removed = new Set(steps.flatMap((step) => (step.kind === 'rule' && step.action === 'remove' ? step.rule : [])))
  const trusted = [...rules.filter((rule) => !removed.has(rule) && !isExpired(rule, now)), ...added]
  const trustFor = indexContainingNetworks([
    ...trusted.flatMap((rule) => (rule.type === 'trust' ? (parseRuleNetwork(rule) ?? []) : [])),
    ...readWhitelist(settings?.astraWhitelist).networks,
  ])
  const protection = policy.protection ? null : protectionOf(settings ?? site.options)
  return [
    ...blocks
      .filter((network) => trustFor(network))
      .map(({ text }) => `${text} is both trusted and blocked. Trust wins.`),
    ...(protection && protection !== 'blocking' ? [`Nothing is blocked while protection is ${protection}.`] : []),
  ]
}

export async function compare(ctx: Context, wanted: ResolvedFile): Promise<ComparedPlan> {
  const { done, unread } = await readEachSite(ctx, [...wanted.policies], (policy) => ({
    settings: policy.protection !== undefined || Object.keys(policy.settings).length > 0,
    boosters: policy.boosters !== undefined,
    rules: Boolean(policy.trust ?? policy.block ?? policy.feeds),
  }))
  const states = done.map(([state]) => state)
  const skipped = [...wanted.skipped, ...unread]
  const plan: ComparedPlan = { ...emptyFilePlan(), snapshots: states, skipped, unmatched: wanted.unmatched }
  const now = ctx.now()
  for (const [state, policy] of done) {
    addWarnings(plan, state.site, listPolicyWarnings(policy, now))
    compareSettings(plan, state, policy, wanted)
    compareBoosters(plan, state, policy, wanted)
    compareRules(plan, state, policy, wanted, now)
    findUnaccounted(plan, state, policy, wanted, now)
  }
  await compareFeeds(ctx, plan, states, wanted)
  const bySite = groupBy(plan.steps, ({ site }) => site.id)
  for (const [state, policy] of done)
    addWarnings(plan, state.site, findObstacles(state, policy, bySite.get(state.site.id) ?? [], now))
  return plan
}

export async function planFile(ctx: Context, file: FirewallFile, options: PlanOptions = {}): Promise<ComparedPlan> {
  return compare(ctx, await resolveFirewallFile(ctx, file, options))
}

/** Counts the sites that could not be compared in full, and those that conflict with a saved plan. */
export function countSkipped(skipped: PlanRemarks['skipped']): { unread: number; conflicts: number } {
  const unread = skipped.filter(({ code, conflict }) => code && !conflict)
  return {
    unread: new Set(unread.map(({ site }) => site.id)).size,
    conflicts: skipped.filter(({ conflict }) => conflict).length,
  }
}

/** Returns an error if any site could not be read or conflicts with a saved plan. */
export function checkAllSitesRead({ skipped }: FilePlan): AstraError | undefined {
  const { unread, conflicts } = countSkipped(skipped)
  if (unread + conflicts === 0) return undefined
  const sentences = [
    conflicts > 0 && `The plan was refused for ${plural(conflicts, 'site')} that changed after it was made.`,
    unread > 0 && `${plural(unread, 'site')} could not be read, and may differ from the file.`,
  ]
  const causes = skipped.filter(({ code }) => code).map(({ site, reason }) => `${site.domain ?? site.id}: ${reason}`)
  return new AstraError('incomplete', sentences.filter(Boolean).join(' '), {
    hint: [...firstFew(causes, 20, (cause) => cause), ...(conflicts > 0 ? ['Make a new plan, and review it.'] : [])],
  })
}
