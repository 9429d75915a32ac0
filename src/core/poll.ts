// The one way to wait for the server.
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

export type Look<T> = { seen: T; failure?: undefined } | { failure: AstraError }

/**
 * Looks at once, and again after each pause, for as long as the caller reads on. A passing failure is handed out like
 * a result, and any other is thrown. Both functions are told the number of the look.
 */
export async function* poll<T>(
  ctx: Context,
  look: (looks: number) => Promise<T>,
  pause: (looks: number) => number,
  isTolerated: (error: unknown) => error is AstraError = isPassing,
): AsyncGenerator<Look<T>, never> {
  for (let looks = 1; ; looks++) {
    yield await look(looks).then(
      (seen) => ({ seen }),
      (failure: unknown) => {
        if (!isTolerated(failure)) throw failure
        return { failure }
      },
    )
    await ctx.wait(Math.max(0, pause(looks)), ctx.signal)
  }
}

/**
 * Looks again, at growing intervals, until `isDone` or the deadline, and gives what it saw last. An outage on the way
 * is sat out, but an old look never stands in for a last one that failed.
 */
export async function pollUntil<T>(
  ctx: Context,
  steps: { first: T; look: () => Promise<T>; isDone: (seen: T) => boolean; deadline: number; onProgress?: OnProgress },
): Promise<T> {
  const { first, look, isDone, deadline, onProgress } = steps
  const pause = (looks: number): number =>
    Math.min(FIRST_PAUSE * 1.5 ** (looks - 1), LONGEST_PAUSE, deadline - ctx.now())
  const looks = poll(ctx, async (count) => (count === 1 ? first : look()), pause)
  for (let failures = 0; ;) {
    const { value } = await looks.next()
    failures = value.failure ? failures + 1 : 0
    if (!value.failure) {
      if (isDone(value.seen) || ctx.now() >= deadline) return value.seen
    } else if (failures >= MAX_FAILURES_IN_A_ROW || ctx.now() >= deadline) throw value.failure
    else onProgress?.(`${value.failure.message} Still waiting.`)
  }
}
