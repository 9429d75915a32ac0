import type { Notification } from '../../api/inbox/notifications'
import { incomplete } from '../../api/listing'
import { hasCode, type AstraError } from '../../base/errors'
import { newestFirst, SECOND, timeOf } from '../../base/time'
import type { Context } from '../context'
import { isPassing, poll } from '../poll'
import { inbox } from './notifications'

export type WatchEvent =
  | { kind: 'ready' | 'recovered' }
  | { kind: 'outage'; error: AstraError }
  | { kind: 'notification'; notification: Notification }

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

/** Each notification that arrives from now on, once, oldest first. Only an interrupt or a lasting failure ends it. */
export async function* watchNotifications(ctx: Context, intervalMs: number): AsyncIterable<WatchEvent> {
  const startedAt = ctx.now() - (ctx.now() % SECOND)
  const seen = new Set<string>()
  let [isReady, isDown] = [false, false]
  const mayPass = (error: unknown): error is AstraError => isPassing(error) || hasCode(error, 'incomplete')
  const read = (): Promise<Notification[]> => readUnseen(ctx, seen)
  for await (const look of poll(ctx, read, () => intervalMs, mayPass)) {
    if (look.failure) {
      if (!isDown) yield { kind: 'outage', error: look.failure }
      isDown = true
      continue
    }
    const unseen = look.seen
    for (const { id } of unseen) seen.add(id)
    // The first reading is history, but for what arrived while the server was down at the start.
    const arrived = unseen.filter((row) => isReady || (isDown && (timeOf(row.createdAt) ?? 0) >= startedAt))
    if (!isReady || isDown) yield { kind: isReady ? 'recovered' : 'ready' }
    isReady = true
    isDown = false
    for (const notification of arrived.sort(newestFirst).reverse()) yield { kind: 'notification', notification }
  }
}
