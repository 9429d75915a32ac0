// Following a list as rows arrive in it, for every command that watches.
import { hasCode, interrupted, type AstraError } from '../base/errors'
import { DAY } from '../base/time'
import type { Context } from './context'
import { isPassing, poll } from './poll'

/** What one look found. */
export interface Arrivals<T> {
  /** Oldest first. */
  rows: T[]
  /** Part of the list could not be read. The next look tries it again. */
  trouble?: AstraError | undefined
  /** Told which of the rows were handed over, which may not be all. */
  remember?: (delivered: T[]) => Promise<void>
}

export type Feed<T> = () => Promise<Arrivals<T>>

export type News = { kind: 'ready' | 'recovered' } | { kind: 'trouble'; error: AstraError }

export interface Following<T> {
  intervalMs: number
  /** Ends after this many rows. */
  limit: number
  /** Looks once, and fails where it would otherwise wait out the trouble. */
  once: boolean
  /** Resolves to false when nobody is reading any more, and so the row did not arrive. */
  deliver: (row: T) => Promise<boolean>
  tell: (news: News) => void
}

/** Unless `once` or `limit` ends it, only an interrupt, a lasting failure or the reader's leaving does. */
export async function follow<T>(ctx: Context, feed: Feed<T>, how: Following<T>): Promise<void> {
  const { once, deliver, tell } = how
  const mayPass = (error: unknown): error is AstraError => !once && (isPassing(error) || hasCode(error, 'incomplete'))
  let [left, isReady] = [how.limit, false]
  let known: AstraError | undefined
  // A timer holds at most 24 days.
  for await (const look of poll(ctx, feed, () => Math.min(how.intervalMs, DAY), mayPass)) {
    const { rows, trouble, remember }: Arrivals<T> = look.failure ? { rows: [], trouble: look.failure } : look.seen
    if (!once) {
      if (!look.failure && !isReady) tell({ kind: 'ready' })
      else if (known && !trouble) tell({ kind: 'recovered' })
      if (trouble && trouble.message !== known?.message) tell({ kind: 'trouble', error: trouble })
    }
    isReady ||= !look.failure
    known = trouble

    const delivered: T[] = []
    try {
      for (const row of rows.slice(0, left)) {
        if (ctx.signal.aborted) throw interrupted()
        if (!(await deliver(row))) return
        delivered.push(row)
      }
    } finally {
      await remember?.(delivered)
    }
    left -= delivered.length
    if (once && trouble) throw trouble
    if (once || left === 0) return
  }
}
