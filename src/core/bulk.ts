import { AstraError, hasCode } from '../base/errors'

export interface BulkOptions {
  concurrency?: number
  signal?: AbortSignal
  onProgress?: (finished: number, total: number) => void
}

export interface BulkOutcome<T, R> {
  done: { item: T; result: R }[]
  /** With the items that were never tried because the run stopped early. */
  failed: { item: T; error: AstraError }[]
}

/** After this many failures in a row, the server is taken to be refusing everything. */
const HOPELESS = 25

/** Does `work` for each item, several at a time. One failure does not stop the rest, unless they would all meet it. */
export async function runEach<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  options: BulkOptions = {},
): Promise<BulkOutcome<T, R>> {
  const { default: pLimit } = await import('p-limit')
  let stoppedBy: AstraError | undefined
  let failuresInARow = 0
  let finished = 0

  const results = await pLimit(options.concurrency ?? 8).map(items, async (item) => {
    if (stoppedBy)
      return {
        item,
        error: new AstraError(stoppedBy.code, `Not tried. ${stoppedBy.message}`, { hint: stoppedBy.hint }),
      }
    try {
      const result = await work(item)
      failuresInARow = 0
      return { item, result }
    } catch (error) {
      if (!(error instanceof AstraError)) throw error
      const hopeless = ++failuresInARow >= HOPELESS
      if (hopeless || hasCode(error, 'not_signed_in', 'read_only', 'keychain', 'no_route', 'interrupted'))
        stoppedBy ??= error
      return { item, error }
    } finally {
      options.onProgress?.(++finished, items.length)
    }
  })

  const outcome: BulkOutcome<T, R> = { done: [], failed: [] }
  for (const entry of results) {
    if (entry.error) outcome.failed.push({ item: entry.item, error: entry.error })
    else outcome.done.push({ item: entry.item, result: entry.result })
  }
  return outcome
}
