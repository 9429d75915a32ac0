// Taking back requests that still wait their turn. Unlike an interrupt, it leaves alone what has been sent, and lets a
// change that has begun be finished and read back.
import { AsyncLocalStorage } from 'node:async_hooks'

interface Work {
  signal: AbortSignal
  isCommitted: boolean
  within?: Work
}

const current = new AsyncLocalStorage<Work | undefined>()

/** Once the signal is aborted, the work sends nothing more, unless it has already sent a write. */
export async function withdrawable<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const own: Work = { signal, isCommitted: false }
  try {
    return await current.run(own, work)
  } finally {
    // Timers that it started inherit it, and live on.
    own.isCommitted = true
  }
}

/** For a request whose reply others may be waiting for too. */
export function shared<T>(work: () => Promise<T>): Promise<T> {
  return current.run(undefined, work)
}

/** One of many steps, which can be withdrawn although another has sent its write. */
export function asStep<T>(work: () => Promise<T>): Promise<T> {
  const within = current.getStore()
  return within ? current.run({ signal: within.signal, isCommitted: false, within }, work) : work()
}

export interface Withdrawal {
  /** Aborted when the request is to leave the queue. */
  signal: AbortSignal | undefined
  /** To be called once the server may have applied a write. */
  commit: () => void
}

export function withdrawal(interrupt: AbortSignal | undefined): Withdrawal {
  const work = current.getStore()
  const own = work?.isCommitted ? undefined : work?.signal
  return {
    signal: own && interrupt ? AbortSignal.any([own, interrupt]) : (own ?? interrupt),
    commit() {
      for (let one = work; one; one = one.within) one.isCommitted = true
    },
  }
}
