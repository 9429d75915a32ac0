// What every change to IP rules shares: its turn on the sites, the diff, the question, the run, and the report of it.
import { advice, astra, type Message } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { siteRef, type SiteRef } from '../../core/firewall/fleet'
import { applyPlan, changesIn, type Applied, type ApplyOptions, type RunLabel } from '../../core/firewall/ip/apply'
import { planWarnings } from '../../core/firewall/ip/effects'
import type { Held } from '../../core/firewall/ip/held'
import type { Rejected } from '../../core/firewall/ip/parse-list'
import {
  addressIn,
  emptyPlan,
  stateAfter,
  stepsOf,
  type Plan as RulePlan,
  type Step,
} from '../../core/firewall/ip/plan'
import { stateOf } from '../../core/firewall/ip/rules'
import { planInTurn } from '../../core/firewall/ip/turns'
import type { UndoPlan } from '../../core/firewall/ip/undo'
import type { Push } from '../../core/firewall/sync'
import { diffBlocks, doneSummary, planBlocks, planSummary, stepName } from '../../present/firewall/ip-plan'
import { pushSummary } from '../../present/firewall/plugin'
import { line, muted, success, type Block, type Format } from '../../present/kit/document'
import type { Plan, Report, Watcher } from '../action'
import { failedRows, inSteps, type Failed } from '../plans'
import { catchUp, pushAll, sitesOwedAPush, withPushes, type Pushed, type Pushing } from './push'

export interface RunInput extends Pushing {
  concurrency?: number
  /** How many steps of each kind the plan lists for a site. */
  listed?: number | undefined
}

interface RuleRow {
  site: SiteRef
  id?: string
  ipAddress: string
  /** As the rule is after the step, or was before its removal. */
  type: string | null
  note: string | null
  expiresAt: string | null
}

/** What is planned or, after a run, what was done. An import and a sync have `renew` in place of `update`. */
export interface RuleChanges extends Pushed {
  add: RuleRow[]
  remove: RuleRow[]
  update?: RuleRow[]
  renew?: RuleRow[]
  unchanged: number
  held: Held[]
  rejected?: Rejected[]
  undoes?: string
  skipped?: UndoPlan['skipped']
  failed?: Failed<RuleRow & { action: Step['action'] }>[]
}

export interface Proposal {
  title: string
  label: RunLabel
  plan: RulePlan
  /** Whether it needs consent, or the question to ask in place of the usual one. */
  asks: boolean | string
  /** Lines above the plan. */
  intro?: (format: Format) => Block[]
  warnings?: Message[]
  /** Why the rules may not end up exact, even if every step is made. */
  error?: AstraError | undefined
  /** The keys that only this action's result has. */
  extra?: Partial<RuleChanges>
}

const ROUTES = { add: 'ip-rules.create', update: 'ip-rules.update', remove: 'ip-rules.delete' } as const

function rowOf(step: Step, id: string | undefined = step.action === 'add' ? undefined : step.rule.id): RuleRow {
  const { type, note, expiresAt } = stateAfter(step)
  // A plain literal takes less memory than one that starts with a spread, and a plan may have 500,000 of them.
  const row = { site: siteRef(step.site), ipAddress: addressIn(step), type, note: note || null, expiresAt }
  return id ? { id, ...row } : row
}

function dataOf(
  { plan, label, extra }: Proposal,
  steps: readonly { step: Step; rule?: { id: string } }[],
): RuleChanges {
  const isFromList = label.command === 'import' || label.command === 'sync'
  const rows = (action: Step['action']): RuleRow[] =>
    steps.flatMap(({ step, rule }) => (step.action === action ? rowOf(step, isFromList ? undefined : rule?.id) : []))
  const updates = isFromList ? { renew: rows('update') } : { update: rows('update') }
  return { add: rows('add'), remove: rows('remove'), ...updates, unchanged: plan.unchanged, held: plan.held, ...extra }
}

export function previewOf(proposal: Proposal, { listed }: RunInput): Report<RuleChanges> {
  const { plan, label, intro } = proposal
  const steps = stepsOf(plan).map((step) => ({ step }))
  return {
    data: dataOf(proposal, steps),
    text: (format) => [
      ...(intro?.(format) ?? []),
      ...planBlocks(plan, format, listed),
      planSummary(plan, label.command === 'sync' ? 'renew' : 'change'),
    ],
  }
}

export function sentTwice({ doubts }: Pick<Applied, 'doubts'>): AstraError | undefined {
  const message = 'Some rules were sent again for want of an answer, and may now stand twice.'
  return doubts[0] ? new AstraError('unconfirmed', message, { hint: doubts }) : undefined
}

