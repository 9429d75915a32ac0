import { openNotification } from '../../actions/inbox/notifications'
import { invalid } from '../../base/errors'
import { MINUTE } from '../../base/time'
import { actionCommand, standaloneCommand } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { count, duration, required, text } from '../../cli/input'
import { findNotifications } from '../../core/inbox/notifications'
import { noteSpans } from '../../present/inbox/notifications'
import { line, muted } from '../../present/kit/document'
import { calendar } from '../../present/kit/format'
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
  inputs: {
    interval: duration('--interval <duration>', 'How often to look (default: 2m)'),
    limit: count('-L, --limit <n>', 'Stop after this many'),
  },
  async run(run, { interval = 2 * MINUTE, limit = Infinity }) {
    const { io, flags } = run
    if (flags.format === 'csv') throw invalid('A stream cannot be CSV.', 'Use --format ndjson.')
    const [ctx, { watchNotifications }] = await Promise.all([
      run.context(),
      import('../../core/inbox/notification-watch'),
    ])
    const printer = io.isTerminal || flags.format || ctx.isJson ? run : run.withFormat('ndjson')
    let left = limit
    // A timer holds at most 24 days.
    for await (const event of watchNotifications(ctx, Math.min(interval, 24 * 60 * MINUTE))) {
      if (event.kind === 'notification') {
        const { notification } = event
        const heading = (now: number): string => `${notification.id}  ${calendar(notification.createdAt, { now })}  `
        await printer.finish({
          data: notification,
          text: ({ now }) => [line(muted(heading(now)), ...noteSpans(notification))],
        })
        if (--left === 0 || io.isClosed) break
      } else if (event.kind === 'outage') io.warn(`${event.error.message} Still watching.`)
      else io.notice(line(muted(event.kind === 'ready' ? 'Watching for new notifications.' : 'The server is back.')))
    }
    return EXIT.ok
  },
})
