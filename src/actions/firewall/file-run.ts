// The preview and the result that `firewall apply` and `firewall undo` share.
import type { Site } from '../../api/firewall/sites'
import { asInconclusive, asWarnings, type Diagnostic } from '../../base/diagnostic'
import { AstraError, hasCode } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import type { RunLabel, RunResult } from '../../core/firewall/engine/steps'
import { checkAllSitesRead, type FilePlan } from '../../core/firewall/file/plan'
import { toSiteTexts } from '../../core/firewall/file/site-diagnostics'
import { computePlanChecksum, toChangeRows, type ChangeRow, type FileStep } from '../../core/firewall/file/steps'
import { addressIn } from '../../core/firewall/ip/plan'
import { siteName } from '../../core/names'
import {
  describeRow,
  formatPlanSections,
  planSummary,
  mergeSiteWarnings,
  tallyChanges,
  type PlanData,
} from '../../present/firewall/file-plan'
import { line, muted, success, type Block, type Format } from '../../present/kit/document'
import type { ActionPlan, Report } from '../action'
import type { Failed } from '../plans'
import { renderReport } from '../runner'
import type { Pushed } from './push'
import { planRun, propose, type Proposed, type RunInput } from './run'

/** The result of an apply or an undo. After a run, `changes` lists only the changes that were made. */
export interface AppliedData extends PlanData, Pushed {
  failed?: Failed<ChangeRow>[]
  /** The run's number in the journal. */
  run?: string
}

function buildPlanData(plan: FilePlan): PlanData {
  const { steps, extras, unknownTags, held, skipped, unmatched } = plan
  return {
    checksum: plan.checksum ?? computePlanChecksum(steps),
    sites: plan.snapshots.length,
    changes: steps.flatMap(toChangeRows),
    extras,
    unknownTags,
    held,
    skipped,
    unmatched,
    warnings: [...plan.massRemovals, ...toSiteTexts(plan.diagnostics)],
  }
}

export function listPlanSites({ snapshots }: FilePlan): Site[] {
  return snapshots.map(({ site }) => site)
}

/** Builds the preview of a plan. An undo does not accept a checksum, so its preview shows none. */
export function buildPlanPreview(
  plan: FilePlan,
  listed: number | undefined,
  isUndo: boolean = false,
): Report<PlanData> {
  const data = buildPlanData(plan)
  return {
    data,
    summary: planSummary(data),
    text: ({ formatAdvice }) => [
      ...formatPlanSections(data, listPlanSites(plan), formatAdvice, listed),
      planSummary(data),
      ...(data.changes[0] && !isUndo ? [line(muted(`Checksum: ${data.checksum}`))] : []),
    ],
    diagnostics: asWarnings(mergeSiteWarnings(data.warnings)),
  }
}

function describeStep(step: FileStep): string {
  const names = toChangeRows(step).map((row) => `${row.action} ${describeRow(row)[0]}`)
  return `${names.join(', ')} on ${siteName(step.site)}`
}

export interface FileRun {
  title: string
  label: RunLabel
  sites: readonly { id: string }[]
  /** Plans against the sites' current state. If `only` is given, the plan may be limited to those sites. */
  plan: (only?: readonly Site[]) => Promise<FilePlan>
  /** Returns an error if the plan must not be applied. */
  refusal?: (plan: FilePlan) => AstraError | undefined
  /** Returns an error if the sites may still differ from the goal after every step has succeeded. */
  checkComplete: (plan: FilePlan) => AstraError | undefined
  intro?: (format: Format, plan: FilePlan) => Block[]
  diagnostics?: Diagnostic[]
}

