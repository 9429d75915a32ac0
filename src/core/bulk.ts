import { AstraError, hasCode, interrupted } from '../base/errors'

export const DEFAULT_CONCURRENCY = 8

export interface BulkOptions {
  concurrency?: number | undefined
  signal?: AbortSignal | undefined
  onProgress?: ((finished: number, total: number) => void) | undefined
  /** How many 429s there have been. Each rise halves the number of items in flight. */
  timesLimited?: () => number
}

export interface BulkOutcome<T, R> {
  done: { item: T; result: R }[]
  /** With the items that were never tried because the run stopped early. */
  failed: { item: T; error: AstraError }[]
  /** Why the run stopped early, if it did. */
  stoppedBy?: AstraError | undefined
}

/** After this many failures in a row, items are taken from all over the list: only a stretch of it may be bad. */
const SUSPICIOUS = 12
/** After this many, the server is taken to be refusing everything. */
const HOPELESS = 24
/** After this many successes with no 429, one more item is let into flight. */
const CALM = 25
const GOLDEN_RATIO = 0.618034

/** The error of each item that was left when a run stopped early. */
export class NotTried extends AstraError {
  constructor(cause: AstraError) {
    super(cause.code, `Not tried. ${cause.message}`, { hint: cause.hint })
  }
}

/** Does `work` for each item, several at a time. One failure does not stop the rest, unless they would all meet it. */
export async function runEach<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  options: BulkOptions = {},
): Promise<BulkOutcome<T, R>> {
  const { concurrency = DEFAULT_CONCURRENCY, signal, onProgress, timesLimited = () => 0 } = options
  const waiting = [...items.entries()].reverse()
  const results = new Map<number, { result: R } | { error: AstraError }>()
  let stoppedBy: AstraError | undefined
  let bug: { thrown: unknown } | undefined
  let [width, running, failuresInARow, calm, limited] = [concurrency, 0, 0, 0, timesLimited()]

  function next(): [number, T] | undefined {
    if (signal?.aborted && waiting.length > 0) stoppedBy ??= interrupted()
    if (stoppedBy || bug) return undefined
    if (failuresInARow < SUSPICIOUS) return waiting.pop()
    return waiting.splice(Math.floor(((waiting.length * GOLDEN_RATIO) % 1) * waiting.length), 1)[0]
  }

  async function attempt(index: number, item: T): Promise<void> {
    try {
      results.set(index, { result: await work(item) })
      failuresInARow = 0
    } catch (error) {
      if (!(error instanceof AstraError)) return void (bug ??= { thrown: error })
      results.set(index, { error })
      const fatal = hasCode(
        error,
        'not_signed_in',
        'read_only',
        'keychain',
        'no_route',
        'unknown_field',
        'storage',
        'interrupted',
      )
      if (++failuresInARow >= HOPELESS || fatal) stoppedBy ??= error
    }
    onProgress?.(results.size, items.length)
    if (timesLimited() > limited) [width, calm, limited] = [Math.ceil(width / 2), 0, timesLimited()]
    else if (++calm % CALM === 0) width = Math.min(concurrency, width + 1)
  }

  await new Promise<void>((finish) => {
    function fill(): void {
      for (let entry; running < width && (entry = next()); running++)
        void attempt(...entry).finally(() => (running--, fill()))
      if (running === 0) finish()
    }
    fill()
  })
  if (bug) throw bug.thrown

  const outcome: BulkOutcome<T, R> = { done: [], failed: [], stoppedBy }
  const untried = { error: new NotTried(stoppedBy ?? interrupted()) }
  items.forEach((item, index) => {
    const end = results.get(index) ?? untried
    if ('error' in end) outcome.failed.push({ item, error: end.error })
    else outcome.done.push({ item, result: end.result })
  })
  return outcome
}
