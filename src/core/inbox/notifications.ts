import type { PagingOptions } from '../../api/http/paging'
import type { Notification, NotificationFilter } from '../../api/inbox'
import { collect, collectAll, createIncompleteListError, type Listing } from '../../api/listing'
import { newestFirst, SECOND, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { createUnknownIdError } from '../find'
import type { ArrivalPoller } from '../poll'
import { findIssueId } from './notification-routing'

export type InboxFilter = Omit<NotificationFilter, 'recipient'>

export const UNREAD: InboxFilter = { state: ['open'] }

const COUNTED_ROWS = 200

export async function* listNotifications(
  ctx: Context,
  filter: InboxFilter,
  paging?: PagingOptions,
): Listing<Notification & { issueId: string | null }> {
  const recipient = (await ctx.api.users.me()).id
  for await (const page of ctx.api.notifications.list({ ...filter, recipient }, paging))
    yield { ...page, rows: page.rows.map((row) => ({ ...row, issueId: findIssueId(row) ?? null })) }
}

export async function countUnread(ctx: Context): Promise<number> {
  // The server's total is wrong if the server ignored the filter, so it is used only when there are too many rows to
  // count.
  const { total, problem } = await collect(listNotifications(ctx, UNREAD), COUNTED_ROWS)
  if (problem) throw createIncompleteListError('notifications', problem)
  return total ?? (await collectAll(listNotifications(ctx, UNREAD), 'notifications')).length
}

export async function findNotifications(ctx: Context, ids: readonly string[]): Promise<Notification[]> {
  const missing = new Set(ids)
  const found = new Map<string, Notification>()
  for await (const { rows, end } of listNotifications(ctx, {})) {
    for (const row of rows) if (missing.delete(row.id)) found.set(row.id, row)
    if (missing.size === 0) return [...found.values()]
    if (end && !end.complete) throw createIncompleteListError('notifications', end.problem)
  }
  throw createUnknownIdError('notification', [...missing].join(', '))
}

/**
 * Reads the notifications that are not in `seen`. The first page is enough when it reaches back past the newest seen
 * row. Otherwise the whole list is read, because rows with the same date can be lost between pages, and only a
 * complete reading detects that.
 */
async function readUnseen(ctx: Context, seen: ReadonlySet<string>): Promise<Notification[]> {
  const isSeen = ({ id }: Notification): boolean => seen.has(id)
  const unseen: Notification[] = []
  let isFirst = true
  for await (const { rows, end } of listNotifications(ctx, {})) {
    unseen.push(...rows.filter((row) => !isSeen(row)))
    if (end && !end.complete) throw createIncompleteListError('notifications', end.problem)
    const newestSeen = rows.find(isSeen)
    const last = rows.at(-1)
    if (isFirst && newestSeen && last && isSeen(last) && newestFirst(newestSeen, last) < 0) break
    isFirst = false
  }
  return unseen
}

/** Returns a poller that reports each new notification exactly once. */
export function createNotificationPoller(ctx: Context): ArrivalPoller<Notification> {
  const startedAt = ctx.now() - (ctx.now() % SECOND)
  const seen = new Set<string>()
  let polls = 0
  let isReady = false
  return async () => {
    polls++
    const unseen = await readUnseen(ctx, seen)
    for (const { id } of unseen) seen.add(id)
    // The first successful reading is not reported, except for rows that arrived while earlier polls were failing.
    const arrived = unseen.filter((row) => isReady || (polls > 1 && (parseTimestamp(row.createdAt) ?? 0) >= startedAt))
    isReady = true
    return { rows: arrived.sort(newestFirst).reverse() }
  }
}
