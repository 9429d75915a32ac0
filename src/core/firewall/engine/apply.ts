// The entry point of the engine. It applies a list of steps as one journalled run. The steps are ordered so that a
// partly applied run never blocks a legitimate visitor or admits an attacker.
import { distinct } from '../../../api/listing'
import { mapInParallel } from '../../../base/async'
import { asInconclusive, asWarnings } from '../../../base/diagnostic'
import { AstraError, hasCode } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { plural } from '../../../base/text'
import { isoSeconds } from '../../../base/time'
import { LeftAlone, NotTried, type BulkResult } from '../../bulk'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { addressIn, type Removal, type SiteSnapshot } from '../ip/plan'
import { parseNoteTag } from '../ip/rules'
import { partitionRemovals } from '../ip/safeguards'
import { forgetMissedPush, loadMissedPushes, rememberMissedPush } from '../sync'
import { openJournal, findStoppedRun } from './history'
import { Ledger } from './ledger'
import { Sender, type SendOptions } from './sender'
import { isRuleStep, type FirewallStep, type RunLabel, type RunResult, type SiteStep, type StepResult } from './steps'
import { RuleWriter } from './write-rule'

/** The stages of a run, in order. A site's steps in one stage wait until its steps in all earlier stages are done. */
const STAGES = ['relax', 'trust', 'tighten', 'block', 'remove rules', 'remove boosters', 'enforce'] as const
type Stage = (typeof STAGES)[number]

function getStage(step: FirewallStep): Stage {
  if (isRuleStep(step)) {
    if (step.action === 'remove') return 'remove rules'
    const type = step.action === 'add' ? step.fields.type : (step.fields.type ?? step.rule.type)
    return type === 'trust' ? 'trust' : 'block'
  }
  if (step.kind === 'settings') return 'tighten'
  if (step.kind === 'protection') return step.to === 'blocking' ? 'enforce' : 'relax'
  if (!step.to || (step.from?.status && !step.to.status)) return 'remove boosters'
  return step.to.action === 'trust' ? 'trust' : 'tighten'
}

function unsetsValue(step: SiteStep): boolean {
  if (step.kind === 'protection') return step.to === null || step.toMode === null
  return step.kind === 'settings' && step.to.securityLevel === null
}

/** Whether the failure of a step stops the later stage on its site. */
function holdsUp(failed: FirewallStep, later: Stage): boolean {
  // A server may always refuse to unset a value, which must not prevent the rest of an undo.
  if (!isRuleStep(failed)) return !unsetsValue(failed)
  // `partitionRemovals` decides for each removal of a rule.
  if (later === 'remove rules') return false
  // A feed entry that the server always rejects must not prevent blocking from ever being turned on.
  return !(later === 'enforce' && getStage(failed) === 'block')
}

type Failure = { item: FirewallStep; error: AstraError }

/** Selects the steps that may be sent after the failures so far, and records the others as failed. */
function selectDue(sender: Sender, stage: Stage, steps: FirewallStep[], failed: Failure[]): FirewallStep[] {
  const causes = groupBy(
    failed.filter(({ item }) => holdsUp(item, stage)),
    ({ item }) => item.site.id,
  )
  const free = steps.filter((step) => {
    const code = causes.get(step.site.id)?.[0]?.error.code
    if (code) sender.results.set(step, new LeftAlone(code, 'Not tried, since an earlier change to this site failed.'))
    return !code
  })
  if (stage !== 'remove rules') return free
  const failedRules = failed.flatMap(({ item, error }) => (isRuleStep(item) ? { item, error } : []))
  const { due, left } = partitionRemovals(free as Removal[], { done: [], failed: failedRules })
  for (const { item, error } of left) sender.results.set(item, error)
  return due
}

async function sendInStages(sender: Sender, steps: readonly FirewallStep[]): Promise<void> {
  const byStage = groupBy(steps, getStage)
  for (const stage of STAGES) {
    const own = byStage.get(stage)
    if (!own || sender.stoppedBy) continue
    const failed: Failure[] = []
    for (const [item, error] of sender.results) if (error instanceof AstraError) failed.push({ item, error })
    const due = selectDue(sender, stage, own, failed)
    const rules = due.filter(isRuleStep)
    // Updates go first, so that a rule that is about to expire is renewed before new rules are added.
    await sender.send([
      ...rules.filter(({ action }) => action === 'update'),
      ...rules.filter(({ action }) => action !== 'update'),
    ])
    // Sites are changed in parallel. On each site, steps other than IP rules are applied one at a time.
    const queues = [
      ...groupBy(
        due.filter((step) => !isRuleStep(step)),
        ({ site }) => site.id,
      ).values(),
    ]
    for (let turn = 0; queues.some((queue) => turn < queue.length); turn++)
      await sender.send(
        queues.flatMap((queue) => queue[turn] ?? []),
        true,
      )
  }
  await sender.finish()
}

/**
 * Collects the steps' results. Failures are sorted by stage, so that a cause is listed before the steps that it
 * stopped.
 */