export function applyOptions({ concurrency }: RunInput, watcher: Watcher, assertHeld: () => void): ApplyOptions {
  return {
    concurrency,
    signal: watcher.signal,
    assertHeld,
    onProgress: (...how) => watcher.progress('Applying', ...how),
  }
}

function resultOf(proposal: Proposal, outcome: Applied, pushes: readonly Push[]): Report<RuleChanges> {
  const { plan, label, asks, intro } = proposal
  const changes = changesIn(outcome)
  const steps = changes.map(({ step }) => step)
  const unchanged = plan.unchanged + outcome.done.length - changes.length
  const failed = failedRows(outcome, (step) => ({ ...rowOf(step), action: step.action }))
  const doubt = sentTwice(outcome) ?? proposal.error
  // A failed step takes the place of the error.
  const warnings = [...outcome.warnings, ...(doubt && failed[0] ? [doubt.message, ...doubt.hint] : [])]
  const report = { data: { ...dataOf(proposal, changes), unchanged, failed }, warnings, error: doubt }
  const pushed = pushSummary(pushes).map(success)
  if (steps.length === 0)
    return {
      ...report,
      text: [...(failed[0] ? [] : [planSummary({ ...emptyPlan(), held: plan.held, unchanged })]), ...pushed],
    }
  const summary = doneSummary(steps, label.command === 'sync' ? 'renewed' : 'changed')
  const undo = advice`To reverse it: ${astra('ip-rules undo', outcome.run)}`
  return {
    ...report,
    summary,
    text: (format) => [
      ...(asks ? [] : [...(intro?.(format) ?? []), ...diffBlocks(steps, format)]),
      success(summary),
      ...pushed,
      ...(label.undoes ? [] : [line(muted(format.spell(undo)))]),
    ],
  }
}

function questionOf({ asks, label, plan }: Proposal): string | undefined {
  if (asks !== true) return asks || undefined
  const { length } = stepsOf(plan)
  const these = length === 1 ? 'this change' : `these ${plural(length, 'change')}`
  return `${label.undoes ? `Undo run ${label.undoes} with` : 'Make'} ${these}?`
}

/** Consent covers what was shown, and no more. */
function refuseUnseen(shown: RulePlan, fresh: RulePlan): void {
  const keyOf = (step: Step): string =>
    JSON.stringify([step.action, step.site.id, step.action === 'add' ? addressIn(step) : stateOf(step.rule)])
  const agreed = new Set(stepsOf(shown).map(keyOf))
  const unseen = stepsOf(fresh).find((step) => !agreed.has(keyOf(step)))
  if (unseen)
    throw new AstraError('incomplete', 'Another run has changed the rules since this plan was shown.', {
      hint: `Nothing was changed. Start again to see the new plan, which would also ${stepName(unseen)}.`,
    })
}

/** `propose` is called again if another run comes between the plan and its making. */
export async function runOf(
  ctx: Context,
  input: RunInput,
  sites: readonly { id: string }[],
  propose: () => Promise<Proposal>,
): Promise<Plan<RuleChanges>> {
  const { dryRun } = ctx.api.client.options
  const { shown: proposal, toWrite } = await planInTurn(ctx, sites, propose)
  const { title, plan, error } = proposal
  const warnings = [...(proposal.warnings ?? []), ...(await planWarnings(ctx, plan))]
  const [steps, preview] = [stepsOf(plan), { ...previewOf(proposal, input), error }]
  const planned = plan.snapshots.map(({ site }) => site)
  if (!steps[0])
    return catchUp(
      ctx,
      { ...preview, data: { ...preview.data, ...(!dryRun && { failed: [] }) }, warnings },
      planned,
      input,
    )

  let result: Report<RuleChanges>
  async function make(watcher: Watcher, fresh: Proposal, assertHeld: () => void): Promise<Applied> {
    if (fresh !== proposal && fresh.asks && !watcher.agreesToAnyPlan) refuseUnseen(plan, fresh.plan)
    const owed = await sitesOwedAPush(ctx, planned, input)
    const outcome = await applyPlan(ctx, fresh.plan, fresh.label, applyOptions(input, watcher, assertHeld))
    const pushes = await pushAll(ctx, [...outcome.touched, ...owed], input)
    result = withPushes(resultOf(fresh, outcome, pushes), pushes, input)
    return outcome
  }
  return inSteps({
    // The plan's last line, which has these counts, may be scrolled out of sight.
    title: `${title}: ${planSummary(plan).slice(0, -1)}`,
    writes: ROUTES[steps[0].action],
    question: questionOf(proposal),
    warnings,
    preview,
    steps,
    name: stepName,
    // A removal that is typed again names rules that are gone.
    repeatable: proposal.label.command !== 'remove',
    make: { all: (watcher) => toWrite(watcher.signal, (...turn) => make(watcher, ...turn)) },
    report: () => result,
  })
}
