// Queues every request to the API. Until the server answers 429, the only limits are the numbers of reads and of
// writes in flight.
import { MAX_IN_FLIGHT } from '../../base/async'
import { AstraError, interrupted } from '../../base/errors'
import { withCommas } from '../../base/text'
import { MINUTE, SECOND } from '../../base/time'
import { retryAfterMs } from './failures'
import type { Incoming } from './transport'

/** How long the pacer keeps trying while no request succeeds. */
const GIVE_UP_AFTER = 5 * MINUTE
/** Without Retry-After, the pause starts here and doubles. */
const FIRST_PAUSE = 250
const LONGEST_PAUSE = 10 * SECOND
/** Each success shortens the gap between requests by this factor, so that a limit which has eased is noticed. */
const SPEED_UP = 0.98
/** A request that is refused this many times while others succeed is assumed to have its own rate limit. */
const MOST_REFUSALS = 20

/** How long an urgent request may wait, beyond the gap between requests. */
const URGENT_WAIT = 2 * SECOND

/** The error for an urgent request that was not sent, because the read that it depends on is now too old. */
export class HeldTooLong extends AstraError {
  constructor() {
    super('rate_limited', 'The rate limit delayed this change for too long.', { hint: 'Try again later.' })
  }
}

/** What to tell the user while requests are held back. */
export interface Wait {
  text: string
  /** The time until the next request is sent. */
  ms: number
  hasEstimate: boolean
}

/** The rate limit as estimated from 429 replies. A round lasts from one series of 429s to the next. */
interface Limit {
  /** The gap between requests that the last round measured. Zero during the first round. */
  measuredGap: number
  gap: number
  nextAt: number
  round: { startedAt: number; accepted: number; pausedFor: number }
  refusalsInARow: number
  progressAt: number
}

/**
 * A queued request's callback. It gets no argument when the request may be sent, and the last 429 if the pacer gives
 * up.
 */
type Waiter = (refusal?: Incoming) => void

export interface PacingOptions {
  kind?: RequestKind
  signal?: AbortSignal | undefined
  /** The request goes to the front of the queue, and throws `HeldTooLong` if it still has to wait. */
  urgent?: true | undefined
}

type RequestKind = keyof typeof MAX_IN_FLIGHT

export class Pacer {
  /** Increases whenever a write starts or ends, so an unchanged value shows that this process has changed nothing. */
  writeEvents = 0
  onWait: ((wait: Wait) => void) | undefined
  private queue = new Map<Waiter, RequestKind>()
  private readonly jobs = new Map<object, { left: number; itemsAtStart: number; acceptedAtStart: number }>()
  private limit: Limit | undefined
  private timer: NodeJS.Timeout | undefined
  private readonly maxInFlight: Record<RequestKind, number> = { ...MAX_IN_FLIGHT }
  private readonly inFlightByKind = { read: 0, write: 0 }
  private accepted = 0
  private answeredAt = 0
  /** Counts the pauses. Concurrent requests hit the same limit, so only the first of their 429s starts a pause. */
  private pauses = 0

  constructor(private readonly log?: (line: string) => void) {}

  /** Sends a request when the limit allows, and retries after each 429. It returns a 429 only after giving up. */
  async send(
    request: () => Promise<Incoming>,
    { kind = 'read', signal, urgent }: PacingOptions = {},
  ): Promise<Incoming> {
    const since = performance.now()
    this.forgetStaleLimit()
    for (let refusals = 1; ; refusals++) {
      const refusal = await this.waitForTurn(kind, signal, urgent)
      if (refusal) return refusal
      const { pauses } = this
      if (kind === 'write') this.writeEvents++
      try {
        if (urgent && performance.now() - since > URGENT_WAIT + 2 * (this.limit?.gap ?? 0)) throw new HeldTooLong()
        const reply = await request()
        if (reply.status !== 429) return (this.noteSuccess(pauses === this.pauses), reply)
        if (pauses === this.pauses && !this.pause(reply)) return (this.giveUp(reply), reply)
        if (refusals >= MOST_REFUSALS && performance.now() - since > GIVE_UP_AFTER) return reply
      } finally {
        if (kind === 'write') this.writeEvents++
        this.inFlightByKind[kind]--
        this.answeredAt = performance.now()
        this.release()
      }
    }
  }

  /** Raises the limit on writes in flight, for a user who has asked for more than the default. */
  allowWrites(count: number): void {
    this.maxInFlight.write = Math.max(this.maxInFlight.write, count)
  }

  private get inFlight(): number {
    return this.inFlightByKind.read + this.inFlightByKind.write
  }

  /** Whether a rate limit is keeping requests waiting. */
  get isHoldingBack(): boolean {
    return this.limit !== undefined && this.queue.size > 0
  }

  /** Records how many items or pages a job has left, for the time estimate. Zero ends the job. */
  expect(job: object, left: number): void {
    const start = this.jobs.get(job) ?? { itemsAtStart: left, acceptedAtStart: this.accepted }
    if (left > 0) this.jobs.set(job, { ...start, left })
    else this.jobs.delete(job)
  }

