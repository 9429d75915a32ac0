// Runs an action as a command: handles the dry run, the question, the progress bar and the exit code.
import { isChange, type Action, type Change, type Report, type Watcher } from '../actions/action'
import { renderReport, applyChange, planAction } from '../actions/runner'
import { asInfo, listMessages, type Diagnostic } from '../base/diagnostic'
import { AstraError } from '../base/errors'
import { isRecord, getOrInsert } from '../base/json'
import { EXIT } from './exit-codes'
import type { CliContext } from './host'
import type { Progress } from './io'
import type { Result } from './output'
import { createProgressLog } from './output/progress-log'

export interface WriteFlags {
  dryRun: boolean
  yes: boolean
}

export function toCommandResult<Data>(
  { isJson }: CliContext,
  { diagnostics = [], error, ...report }: Report<Data>,
): Result<Data> {
  // With --json, stderr holds only the error, so warnings go into its hint.
  if (error && isJson)
    return { ...report, error: error.withHint(...listMessages(diagnostics, 'inconclusive', 'warning')) }
  return { ...report, error, diagnostics }
}

async function askConsent({ io }: CliContext, question: string): Promise<void> {
  if (!io.canPrompt) {
    const why = io.host.stderr.isTTY ? 'stdin is not the terminal' : 'there is no terminal to ask on'
    throw new AstraError('consent_required', `This needs your consent, and ${why}: ${question}`, {
      hint: 'Nothing was changed. Pass --yes to go ahead, or --dry-run to look first.',
    })
  }
  if (!(await (await io.loadPrompts()).confirm(question))) throw new AstraError('declined', 'Nothing was changed.')
}

async function runWithProgress<T>(ctx: CliContext, work: (watcher: Watcher) => Promise<T>): Promise<T> {
  const { io, signal } = ctx
  const bars = new Map<string, Progress>()
  try {
    return await work({
      signal,
      progress(label, done, total) {
        const bar = getOrInsert(bars, label, () => io.startProgress(label))
        bar.update(done, total)
      },
      news: createProgressLog(ctx),
      tell: (lines) => io.notice(...(ctx.isJson ? [] : lines)),
    })
  } finally {
    for (const bar of bars.values()) bar.stop()
  }
}

function explainResuming<Data, Preview>({ repeatable }: Change<Data, Preview>): string {
  return repeatable
    ? 'Running the command again does only what is left.'
    : 'Running the command again would repeat what is done. Name only the remaining items.'
}

/** A plan warns of the sites that will fail. The warning is not needed when the error then names the same failure. */
function omitRepeatedByError(diagnostics: Diagnostic[], error: AstraError | undefined): Diagnostic[] {
  const hints = error?.hint.filter((hint) => typeof hint === 'string') ?? []
  return diagnostics.filter(
    ({ message }) => typeof message !== 'string' || !hints.some((hint) => hint.endsWith(message)),
  )
}

/** Runs an action and returns the result to print. A dry run returns the preview. */
export async function perform<Input extends Subject, Data, Preview, Subject>(
  ctx: CliContext,
  { dryRun, yes }: WriteFlags,
  action: Action<Input, Data, Preview, Subject>,
  input: Input,
): Promise<Result<Data | Preview>> {
  const { io, isJson } = ctx
  const plan = await planAction(ctx, action, input)
  if (!isChange(plan)) return { ...toCommandResult(ctx, plan), isUnchanged: plan.raw === undefined }
  const { preview, question, diagnostics = [] } = plan
  if (dryRun) {
    const notes = asInfo([...listMessages(preview.diagnostics, 'info'), 'Dry run: nothing was changed.'])
    return toCommandResult(ctx, { ...preview, diagnostics: [...diagnostics, ...notes] })
  }

  // With --json, stderr carries an error as JSON and nothing before it, unless someone is there to be asked.
  const showsPlan =
    question !== undefined && (yes ? !isJson && plan.hasDetailedPreview === true : !isJson || io.canPrompt)
  if (showsPlan) {
    io.printDiagnostics(diagnostics)
    io.notice(...(await renderReport(preview, io.format)))
    io.printQueuedWarnings()
  }
  if (question !== undefined && !yes) await askConsent(ctx, question)

  const { isPartial, isInDoubt, error, done, ...report } = await runWithProgress(ctx, (watcher) =>
    applyChange(ctx, plan, { ...watcher, agreesToAnyPlan: yes }),
  )
  io.hasChanged ||= done.length > 0
  const isInterrupted = error?.code === 'interrupted'
  const stoppedPartWay = error && (isPartial || (isInterrupted && plan.steps.length > 1))
  const result = toCommandResult(ctx, {
    ...report,
    diagnostics: [...(showsPlan ? [] : omitRepeatedByError(diagnostics, error)), ...(report.diagnostics ?? [])],
    error: stoppedPartWay ? error.withHint(explainResuming(plan)) : error,
  })
  if (isJson)
    await ctx.api.notifyOfBlankFields([result.data].flat().flatMap((record) => (isRecord(record) ? [record] : [])))
  return isPartial && !isInterrupted ? { ...result, exit: isInDoubt ? EXIT.inconclusive : EXIT.partial } : result
}
