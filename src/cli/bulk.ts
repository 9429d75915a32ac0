import { AstraError } from '../base/errors'
import { withCommas } from '../base/text'
import { NotTried, runEach, type BulkOptions, type BulkOutcome } from '../core/bulk'
import type { Result } from './command'
import { EXIT } from './exit-codes'
import type { CliContext } from './host'

const LISTED_FAILURES = 20

/** `runEach` with a progress bar. */
export async function runWithProgress<T, R>(
  ctx: CliContext,
  label: string,
  items: readonly T[],
  work: (item: T) => Promise<R>,
  options: Pick<BulkOptions, 'concurrency'> = {},
): Promise<BulkOutcome<T, R>> {
  const progress = ctx.io.progress(label)
  try {
    return await runEach(items, work, {
      ...options,
      signal: ctx.signal,
      onProgress: progress.update,
    })
  } finally {
    progress.stop()
  }
}

/** The part of a result that reports failures: exit 7 when only some items failed, else the failure's own code. */
export function failuresOf<T>(
  { done, failed }: BulkOutcome<T, unknown>,
  name: (item: T) => string,
): Pick<Result, 'error' | 'exit'> {
  const worst =
    failed.find(({ error }) => error.code === 'interrupted') ??
    failed.find(({ error }) => error.code === 'unconfirmed') ??
    failed[0]
  if (!worst) return {}
  if (failed.length === 1 && done.length === 0) return { error: worst.error }
  const listed = failed.filter(({ error }) => error.code !== 'interrupted' && !(error instanceof NotTried))
  const lines = listed.slice(0, LISTED_FAILURES).map(({ item, error }) => `${name(item)}: ${error.message}`)
  if (listed.length > LISTED_FAILURES)
    lines.push(`and ${withCommas(listed.length - LISTED_FAILURES)} more; --json lists them all`)
  const interrupted = worst.error.code === 'interrupted'
  if (!interrupted && listed.length < failed.length)
    lines.push(`Stopped early, with ${withCommas(failed.length - listed.length)} not tried.`)
  const count = `${withCommas(failed.length)} of ${withCommas(failed.length + done.length)}`
  const error = new AstraError(worst.error.code, interrupted ? `Interrupted with ${count} left.` : `${count} failed.`, {
    hint: [
      ...lines,
      ...worst.error.hint,
      ...(done.length > 0 || interrupted ? ['Running the command again does only what is left.'] : []),
    ],
  })
  return done.length > 0 && !interrupted ? { error, exit: EXIT.partial } : { error }
}

/** Failures for `--json`. */
export function failedRows<T, Row extends object>(
  { failed }: BulkOutcome<T, unknown>,
  row: (item: T) => Row,
): (Row & { code: string; reason: string })[] {
  return failed.map(({ item, error }) => ({ ...row(item), code: error.code, reason: error.message }))
}

/** How a change to several records went, in the shape that scripts rely on. `brief` is what names a failed one. */
export function changeReport<T, R>(
  outcome: BulkOutcome<T, R>,
  unchanged: unknown[],
  brief: (item: T) => object,
  name: (item: T) => string,
): Pick<Result, 'error' | 'exit'> & { data: object } {
  const changed = outcome.done.map(({ item, result }) => result ?? item)
  return { data: { changed, unchanged, failed: failedRows(outcome, brief) }, ...failuresOf(outcome, name) }
}
