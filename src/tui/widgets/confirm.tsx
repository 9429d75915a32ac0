import type { ReactElement } from 'react'
import { bold, line, type Block } from '../../present/kit/document'
import { layout } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import { formatKeyName } from '../keys/mentions'
import { errorBlock } from '../shell/message-line'
import type { Key } from '../terminal/keyboard'
import { useApp } from '../ui'
import { Dialog, useClose, useDialogRoom } from './dialog'
import { useScroll } from './movement'
import { useTask, type Work } from './task'

const CONFIRM_KEYS = defineKeys('Dialogs', 'Questions', {
  yes: { keys: ['y'], does: 'Go ahead. A paste never does', hint: 'yes' },
  no: {
    keys: ['esc', 'n', 'q'],
    does: 'Leave things as they are. During a change, drop what has not been sent',
    hint: 'no',
  },
})

export const STILL_WORKING = 'Still working. Ctrl-C quits without waiting.'

/** Explains why a key was ignored. Without bracketed paste, keys that arrive together may be pasted text. */
export function explainIgnoredKey({ name }: Key): string {
  return `That ${formatKeyName(name.replace('pasted-', ''))} came together with other keys, as a paste would. Press it again to go ahead.`
}

interface Props {
  title: string
  /** Describes what will happen if the user agrees. */
  body?: Block[]
  question: string
  onYes: Work
}

/** Asks for confirmation before a write. If the write fails, the dialog stays open and shows the error. */
export function Confirm({ title, body = [], question, onYes }: Props): ReactElement {
  const { warn, formatAdvice, stop } = useApp()
  const close = useClose()
  const room = useDialogRoom()
  const task = useTask()
  const yes = async (key: Key): Promise<void> => {
    if (key.burst) warn(explainIgnoredKey(key))
    else if (await task.run(onYes)) close()
  }
  useKeys(CONFIRM_KEYS, task.running ? { yes: STILL_WORKING, no: stop } : { yes, no: close })

  const failure = task.error ? ['', errorBlock(task.error, formatAdvice, 'Press y to try again.')] : []
  const asked = layout([...(body.length > 0 ? [''] : []), line(bold(question)), ...failure], room.width)
  const { lines, where } = useScroll(layout(body, room.width), Math.max(1, room.height - asked.length))
  return <Dialog title={title} facts={[where]} room={room} lines={[...lines, ...asked]} />
}