  private waitForTurn(
    kind: RequestKind,
    signal: AbortSignal | undefined,
    urgent?: true,
  ): Promise<Incoming | undefined> {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) return reject(interrupted())
      const leave = (): void => {
        this.queue.delete(waiter)
        this.release()
        reject(interrupted())
      }
      const waiter: Waiter = (refusal) => {
        this.queue.delete(waiter)
        signal?.removeEventListener('abort', leave)
        resolve(refusal)
      }
      signal?.addEventListener('abort', leave, { once: true })
      if (urgent) this.queue = new Map([[waiter, kind], ...this.queue])
      else this.queue.set(waiter, kind)
      this.release()
    })
  }

  private release(): void {
    clearTimeout(this.timer)
    const { limit } = this
    for (const [waiter, kind] of this.queue) {
      // After a pause, a single request tests whether the pause was long enough.
      if (limit?.refusalsInARow && this.inFlight > 0) return
      if (this.inFlightByKind[kind] >= this.maxInFlight[kind]) continue
      if (limit) {
        const early = limit.nextAt - performance.now()
        if (early > 0) return void (this.timer = setTimeout(() => this.release(), Math.ceil(early)))
        limit.nextAt = performance.now() + limit.gap
      }
      this.inFlightByKind[kind]++
      waiter()
    }
  }

  private noteSuccess(isAfterLastPause: boolean): void {
    const { limit } = this
    this.accepted++
    if (!limit) return
    limit.round.accepted++
    limit.progressAt = performance.now()
    if (!isAfterLastPause) return
    limit.refusalsInARow = 0
    limit.gap = limit.gap < 1 ? 0 : limit.gap * SPEED_UP
    if (limit.gap >= FIRST_PAUSE) this.reportWait(limit, 0)
  }

  /** Pauses all requests. Returns false if the pause would exceed the time limit. */
  private pause(reply: Incoming): boolean {
    const now = performance.now()
    const round = { startedAt: now, accepted: 0, pausedFor: 0 }
    const limit = (this.limit ??= { measuredGap: 0, gap: 0, nextAt: 0, round, refusalsInARow: 0, progressAt: now })
    if (limit.refusalsInARow === 0 && limit.round.accepted > 0) {
      // The allowance was exhausted at both ends of the round, so the accepted requests give the rate. A mostly idle
      // round would give far too low a rate, so the gap is capped at the length of the pause.
      const { startedAt, accepted, pausedFor } = limit.round
      limit.gap = limit.measuredGap = Math.min((now - startedAt) / accepted, pausedFor)
      Object.assign(limit, { round, progressAt: now })
    }
    const asked = retryAfterMs(reply)
    // The pause grows if Retry-After repeatedly turns out to be too short.
    const backOff = (asked === undefined ? FIRST_PAUSE : 10) * 2 ** limit.refusalsInARow++
    const ms = Math.max(asked ?? 0, Math.min(backOff, LONGEST_PAUSE))
    if (now + ms - limit.progressAt > GIVE_UP_AFTER + LONGEST_PAUSE) return false
    this.pauses++
    limit.nextAt = now + ms
    limit.round.pausedFor += ms
    this.log?.(`trying again in ${Math.round(ms)} ms`)
    if (ms >= FIRST_PAUSE) this.reportWait(limit, ms)
    return true
  }

  private giveUp(reply: Incoming): void {
    for (const waiter of this.queue.keys()) waiter(reply)
  }

  /**
   * Drops the limit after an idle period. The allowance has recovered by then, so a key press should not have to wait.
   */
  private forgetStaleLimit(): void {
    if (!this.limit || this.inFlight + this.queue.size > 0) return
    const quietFor = performance.now() - Math.max(this.answeredAt, this.limit.nextAt)
    if (quietFor > 5 * SECOND) this.limit = undefined
  }

  private reportWait({ measuredGap, gap }: Limit, pause: number): void {
    let requests = 0
    for (const { left, itemsAtStart, acceptedAtStart } of this.jobs.values()) {
      const perItem = itemsAtStart > left ? (this.accepted - acceptedAtStart) / (itemsAtStart - left) : 1
      requests += left * Math.max(1, perItem)
    }
    const left = pause + Math.max(requests, this.queue.size + this.inFlight) * measuredGap
    const hasEstimate = measuredGap > 0
    const text = hasEstimate
      ? `Rate limited to about ${withCommas(Math.ceil(MINUTE / measuredGap))} requests a minute: about ${formatWait(left)} left.`
      : 'Rate limited by the server.'
    this.onWait?.({ text: pause > 0 ? `${text} Waiting ${formatWait(pause)}.` : text, ms: pause || gap, hasEstimate })
  }
}

function formatWait(ms: number): string {
  return ms < 100 * SECOND ? `${Math.ceil(ms / SECOND)}s` : `${Math.round(ms / MINUTE)}m`
}
