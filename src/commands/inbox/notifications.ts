import { markAllRead, markAs, openNotification } from '../../actions/inbox/notifications'
import { NOTIFICATION_EVENTS, type NotificationState } from '../../api/vocabulary'
import { MINUTE } from '../../base/time'
import { actionCommand, command, listCommand, standaloneCommand, type Command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choices, required, text, texts, toggle } from '../../cli/input'
import { findNotificationPath } from '../../core/inbox/notification-routing'
import {
  countUnread,
  findNotifications,
  listNotifications,
  createNotificationPoller,
} from '../../core/inbox/notifications'
import { noteSpans, notificationColumns } from '../../present/inbox'
import { line, muted } from '../../present/kit/document'
import { formatCalendarDate } from '../../present/kit/format'
import { followInputs, printFeed, streamContext } from '../follow'
import { handToBrowser } from '../hand-over'

const open = actionCommand({
  name: 'open',
  summary: 'Open what a notification is about, and mark it as read',
  details: 'In a pipe, or where there is no browser, it prints the address. A pinned notification stays pinned.',
  examples: ['astra notifications open 11'],
  inputs: { id: required(text('<id>', 'Id of the notification')) },
  async run(ctx, { id }, perform) {
    const [notification] = await findNotifications(ctx, [await ctx.io.readId(id)])
    if (!notification) throw new Error('a notification was neither found nor reported missing')
    const url = ctx.settings.dashboardUrl + (findNotificationPath(notification) ?? '/')
    return handToBrowser(ctx, await perform(openNotification, { url, notification }))
  },
})

const watch = standaloneCommand({
  name: 'watch',
  summary: 'Print new notifications as they arrive, until Ctrl-C',
  details:
    'In a pipe it prints one JSON record per line. It continues after an outage, and never prints a notification twice.',
  examples: ['astra notifications watch', 'astra notifications watch --interval 30s --jq .event'],
  inputs: followInputs('2m'),
  async run(run, { interval = 2 * MINUTE, limit }) {
    await printFeed(run, createNotificationPoller(await streamContext(run)), {
      noun: 'notifications',
      interval,
      limit,
      show: (notification) => ({
        data: notification,
        text: ({ now }) => [
          line(
            muted(`${notification.id}  ${formatCalendarDate(notification.createdAt, { now })}  `),
            ...noteSpans(notification),
          ),
        ],
      }),
    })
    return EXIT.ok
  },
})

const shortEvents = choices(
  '--event <a,b>',
  'Only these events',
  NOTIFICATION_EVENTS.map((event) => event.replace('vapt_', '')),
)
/** The events are accepted with or without the prefix that they have in JSON. */
const event: typeof shortEvents = {
  ...shortEvents,
  read: (typed) =>
    shortEvents.read(typed.map((value) => value.replace(/\bvapt_/gi, '')))?.map((name) => `vapt_${name}`),
}

const list = listCommand({
  name: 'list',
  summary: 'List notifications',
  examples: ['astra notifications list --unread', 'astra notifications list --event comment_added,issue_state_changed'],
  inputs: {
    unread: toggle('--unread', 'Only unread notifications'),
    pinned: toggle('--pinned', 'Only pinned notifications'),
    todo: toggle('--todo', 'Only notifications that need action'),
    event,
  },
  noun: 'notifications',
  columns: notificationColumns,
  web: () => '/',
  load(ctx, { unread, pinned, todo, event }) {
    const states: NotificationState[] = [...(unread ? ['open' as const] : []), ...(pinned ? ['pinned' as const] : [])]
    const state = states.length > 0 ? states : undefined
    return listNotifications(ctx, { state, notificationType: todo ? 'todo' : undefined, event })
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
      perform(markAs[word], { notifications: await findNotifications(ctx, await ctx.io.readIds(ids)) }),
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
