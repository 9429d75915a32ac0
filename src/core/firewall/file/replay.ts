// Works out which changes of a saved plan each site still needs. Nothing here writes.
import { isDeepStrictEqual } from 'node:util'
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { AstraError, invalid } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import { plural } from '../../../base/text'
import { isoSeconds } from '../../../base/time'
import type { BoosterState } from '../../../store/firewall/site-changes'
import type { Context } from '../../context'
import { findSites } from '../../lookup'
import { completeLogic } from '../booster-logic'
import { Conflict, createRuleConflict, mergeBooster, mergeSettings } from '../engine/merge'
import { siteRef, abbreviateNames } from '../fleet'
import type { Held, HoldCheck } from '../ip/held'
import { parseNetwork } from '../ip/network'
import { addressOf, endOf, isExpired, parseRuleNetwork, ruleHasValues, stateOf, parseNoteTag } from '../ip/rules'
import { protectionOf } from '../protection'
import { foldDomain } from '../site-patterns'
import {
  createBoosterChange,
  warnIfStateTooBroad,
  findHeldAddresses,
  isSameBooster,
  stateOf as boosterStateOf,
  type BoosterChange,
  type SiteBooster,
} from './boosters'
import { findMassRemovals } from './mass-removal'
import { emptyFilePlan, type FilePlan } from './plan'
import type { SavedPlan, SavedRuleChange, SavedSite, SavedSiteChange } from './saved-plan'
import { warnOnSite, type SiteDiagnostic } from './site-diagnostics'
import { findSkipReason, readEachSite, type SiteState } from './site-state'
import type { FileStep, RuleValue } from './steps'

/** The sites that a saved plan is applied to in this run. */
export interface Wave {
  sites: [Site, SavedSite][]
  skipped: FilePlan['skipped']
}

/** Selects the plan's sites, or those of them that are named. A site must still have both its id and its domain. */
export async function selectWave(ctx: Context, plan: SavedPlan, named: readonly string[]): Promise<Wave> {
  const sites = await findSites(ctx, named.length > 0 ? named : 'all', [plan])
  await ctx.api.ensureRowFields(sites, 'domain')
  const remaining = new Map(plan.sites.map((saved) => [saved.id, saved]))
  const wave: Wave = { sites: [], skipped: [] }
  for (const site of sites) {
    const saved = remaining.get(site.id)
    remaining.delete(site.id)
    if (!saved) {
      if (named.length > 0) wave.skipped.push({ site: siteRef(site), reason: 'It is not in the plan.' })
      continue
    }
    const skip =
      foldDomain(saved.domain ?? '') === foldDomain(site.domain ?? '')
        ? findSkipReason(site)
        : { reason: `The plan was made for ${saved.domain}, which had this id.`, conflict: true }
    if (skip) wave.skipped.push({ site: siteRef(site), code: 'incomplete', ...skip })
    else wave.sites.push([site, saved])
  }
  if (plan.sites.length > 0 && remaining.size === plan.sites.length)
    throw new AstraError(
      'not_found',
      `${plan.name} has no site ${named.length > 0 ? `that matches ${named.join(' or ')}` : 'of this account'}.`,
      {
        hint: `Nothing was changed. It is for: ${abbreviateNames(plan.sites.map(({ id, domain }) => domain ?? id))}`,
      },
    )
  for (const site of named.length > 0 ? [] : remaining.values())
    if (site.changes.length + site.rules.length > 0)
      wave.skipped.push({ site: siteRef(site), reason: 'It has been deleted.', code: 'not_found', conflict: true })
  return wave
}

/** Compares one site with its saved changes. Each change is either already made, still due, or in conflict. */
class SiteReplay {
  readonly steps: FileStep[] = []
  readonly conflicts: Conflict[] = []
  readonly held: Held[] = []
  readonly diagnostics: SiteDiagnostic[] = []
  private readonly rulesByAddress: Map<string, IpRule[]>
  /** The rules and boosters that are already matched to a change. No other change may match them. */
  private readonly claimed = new Set<IpRule | SiteBooster>()

  constructor(
    private readonly state: SiteState,
    saved: SavedSite,
    private readonly check: HoldCheck,
    private readonly now: number,
  ) {
    this.rulesByAddress = groupBy(state.rules, addressOf)
    for (const change of saved.changes) this.replayChange(change)
    for (const change of saved.rules) {
      if (change.from) this.replayRuleEdit(change, change.from)
      else if (change.to) this.replayRuleAddition(change, change.to)
    }
  }

