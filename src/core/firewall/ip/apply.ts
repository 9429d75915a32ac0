// Makes a plan's writes. One that gets no answer is put aside, and settled once the others have been sent.
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { distinct } from '../../../api/listing'
import { mapInParallel } from '../../../base/async'
import { AstraError, gotNoAnswer, hasCode, throwIfFatal } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { plural } from '../../../base/text'
import { isoSeconds, SECOND } from '../../../base/time'
import type { RunLog } from '../../../store/firewall/journal'
import { NotTried, runEach, type BulkOutcome } from '../../bulk'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { forgetMissedPush, missedPushes, rememberMissedPush } from '../sync'
import { journalOf, stoppedRunOf } from './history'
import { addressIn, stepsOf, type Addition, type Plan, type Step } from './plan'
import { addressOf, rulesAt, rulesOf, shows, stateOf, tagOf } from './rules'
import { alreadyReplaced } from './safeguards'
import { removeCopy, RuleWriter, type StepResult } from './write-rule'

/** How long a write that got no answer is given to arrive before it is sent again. */
export const RESEND_AFTER = 2 * SECOND
/** How long a run goes on looking for such a write. */
export const LINGER = 5 * SECOND
export const TRIES = 3
/** Up to this many addresses are looked up one by one, which is quicker than a list that may hold thousands. */
const FEW = 8

export interface RunLabel {
  command: 'add' | 'update' | 'remove' | 'import' | 'sync' | 'apply' | 'undo'
  sources?: string[]
  tag?: string | null | undefined
  undoes?: string
  /** Tells a run that finishes a stopped one from another. */
  job?: string
}

export interface ApplyOptions {
  concurrency?: number | undefined
  signal: AbortSignal
  onProgress: (finished: number, total: number) => void
  /** Called before each step, and stops the run by throwing. */
  assertHeld: () => void
}

export interface Applied<Item = Step, Result = StepResult> extends BulkOutcome<Item, Result> {
  /** The run's number in the journal, which has none for a plan with no step. */
  run: string
  /** The sites that were, or may have been, changed. */
  touched: Site[]
  warnings: string[]
  /** Where a rule may stand twice. */
  doubts: string[]
}

class Run {
  readonly results = new Map<Step, StepResult | AstraError>()
  /** The additions whose unanswered sends could not be looked for, or cleared up after. */
  readonly doubts = new Map<Step, string>()
  stoppedBy: AstraError | undefined
  private readonly tries = new Map<Step, number>()
  private unansweredAt = -Infinity

  constructor(
    private readonly ctx: Context,
    private readonly writer: RuleWriter,
    private readonly total: number,
    private readonly options: ApplyOptions,
  ) {}

  /** Goes round until each step is done, refused, or out of tries. */
  async make(steps: readonly Step[]): Promise<void> {
    const { results, options } = this
    for (let due = steps; due.length > 0;) {
      const { stoppedBy } = await runEach(due, (step) => this.take(step), { ...options, onProgress: this.tell })
      this.stoppedBy = stoppedBy ?? this.stoppedBy
      if (stoppedBy && !gotNoAnswer(stoppedBy)) return
      const aside = (): Step[] => steps.filter((step) => gotNoAnswer(results.get(step)))
      if (aside().length > 0) await this.lookForLateRules()
      if (aside().length > 0 && (await this.giveTime(RESEND_AFTER))) await this.lookForLateRules()
      // Silence stops the run only if it lasts.
      const isGettingThrough = due.some((step) => results.has(step) && !(results.get(step) instanceof AstraError))
      if (isGettingThrough) this.stoppedBy = undefined
      due = [
        ...aside().filter((step) => !this.doubts.has(step) && (this.tries.get(step) ?? 0) < TRIES),
        ...(isGettingThrough ? steps.filter((step) => !results.has(step)) : []),
      ]
    }
  }

  /** The last look, for the writes that arrived after they had been sent again. */
  async finish(): Promise<void> {
    await this.giveTime(LINGER)
    for (let tries = 0; tries < TRIES && (tries === 0 || this.doubts.size > 0); tries++) await this.lookForLateRules()
  }

