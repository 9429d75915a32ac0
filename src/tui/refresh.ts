// When what is on the screen is read again by itself.
import type { Query } from '@tanstack/react-query'
import { countingRequests } from '../api/http/request-count'
import { withdrawable } from '../api/http/withdrawal'
import { MINUTE, SECOND } from '../base/time'

/** Short of a minute, so that the reply is there within it. */
const USUAL_MS = 58 * SECOND
/** A load of up to this many requests is repeated at least once a minute. */
const CHEAP = 30
const REQUESTS_A_MINUTE = 5

export interface Refreshing<T> {
  /** For what should be read more often than once a minute, or less. */
  every?: (data: T | undefined) => number | false
  /** The requests that it may use in a minute, on average, when it is costly. */
  budget?: number
  /** It belongs to the frame, not to the page: only `every` repeats it, and its age is not shown. */
  background?: true
}

/** The requests that the last load took, by cache entry. */
const costs = new WeakMap<object, number>()

export async function withCostNoted<T>(entry: object | undefined, load: () => Promise<T>): Promise<T> {
  const count = { sent: 0 }
  try {
    return await countingRequests(count, load)
  } finally {
    if (entry) costs.set(entry, count.sent)
  }
}

const loads = new WeakMap<object, AbortController>()

/** Runs a cache entry's load, in place of any that is under way. */
export async function asLoadOf<T>(entry: object = {}, load: () => Promise<T>): Promise<T> {
  const own = new AbortController()
  loads.get(entry)?.abort()
  loads.set(entry, own)
  try {
    return await withdrawable(own.signal, load)
  } finally {
    if (loads.get(entry) === own) loads.delete(entry)
  }
}

/** Gives up an entry's load, and leaves the entry as it was before. */
export function withdrawLoad(entry: Pick<Query, 'cancel'>): void {
  const load = loads.get(entry)
  if (!load) return
  void entry.cancel({ revert: true })
  load.abort()
}

/** What is costly waits longer, so that a screen left open does not use up the account's rate limit. */
export function refreshInterval<T>(query: Refreshing<T>, entry: object, data: T | undefined): number | false {
  const wanted = query.every?.(data) || (!query.background && USUAL_MS)
  const cost = costs.get(entry) ?? 0
  if (!wanted) return false
  if (cost <= CHEAP) return Math.max(wanted, (cost * SECOND) / 2)
  return Math.max(wanted, (cost / (query.budget ?? REQUESTS_A_MINUTE)) * USUAL_MS)
}

/** Of a long list, a refresh reads only this many rows from the top. */
export const HEAD_ROWS = 100
const ROWS_A_MINUTE = 200

/** A short list is always read whole, and a long one after a minute for each `ROWS_A_MINUTE` of it. */
export function isRestDue(rows: number, ageMs: number): boolean {
  return rows <= ROWS_A_MINUTE || ageMs > (rows / ROWS_A_MINUTE) * MINUTE
}
