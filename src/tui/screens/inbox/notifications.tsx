import { useState, type ReactElement } from 'react'
import { markAllRead, markAs } from '../../../actions/inbox/notifications'
import type { Notification } from '../../../api/inbox'
import { entryOf } from '../../../base/json'
import { inboxTabs, findNotificationPath, unreadBadge } from '../../../core/inbox/notification-routing'
import { listNotifications } from '../../../core/inbox/notifications'
import { noteSpans, noteText } from '../../../present/inbox'
import { bold, line, muted } from '../../../present/kit/document'
import { formatRelativeDate } from '../../../present/kit/format'
import { clip, layout } from '../../../present/kit/layout'
import { findListError, useData, useRows } from '../../data'
import { explainAccountRefusal, defineKeys, useKeys } from '../../keys'
import { unreadQuery } from '../../queries'
import { tab } from '../../shell/header'
import { errorBlock, RETRY } from '../../shell/message-line'
import { useRemembered, useUi } from '../../ui'
import { Dialog, useClose, useDialogRoom } from '../../widgets/dialog'
import { makeClickable } from '../../widgets/lines'
import { START, useCursor } from '../../widgets/movement'
import { placeholders, spread } from '../../widgets/panel'
import { perform, createActionHandler } from '../../widgets/perform'

const DRAWER_KEYS = defineKeys('Dialogs', 'Notifications', {
  open: { keys: ['enter'], does: 'Mark it read and go to what it is about', hint: 'open' },
  toggle: {
    keys: ['space'],
    does: 'Mark it read, or unread again',
    hint: 'read/unread',
    action: markAs.read,
  },
  readAll: { keys: ['A'], does: 'Mark all as read', hint: 'all read', action: markAllRead },
  nextTab: { keys: ['tab', 'right'], does: 'Go to the next tab', hint: 'tabs' },
  previousTab: { keys: ['shift-tab', 'left'], does: 'Go to the previous tab' },
  refresh: { keys: ['ctrl-r'], does: 'Refresh' },
  close: { keys: ['esc', 'n', 'q'], does: 'Close it', hint: 'close' },
})

const MARKS = { open: bold('● '), pinned: bold('◆ ') }

export function NotificationDrawer(): ReactElement {
  const ui = useUi()
  const { ctx, user, go, warn, busy, refresh, format, formatAdvice } = ui
  const close = useClose()
  const room = useDialogRoom(96)
  const tabs = inboxTabs(user)
  const [at, setAt] = useRemembered('inbox tab', tabs.length - 1)
  const position = useState(START)
  const { title, filter } = tabs[at] ?? { title: '', filter: {} }
  const unread = useData(unreadQuery).data
  const list = useRows(
    { key: ['inbox', title], load: (_, paging) => listNotifications(ctx, filter, paging) },
    position[0].index + 2 * room.height,
  )
  const problem = findListError(list, 'notifications')
  const ending = list.rows.length === 0 ? 'No notifications here.' : 'You have seen them all.'
  const below = layout(
    problem ? [errorBlock(problem, formatAdvice, RETRY)] : [line(muted(list.end ? `    ${ending}` : ''))],
    room.width,
  )
  const height = Math.max(1, room.height - 2 - below.length)
  const { row, top, moveTo } = useCursor(list.rows, height, position)

  const follow = async (notification: Notification): Promise<void> => {
    const path = findNotificationPath(notification)
    if (path) {
      close()
      go(path)
    }
    if (notification.state === 'open' && !explainAccountRefusal(ui, markAs.read))
      await busy('Saving', (running) => perform(ui, running, markAs.read, { notifications: [notification] })).finally(
        refresh,
      )
    if (!path) warn(`This notification has no page: ${noteText(notification)}`)
  }
  const openTab = (index: number): void => {
    setAt(() => index)
    position[1](START)
  }
  const turn = (by: number): void => openTab((at + tabs.length + by) % tabs.length)
  useKeys(DRAWER_KEYS, {
    open: row && (() => follow(row)),
    toggle:
      row && createActionHandler(ui, row.state === 'closed' ? markAs.unread : markAs.read, { notifications: [row] }),
    readAll: unread === 0 ? 'Nothing is unread.' : createActionHandler(ui, markAllRead, {}, { ask: true }),
    nextTab: () => turn(1),
    previousTab: () => turn(-1),
    refresh,
    close,
  })

  const rows = list.rows.slice(top, top + height).map((notification, index) => {
    const note =
      notification.state === 'closed' && notification !== row
        ? [muted(noteText(notification))]
        : noteSpans(notification)
    const start = [bold(notification === row ? '▸ ' : '  ', 'accent'), entryOf(MARKS, notification.state) ?? '  ']
    const cells = spread([...start, ...note], [muted(formatRelativeDate(notification.createdAt, format()))], room.width)
    return makeClickable(cells, () => moveTo(top + index))
  })
  const heading = clip(
    tabs.map((entry, index) => tab(entry.title, index === at, () => openTab(index))),
    room.width,
  )
  const body = list.loading ? placeholders(height, room.width) : rows
  const atEnd = problem || top + height >= list.rows.length
  const facts = [unread !== undefined && muted(`${unreadBadge(unread)} unread`)]
  return (
    <Dialog title="Notifications" facts={facts} room={room} lines={[heading, [], ...body, ...(atEnd ? below : [[]])]} />
  )
}