  private warn(messages: readonly string[]): void {
    const unsaid = messages.filter((message) => !this.diagnostics.some((said) => said.message === message))
    this.diagnostics.push(...warnOnSite(this.state.site, unsaid))
  }

  private replayChange({ change, isPlaced, isCopy }: SavedSiteChange): void {
    const { site, settings } = this.state
    if (change.kind === 'booster') return this.replayBooster(change, isPlaced, isCopy)
    if (!settings) return
    if (change.kind === 'protection') {
      if (change.to === null) throw invalid('The plan sets protection to no level.', 'Make the plan again.')
      const current = protectionOf(settings)
      if (current === change.to) return
      if (current === change.from) this.steps.push({ kind: 'protection', site, from: current, to: change.to })
      else this.conflicts.push(new Conflict('Protection', current ?? 'unknown', change.to))
      return
    }
    const due = mergeSettings(change, settings)
    if (due instanceof Conflict) this.conflicts.push(due)
    else if (Object.keys(due.to).length > 0) this.steps.push({ kind: 'settings', site, ...due })
  }

  /**
   * Finds a change's booster by id or by contents, because an undo gives a booster a new id and the server may reuse
   * ids.
   */
  private findBooster({ id, from, to }: BoosterChange, isCopy: boolean): SiteBooster | undefined {
    const free = this.state.boosters.filter((booster) => !this.claimed.has(booster))
    if (!from) {
      const named = free.filter(({ name }) => name === to?.name)
      return named.find((booster) => isAdded(booster, to)) ?? named[0]
    }
    const byId = free.find((booster) => booster.id === id)
    if (isCopy || isSameBooster(byId, from) || (to && isSameBooster(byId, to))) return byId
    return free.find((booster) => isSameBooster(booster, from) || isSameBooster(booster, to)) ?? byId
  }

  private replayBooster(change: BoosterChange, isPlaced = false, isCopy = false): void {
    const { site, boosters } = this.state
    const { from } = change
    const to = change.to && withTrustedData(change.to, from)
    const current = this.findBooster(change, isCopy)
    if (current) this.claimed.add(current)
    if (current && !from && isAdded(current, to)) return
    const merged = mergeBooster(from, to, current ? boosterStateOf(current) : null)
    if (merged instanceof Conflict) return void this.conflicts.push(merged)
    if (isSameBooster(current, merged)) return
    const step = { ...createBoosterChange(boosters, current, merged), site, isPlaced }
    this.held.push(...findHeldAddresses(step, this.check))
    if (merged) this.warn(warnIfStateTooBroad(merged))
    this.steps.push(step)
  }

  /** Lists the site's rules that have the same address, type and tag, including expired rules. */
  private listPeers(address: string, { type, note }: RuleValue): IpRule[] {
    return (this.rulesByAddress.get(address) ?? []).filter(
      (rule) => rule.type === type && parseNoteTag(rule.note) === parseNoteTag(note),
    )
  }

  private resolveEnd({ lifetimeMs }: SavedRuleChange, to: RuleValue): string | null {
    return lifetimeMs ? isoSeconds(this.now + lifetimeMs) : to.expiresAt
  }

  private checkHeld(ipAddress: string, { type }: RuleValue): void {
    const network = parseRuleNetwork({ ipAddress })
    const reason = network && this.check(network, type === 'trust' ? 'trust' : 'block')
    if (reason) this.held.push({ ipAddress, reason })
  }

  private replayRuleAddition(change: SavedRuleChange, to: RuleValue): void {
    const { lifetimeMs } = change
    const { type, note } = to
    if (!isOneOf(RULE_TYPES, type))
      throw invalid(`The plan adds a rule of the unknown type "${type}".`, 'Make the plan again.')
    const ipAddress = parseNetwork(change.name, 'the plan').text
    const expiresAt = this.resolveEnd(change, to)
    if (isExpired({ expiresAt }, this.now))
      return this.warn(['Rules whose expiry has passed since the plan was made are not added.'])
    const peers = this.listPeers(ipAddress, to)
    const live = peers.filter((rule) => !isExpired(rule, this.now))
    // A rule with a lifetime ends at a different time for each apply.
    if (live.some((rule) => (lifetimeMs ? endOf(rule) < Infinity : ruleHasValues(rule, { expiresAt })))) return
    if (live[0])
      return void this.conflicts.push(createRuleConflict(live[0].id, stateOf(live[0]), { ...to, ipAddress, expiresAt }))
    this.checkHeld(ipAddress, to)
    const fields = { type, ipAddress, note: note ?? undefined, expiresAt: expiresAt ?? undefined }
    const revives = parseNoteTag(note) ? peers[0] : undefined
    this.steps.push({ kind: 'rule', action: 'add', site: this.state.site, fields, revives, lifetimeMs })
  }

