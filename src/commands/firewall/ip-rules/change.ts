// Turns a plan into a command's change: the diff, the question, the run, and the report of it.
import { advice, astra } from '../../../base/advice'
import { AstraError } from '../../../base/errors'
import { plural } from '../../../base/text'
import { failedRows, failuresOf } from '../../../cli/bulk'
import type { Change, Result } from '../../../cli/command'
import type { CliContext } from '../../../cli/host'
import { changesIn, type RunLabel } from '../../../core/firewall/ip/apply'
import { carryOut } from '../../../core/firewall/ip/carry-out'
import { planWarnings } from '../../../core/firewall/ip/effects'
import { sitesOwedAPush } from '../../../core/firewall/ip/history'
import type { Rejected } from '../../../core/firewall/ip/parse-list'
import { addressIn, stepsOf, type Plan, type Step } from '../../../core/firewall/ip/plan'
import {
  diffBlocks,
  doneSummary,
  planBlocks,
  planSummary,
  pushSummary,
  stepName,
} from '../../../present/firewall/ip-plan'
import { line, muted, success, warning, type Block } from '../../../present/kit/document'

export interface ChangeSpec {
  plan: Plan
  label: RunLabel
  flags: { noSync: boolean; concurrency: number }
  /** Whether to show the plan and ask first. */
  asks: boolean
  /** Lines above the plan. */
  intro?: Block[]
  warnings?: string[]
  rejected?: Rejected[]
  /** More keys for `--json`. */
  extra?: object
}

const ROUTES = { add: 'ip-rules.create', update: 'ip-rules.update', remove: 'ip-rules.delete' } as const

function isFromList({ command }: RunLabel): boolean {
  return command === 'import' || command === 'sync'
}

function rowOf(step: Step): object {
  const site = { id: step.site.id, domain: step.site.domain }
  return step.action === 'add'
    ? { site, ipAddress: addressIn(step) }
    : { site, id: step.rule.id, ipAddress: addressIn(step) }
}

function dataOf(
  { plan, label, rejected = [], extra }: ChangeSpec,
  steps: readonly { step: Step; id?: string }[],
): object {
  const rows = (action: Step['action']): object[] =>
    steps.filter(({ step }) => step.action === action).map(({ step, id }) => ({ ...rowOf(step), ...(id && { id }) }))
  const { unchanged, held } = plan
  return isFromList(label)
    ? { add: rows('add'), remove: rows('remove'), renew: rows('update'), unchanged, held, rejected }
    : { add: rows('add'), remove: rows('remove'), update: rows('update'), unchanged, held, ...extra }
}

/** The plan, as `--dry-run` and `--check` print it. */
export function previewOf(ctx: CliContext, spec: ChangeSpec, more: object = {}): Result {
  const { plan, label, intro = [] } = spec
  const steps = stepsOf(plan).map((step) => ({ step }))
  // A dry run that is piped or saved is wanted whole.
  const most = ctx.api.client.options.dryRun && !ctx.io.isTerminal ? Infinity : undefined
  return {
    data: { ...dataOf(spec, steps), ...more },
    text: (format) => [
      ...intro,
      ...planBlocks(plan, format, most),
      planSummary(plan, label.command === 'sync' ? 'renew' : 'change'),
    ],
  }
}

async function apply(ctx: CliContext, spec: ChangeSpec, warnings: string[]): Promise<Result> {
  const { plan, label, flags } = spec
  const progress = ctx.io.progress('Applying')
  const outcome = await carryOut(ctx, plan, label, {
    concurrency: flags.concurrency,
    push: !flags.noSync,
    onProgress: progress.update,
  }).finally(progress.stop)
  const changes = changesIn(outcome)
  const steps = changes.map(({ step }) => step)
  const rows = changes.map(({ step, rule }) => (isFromList(label) ? { step } : { step, id: rule.id }))
  const unchanged = plan.unchanged + outcome.done.length - changes.length
  const undo =
    label.command === 'undo'
      ? []
      : [line(muted(ctx.io.spell(advice`To reverse it: ${astra('ip-rules undo', outcome.run)}`)))]
  const { error, exit } = failuresOf(outcome, stepName)
  const told = [...warnings, ...outcome.warnings]
  const pushed = outcome.pushed > 0 ? [success(pushSummary(outcome.pushed))] : []
  return {
    data: {
      ...dataOf(spec, rows),
      unchanged,
      failed: failedRows(outcome, (step) => ({ ...rowOf(step), action: step.action })),
    },
    text: (format) =>
      steps.length === 0
        ? [...(error ? [] : [planSummary({ ...plan, add: [], unchanged })]), ...pushed]
        : [
            ...(spec.asks ? [] : [...(spec.intro ?? []), ...diffBlocks(steps, format)]),
            success(doneSummary(steps, label.command === 'sync' ? 'renewed' : 'changed')),
            ...pushed,
            ...undo,
          ],
    exit,
    // With --json, an error is all that stderr holds.
    ...(error && ctx.isJson
      ? { error: new AstraError(error.code, error.message, { hint: [...error.hint, ...told] }) }
      : { error, notices: told.map(ctx.io.spell).map(warning) }),
  }
}

export async function changeOf(ctx: CliContext, spec: ChangeSpec): Promise<Change | Result> {
  const { plan, label, asks } = spec
  const warnings = [...(spec.warnings ?? []), ...(await planWarnings(ctx, plan))]
  const notices = warnings.map(warning)
  const steps = stepsOf(plan)
  const { dryRun, readOnly } = ctx.api.client.options
  if (!steps[0]) {
    // A run that was killed after its last write still has its push to make.
    const isOwed = !dryRun && !readOnly && !spec.flags.noSync && (await sitesOwedAPush(ctx, plan)).length > 0
    const preview = { ...previewOf(ctx, spec, dryRun ? {} : { failed: [] }), notices }
    return isOwed ? { preview, apply: () => apply(ctx, spec, warnings) } : preview
  }
  // Whoever is asked should hear the warnings first. Otherwise they follow the result.
  const warnsFirst = asks && !dryRun && !ctx.isJson
  if (warnsFirst) ctx.io.notice(...notices)
  const verb = label.undoes ? `Undo run ${label.undoes} with` : 'Make'
  return {
    route: ROUTES[steps[0].action],
    question: asks
      ? `${verb} ${steps.length === 1 ? 'this change' : `these ${plural(steps.length, 'change')}`}?`
      : undefined,
    preview: { ...previewOf(ctx, spec), notices },
    apply: () => apply(ctx, spec, warnsFirst ? [] : warnings),
  }
}
