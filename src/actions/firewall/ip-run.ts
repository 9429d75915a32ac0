// What every change to IP rules shares: the diff, the question, the journalled run, and the report of it.
import { advice, astra, type Message } from '../../base/advice'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { changesIn, type Applied, type RunLabel, type StepResult } from '../../core/firewall/ip/apply'
import { carryOut, type CarriedOut } from '../../core/firewall/ip/carry-out'
import { planWarnings } from '../../core/firewall/ip/effects'
import type { Held } from '../../core/firewall/ip/held'
import { sitesOwedAPush } from '../../core/firewall/ip/history'
import type { Rejected } from '../../core/firewall/ip/parse-list'
import { addressIn, stepsOf, type Plan as RulePlan, type Step } from '../../core/firewall/ip/plan'
import type { UndoPlan } from '../../core/firewall/ip/undo'
import { diffBlocks, doneSummary, planBlocks, planSummary, pushSummary, stepName } from '../../present/firewall/ip-plan'
import { line, muted, success, type Block, type Format } from '../../present/kit/document'
import type { Plan, Report } from '../action'
import { failedRows, inSteps, type Failed } from '../plans'
import type { Pushing } from './push'

export interface RunInput extends Pushing {
  concurrency?: number
  /** How many steps of each kind the plan lists for a site. */
  listed?: number | undefined
}

interface RuleRow {
  site: { id: string; domain: string | null }
  id?: string
  ipAddress: string
  /** As the rule is after the step, or was before its removal. */
  type: string | null
  note: string | null
  expiresAt: string | null
}

/** What is planned or, after a run, what was done. An import and a sync have `renew` in place of `update`. */
export interface RuleChanges {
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
  /** The keys that only this action's result has. */
  extra?: Partial<RuleChanges>
}

const ROUTES = { add: 'ip-rules.create', update: 'ip-rules.update', remove: 'ip-rules.delete' } as const

function rowOf(step: Step, id: string | undefined = step.action === 'add' ? undefined : step.rule.id): RuleRow {
  const [had, gets] = [
    step.action === 'add' ? undefined : step.rule,
    step.action === 'remove' ? undefined : step.fields,
  ]
  return {
    site: { id: step.site.id, domain: step.site.domain },
    ...(id && { id }),
    ipAddress: addressIn(step),
    type: gets?.type ?? had?.type ?? null,
    note: (gets?.note === undefined ? had?.note : gets.note) || null,
    expiresAt: (gets?.expiresAt === undefined ? had?.expiresAt : gets.expiresAt) ?? null,
  }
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

function resultOf(proposal: Proposal, outcome: CarriedOut): Report<RuleChanges> {
  const { plan, label, asks, intro } = proposal
  const changes = changesIn(outcome)
  const steps = changes.map(({ step }) => step)
  const unchanged = plan.unchanged + outcome.done.length - changes.length
  const failed = failedRows(outcome, (step) => ({ ...rowOf(step), action: step.action }))
  const report = { data: { ...dataOf(proposal, changes), unchanged, failed }, warnings: outcome.warnings }
  const pushed = outcome.pushed > 0 ? [success(pushSummary(outcome.pushed))] : []
  if (steps.length === 0)
    return { ...report, text: [...(failed[0] ? [] : [planSummary({ ...plan, add: [], unchanged })]), ...pushed] }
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

export async function runOf(ctx: Context, input: RunInput, proposal: Proposal): Promise<Plan<RuleChanges>> {
  const { title, plan, label, asks } = proposal
  const warnings = [...(proposal.warnings ?? []), ...(await planWarnings(ctx, plan))]
  const [steps, preview] = [stepsOf(plan), previewOf(proposal, input)]
  const { dryRun, readOnly } = ctx.api.client.options
  const push = !input.noSync
  // A run that was killed after its last write still has its push to make.
  if (!steps[0] && (dryRun || readOnly || !push || (await sitesOwedAPush(ctx, plan)).length === 0))
    return { ...preview, data: { ...preview.data, ...(!dryRun && { failed: [] }) }, warnings }
  const these = steps.length === 1 ? 'this change' : `these ${plural(steps.length, 'change')}`
  const usual = `${label.undoes ? `Undo run ${label.undoes} with` : 'Make'} ${these}?`
  let outcome: CarriedOut
  return inSteps<RuleChanges, RuleChanges, Step, StepResult>({
    // The plan's last line, which has these counts, may be scrolled out of sight.
    title: `${title}: ${planSummary(plan).slice(0, -1)}`,
    writes: steps[0] ? ROUTES[steps[0].action] : null,
    question: steps[0] && asks ? (asks === true ? usual : asks) : undefined,
    warnings,
    preview,
    steps,
    name: stepName,
    // A removal that is typed again names rules that are gone.
    repeatable: label.command !== 'remove',
    make: {
      async all({ signal, progress }): Promise<Applied> {
        const onProgress = (done: number, total: number): void => progress('Applying', done, total)
        return (outcome = await carryOut(ctx, plan, label, {
          concurrency: input.concurrency,
          push,
          signal,
          onProgress,
        }))
      },
    },
    report: () => resultOf(proposal, outcome),
  })
}