/** Plans again after the run, to find writes that were confirmed but then undid each other or did not persist. */
async function readBack(run: FileRun, { touched, failed, done }: RunResult<FileStep>): Promise<AstraError | undefined> {
  const unfinished = new Set(failed.map(({ item }) => item.site.id))
  const sites = touched.filter(({ id }) => !unfinished.has(id))
  if (sites.length === 0) return undefined
  const keyOf = (step: FileStep): string => (step.kind === 'rule' ? `${step.site.id} ${addressIn(step)}` : '')
  // Rules that the server refused as duplicates already have their own warning.
  const duplicates = new Set(done.flatMap(({ item, result }) => (result.duplicateOf ? keyOf(item) : [])))
  const ids = new Set(sites.map(({ id }) => id))
  try {
    const plan = await run.plan(sites)
    const left = plan.steps.filter((step) => ids.has(step.site.id) && !duplicates.has(keyOf(step)))
    if (left.length === 0) return checkAllSitesRead(plan)
    return new AstraError('unconfirmed', `After the run, the sites still need ${plural(left.length, 'change')}.`, {
      hint: [
        ...left.slice(0, 20).map(describeStep),
        'The server did not store them as sent, or someone else is changing the same sites.',
      ],
    })
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
    if (hasCode(error, 'interrupted')) return error
    return new AstraError('unconfirmed', `The changes were made, but reading them back failed. ${error.message}`)
  }
}

async function reportResult(
  run: FileRun,
  plan: FilePlan,
  result: RunResult<FileStep>,
  wasPreviewed: boolean,
): Promise<Report<AppliedData>> {
  const changes = result.done.flatMap(({ item, result: { changed } }) => (changed ? toChangeRows(item) : []))
  const failed = result.failed.flatMap(({ item, error }) =>
    toChangeRows(item).map((row) => ({ ...row, code: error.code, reason: error.message })),
  )
  const tally = tallyChanges(changes, { add: 'added', update: 'changed', remove: 'removed' })
  const summary = changes[0] ? `${run.label.undoes ? 'Undone' : 'Applied'}: ${tally}.` : undefined
  const unsettled = result.stoppedBy ? undefined : await readBack(run, result)
  const [error, other] = [unsettled, run.checkComplete(plan)].filter((doubt) => doubt !== undefined)
  const data = { ...buildPlanData(plan), changes, failed, run: result.run }
  const listChanges = (format: Format): Block[] => [
    ...(run.intro?.(format, plan) ?? []),
    ...formatPlanSections(data, listPlanSites(plan), format.formatAdvice),
  ]
  return {
    data,
    summary,
    text: (format) => [
      ...(wasPreviewed ? [] : listChanges(format)),
      ...(summary ? [success(summary)] : failed[0] ? [] : ['There was nothing left to change.']),
    ],
    diagnostics: other && asInconclusive([other.message, ...other.hint]),
    error,
  }
}

async function proposeFileRun(ctx: Context, input: RunInput, run: FileRun): Promise<Proposed<AppliedData>> {
  const { dryRun } = ctx.api.client.options
  const plan = await run.plan()
  const refusal = run.refusal?.(plan)
  if (refusal && !dryRun) throw refusal
  const plain = buildPlanPreview(plan, input.listed, run.label.undoes !== undefined)
  const diagnostics = [...(run.diagnostics ?? []), ...(plain.diagnostics ?? [])]
  const incomplete = run.checkComplete(plan)
  // A missing site does not stop the others, so its error is left to the result.
  const isLeftToResult = hasCode(incomplete, 'not_found') && !dryRun && plan.steps.length > 0
  const preview: Report<AppliedData> = {
    ...plain,
    // An introduction replaces the summary, which does not say which run is meant or what is left unchanged.
    summary: run.intro ? undefined : plain.summary,
    text: async (format) => [...(run.intro?.(format, plan) ?? []), ...(await renderReport(plain, format))],
    diagnostics,
    error: refusal ?? (isLeftToResult ? undefined : incomplete),
  }
  const { steps, snapshots } = plan
  const sites = listPlanSites(plan)
  if (steps.length === 0)
    return { sites, result: { ...preview, data: { ...plain.data, ...(!dryRun && { failed: [] }) } } }
  return propose({
    title: run.title,
    label: run.label,
    steps,
    sites,
    snapshots,
    question: `${run.title} with ${plural(plain.data.changes.length, 'change')}?`,
    diagnostics,
    preview,
    name: describeStep,
    report: (result, wasPreviewed) => reportResult(run, plan, result, wasPreviewed),
  })
}

export function planFileRun(ctx: Context, input: RunInput, run: FileRun): Promise<ActionPlan<AppliedData>> {
  return planRun(ctx, input, { sites: run.sites, propose: () => proposeFileRun(ctx, input, run) })
}
