import type { Notification } from '../../api/inbox/notifications'
import { incomplete } from '../../api/listing'
import { newestFirst, SECOND, timeOf } from '../../base/time'
import type { Context } from '../context'
import type { Feed } from '../follow'
import { inbox } from './notifications'

/**
 * The first page is enough when it reaches back past the newest known row. Otherwise the whole list is read: rows that
 * tie on their date can slip between pages, and only a whole reading finds that out.
 */
async function readUnseen(ctx: Context, seen: ReadonlySet<string>): Promise<Notification[]> {
  const isSeen = ({ id }: Notification): boolean => seen.has(id)
  const unseen: Notification[] = []
  let isFirst = true
  for await (const { rows, end } of inbox(ctx, {})) {
    unseen.push(...rows.filter((row) => !isSeen(row)))
    if (end && !end.complete) throw incomplete('notifications', end.problem)
    const [newestSeen, last] = [rows.find(isSeen), rows.at(-1)]
    if (isFirst && newestSeen && last && isSeen(last) && newestFirst(newestSeen, last) < 0) break
    isFirst = false
  }
  return unseen
}

/** Each notification that arrives from now on, once. */
export function notificationFeed(ctx: Context): Feed<Notification> {
  const startedAt = ctx.now() - (ctx.now() % SECOND)
  const seen = new Set<string>()
  let [looks, isReady] = [0, false]
  return async () => {
    looks++
    const unseen = await readUnseen(ctx, seen)
    for (const { id } of unseen) seen.add(id)
    // The first reading is history, but for what arrived while the server was down at the start.
    const arrived = unseen.filter((row) => isReady || (looks > 1 && (timeOf(row.createdAt) ?? 0) >= startedAt))
    isReady = true
    return { rows: arrived.sort(newestFirst).reverse() }
  }
}
