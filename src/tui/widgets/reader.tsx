import { useEffect, useEffectEvent, useState, type ReactElement } from 'react'
import { runWithdrawable } from '../../api/http/withdrawal'
import { line, muted, type Block } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import { errorBlock } from '../shell/message-line'
import { useApp } from '../ui'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { useScroll } from './movement'
import { useSearch } from './text-search'

const READER_KEYS = defineKeys(
  'Dialogs',
  'Help and other text',
  {
    close: { keys: ['esc', 'q', 'enter', '?'], does: 'Close it', hint: 'close' },
  },
  { name: 'reader' },
)

interface Props {
  title: string
  /** The text to show. A function receives the search text and returns the matching blocks. */
  blocks: Block[] | ((search: string) => Block[])
  width?: number
}

/** A dialog that shows scrollable text. */
export function Reader({ title, blocks, width }: Props): ReactElement {
  const room = useDialogRoom(width)
  useKeys(READER_KEYS, { close: useClose() })
  const { text, prompt } = useSearch(room.width, typeof blocks === 'function' && 'filters')
  const all = layout(typeof blocks === 'function' ? blocks(text) : blocks, room.width)
  const { lines, where } = useScroll(all, room.height - prompt.length)
  return <Dialog title={title} facts={[where]} room={room} lines={[...prompt, ...lines]} />
}

/**
 * Shows a placeholder until a dialog's data has loaded. The placeholder opens immediately, so that keys typed ahead
 * cannot act on the page.
 */
export function Loading({ load }: { load: () => Promise<ReactElement> }): ReactElement {
  const { notice, formatAdvice } = useApp()
  const [shown, setShown] = useState(<Reader title="One moment" blocks={[line(muted('Loading…'))]} />)
  const start = useEffectEvent((signal: AbortSignal): void => {
    runWithdrawable(signal, load).then(setShown, (error: unknown) => {
      notice(error)
      setShown(<Reader title="Could not load" blocks={[errorBlock(error, formatAdvice)]} />)
    })
  })
  useEffect(() => {
    const closed = new AbortController()
    start(closed.signal)
    return () => closed.abort()
  }, [])
  return shown
}
