import { markAllRead, markAs } from '../../actions/inbox/notifications'
import type { NotificationState } from '../../api/vocabulary'
import { actionCommand, command, listCommand, type Command } from '../../cli/command'
import { texts, toggle } from '../../cli/input'
import { countUnread, findNotifications, inbox } from '../../core/inbox/notifications'
import { notificationColumns } from '../../present/inbox/notifications'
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

function markCommand(name: string, word: keyof typeof markAs): Command {
  return actionCommand({
    name,
    summary: `Mark notifications as ${word}`,
    examples: [`astra notifications ${name} 3 4`],
    inputs: { ids: texts('<id...>', 'Their ids; - reads them from stdin') },
    run: async (ctx, { ids }, perform) =>
      perform(markAs[word], { notifications: await findNotifications(ctx, await ctx.io.idsOf(ids)) }),
  })
}

const readAll = actionCommand({
  name: 'read-all',
  summary: 'Mark every notification as read',
  examples: ['astra notifications read-all'],
  run: (_, input, perform) => perform(markAllRead, input),
})

export const commands = [
  list,
  count,
  markCommand('read', 'read'),
  markCommand('unread', 'unread'),
  markCommand('pin', 'pinned'),
  readAll,
  open,
  watch,
]