  outcomeOf(steps: readonly Step[]): BulkOutcome<Step, StepResult> {
    const { results, stoppedBy } = this
    const outcome: BulkOutcome<Step, StepResult> = { done: [], failed: [], stoppedBy }
    const untried = stoppedBy && new NotTried(stoppedBy)
    for (const item of steps) {
      const result = results.get(item) ?? untried
      if (!result) throw new Error('a run passed over a step')
      if (result instanceof AstraError) outcome.failed.push({ item, error: result })
      else outcome.done.push({ item, result })
    }
    return outcome
  }

  private readonly tell = (): void => this.options.onProgress(this.results.size, this.total)

  private async take(step: Step): Promise<void> {
    try {
      this.options.assertHeld()
      this.results.set(step, await this.writer.take(step))
    } catch (error) {
      if (error instanceof AstraError) this.results.set(step, error)
      if (gotNoAnswer(error)) this.tries.set(step, (this.tries.get(step) ?? 0) + 1)
      // A 500 comes from the service itself, which has then finished with the request.
      if (gotNoAnswer(error) && error.status !== 500) this.unansweredAt = this.ctx.now()
      throw error
    }
  }

  /** Says whether it had to wait. */
  private async giveTime(ms: number): Promise<boolean> {
    const left = Math.min(ms, this.unansweredAt + ms - this.ctx.now())
    if (left > 0) await this.ctx.wait(left, this.options.signal)
    return left > 0
  }

  private async lookForLateRules(): Promise<void> {
    const { ctx } = this
    await mapInParallel(
      groupBy([...this.writer.unansweredAdds.keys()], ({ site }) => site.id).values(),
      async (steps) => {
        let whole: Promise<Map<string, IpRule[]>> | undefined
        const rulesFor = async ({ site, fields }: Addition): Promise<IpRule[]> => {
          if (steps.length <= FEW) return rulesAt(ctx, site, fields)
          whole ??= rulesOf(ctx, site).then(({ rules }) => groupBy(rules, addressOf))
          return (await whole).get(fields.ipAddress) ?? []
        }
        for (const step of steps) {
          try {
            await this.settle(step, await rulesFor(step))
            this.doubts.delete(step)
          } catch (error) {
            throwIfFatal(error)
            this.doubts.set(step, error.message)
          }
        }
      },
    )
  }

  /** The first rule that an unanswered send made is the step's own, unless it has one. Any other is removed. */
  private async settle(step: Addition, rules: readonly IpRule[]): Promise<void> {
    const { known, unansweredAdds } = this.writer
    const sends = unansweredAdds.get(step) ?? []
    for (const rule of rules) {
      const result = this.results.get(step)
      const own = result && 'rule' in result ? result.rule : undefined
      if (sends.length === 0 || known.has(rule.id) || !shows(rule, stateOf(own ?? step.fields))) continue
      if (own) await removeCopy(this.ctx, rule)
      else this.results.set(step, { rule })
      known.add(rule.id)
      sends.shift()?.(own ? undefined : rule)
    }
    if (sends.length === 0) unansweredAdds.delete(step)
  }
}

function duplicateWarnings({ done }: BulkOutcome<Step, StepResult>): string[] {
  const [first, ...others] = done.flatMap(({ item, result }) => ('duplicateOf' in result ? [{ item, ...result }] : []))
  if (!first) return []
  const tag = tagOf(first.duplicateOf.note)
  const which = `${addressIn(first.item)} on ${siteName(first.item.site)} as a duplicate of rule ${first.duplicateOf.id}`
  const more = others.length > 0 ? `, and ${plural(others.length, 'other')} likewise` : ''
  return [
    `The server refused ${which}${tag ? ` of [${tag}]` : ''}${more}. Each lasts only as long as the other rule does.`,
  ]
}

/** Adds and updates first, and removes last, so that no address goes unblocked in between. */
async function makeAll(run: Run, plan: Plan): Promise<void> {
  const first = [...plan.update, ...plan.add]
  await run.make(first)
  if (!run.stoppedBy) {
    const { due, left } = alreadyReplaced(plan.remove, run.outcomeOf(first))
    for (const { item, error } of left) run.results.set(item, error)
    await run.make(due)
  }
  await run.finish()
}

