// Plans the undo of a run's changes to IP rules, from the rules as they are now.
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { suggestFieldCorrection } from '../../../api/records/absent'
import { RULE_TYPES } from '../../../api/vocabulary'
import { advice } from '../../../base/advice'
import { mapInParallel } from '../../../base/async'
import { asInconclusive, type Diagnostic } from '../../../base/diagnostic'
import { AstraError, orMissing } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import { MINUTE, parseTimestamp } from '../../../base/time'
import type { JournalRun, JournalStep, RuleState } from '../../../store/firewall/journal'
import type { Context } from '../../context'
import { siteName } from '../../names'
import type { HoldCheck } from '../ip/held'
import { listStepsSince } from '../engine/history'
import { emptyPlan, requireRuleFields, snapshotSites, type RulePlan, type SiteSnapshot } from '../ip/plan'
import { addressOf, isExpired, parseRuleNetwork, ruleHasValues, parseNoteTag } from '../ip/rules'

export type UndoneRun = Omit<JournalRun, 'steps' | 'siteSteps'>

export interface UndoPlan extends RulePlan {
  /** The rules that the run changed and that the undo leaves unchanged. */
  skipped: { site: { id: string; name: string }; ipAddress: string; reason: string }[]
  /** Each inconclusive diagnostic names a change of the run that may remain. */
  diagnostics: Diagnostic[]
}

/** The longest expected delay between journalling a write and its arrival at the server, allowing for rate limits. */
const SLACK = 10 * MINUTE
const CHANGED = 'it has been changed since'
const UNSURE = 'it matches what this run sent, but was created at another time'

interface History {
  /** The ids of the rules that are already matched to a step. No other step may match them. */
  claimed: Set<string | null>
  restoredAs: Map<string, string>
  /** How far the server's clock is ahead of this machine's clock, in milliseconds. */
  clockOffset: number
}

/** Plans the undo of one site's steps. A method returns a reason if it has to leave a step unreversed. */
class Reversal {
  private readonly byId: Map<string, IpRule>
  private readonly byAddress: Map<string, IpRule[]>
  private readonly site: Site

  constructor(
    private readonly plan: RulePlan,
    private readonly snapshot: SiteSnapshot,
    private readonly history: History,
    private readonly check: HoldCheck,
    private readonly now: number,
  ) {
    this.site = snapshot.site
    this.byId = new Map(snapshot.rules.map((rule) => [rule.id, rule]))
    this.byAddress = groupBy(snapshot.rules, addressOf)
  }

  reverse(step: JournalStep): string | void {
    const { before, after } = step
    const rule = this.findRule(step)
    if (before && !after) return rule ? this.markUnchanged() : this.restore(step, before)
    if (!rule) return before ? 'it has been removed since' : (this.explainUnmatched(step) ?? this.markUnchanged())
    if (before && ruleHasValues(rule, before)) return this.markUnchanged()
    if (after && !ruleHasValues(rule, after)) return CHANGED
    if (!before) return void this.plan.remove.push({ action: 'remove', site: this.site, rule })
    const { type, note, expiresAt } = before
    if (!isOneOf(RULE_TYPES, type)) return 'its type is not one that can be written'
    if (type === rule.type || !this.isHeld(before))
      this.plan.update.push({ action: 'update', site: this.site, rule, fields: { type, note, expiresAt } })
  }

  private markUnchanged(): void {
    this.plan.unchanged++
  }

  private findRule(step: JournalStep): IpRule | undefined {
    const { id, after } = step
    if (id !== null) {
      // A rule that was removed and brought back has a new id, and a database may have given its old id to another rule.
      const ids = new Set([id])
      for (const known of ids) ids.add(this.history.restoredAs.get(known) ?? known)
      const candidates = [...ids].flatMap((known) => this.byId.get(known) ?? [])
      const address = addressOf(after ?? step.before ?? { ipAddress: null })
      return candidates.find((rule) => addressOf(rule) === address) ?? (after ? candidates[0] : undefined)
    }
    // The write got no answer. A rule belongs to this run if it matches what was sent and was created at that time.
    const rule = this.listUnclaimed(step).find((one) => after && ruleHasValues(one, after) && this.wasMadeAt(one, step))
    if (rule) this.history.claimed.add(rule.id)
    return rule
  }

  /** Explains why a rule that an unanswered write may have created is not attributed to this run. */
  private explainUnmatched(step: JournalStep): string | undefined {
    const { id, after } = step
    const rules = id === null ? this.listUnclaimed(step) : []
    if (rules.some((rule) => after && ruleHasValues(rule, after))) return UNSURE
    return rules.some((rule) => this.wasMadeAt(rule, step)) ? 'its rule is not what this run sent' : undefined
  }

  private listUnclaimed({ after }: JournalStep): IpRule[] {
    return (after && this.byAddress.get(addressOf(after)))?.filter(({ id }) => !this.history.claimed.has(id)) ?? []
  }

  private wasMadeAt({ createdAt }: IpRule, { at }: JournalStep): boolean {
    const made = parseTimestamp(createdAt)
    return made === null || Math.abs(made - this.history.clockOffset - (parseTimestamp(at) ?? NaN)) < SLACK
  }

