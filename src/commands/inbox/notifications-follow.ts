import { openNotification } from '../../actions/inbox/notifications'
import { MINUTE } from '../../base/time'
import { actionCommand, standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { required, text } from '../../cli/input'
import { notificationFeed } from '../../core/inbox/notification-watch'
import { findNotifications } from '../../core/inbox/notifications'
import { noteSpans } from '../../present/inbox/notifications'
import { line, muted } from '../../present/kit/document'
import { calendar } from '../../present/kit/format'
import { followInputs, printFeed, streamContext } from '../follow'
import { handToBrowser } from '../hand-over'

export const open = actionCommand({
  name: 'open',
  summary: 'Open what a notification is about, and mark it as read',
  details: 'In a pipe, or where there is no browser, it prints the address. A pinned one stays pinned.',
  examples: ['astra notifications open 11'],
  inputs: { id: required(text('<id>', 'Its id')) },
  async run(ctx, { id }, perform) {
    const { notificationPath } = await import('../../core/inbox/notification-routing')
    const [notification] = await findNotifications(ctx, [await ctx.io.idOf(id)])
    if (!notification) throw new Error('a notification was neither found nor reported missing')
    const url = ctx.settings.dashboardUrl + (notificationPath(notification) ?? '/')
    return handToBrowser(ctx, await perform(openNotification, { url, notification }))
  },
})

export const watch = standaloneCommand({
  name: 'watch',
  summary: 'Print new notifications as they arrive, until Ctrl-C',
  details: 'In a pipe it prints one JSON record a line. It waits out an outage, and prints none twice.',
  examples: ['astra notifications watch', 'astra notifications watch --interval 30s --jq .event'],
  inputs: followInputs('2m'),
  async run(run, { interval = 2 * MINUTE, limit }) {
    await printFeed(run, notificationFeed(await streamContext(run)), {
      noun: 'notifications',
      interval,
      limit,
      show: (notification) => ({
        data: notification,
        text: ({ now }) => [
          line(muted(`${notification.id}  ${calendar(notification.createdAt, { now })}  `), ...noteSpans(notification)),
        ],
      }),
    })
    return EXIT.ok
  },
})
