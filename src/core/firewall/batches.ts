// Reads the rows of many sites or scans with a few requests, where the server can filter by a list of ids.
import { collectAll, splitIntoBatches, type Listing } from '../../api/listing'
import type { RouteName } from '../../api/wire'
import { mapInParallel } from '../../base/async'
import { throwIfFatal } from '../../base/errors'
import { groupBy } from '../../base/json'
import type { Context } from '../context'

export interface BatchedList<Link extends string, T> {
  route: RouteName
  /** The relation that the list is filtered by. */
  link: Link
  list: (ids: string[]) => Listing<T>
}

/**
 * Returns the rows by the id of their owner. It returns undefined if each owner should be read separately: when the
 * server does not declare the filter, or when a list fails, is incomplete, or has a row that names no owner.
 */
export async function readInBatches<Link extends string, T extends Record<Link, { id: string } | null>>(
  ctx: Context,
  { route, link, list }: BatchedList<Link, T>,
  owners: readonly { id: string }[] | Promise<readonly { id: string }[] | undefined>,
): Promise<Map<string, T[]> | undefined> {
  try {
    const [isDeclared, all] = await Promise.all([ctx.api.filtersByList(route, link), owners])
    if (!isDeclared || !all) return undefined
    const batches = splitIntoBatches(all.map(({ id }) => id))
    const rows = (await mapInParallel(batches, (ids) => collectAll(list(ids), 'rows'))).flat()
    return rows.every((row) => row[link]) ? groupBy(rows, (row) => row[link]?.id ?? '') : undefined
  } catch (error) {
    throwIfFatal(error, 'not_signed_in')
    return undefined
  }
}
