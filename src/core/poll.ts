import { wait } from '../base/async'
import { hasCode, type AstraError } from '../base/errors'
import { SECOND } from '../base/time'
import type { Context } from './context'

const FIRST_PAUSE = 250
const LONGEST_PAUSE = 15 * SECOND
/** About five minutes of them, once the pauses are at their longest. */
const MAX_FAILURES_IN_A_ROW = 20

/** Hears how a wait is going. The same news may come many times. */
export type OnProgress = (news: string) => void

/** A failure that the next attempt may well not meet. */
export function isPassing(error: unknown): error is AstraError {
  return hasCode(error, 'network', 'timeout', 'server', 'rate_limited', 'bad_reply')
}

/**
 * Looks again, at growing intervals, until `isDone` or the deadline, and gives what it saw last. An outage on the way
 * is sat out, but an old look never stands in for a last one that failed.
 */
export async function pollUntil<T>(
  ctx: Context,
  steps: { first: T; look: () => Promise<T>; isDone: (seen: T) => boolean; deadline: number; onProgress: OnProgress },
): Promise<T> {
  const { look, isDone, deadline, onProgress } = steps
  let seen = steps.first
  let failures = 0
  for (let pause = FIRST_PAUSE; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE)) {
    if (failures === 0 && (isDone(seen) || ctx.now() >= deadline)) return seen
    await wait(Math.max(0, Math.min(pause, deadline - ctx.now())), ctx.signal)
    try {
      seen = await look()
      failures = 0
    } catch (error) {
      if (!isPassing(error) || ++failures >= MAX_FAILURES_IN_A_ROW || ctx.now() >= deadline) throw error
      onProgress(`${error.message} Still waiting.`)
    }
  }
}
