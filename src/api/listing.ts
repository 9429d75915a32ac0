import { AstraError } from '../base/errors'
import { distinctBy } from '../base/json'

/** Says whether a list was read completely. `problem` says why rows may be missing. */
export type ListEnd = { complete: true } | { complete: false; problem: string }

export function listEnd(problem: string | null | undefined): ListEnd {
  return problem ? { complete: false, problem } : { complete: true }
}

export interface Page<T> {
  rows: T[]
  /**
   * The number of rows in the whole list. Null if the server does not say, or if its count includes rows that were
   * filtered out.
   */
  total: number | null
  /** Set only on the last page. */
  end?: ListEnd
}

/** A list, page by page. Nothing is fetched until it is read, and leaving early cancels the rest. */
export type Listing<T> = AsyncIterable<Page<T>>

export interface Collected<T> {
  rows: T[]
  total: number | null
  /** Why rows may be missing. Null if the list is complete or was only cut short by the limit. */
  problem: string | null
  /** True if the limit left rows unread. */
  more: boolean
}

export async function collect<T>(listing: Listing<T>, limit: number = Infinity): Promise<Collected<T>> {
  const rows: T[] = []
  for await (const page of listing) {
    for (const row of page.rows) rows.push(row)
    const { end } = page
    if (!end && rows.length < limit) continue
    const problem = end && !end.complete ? end.problem : null
    const total = end?.complete ? rows.length : page.total
    return { rows: rows.slice(0, limit), total, problem, more: !end || rows.length > limit }
  }
  throw new Error('a listing ended without saying whether it was complete')
}

export function createIncompleteListError(what: string, problem: string): AstraError {
  return new AstraError('incomplete', `The list of ${what} is incomplete: ${problem}.`, {
    hint: 'If the list was changing while it was read, try again.',
  })
}

/** Collects every row, and throws if the list is incomplete. Use it when a missing row would make a decision wrong. */
export async function collectAll<T>(listing: Listing<T>, what: string): Promise<T[]> {
  const { rows, problem } = await collect(listing)
  if (problem) throw createIncompleteListError(what, problem)
  return rows
}

/** Wraps rows that are already loaded as a listing. `problem` says why some rows may be missing. */
export async function* createListing<T>(rows: T[] | Promise<T[]>, problem?: string): Listing<T> {
  const all = await rows
  yield { rows: all, total: all.length, end: listEnd(problem) }
}

/** Filters a listing to the rows for which `keep` returns true. */
export async function* where<T>(listing: Listing<T>, keep: (row: T) => boolean): Listing<T> {
  let dropped = false
  for await (const page of listing) {
    const rows = page.rows.filter(keep)
    dropped ||= rows.length < page.rows.length
    yield { ...page, rows, total: dropped ? null : page.total }
  }
}

/** Sorts a listing, which requires reading all of it first. */
export async function* sorted<T>(listing: Listing<T>, compare: (a: T, b: T) => number): Listing<T> {
  const { rows, total, problem } = await collect(listing)
  yield { rows: rows.sort(compare), total, end: listEnd(problem) }
}

/** Removes records with duplicate ids. */
export function distinct<T extends { id: string }>(rows: readonly T[]): T[] {
  return distinctBy(rows, ({ id }) => id)
}

/** This many ids keep a URL under 4 kB, even when the ids are UUIDs. */
export const IDS_IN_A_REQUEST = 75

/** Splits records or ids into batches that each fit into the filter of one request. */
export function splitIntoBatches<T>(items: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / IDS_IN_A_REQUEST) }, (_, at) =>
    items.slice(at * IDS_IN_A_REQUEST, (at + 1) * IDS_IN_A_REQUEST),
  )
}
