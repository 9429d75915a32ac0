import { collectAll } from '../../api/listing'
import type { NotificationState } from '../../api/vocabulary'
import { plural } from '../../base/text'
import { changeReport, runWithProgress } from '../../cli/bulk'
import { command, listCommand, writeCommand, type Command } from '../../cli/command'
import { texts, toggle } from '../../cli/input'
import {
  countUnread,
  findNotifications,
  inbox,
  markAllRead,
  setNotificationState,
  UNREAD,
} from '../../core/inbox/notifications'
import { notificationColumns } from '../../present/inbox/notifications'
import { success } from '../../present/kit/document'
import { open, watch } from './notifications-follow'

const list = listCommand({
  name: 'list',
  summary: 'List notifications',
  examples: ['astra notifications list --unread'],
  inputs: {
    unread: toggle('--unread', 'Only unread ones'),
    pinned: toggle('--pinned', 'Only pinned ones'),
    todo: toggle('--todo', 'Only those that ask for action'),
  },
  noun: 'notifications',
  columns: notificationColumns,
  web: () => '/',
  load(ctx, { unread, pinned, todo }) {
    const states: NotificationState[] = [...(unread ? ['open' as const] : []), ...(pinned ? ['pinned' as const] : [])]
    return inbox(ctx, { state: states.length > 0 ? states : undefined, notificationType: todo ? 'todo' : undefined })
  },
})

const count = command({
  name: 'count',
  summary: 'Print the number of unread notifications',
  examples: ['astra notifications count'],
  async run(ctx) {
    const unread = await countUnread(ctx)
    return { data: { unread }, text: [String(unread)] }
  },
})

function markCommand(name: string, state: NotificationState, word: string): Command {
  return writeCommand({
    name,
    summary: `Mark notifications as ${word}`,
    examples: [`astra notifications ${name} 3 4`],
    inputs: { ids: texts('<id...>', 'Their ids; - reads them from stdin') },
    async plan(ctx, { ids }) {
      const all = await findNotifications(ctx, await ctx.io.idsOf(ids))
      const [toChange, unchanged] = [all.filter((row) => row.state !== state), all.filter((row) => row.state === state)]
      if (toChange.length === 0) return { data: { changed: [], unchanged, failed: [] }, text: [`Already ${word}.`] }
      return {
        route: 'notifications.update',
        preview: {
          data: { changed: toChange.map((row) => ({ ...row, to: state })), unchanged, failed: [] },
          text: [`${plural(toChange.length, 'notification')} would be marked as ${word}.`],
        },
        async apply() {
          const outcome = await runWithProgress(ctx, 'Marking', toChange, ({ id }) =>
            setNotificationState(ctx, id, state),
          )
          return {
            text:
              outcome.done.length > 0
                ? [success(`Marked ${plural(outcome.done.length, 'notification')} as ${word}.`)]
                : [],
            ...changeReport(
              outcome,
              unchanged,
              ({ id }) => ({ id }),
              ({ id }) => `notification ${id}`,
            ),
          }
        },
      }
    },
  })
}

const readAll = writeCommand({
  name: 'read-all',
  summary: 'Mark every notification as read',
  examples: ['astra notifications read-all'],
  async plan(ctx) {
    const unread = await collectAll(inbox(ctx, UNREAD), 'notifications')
    const [data, counted] = [{ marked: unread.length }, plural(unread.length, 'notification')]
    if (unread.length === 0) return { data, text: ['Nothing is unread.'] }
    return {
      route: 'notifications.read-all',
      preview: { data, text: [`${counted} would be marked as read.`] },
      async apply() {
        await markAllRead(ctx, unread)
        return { data, text: [success(`Marked ${counted} as read.`)] }
      },
    }
  },
})

export const commands = [
  list,
  count,
  markCommand('read', 'closed', 'read'),
  markCommand('unread', 'open', 'unread'),
  markCommand('pin', 'pinned', 'pinned'),
  readAll,
  open,
  watch,
]