function collectOutcome<S extends FirewallStep>(sender: Sender, steps: readonly S[]): BulkResult<S, StepResult> {
  const { results, stoppedBy } = sender
  const outcome: BulkResult<S, StepResult> = { done: [], failed: [], stoppedBy }
  const untried = stoppedBy && new NotTried(stoppedBy)
  for (const item of steps) {
    const result = results.get(item) ?? untried
    if (!result) throw new Error('a run passed over a step')
    if (result instanceof AstraError) outcome.failed.push({ item, error: result })
    else outcome.done.push({ item, result })
  }
  outcome.failed.sort((a, b) => STAGES.indexOf(getStage(a.item)) - STAGES.indexOf(getStage(b.item)))
  return outcome
}

function nameRecord(step: FirewallStep): string {
  const name = isRuleStep(step) ? addressIn(step) : step.kind === 'booster' ? `Booster "${step.to?.name}"` : step.kind
  return `${name} on ${siteName(step.site)}`
}

function describeDuplicates({ done }: BulkResult<FirewallStep, StepResult>): string[] {
  const [first, ...others] = done.flatMap(({ item, result: { duplicateOf } }) =>
    duplicateOf ? { item, duplicateOf } : [],
  )
  if (!first) return []
  const tag = parseNoteTag(first.duplicateOf.note)
  const which = `${nameRecord(first.item)} as a duplicate of rule ${first.duplicateOf.id}${tag ? ` of [${tag}]` : ''}`
  const more = others.length > 0 ? `, and ${plural(others.length, 'other')} likewise` : ''
  return [`The server refused ${which}${more}. Each lasts only as long as the other rule does.`]
}

function describeResends(resent: readonly FirewallStep[]): string[] {
  return [...groupBy(resent, (step) => (isRuleStep(step) ? 'new rule' : 'new booster'))].map(
    ([noun, { length }]) =>
      `${plural(length, noun)} had to be sent again because the server did not answer. If a first attempt arrives late, it creates a copy, which an undo of this run also removes.`,
  )
}

export interface RunPlan<S extends FirewallStep> {
  label: RunLabel
  steps: readonly S[]
  /** The IP rules that the plan saw. None of them can be mistaken for a rule that this run created. */
  snapshots?: readonly SiteSnapshot[]
}

/** Applies the steps. The caller holds the locks on their sites, and pushes to the `touched` sites afterwards. */
export async function applySteps<S extends FirewallStep>(
  ctx: Context,
  { label, steps, snapshots = [] }: RunPlan<S>,
  options: SendOptions,
): Promise<RunResult<S>> {
  const sites = distinct(steps.map(({ site }) => site))
  const header = {
    command: label.command,
    startedAt: isoSeconds(ctx.now()),
    sites: sites.map((site) => ({ id: site.id, name: siteName(site) })),
    sources: label.sources ?? [],
    tag: label.tag ?? null,
    undoes: label.undoes ?? null,
    planned: steps.length,
    job: label.job,
    finishes: label.job && (await findStoppedRun(ctx, label.job)),
    only: label.only,
  }
  const log = await openJournal(ctx).begin(header, !steps.every(isRuleStep))
  // The push is recorded as missed before the first write, so that it is retried if this process is killed.
  const missed = await loadMissedPushes(ctx)
  await mapInParallel(sites, (site) => rememberMissedPush(ctx, site, `Run ${log.id} has not pushed its changes.`))

  const ledger = new Ledger(ctx, log)
  const known = new Set(snapshots.flatMap(({ rules }) => rules.map(({ id }) => id)))
  const sender = new Sender(ctx, ledger, new RuleWriter(ctx, ledger, label.tag, known), options)
  await sendInStages(sender, steps).catch((error: unknown) => {
    if (!hasCode(error, 'interrupted')) throw error
    sender.stoppedBy = error
    for (const step of ledger.unansweredCreates.keys()) sender.unverified.set(step, error.message)
  })

  const outcome = collectOutcome(sender, steps)
  const resent = outcome.done.flatMap(({ item }) => (ledger.unansweredCreates.has(item) ? item : []))
  const doubts = resent.flatMap((step) =>
    sender.unverified.has(step) ? `${nameRecord(step)}: ${sender.unverified.get(step)}` : [],
  )
  const warnings = [
    ...describeDuplicates(outcome),
    ...describeResends(resent.filter((step) => !sender.unverified.has(step))),
  ]
  const status = outcome.failed.length + doubts.length === 0 ? 'done' : outcome.done.length > 0 ? 'partial' : 'failed'
  log.finish({ finishedAt: isoSeconds(ctx.now()), status: options.signal.aborted ? 'interrupted' : status })
  for (const site of sites) if (!log.mayHaveChanged(site.id) && !missed.has(site.id)) await forgetMissedPush(ctx, site)
  return {
    ...outcome,
    run: log.id,
    touched: sites.filter(({ id }) => log.mayHaveChanged(id)),
    diagnostics: [...asWarnings(warnings), ...asInconclusive(doubts)],
  }
}