export interface OpenRun {
  log: RunLog
  /** Gives the sites that were, or may have been, changed. */
  end: (outcome: BulkOutcome<unknown, unknown> & { doubts: string[] }, signal: AbortSignal) => Promise<Site[]>
}

/** Opens a run in the journal. Each of `steps` counts as one planned write. */
export async function beginRun(
  ctx: Context,
  label: RunLabel,
  steps: readonly { site: Site }[],
  hasSiteSteps: boolean = false,
): Promise<OpenRun> {
  const [sites, planned] = [distinct(steps.map(({ site }) => site)), steps.length]
  const log = await journalOf(ctx).begin(
    {
      command: label.command,
      startedAt: isoSeconds(ctx.now()),
      sites: sites.map((site) => ({ id: site.id, name: siteName(site) })),
      sources: label.sources ?? [],
      tag: label.tag ?? null,
      undoes: label.undoes ?? null,
      planned,
      job: label.job,
      finishes: label.job && (await stoppedRunOf(ctx, label.job)),
    },
    hasSiteSteps,
  )
  // Noted before the first write, so that not even a kill loses the push.
  const missed = await missedPushes(ctx)
  await mapInParallel(sites, (site) => rememberMissedPush(ctx, site, `Run ${log.id} has not come to its push.`))

  const end: OpenRun['end'] = async ({ done, failed, doubts }, signal) => {
    const ended = failed.length + doubts.length === 0 ? 'done' : done.length > 0 ? 'partial' : 'failed'
    log.finish({ finishedAt: isoSeconds(ctx.now()), status: signal.aborted ? 'interrupted' : ended })
    const untouched = sites.filter(({ id }) => !log.mayHaveChanged(id))
    for (const site of untouched) if (!missed.has(site.id)) await forgetMissedPush(ctx, site)
    return sites.filter(({ id }) => log.mayHaveChanged(id))
  }
  return { log, end }
}

/** Makes a plan's writes as part of a run that is open. */
export async function writeRules(
  ctx: Context,
  plan: Plan,
  { log, tag }: { log: RunLog; tag?: RunLabel['tag'] },
  options: ApplyOptions,
): Promise<Omit<Applied, 'run' | 'touched'>> {
  const steps = stepsOf(plan)
  const known = new Set(plan.snapshots.flatMap(({ rules }) => rules.map(({ id }) => id)))
  const writer = new RuleWriter(ctx, log, tag, known)
  const run = new Run(ctx, writer, steps.length, options)
  await makeAll(run, plan).catch((error: unknown) => {
    if (!hasCode(error, 'interrupted')) throw error
    run.stoppedBy = error
    for (const step of writer.unansweredAdds.keys()) run.doubts.set(step, error.message)
  })
  const outcome = run.outcomeOf(steps)
  const resent = outcome.done.filter(({ item }) => item.action === 'add' && writer.unansweredAdds.has(item))
  const doubts = resent.flatMap(({ item }) => {
    const why = run.doubts.get(item)
    return why ? `${addressIn(item)} on ${siteName(item.site)}: ${why}` : []
  })
  const warnings = duplicateWarnings(outcome)
  if (resent.length > doubts.length)
    warnings.push(
      `${plural(resent.length - doubts.length, 'new rule')} had to be sent again for want of an answer. If a first try still arrives, it makes a copy, which an undo of this run removes too.`,
    )
  return { ...outcome, warnings, doubts }
}

export async function applyPlan(ctx: Context, plan: Plan, label: RunLabel, options: ApplyOptions): Promise<Applied> {
  const steps = stepsOf(plan)
  if (steps.length === 0) return { done: [], failed: [], run: '', touched: [], warnings: [], doubts: [] }
  const { log, end } = await beginRun(ctx, label, steps)
  const outcome = await writeRules(ctx, plan, { log, tag: label.tag }, options)
  return { ...outcome, run: log.id, touched: await end(outcome, options.signal) }
}

/** The steps that changed something on the server. */
export function changesIn({ done }: BulkOutcome<Step, StepResult>): { step: Step; rule: IpRule }[] {
  return done.flatMap(({ item, result }) => ('rule' in result ? [{ step: item, rule: result.rule }] : []))
}
