import type { Wait } from '../../api/http/pacer'
import { MINUTE, SECOND } from '../../base/time'
import type { OnWaitProgress } from '../../core/poll'
import { line, muted } from '../../present/kit/document'
import type { CliContext } from '../host'
import type { Io } from '../io'

/** Some CI systems stop a job that has been silent for a few minutes. */
const REPEAT_AFTER = MINUTE

/**
 * Logs the progress of a wait on stderr, one line at a time with the elapsed time, so that it reads well in a CI log.
 */
export function createProgressLog(ctx: CliContext): OnWaitProgress {
  const started = ctx.now()
  const toldAt = new Map<string, number>()
  return (news) => {
    const now = ctx.now()
    if (now - (toldAt.get(news) ?? -Infinity) < REPEAT_AFTER) return
    toldAt.set(news, now)
    const minutes = Math.floor((now - started) / MINUTE)
    const seconds = Math.floor(((now - started) % MINUTE) / SECOND)
    ctx.io.notice(line(muted(`${minutes}:${String(seconds).padStart(2, '0')}  `), news))
  }
}

/** Logs a rate limit at once, again when there is an estimate of the wait, and then at intervals. */
export function waitLog(io: Io): (wait: Wait) => void {
  const toldAt = new Map<boolean, number>()
  return ({ text, hasEstimate }) => {
    if (Date.now() - (toldAt.get(hasEstimate) ?? 0) < REPEAT_AFTER / 2) return
    toldAt.set(hasEstimate, Date.now())
    io.notice(line(muted(text)))
  }
}
