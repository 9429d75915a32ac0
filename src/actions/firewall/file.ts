// The firewall file: its plan, its apply and the undo of one.
import type { Site } from '../../api/firewall/sites'
import { advice, astra, option, type Message, type Spell } from '../../base/advice'
import { AstraError, hasCode, invalid } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { applyFilePlan, type AppliedFile } from '../../core/firewall/file/apply'
import {
  compare,
  planFile,
  unreadError,
  wantedBy,
  type FilePlan,
  type PlanOptions,
} from '../../core/firewall/file/plan'
import type { FirewallFile } from '../../core/firewall/file/read'
import { checksumOf, rowsOf, type ChangeRow, type FileStep } from '../../core/firewall/file/steps'
import { findWholeRun, planFileUndo, type WholeRun } from '../../core/firewall/file/undo'
import type { RunLabel } from '../../core/firewall/ip/apply'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { readableRuns, RECENT_RUNS } from '../../core/firewall/ip/history'
import { addressIn } from '../../core/firewall/ip/plan'
import { planInTurn } from '../../core/firewall/ip/turns'
import { siteName } from '../../core/names'
import {
  describeRow,
  planBlocks,
  planMarkdown,
  planSummary,
  siteWarnings,
  tallyOf,
  type PlanData,
} from '../../present/firewall/file-plan'
import { pushSummary } from '../../present/firewall/plugin'
import { line, muted, success, type Block, type Format } from '../../present/kit/document'
import { relative } from '../../present/kit/format'
import { action, type Plan, type Report, type Watcher } from '../action'
import { inSteps, type Failed } from '../plans'
import { blocksOf } from '../runner'
import { applyOptions, sentTwice, type RunInput } from './ip-run'
import { catchUp, pushAll, sitesOwedAPush, withPushes, type Pushed } from './push'

/** After a run, `changes` are those that were made. */
export interface AppliedData extends PlanData, Pushed {
  failed?: Failed<ChangeRow>[]
  /** Its number in the journal. */
  run?: string
}

function dataOf({ steps, snapshots, extras, held, skipped, warnings, drained }: FilePlan): PlanData {
  const [checksum, changes] = [checksumOf(steps), steps.flatMap(rowsOf)]
  return { checksum, sites: snapshots.length, changes, extras, held, skipped, warnings: [...drained, ...warnings] }
}

function sitesIn({ snapshots }: FilePlan): Site[] {
  return snapshots.map(({ site }) => site)
}

function previewOf(plan: FilePlan, listed: number | undefined): Report<PlanData> {
  const data = dataOf(plan)
  return {
    data,
    summary: planSummary(data),
    text: ({ spell }) => [
      ...planBlocks(data, sitesIn(plan), spell, listed),
      ...(data.changes[0] ? [line(muted(`Checksum: ${data.checksum}`))] : []),
    ],
    warnings: siteWarnings(data.warnings),
  }
}

export interface FileInput extends PlanOptions, Pick<RunInput, 'listed'> {
  file: FirewallFile
}

/** What an apply would do. It changes nothing. Its `error` is set when a site could not be read. */
export async function planReport(
  ctx: Context,
  input: FileInput,
): Promise<Report<PlanData> & { markdown: (spell: Spell) => string }> {
  const plan = await planFile(ctx, input.file, input)
  const notes = plan.drained[0] ? [advice`To remove that many, an apply needs ${option('allowMassRemoval')}.`] : []
  const preview = previewOf(plan, input.listed)
  const markdown = (spell: Spell): string => planMarkdown(input.file.name, preview.data, sitesIn(plan), spell)
  return { ...preview, notes, error: unreadError(plan), markdown }
}

function stepName(step: FileStep): string {
  const names = rowsOf(step).map((row) => `${row.action} ${describeRow(row)[0]}`)
  return `${names.join(', ')} on ${siteName(step.site)}`
}

interface FileRun {
  title: string
  label: RunLabel
  sites: readonly { id: string }[]
  /** Compares the sites as they are now: all, or at least those that are given. */
  plan: (only?: readonly Site[]) => Promise<FilePlan>
  /** Why a plan must not be made. */
  refusal?: (plan: FilePlan) => AstraError | undefined
  /** Why the sites may not end up as was asked, even if every step is made. */
  doubt: (plan: FilePlan) => AstraError | undefined
  intro?: (format: Format) => Block[]
  warnings?: Message[]
}