  private restore({ id }: JournalStep, before: RuleState): string | void {
    const { type, note, expiresAt } = before
    const ipAddress = addressOf(before)
    if (!isOneOf(RULE_TYPES, type) || !ipAddress) return 'it had no address, or a type that cannot be written'
    if (isExpired(before, this.now)) return 'it would have expired by now'
    const inForce = this.byAddress.get(ipAddress)?.filter((rule) => rule.type === type && !isExpired(rule, this.now))
    if (inForce?.some((rule) => ruleHasValues(rule, before))) return this.markUnchanged()
    if (inForce?.some((rule) => parseNoteTag(rule.note) === parseNoteTag(note))) return 'it has another rule now'
    if (this.isHeld(before)) return
    const fields = { type, ipAddress, note, expiresAt }
    this.plan.add.push({ action: 'add', site: this.site, fields, restores: id ?? undefined })
  }

  /**
   * Checks whether restoring the rule is held back. A block must not return unasked if its address is now in
   * `neverBlock`.
   */
  private isHeld(state: RuleState): boolean {
    const network = parseRuleNetwork(state)
    const type = state.type === 'trust' ? 'trust' : 'block'
    const reason = network && this.check(network, type)
    if (reason) this.plan.held.push({ ipAddress: network.text, reason })
    else if (network && type === 'block') this.snapshot.blocks.push(network)
    return Boolean(reason)
  }
}

/**
 * Estimates the server's clock offset from the creation times of the run's rules, or else from a reply's Date header.
 */
async function estimateClockOffset(ctx: Context, { steps }: JournalRun, snapshots: SiteSnapshot[]): Promise<number> {
  const site = snapshots[0]?.site
  if (!site || !steps.some(({ id, outcome }) => id === null && outcome === 'unknown')) return 0
  const madeAt = new Map(
    snapshots.flatMap(({ rules }) => rules.map((rule) => [rule.id, parseTimestamp(rule.createdAt)])),
  )
  for (const { id, before, at } of steps) {
    const made = !before && id !== null && madeAt.get(id)
    if (made) return made - (parseTimestamp(at) ?? made)
  }
  const { client } = ctx.api
  const { headers } = await client.send(client.target('sites.view', { id: site.id }))
  return Date.parse(String(headers.date)) - ctx.now() || 0
}

export async function planRuleUndo(ctx: Context, run: JournalRun, check: HoldCheck): Promise<UndoPlan> {
  const found = await mapInParallel(run.sites, ({ id }) => orMissing(ctx.api.sites.view(id)))
  const bySite = groupBy(
    run.steps.filter(({ outcome }) => outcome !== 'failed'),
    (step) => step.site,
  )
  const stepsOn = ({ id }: { id: string }): JournalStep[] => bySite.get(id) ?? []
  const sites = found.filter((site) => site !== undefined)
  const snapshots = [
    ...(await snapshotSites(
      ctx,
      sites.filter((site) => stepsOn(site).length > 0),
      { forRemoval: true, own: (site) => new Set(stepsOn(site).map((step) => step.id)) },
    )),
    // A site may have thousands of rules, which need not be read if the run touched none.
    ...sites.filter((site) => stepsOn(site).length === 0).map((site) => ({ site, rules: [], unplaced: 0, blocks: [] })),
  ]
  const unsure = snapshots.find(({ site, unplaced }) => unplaced > 0 && stepsOn(site).some((step) => step.id === null))
  if (unsure)
    throw new AstraError(
      'incomplete',
      `Some rules listed for ${siteName(unsure.site)} came without a site, so astra cannot tell what remains of this run.`,
      {
        hint: [
          'Nothing was changed.',
          advice`If the server has another name for it: ${suggestFieldCorrection('ip-rules', 'site')}`,
        ],
      },
    )
  // If notes or expiries cannot be read, a changed rule would look as if it had already been restored.
  const states = run.steps.flatMap(({ before, after }) => (before && after ? [before, after] : []))
  const changed = (['note', 'expiresAt'] as const).filter((field) => states.some((state) => state[field] !== null))
  await requireRuleFields(ctx, snapshots, ...changed)
  const later = run.steps.length > 0 ? await listStepsSince(ctx, run) : []
  const additions = later.filter((step) => !step.before && step.outcome === 'done')
  const history = {
    claimed: new Set([...run.steps, ...additions].map((step) => step.id)),
    clockOffset: await estimateClockOffset(ctx, run, snapshots),
    restoredAs: new Map(
      additions.flatMap(({ restores, id }) => (restores && id && id !== restores ? [[restores, id]] : [])),
    ),
  }
  const diagnostics = asInconclusive(
    run.lost.map((id) => `Rule ${id}: the journal no longer records what the run did to it.`),
  )
  const plan: UndoPlan = { ...emptyPlan(), snapshots, skipped: [], diagnostics }
  for (const site of run.sites) {
    const snapshot = snapshots.find((candidate) => candidate.site.id === site.id)
    const reversal = snapshot && new Reversal(plan, snapshot, history, check, ctx.now())
    for (const step of stepsOn(site)) {
      const reason = reversal ? reversal.reverse(step) : 'its site is gone'
      if (!reason) continue
      const ipAddress = addressOf(step.before ?? step.after ?? { ipAddress: '' })
      plan.skipped.push({ site, ipAddress, reason })
      if (reason === UNSURE) diagnostics.push(...asInconclusive([`${ipAddress} on ${site.name}: ${reason}.`]))
    }
  }
  return plan
}
