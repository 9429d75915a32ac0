import type { Notification } from '../../api/inbox'
import { collectAll } from '../../api/listing'
import type { NotificationState } from '../../api/vocabulary'
import { asInfo } from '../../base/diagnostic'
import { orMissing } from '../../base/errors'
import { plural } from '../../base/text'
import { writeAndConfirm } from '../../core/confirm-write'
import type { Context } from '../../core/context'
import { listNotifications, UNREAD } from '../../core/inbox/notifications'
import { success } from '../../present/kit/document'
import { action, type Action, type ActionPlan } from '../action'
import { listFailedRows, inSteps, oneChange, type Changes } from '../plans'

async function setState({ api }: Context, before: Notification, state: NotificationState): Promise<Notification> {
  const { id } = before
  const changed = await writeAndConfirm({
    write: () => api.notifications.setState(id, state),
    read: () => orMissing(api.notifications.view(id)),
    shows: (row) => row?.state === state,
    wanted: { state },
    describe: (row) => `notification ${id} is ${row?.state ?? 'gone'}, not ${state}`,
  })
  return changed ?? before
}

type Marked = Changes<Notification>

function defineMarkAction(
  verb: string,
  state: NotificationState,
  word: string,
): Action<{ notifications: Notification[] }, Marked> {
  const counted = (rows: unknown[]): string => `${plural(rows.length, 'notification')} as ${word}`
  return {
    command: `notifications ${verb}`,
    writes: 'notifications.update',
    plan(ctx, { notifications }) {
      const steps = notifications.filter((row) => row.state !== state)
      const unchanged = notifications.filter((row) => row.state === state)
      if (steps.length === 0) return { data: { changed: [], unchanged, failed: [] }, text: [`Already ${word}.`] }
      return inSteps({
        title: `Mark ${counted(steps)}`,
        preview: {
          data: { changed: steps.map((row) => ({ ...row, to: state })), unchanged, failed: [] },
          text: [`${plural(steps.length, 'notification')} would be marked as ${word}.`],
        },
        steps,
        name: ({ id }) => `notification ${id}`,
        make: { each: (row) => setState(ctx, row, state) },
        repeatable: true,
        report(outcome) {
          const changed = outcome.done.map(({ result }) => result)
          return {
            data: { changed, unchanged, failed: listFailedRows(outcome, ({ id }) => ({ id })) },
            text: changed.length > 0 ? [success(`Marked ${counted(changed)}.`)] : [],
          }
        },
      })
    },
  }
}

export const markAs = {
  read: defineMarkAction('read', 'closed', 'read'),
  unread: defineMarkAction('unread', 'open', 'unread'),
  pinned: defineMarkAction('pin', 'pinned', 'pinned'),
}

export const markAllRead = action({
  command: 'notifications read-all',
  writes: 'notifications.read-all',
  async plan(ctx): Promise<ActionPlan<{ marked: number }>> {
    const unread = (): Promise<Notification[]> => collectAll(listNotifications(ctx, UNREAD), 'notifications')
    const ids = new Set((await unread()).map(({ id }) => id))
    const data = { marked: ids.size }
    const counted = plural(ids.size, 'notification')
    if (ids.size === 0) return { data, text: ['Nothing is unread.'] }
    return oneChange({
      title: `Mark ${counted} as read`,
      planned: data,
      would: `${counted} would be marked as read.`,
      repeatable: true,
      make: () =>
        writeAndConfirm({
          write: () => ctx.api.notifications.readAll(),
          // A notification that arrives during the write does not count as a failure.
          read: async () => (await unread()).filter(({ id }) => ids.has(id)),
          shows: (left) => left.length === 0,
          describe: (left) => `it still lists ${plural(left.length, 'notification')} as unread`,
        }),
      done: () => ({ data, text: [success(`Marked ${counted} as read.`)] }),
    })
  },
})

interface Opened {
  url: string
  notification: Notification
}

/** Opens a notification and marks it as read. A pinned notification stays pinned, and read-only mode marks nothing. */
export const openNotification = action({
  command: 'notifications open',
  plan(ctx, { url, notification }: Opened): ActionPlan<Opened> {
    const marks = notification.state === 'open' && !ctx.settings.readOnly
    return oneChange({
      title: 'Open a notification',
      planned: { url, notification },
      would: `${url} would open${marks ? ', and the notification be marked as read' : ''}.`,
      repeatable: true,
      make: async () => (marks ? setState(ctx, notification, 'closed') : notification),
      done: (now) => ({
        data: { url, notification: now },
        raw: url,
        diagnostics: asInfo(marks ? ['Marked as read.'] : []),
      }),
    })
  },
})