/** Each write has been confirmed by itself. This finds those that undid one another, or did not last. */
async function readBack(run: FileRun, { touched, failed, done }: AppliedFile): Promise<AstraError | undefined> {
  const unfinished = new Set(failed.map(({ item }) => item.site.id))
  const sites = touched.filter(({ id }) => !unfinished.has(id))
  if (sites.length === 0) return undefined
  const keyOf = (step: FileStep): string => (step.kind === 'rule' ? `${step.site.id} ${addressIn(step)}` : '')
  // These have had their warning.
  const duplicates = new Set(done.flatMap(({ item, result }) => (result === 'duplicate' ? keyOf(item) : [])))
  const ids = new Set(sites.map(({ id }) => id))
  try {
    const plan = await run.plan(sites)
    const left = plan.steps.filter((step) => ids.has(step.site.id) && !duplicates.has(keyOf(step)))
    if (left.length === 0) return unreadError(plan)
    return new AstraError('unconfirmed', `Read back, the sites still need ${plural(left.length, 'change')}.`, {
      hint: [
        ...left.slice(0, 20).map(stepName),
        'The server did not keep them as sent, or someone else is at work there.',
      ],
    })
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
    if (hasCode(error, 'interrupted')) return error
    return new AstraError('unconfirmed', `The changes were made, but reading them back failed. ${error.message}`)
  }
}

function resultOf(plan: FilePlan, applied: AppliedFile, isUndo: boolean, pushed: string[]): Report<AppliedData> {
  const changes = applied.done.flatMap(({ item, result }) => (result === 'changed' ? rowsOf(item) : []))
  const failed = applied.failed.flatMap(({ item, error }) =>
    rowsOf(item).map((row) => ({ ...row, code: error.code, reason: error.message })),
  )
  const tally = tallyOf(changes, { add: 'added', update: 'changed', remove: 'removed' })
  const summary = changes[0] ? `${isUndo ? 'Undone' : 'Applied'}: ${tally}.` : undefined
  const undo = advice`To reverse it: ${astra('firewall undo', applied.run)}`
  return {
    data: { ...dataOf(plan), changes, failed, ...(applied.run && { run: applied.run }) },
    summary,
    text: ({ spell }) => [
      ...(summary ? [success(summary)] : failed[0] ? [] : ['Nothing was left to change.']),
      ...pushed.map(success),
      ...(summary && !isUndo ? [line(muted(spell(undo)))] : []),
    ],
  }
}

async function planRun(ctx: Context, input: RunInput, run: FileRun): Promise<Plan<AppliedData>> {
  const { dryRun } = ctx.api.client.options
  const { shown, toWrite } = await planInTurn(ctx, run.sites, () => run.plan())
  const refusal = run.refusal?.(shown)
  if (refusal && !dryRun) throw refusal
  const plain = previewOf(shown, input.listed)
  const { data } = plain
  const warnings = [...(run.warnings ?? []), ...(plain.warnings ?? [])]
  const preview: Report<AppliedData> = {
    ...plain,
    text: async (format) => [...(run.intro?.(format) ?? []), ...(await blocksOf(plain, format))],
    warnings,
    error: refusal ?? run.doubt(shown),
  }
  const compared = sitesIn(shown)
  const [first] = shown.steps
  if (!first) return catchUp(ctx, { ...preview, data: { ...data, ...(!dryRun && { failed: [] }) } }, compared, input)

  let result: Report<AppliedData>
  async function make(watcher: Watcher, plan: FilePlan, assertHeld: () => void): Promise<AppliedFile> {
    const objection = plan === shown ? undefined : run.refusal?.(plan)
    if (objection) throw objection
    if (plan !== shown && !watcher.agreesToAnyPlan && checksumOf(plan.steps) !== data.checksum)
      throw new AstraError('incomplete', 'Another run has changed the sites since this plan was shown.', {
        hint: 'Nothing was changed. Start again to see the new plan.',
      })
    const owed = await sitesOwedAPush(ctx, compared, input)
    const applied = await applyFilePlan(ctx, plan, run.label, applyOptions(input, watcher, assertHeld))
    const [error, ...others] = [
      applied.stoppedBy ? undefined : await readBack(run, applied),
      sentTwice(applied),
      run.doubt(plan),
    ].filter((doubt) => doubt !== undefined)
    // A failed step takes the place of the error.
    const unsaid = [...(error && applied.failed[0] ? [error] : []), ...others]
    const pushes = await pushAll(ctx, [...applied.touched, ...owed], input)
    const report = resultOf(plan, applied, run.label.command === 'undo', pushSummary(pushes))
    const said = [...applied.warnings, ...unsaid.flatMap(({ message, hint }) => [message, ...hint])]
    result = withPushes({ ...report, warnings: said, error }, pushes, input)
    return applied
  }
  const { length } = data.changes
  return inSteps({
    title: run.title,
    writes:
      first.kind === 'rule' ? 'ip-rules.create' : first.kind === 'booster' ? 'boosters.update' : 'sites.set-settings',
    question: `${run.title} with ${plural(length, 'change')}?`,
    warnings,
    preview,
    steps: shown.steps,
    name: stepName,
    repeatable: true,
    make: { all: (watcher) => toWrite(watcher.signal, (...turn) => make(watcher, ...turn)) },
    report: () => result,
  })
}

