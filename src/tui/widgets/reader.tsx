import type { ReactElement } from 'react'
import type { Block } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { useScroll } from './movement'

const READER_KEYS = defineKeys('Dialogs', 'Help and other text', {
  close: { keys: ['esc', 'q', 'enter', '?'], does: 'Close it', hint: 'close' },
})

/** Text in a dialog, which scrolls if it has to. */
export function Reader({ title, blocks, width }: { title: string; blocks: Block[]; width?: number }): ReactElement {
  const room = useDialogRoom(width)
  useKeys(READER_KEYS, { close: useClose() })
  const { lines, where } = useScroll(layout(blocks, room.width), room.height)
  return <Dialog title={title} facts={[where]} room={room} lines={lines} />
}
