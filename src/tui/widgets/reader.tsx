import type { ReactElement } from 'react'
import type { Block } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { useScroll } from './movement'
import { useSearch } from './text-search'

const READER_KEYS = defineKeys('Dialogs', 'Help and other text', {
  close: { keys: ['esc', 'q', 'enter', '?'], does: 'Close it', hint: 'close' },
})

interface Props {
  title: string
  /** As a function, it gives the blocks that fit a search. */
  blocks: Block[] | ((search: string) => Block[])
  width?: number
}

/** Text in a dialog, which scrolls if it has to. */
export function Reader({ title, blocks, width }: Props): ReactElement {
  const room = useDialogRoom(width)
  useKeys(READER_KEYS, { close: useClose() })
  const { text, prompt } = useSearch(room.width, typeof blocks === 'function' && 'filters')
  const all = layout(typeof blocks === 'function' ? blocks(text) : blocks, room.width)
  const { lines, where } = useScroll(all, room.height - prompt.length)
  return <Dialog title={title} facts={[where]} room={room} lines={[...prompt, ...lines]} />
}