export interface ApplyInput extends FileInput, RunInput {
  allowMassRemoval?: boolean | undefined
  /** That of the plan that was reviewed. */
  checksum?: string | undefined
}

function refusalOf(plan: FilePlan, { checksum, allowMassRemoval }: ApplyInput): AstraError | undefined {
  const actual = checksumOf(plan.steps)
  if (checksum !== undefined && checksum.trim().toLowerCase() !== actual)
    return invalid(`This is not the plan that was reviewed: its checksum is ${actual}.`, [
      'Nothing was changed. The file, a feed, the options or the sites differ from then, or some of it has been applied.',
      'Make the plan again, and review it.',
    ])
  if (allowMassRemoval || plan.drained.length === 0) return undefined
  return invalid('This apply would remove more than half of some rules.', [
    ...siteWarnings(plan.drained).slice(0, 20),
    advice`Nothing was changed. Check that the file and its sources are whole. If it is meant, pass ${option('allowMassRemoval')}.`,
  ])
}

export const applyFile = action({
  command: 'firewall apply',
  writes: 'sites.set-settings',
  async plan(ctx, input: ApplyInput): Promise<Plan<AppliedData>> {
    const wanted = await wantedBy(ctx, input.file, input)
    const { name, digest } = input.file
    const job = [digest, input.prune ? 'prune' : 'keep', ...(input.sites ?? [])].join(' ')
    return planRun(ctx, input, {
      title: `Apply ${name}`,
      label: { command: 'apply', sources: [name], job },
      sites: [...wanted.policies.keys()],
      plan(only) {
        const ids = only && new Set(only.map(({ id }) => id))
        return compare(ctx, {
          ...wanted,
          policies: new Map([...wanted.policies].filter(([{ id }]) => !ids || ids.has(id))),
        })
      },
      refusal: (plan) => refusalOf(plan, input),
      doubt: unreadError,
    })
  },
})

/** An apply of the same file that came before and did not end well, and that this undo does not take in. */
async function earlierPart(ctx: Context, run: WholeRun): Promise<Message[]> {
  const undone = new Set<string | null>()
  for await (const { id, command, ending, undoes, sources } of readableRuns(ctx, RECENT_RUNS)) {
    undone.add(undoes)
    if (Number(id) >= Number(run.parts[0] ?? run.id) || command !== 'apply') continue
    const isPart = ending?.status !== 'done' && !undone.has(id) && sources.join() === run.sources.join()
    return isPart
      ? [
          advice`This does not reverse run ${id}, which applied a part of that file before. To reverse it too: ${astra('firewall undo', id)}`,
        ]
      : []
  }
  return []
}

export const undoFile = action({
  command: 'firewall undo',
  writes: 'sites.set-settings',
  async plan(
    ctx,
    input: RunInput & Pick<PlanOptions, 'allowHeld'> & { run?: string | undefined },
  ): Promise<Plan<AppliedData>> {
    const [run, check] = [await findWholeRun(ctx, input.run), await loadHoldCheck(ctx, input.allowHeld)]
    return planRun(ctx, input, {
      title: `Undo run ${run.id}`,
      label: { command: 'undo', undoes: run.id },
      sites: run.sites,
      // The run may have been under way when it was chosen.
      plan: async () => planFileUndo(ctx, await findWholeRun(ctx, run.id), check),
      doubt: ({ doubts = [] }) =>
        doubts[0] ? new AstraError('incomplete', `Part of run ${run.id} may be left.`, { hint: doubts }) : undefined,
      intro: (format) => [
        `Run ${run.id}, ${relative(run.startedAt, format)}: ${[run.command, ...run.sources].join(' ')}`,
        ...run.parts.map((id) => `It finished run ${id}, which had been stopped. That is reversed too.`),
      ],
      warnings: await earlierPart(ctx, run),
    })
  },
})
