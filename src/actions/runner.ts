// Plans and applies actions, for every front end.
import { routes } from '../api/wire'
import { advice, Advice, option, type Message } from '../base/advice'
import { AstraError } from '../base/errors'
import { withCommas } from '../base/text'
import { isStateUnknown, NotTried, runEach, type BulkResult } from '../core/bulk'
import type { Context } from '../core/context'
import type { Block, Format } from '../present/kit/document'
import { isChange, type Action, type Change, type ActionPlan, type Report, type Watcher } from './action'

const LISTED_FAILURES = 20

/** Checks the action's guards and works out its plan. This changes nothing, and is all that a dry run does. */
export async function planAction<Input extends Subject, Data, Preview, Subject>(
  ctx: Context,
  action: Action<Input, Data, Preview, Subject>,
  input: Input,
): Promise<ActionPlan<Data, Preview>> {
  const refusal = action.refusal?.(input)
  if (refusal) throw refusal
  const plan = await action.plan(ctx, input)
  if (!isChange(plan)) return plan
  const writes = plan.writes === undefined ? action.writes : plan.writes
  // The user is not asked to consent to a change that read-only mode or a role would refuse.
  if (writes && !ctx.api.client.options.dryRun)
    await ctx.api.client.assertWritable(typeof writes === 'string' ? routes[writes] : writes)
  return plan
}

export interface ActionResult<Data, Preview> extends Report<Data> {
  /** Some steps succeeded and some failed. */
  isPartial: boolean
  /** Set when astra cannot tell whether a step, or a follow-up such as a push, took effect. */
  isInDoubt: boolean
  /** The steps that succeeded. */
  done: unknown[]
  /**
   * The same change with only the failed steps, for a retry. It is undefined for a change that schedules its own steps.
   */
  rest: Change<Data, Preview> | undefined
}

/** Applies a change that the user has consented to. A failed step stops neither the other steps nor the follow-up. */
export async function applyChange<Data, Preview>(
  ctx: Context,
  change: Change<Data, Preview>,
  watcher: Watcher,
): Promise<ActionResult<Data, Preview>> {
  const outcome = await makeSteps(ctx, change, watcher)
  const failure = summarizeStepFailures(change, outcome)
  if (failure && change.alone) throw failure
  const done = outcome.done.map(({ item }) => item)
  const made = await change.report(outcome, done)
  const report = change.afterwards && done.length > 0 ? await change.afterwards(made, done, watcher) : made
  const steps = outcome.failed.map(({ item }) => item)
  return {
    ...report,
    error: failure ?? report.error,
    isPartial: failure !== undefined && done.length > 0,
    isInDoubt: isStateUnknown(report.error) || outcome.failed.some(({ error }) => isStateUnknown(error)),
    done,
    rest: failure && 'each' in change.make ? { ...change, steps } : undefined,
  }
}

async function makeSteps<Data, Preview>(
  ctx: Context,
  change: Change<Data, Preview>,
  watcher: Watcher,
): Promise<BulkResult<unknown, unknown>> {
  const { make, title, steps } = change
  const { pacer } = ctx.api.client
  const progress: Watcher['progress'] = (label, finished, total) => {
    pacer.expect(change, total - finished)
    watcher.progress(label, finished, total)
  }
  try {
    if ('all' in make) return await make.all({ ...watcher, progress })
    return await runEach(steps, (step) => make.each(step), {
      concurrency: make.atOnce,
      areSites: make.areSites,
      signal: watcher.signal,
      onProgress: (finished, total) => progress(title, finished, total),
    })
  } finally {
    pacer.expect(change, 0)
  }
}

function summarizeStepFailures<Data, Preview>(
  change: Change<Data, Preview>,
  { done, failed }: BulkResult<unknown, unknown>,
): AstraError | undefined {
  const having = (code: string): (typeof failed)[number] | undefined => failed.find(({ error }) => error.code === code)
  const doubt = failed.find(({ error }) => isStateUnknown(error))
  const worst = having('interrupted') ?? having('not_signed_in') ?? doubt ?? failed[0]
  if (!worst || (failed.length === 1 && done.length === 0)) return worst?.error
  const listed = failed.filter(({ error }) => error.code !== 'interrupted' && !(error instanceof NotTried))
  const lines: Message[] = listed
    .slice(0, LISTED_FAILURES)
    .map(({ item, error }) => `${change.name(item)}: ${error.message}`)
  if (listed.length > LISTED_FAILURES)
    lines.push(advice`and ${withCommas(listed.length - LISTED_FAILURES)} more; ${option('json')} lists them all`)
  const isInterrupted = worst.error.code === 'interrupted'
  if (!isInterrupted && listed.length < failed.length)
    lines.push(`Stopped early, with ${withCommas(failed.length - listed.length)} not tried.`)
  const count = `${withCommas(failed.length)} of ${withCommas(failed.length + done.length)}`
  return new AstraError(worst.error.code, isInterrupted ? `Interrupted with ${count} left.` : `${count} failed.`, {
    hint: [...lines, ...worst.error.hint],
  })
}

/** Renders a report's text, with next steps in the form that this front end offers them. */
export async function renderReport({ text = [] }: Pick<Report<unknown>, 'text'>, format: Format): Promise<Block[]> {
  const lines = typeof text === 'function' ? await text(format) : text
  return lines.map((line) => (line instanceof Advice ? format.formatAdvice(line) : line))
}
