// The preview and the result that all `ip-rules` commands share.
import { asWarnings, type Diagnostic } from '../../base/diagnostic'
import type { AstraError } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import type { RunLabel, RunResult } from '../../core/firewall/engine/steps'
import { siteRef, type SiteRef } from '../../core/firewall/fleet'
import type { Impact } from '../../core/firewall/impact'
import { listRulePlanWarnings } from '../../core/firewall/ip/effects'
import type { Held } from '../../core/firewall/ip/held'
import type { Rejected } from '../../core/firewall/ip/parse-list'
import { addressIn, emptyPlan, stateAfter, stepsOf, type RulePlan, type RuleStep } from '../../core/firewall/ip/plan'
import type { UndoPlan } from '../../core/firewall/undo/rules'
import {
  formatHeld,
  formatRuleDiff,
  summarizeRuleChanges,
  formatUnchangedSync,
  formatRulePlan,
  summarizeRulePlan,
  stepName,
} from '../../present/firewall/ip-plan'
import { success, type Block, type Format } from '../../present/kit/document'
import type { ActionPlan, Report } from '../action'
import { listFailedRows, type Failed } from '../plans'
import type { Pushed } from './push'
import { planRun, propose, type Proposed, type RunInput } from './run'

interface RuleRow {
  site: SiteRef
  id?: string
  ipAddress: string
  /** The type, note and expiry are the values after the step or, for a removal, the values before it. */
  type: string | null
  note: string | null
  expiresAt: string | null
}

/** The planned changes or, after a run, the completed changes. Import and sync have `renew` in place of `update`. */
export interface RuleChanges extends Pushed {
  add: RuleRow[]
  remove: RuleRow[]
  update?: RuleRow[]
  renew?: RuleRow[]
  unchanged: number
  held: Held[]
  /** The expected effect on recent visitors. It is set when the change blocks more addresses. */
  impact?: Impact
  rejected?: Rejected[]
  undoes?: string
  skipped?: UndoPlan['skipped']
  failed?: Failed<RuleRow & { action: RuleStep['action'] }>[]
}

export interface RuleProposal {
  title: string
  label: RunLabel
  plan: RulePlan
  /** Whether the change needs consent. A string is a question that replaces the default question. */
  asks: boolean | string
  /** Returns the lines to show above the plan. */
  intro?: (format: Format) => Block[]
  diagnostics?: Diagnostic[]
  /** The reason why the rules may not end up as intended, even if every step succeeds. */
  error?: AstraError | undefined
  /** Extra JSON keys that are specific to this action's result. */
  extra?: Partial<RuleChanges>
}

function toRuleRow(step: RuleStep, id: string | undefined = step.action === 'add' ? undefined : step.rule.id): RuleRow {
  const { type, note, expiresAt } = stateAfter(step)
  // A plain literal uses less memory than a literal that starts with a spread, and a plan may have 500,000 rows.
  const row = { site: siteRef(step.site), ipAddress: addressIn(step), type, note: note || null, expiresAt }
  return id ? { id, ...row } : row
}

/** Builds the JSON result. `ids` maps each step to the id of the rule that the step added or changed. */
function toRuleChanges(
  { plan, label, extra }: RuleProposal,
  steps: readonly RuleStep[],
  ids?: Map<RuleStep, string | undefined>,
): RuleChanges {
  const isFromList = label.command === 'import' || label.command === 'sync'
  const rows = (action: RuleStep['action']): RuleRow[] =>
    steps
      .filter((step) => step.action === action)
      .map((step) => toRuleRow(step, isFromList ? undefined : ids?.get(step)))
  const updates = isFromList ? { renew: rows('update') } : { update: rows('update') }
  return { add: rows('add'), remove: rows('remove'), ...updates, unchanged: plan.unchanged, held: plan.held, ...extra }
}

export function buildRulePreview(proposal: RuleProposal, { listed }: RunInput): Report<RuleChanges> {
  const { plan, label, intro } = proposal
  return {
    data: toRuleChanges(proposal, stepsOf(plan)),
    text: (format) => [
      ...(intro?.(format) ?? []),
      ...formatRulePlan(plan, format, listed),
      summarizeRulePlan(plan, label.command === 'sync' ? 'renew' : 'change'),
    ],
  }
}

function reportResult(
  proposal: RuleProposal,
  outcome: RunResult<RuleStep>,
  wasPreviewed: boolean,
): Report<RuleChanges> {
  const { plan, label, intro, error } = proposal
  const ids = new Map(
    outcome.done.filter(({ result }) => result.changed).map(({ item, result }) => [item, result.rule?.id]),
  )
  const steps = [...ids.keys()]
  const unchanged = plan.unchanged + outcome.done.length - steps.length
  const failed = listFailedRows(outcome, (step) => ({ ...toRuleRow(step), action: step.action }))
  const data = { ...toRuleChanges(proposal, steps, ids), unchanged, failed }
  if (steps.length === 0)
    return { data, error, text: failed[0] ? [] : [summarizeRulePlan({ ...emptyPlan(), held: plan.held, unchanged })] }
  const summary = summarizeRuleChanges(steps, label.command === 'sync' ? 'renewed' : 'changed')
  return {
    data,
    error,
    summary,
    text: (format) => [
      ...(wasPreviewed
        ? []
        : [...(intro?.(format) ?? []), ...formatRuleDiff(steps, format), ...formatHeld(plan.held, format)]),
      success(summary),
    ],
  }
}

function formatQuestion({ asks, label }: RuleProposal, count: number): string | undefined {
  if (asks !== true) return asks || undefined
  const these = count === 1 ? 'this change' : `these ${plural(count, 'change')}`
  return `${label.undoes ? `Undo run ${label.undoes} with` : 'Make'} ${these}?`
}

async function toProposed(ctx: Context, input: RunInput, proposal: RuleProposal): Promise<Proposed<RuleChanges>> {
  const { title, label, plan, error } = proposal
  const diagnostics = [...(proposal.diagnostics ?? []), ...asWarnings(await listRulePlanWarnings(ctx, plan))]
  const steps = stepsOf(plan)
  const preview = { ...buildRulePreview(proposal, input), error }
  const sites = plan.snapshots.map(({ site }) => site)
  if (steps.length === 0) {
    if (ctx.api.client.options.dryRun) return { sites, result: { ...preview, diagnostics } }
    const text =
      label.command === 'sync' ? (format: Format): Block[] => [formatUnchangedSync(plan, format)] : preview.text
    return { sites, result: { ...preview, data: { ...preview.data, failed: [] }, text, diagnostics } }
  }
  return propose({
    // The title repeats the counts, because the last line of the plan may be scrolled out of view.
    title: `${title}: ${summarizeRulePlan(plan).slice(0, -1)}`,
    label,
    steps,
    sites,
    snapshots: plan.snapshots,
    question: formatQuestion(proposal, steps.length),
    diagnostics,
    preview,
    name: stepName,
    report: (outcome, wasPreviewed) => reportResult(proposal, outcome, wasPreviewed),
  })
}

/** Plans a run of IP rule changes. `plan` is called again if another run happens between the preview and the writes. */
export function planRuleRun(
  ctx: Context,
  input: RunInput,
  sites: readonly { id: string }[],
  plan: () => Promise<RuleProposal>,
): Promise<ActionPlan<RuleChanges>> {
  return planRun(ctx, input, { sites, propose: async () => toProposed(ctx, input, await plan()) })
}
