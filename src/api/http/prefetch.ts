// Sends a read before the code that needs its reply is reached, so that the read shares a round trip with other
// requests. This is not a cache: a reply is handed out once, only while it is fresh, and never after a write.
import { awaitLater } from '../../base/async'
import { interrupted } from '../../base/errors'
import { SECOND } from '../../base/time'
import type { Pacer } from './pacer'
import type { Incoming } from './transport'
import { runShared } from './withdrawal'

/** A prefetched reply expires after this long, so that data read before a prompt or an editor is not used after it. */
const MAX_AGE = 2 * SECOND

interface Prefetch {
  reply: Promise<Incoming>
  /** The pacer's `writeEvents` when the request was made. */
  writeEvents: number
  expiresAt: number
}

export class Prefetcher {
  private readonly prefetches = new Map<string, Prefetch>()
  private readonly cancellation = new AbortController()
  private isCapturing = false

  constructor(private readonly pacer: Pacer) {}

  /**
   * Sends the first request of `read`, and abandons the rest of its work. `read` must make that request before it awaits
   * anything, as the API's listings and views do.
   */
  start(read: () => Promise<unknown> | AsyncIterable<unknown>): void {
    const wasCapturing = this.isCapturing
    this.isCapturing = true
    try {
      const work = read()
      void awaitLater(work instanceof Promise ? work : work[Symbol.asyncIterator]().next())
    } finally {
      this.isCapturing = wasCapturing
    }
  }

  /** Returns the prefetched reply for this URL, or else the reply to a new request. Failures are handed on unchanged. */
  read(url: URL, send: (cancellation?: AbortSignal) => Promise<Incoming>): Promise<Incoming> {
    const earlier = this.prefetches.get(url.href)
    const isFresh = earlier?.writeEvents === this.pacer.writeEvents && performance.now() < earlier.expiresAt
    if (!this.isCapturing) {
      this.prefetches.delete(url.href)
      return isFresh ? earlier.reply : send()
    }
    this.isCapturing = false
    if (!isFresh) {
      const reply = runShared(() => send(this.cancellation.signal))
      const prefetch = { reply, writeEvents: this.pacer.writeEvents, expiresAt: Infinity }
      void awaitLater(reply.finally(() => (prefetch.expiresAt = performance.now() + MAX_AGE)))
      this.prefetches.set(url.href, prefetch)
    }
    return Promise.reject(interrupted())
  }

  /** Stops the requests that are still in flight, so that a reply which nobody needs cannot delay the program's exit. */
  cancel(): void {
    this.cancellation.abort()
  }
}
