// Refreshes a few rows of a long list without reading the whole list.
import { orMissing } from '../../base/errors'
import type { HttpClient } from '../http/client'
import { readCollection } from '../http/hydra'
import { withQuery } from '../http/paths'
import { routes, type RouteName } from '../wire'
import { completeRows } from './related'
import { findItemRoute, createReplyReader, readReplyRecord, resourceOf } from './replies'

const pages = new WeakMap<object, { name: RouteName; url: URL }>()

export function notePage(row: object, name: RouteName, url: URL | undefined): void {
  if (url) pages.set(row, { name, url })
}

/** Copies the recorded page to a newer copy of the row that was not read from the list. */
export function inheritPage(row: object, earlier: object): void {
  const page = pages.get(earlier)
  if (page && !pages.has(row)) pages.set(row, page)
}

/**
 * False for a row that was completed from another source, such as its item. Rereading only its page would lose those
 * fields.
 */
export function isAsListed(row: object): boolean {
  return pages.has(row)
}

export interface ReadAgain<T> {
  /** The refreshed rows, together with the other rows on their pages. */
  fresh: T[]
  /** True if the server no longer has one of the rows. */
  hasLostRow: boolean
}

/**
 * Rereads the pages that the rows were on. A row that has left its page is sought on the next page, where new rows push
 * it, and then by id. At most `most` requests are sent, so some rows may not be refreshed.
 */
export async function readAgain<T extends { id: string }>(
  client: HttpClient,
  rows: readonly T[],
  most: number,
): Promise<ReadAgain<T>> {
  const fresh = new Map<string, T>()
  const asked = new Set<string>()
  for (const row of rows) {
    const page = pages.get(row)
    if (!page) continue
    const { name, url } = page
    const next = withQuery(url, { page: Number(url.searchParams.get('page') ?? 1) + 1 })
    const isAlone = (): boolean =>
      !rows.some((other) => other !== row && !fresh.has(other.id) && pages.get(other)?.url.href === url.href)
    const item = findItemRoute(resourceOf(name))
    for (const from of [url, next]) {
      if (fresh.has(row.id) || asked.has(from.href) || asked.size >= most || (item && isAlone())) continue
      asked.add(from.href)
      const { members, context } = readCollection(await client.json({ name, route: routes[name], url: from }))
      // The cast is safe, because the original rows came from the same route.
      for (const one of members.map(createReplyReader(client, name, context)) as T[]) {
        notePage(one, name, from)
        fresh.set(one.id, one)
      }
    }
    if (fresh.has(row.id) || !item || asked.size >= most) continue
    asked.add(row.id)
    const body = await orMissing(client.call(item, { id: row.id }))
    if (body === undefined) return { fresh: await completeRows(client, [...fresh.values()]), hasLostRow: true }
    fresh.set(row.id, readReplyRecord(client, item, body))
  }
  return { fresh: await completeRows(client, [...fresh.values()]), hasLostRow: false }
}
