// Makes a plan's writes as one run of the journal, in an order in which nobody is shut out on the way.
import { interrupted } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { LeftAlone, NotTried, runEach } from '../../bulk'
import type { Context } from '../../context'
import { beginRun, writeRules, type Applied, type ApplyOptions, type RunLabel } from '../ip/apply'
import { emptyPlan, type Step } from '../ip/plan'
import type { FilePlan } from './plan'
import type { FileStep, RuleStep, SiteStep } from './steps'
import { SiteWriter } from './write-site'

/** `duplicate`: the server holds another rule against it. */
export type Made = 'changed' | 'was_done' | 'duplicate'

export type AppliedFile = Applied<FileStep, Made>

/** A site's steps of one stage wait until those of the stages before it have been made. */
const STAGES = ['relax', 'trust', 'tighten', 'block', 'remove', 'enforce'] as const

function stageOf(step: FileStep): (typeof STAGES)[number] {
  if (step.kind === 'settings') return 'tighten'
  if (step.kind === 'protection') return step.to === 'blocking' ? 'enforce' : 'relax'
  if (step.kind === 'booster') return !step.to ? 'remove' : step.to.action === 'trust' ? 'trust' : 'tighten'
  // Rules are removed last within their stage, and only once those that take over are there.
  if (step.action === 'remove') return 'block'
  return (step.action === 'add' ? step.fields.type : step.rule.type) === 'trust' ? 'trust' : 'block'
}

/** A feed's entry that the server never takes must not keep blocking off for ever. */
function holdsUp(failed: FileStep, later: FileStep): boolean {
  const isNewBlock = failed.kind === 'rule' && failed.action !== 'remove' && stageOf(failed) === 'block'
  return !(isNewBlock && stageOf(later) === 'enforce')
}

export async function applyFilePlan(
  ctx: Context,
  { steps, snapshots }: FilePlan,
  label: RunLabel,
  options: ApplyOptions,
): Promise<AppliedFile> {
  const applied: AppliedFile = { done: [], failed: [], run: '', touched: [], warnings: [], doubts: [] }
  if (steps.length === 0) return applied
  const { signal, concurrency } = options
  const { log, end } = await beginRun(
    ctx,
    label,
    steps,
    steps.some(({ kind }) => kind !== 'rule'),
  )
  const writer = new SiteWriter(ctx, log, signal)
  const tell = (more: number = 0): void =>
    options.onProgress(applied.done.length + applied.failed.length + more, steps.length)

  async function makeRules(rules: RuleStep[]): Promise<void> {
    const plan = {
      ...emptyPlan(),
      snapshots,
      add: rules.filter((step) => step.action === 'add'),
      update: rules.filter((step) => step.action === 'update'),
      remove: rules.filter((step) => step.action === 'remove'),
    }
    const outcome = await writeRules(ctx, plan, { log }, { ...options, onProgress: (finished) => tell(finished) })
    const stepOf = (step: Step): RuleStep => ({ ...step, kind: 'rule' })
    for (const { item, result } of outcome.done)
      applied.done.push({
        item: stepOf(item),
        result: 'rule' in result ? 'changed' : 'duplicateOf' in result ? 'duplicate' : 'was_done',
      })
    for (const { item, error } of outcome.failed) applied.failed.push({ item: stepOf(item), error })
    applied.warnings.push(...outcome.warnings)
    applied.doubts.push(...outcome.doubts)
    applied.stoppedBy ??= outcome.stoppedBy
  }

  /** Sites are changed side by side, and each one's steps in turn. */
  async function makeOthers(others: SiteStep[]): Promise<void> {
    const bySite = [...groupBy(others, ({ site }) => site.id).values()]
    for (let turn = 0; bySite.some((own) => turn < own.length); turn++) {
      const due = bySite.flatMap((own) => own[turn] ?? [])
      const take = async (step: SiteStep): Promise<Made> => {
        if (applied.stoppedBy) throw new NotTried(applied.stoppedBy)
        options.assertHeld()
        return (await writer.take(step)) ? 'changed' : 'was_done'
      }
      const { done, failed, stoppedBy } = await runEach(due, take, {
        concurrency,
        areSites: true,
        signal,
        onProgress: (finished) => tell(finished),
      })
      applied.done.push(...done)
      applied.failed.push(...failed)
      applied.stoppedBy ??= stoppedBy
    }
  }

  const byStage = groupBy(steps, stageOf)
  for (const stage of STAGES) {
    if (signal.aborted) applied.stoppedBy ??= interrupted()
    const failures = groupBy(applied.failed, ({ item }) => item.site.id)
    const untried = applied.stoppedBy && new NotTried(applied.stoppedBy)
    const due = (byStage.get(stage) ?? []).filter((item) => {
      const cause = failures.get(item.site.id)?.find((failure) => holdsUp(failure.item, item))
      const error =
        untried ?? (cause && new LeftAlone(cause.error.code, 'Not tried, since an earlier change to this site failed.'))
      if (error) applied.failed.push({ item, error })
      return !error
    })
    const rules = due.filter((step) => step.kind === 'rule')
    if (rules.length > 0) await makeRules(rules)
    await makeOthers(due.filter((step) => step.kind !== 'rule'))
  }
  tell()
  return { ...applied, run: log.id, touched: await end(applied, signal) }
}
