import type { PagingOptions } from '../../api/http/paging'
import type { Notification, NotificationFilter } from '../../api/inbox/notifications'
import { collect, collectAll, incomplete, type Listing } from '../../api/listing'
import type { Context } from '../context'
import { noSuchId } from '../find'

export type InboxFilter = Omit<NotificationFilter, 'recipient'>

export const UNREAD: InboxFilter = { state: ['open'] }

const COUNTED_ROWS = 200

export async function* inbox(ctx: Context, filter: InboxFilter, paging?: PagingOptions): Listing<Notification> {
  yield* ctx.api.notifications.list({ ...filter, recipient: (await ctx.api.users.me()).id }, paging)
}

export async function countUnread(ctx: Context): Promise<number> {
  // The server's total is no proof, since it may have ignored the filter. It stands only for more rows than are worth reading.
  const { total, problem } = await collect(inbox(ctx, UNREAD), COUNTED_ROWS)
  if (problem) throw incomplete('notifications', problem)
  return total ?? (await collectAll(inbox(ctx, UNREAD), 'notifications')).length
}

export async function findNotifications(ctx: Context, ids: readonly string[]): Promise<Notification[]> {
  const missing = new Set(ids)
  const found = new Map<string, Notification>()
  for await (const { rows, end } of inbox(ctx, {})) {
    for (const row of rows) if (missing.delete(row.id)) found.set(row.id, row)
    if (missing.size === 0) return [...found.values()]
    if (end && !end.complete) throw incomplete('notifications', end.problem)
  }
  throw noSuchId('notification', [...missing].join(', '))
}
