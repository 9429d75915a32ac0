import { useState, type ReactElement } from 'react'
import type { Notification } from '../../../api/inbox/notifications'
import { collectAll, incomplete } from '../../../api/listing'
import type { NotificationState } from '../../../api/vocabulary'
import { entryOf } from '../../../base/json'
import { plural } from '../../../base/text'
import { writeRefusal } from '../../../core/account/guards'
import { inboxTabs, notificationPath, unreadBadge } from '../../../core/inbox/notification-routing'
import { inbox, markAllRead, setNotificationState, UNREAD } from '../../../core/inbox/notifications'
import { noteSpans, noteText } from '../../../present/inbox/notifications'
import { bold, line, muted, toned } from '../../../present/kit/document'
import { relative } from '../../../present/kit/format'
import { clip, layout } from '../../../present/kit/layout'
import { useData, useRows } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { unreadQuery } from '../../queries'
import { tab } from '../../shell/header'
import { errorBlock, RETRY } from '../../status'
import type { Key } from '../../terminal/keyboard'
import { useKept, useUi } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Dialog, useClose, useDialogRoom } from '../../widgets/dialog'
import { START, useCursor } from '../../widgets/movement'
import { placeholders, spread } from '../../widgets/panel'

const DRAWER_KEYS = defineKeys('Dialogs', 'Notifications', {
  open: { keys: ['enter'], does: 'Mark it read and go to what it is about', hint: 'open' },
  toggle: {
    keys: ['space'],
    does: 'Mark it read, or unread again',
    hint: 'read/unread',
    writes: 'notifications.update',
  },
  readAll: { keys: ['A'], does: 'Mark all as read', hint: 'all read', writes: 'notifications.read-all' },
  tab: { keys: ['tab', 'right', 'shift-tab', 'left'], does: 'Go to the next tab, or the one before', hint: 'tabs' },
  refresh: { keys: ['ctrl-r'], does: 'Refresh' },
  close: { keys: ['esc', 'n', 'q'], does: 'Close it', hint: 'close' },
})

const MARKS = { open: toned('● ', 'accent'), pinned: toned('◆ ', 'warn') }

export function NotificationDrawer(): ReactElement {
  const { ctx, user, go, open, warn, busy, refresh, format, spell } = useUi()
  const close = useClose()
  const room = useDialogRoom(96)
  const tabs = inboxTabs(user)
  const [at, setAt] = useKept('inbox tab', tabs.length - 1)
  const position = useState(START)
  const { title, filter } = tabs[at] ?? { title: '', filter: {} }
  const unread = useData(unreadQuery).data
  const list = useRows(
    { key: ['inbox', title], load: (_, paging) => inbox(ctx, filter, paging) },
    position[0].index + 2 * room.height,
  )
  const problem = list.error ?? (list.end && !list.end.complete && incomplete('notifications', list.end.problem))
  const ending = list.rows.length === 0 ? 'No notifications here.' : 'You have seen them all.'
  const below = layout(
    problem ? [errorBlock(problem, spell, RETRY)] : [line(muted(list.end ? `    ${ending}` : ''))],
    room.width,
  )
  const height = Math.max(1, room.height - 2 - below.length)
  const { row, top } = useCursor(list.rows, height, position)

  const mark = (one: Notification, state: NotificationState): Promise<unknown> =>
    busy('Saving', () => setNotificationState(ctx, one.id, state)).finally(refresh)
  const follow = async (one: Notification): Promise<void> => {
    const path = notificationPath(one)
    if (path) {
      close()
      go(path)
    }
    if (one.state === 'open' && !writeRefusal(ctx, user, 'notifications.update')) await mark(one, 'closed')
    if (!path) warn(`This one leads to no page: ${noteText(one)}`)
  }
  const readAll = (): void =>
    open(
      <Confirm
        title="Mark all read"
        question={`Mark ${unread === undefined ? 'all' : plural(unread, 'notification')} as read, in every tab?`}
        onYes={async () => {
          await markAllRead(ctx, await collectAll(inbox(ctx, UNREAD), 'notifications'))
          return 'All are marked as read.'
        }}
      />,
    )
  const turn = ({ name }: Key): void => {
    setAt(() => (at + tabs.length + (name === 'tab' || name === 'right' ? 1 : -1)) % tabs.length)
    position[1](START)
  }
  useKeys(DRAWER_KEYS, {
    open: row && (() => follow(row)),
    toggle: row && (() => mark(row, row.state === 'closed' ? 'open' : 'closed')),
    readAll: unread === 0 ? 'Nothing is unread.' : readAll,
    tab: turn,
    refresh,
    close,
  })

  const rows = list.rows.slice(top, top + height).map((one) => {
    const note = one.state === 'closed' && one !== row ? [muted(noteText(one))] : noteSpans(one)
    const start = [bold(one === row ? '▸ ' : '  ', 'accent'), entryOf(MARKS, one.state) ?? '  ']
    return spread([...start, ...note], [muted(relative(one.createdAt, format()))], room.width)
  })
  const heading = clip(
    tabs.map((entry, index) => tab(entry.title, index === at)),
    room.width,
  )
  const body = list.loading ? placeholders(height, room.width) : rows
  const atEnd = problem || top + height >= list.rows.length
  const facts = [unread !== undefined && muted(`${unreadBadge(unread)} unread`)]
  return (
    <Dialog title="Notifications" facts={facts} room={room} lines={[heading, [], ...body, ...(atEnd ? below : [[]])]} />
  )
}