  private replayRuleEdit(change: SavedRuleChange, from: RuleValue): void {
    const { site } = this.state
    const { name: ipAddress, id = '', to, lifetimeMs, isCopy } = change
    const byId = this.rulesByAddress.get(ipAddress)?.find((rule) => rule.id === id && !this.claimed.has(rule))
    // An undo gives a rule a new id.
    const peers = byId
      ? [byId]
      : isCopy
        ? []
        : this.listPeers(ipAddress, from).filter((rule) => !this.claimed.has(rule))
    const rule = peers.find((peer) => ruleHasValues(peer, from))
    if (rule) this.claimed.add(rule)
    if (!to) {
      if (rule) this.steps.push({ kind: 'rule', action: 'remove', site, rule })
      else if (byId) this.conflicts.push(createRuleConflict(id, stateOf(byId), null))
      return
    }
    const fields = { note: to.note, expiresAt: this.resolveEnd(change, to) }
    if (rule) {
      if (endOf(fields) > endOf(rule)) this.checkHeld(ipAddress, to)
      this.steps.push({ kind: 'rule', action: 'update', site, rule, fields, lifetimeMs })
      return
    }
    const isMade = (peer: IpRule): boolean =>
      lifetimeMs ? ruleHasValues(peer, { note: to.note }) && endOf(peer) < Infinity : ruleHasValues(peer, fields)
    if (!peers.some(isMade))
      this.conflicts.push(createRuleConflict(id, peers[0] ? stateOf(peers[0]) : null, { ...to, ...fields, ipAddress }))
  }
}

/** Whether the booster is the one that the plan adds. The priority is ignored, because the server may assign it. */
function isAdded(booster: BoosterState, to: BoosterState | null): boolean {
  return to !== null && isSameBooster({ ...booster, priority: to.priority }, to)
}

/**
 * Rebuilds a booster's `data` from its rule unless the logic is unchanged, because the checksum does not cover `data`.
 */
function withTrustedData(to: BoosterState, from: BoosterState | null): BoosterState {
  if (isDeepStrictEqual(to.jsonLogicFormat, from?.jsonLogicFormat)) return to
  const { rule } = to.jsonLogicFormat
  return { ...to, jsonLogicFormat: { rule, data: completeLogic({ rule }).data } }
}

/** Plans the changes that are still due. A site with any conflict gets none of its changes. */
export async function planWave(ctx: Context, wave: Wave, check: HoldCheck): Promise<FilePlan> {
  const { done, unread } = await readEachSite(ctx, wave.sites, ({ changes, rules }) => ({
    settings: changes.some(({ change }) => change.kind !== 'booster'),
    boosters: changes.some(({ change }) => change.kind === 'booster'),
    rules: rules.length > 0,
  }))
  const plan: FilePlan = { ...emptyFilePlan(), skipped: [...wave.skipped, ...unread] }
  const now = ctx.now()
  for (const [state, saved] of done) {
    const site = siteRef(state.site)
    const { steps, conflicts, held, diagnostics } = new SiteReplay(state, saved, check, now)
    if (conflicts[0]) {
      const more = conflicts.length > 1 ? ` It has ${plural(conflicts.length - 1, 'more conflict')}.` : ''
      plan.skipped.push({ site, reason: conflicts[0].message + more, code: 'incomplete', conflict: true })
      continue
    }
    if (saved.isIncomplete)
      plan.skipped.push({ site, reason: 'It could not be read in full when the plan was made.', code: 'incomplete' })
    plan.snapshots.push(state)
    for (const step of steps) plan.steps.push(step)
    for (const one of held) plan.held.push({ site, ...one })
    plan.diagnostics.push(...diagnostics)
    const removes = steps.some((step) => (step.kind === 'rule' ? step.action === 'remove' : step.to === null))
    const massRemovals = removes && saved.massRemovals[0] ? saved.massRemovals : findMassRemovals(state, steps, now)
    for (const text of massRemovals) plan.massRemovals.push({ site, text })
  }
  return plan
}
