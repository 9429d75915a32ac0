import { astra } from '../../base/advice'
import { quoteForShell, detectShell } from '../../base/shell'
import { escapeControls } from '../../base/text'
import { formatCommandLine } from '../../present/kit/next-steps'
import { defineKeys, useKeys } from '../keys'
import { useUi } from '../ui'

const SUBJECT_KEYS = defineKeys('Lists and pages', 'Sharing', {
  browse: { keys: ['o'], does: 'Open it in the browser', command: 'browser' },
  copyId: { keys: ['y'], does: 'Copy the id, or the ids of the marked rows', command: 'copy-id' },
  copyCommand: { keys: ['Y'], does: 'Copy the equivalent astra command', command: 'copy-command' },
})

export interface Copied {
  command: readonly string[]
  /** The filters and sort that the screen applies but the command cannot express. */
  leftOut: readonly string[]
}

/** Describes what a screen shows, for the keys that copy it or open it in the browser. */
export interface ScreenSubject {
  ids: readonly string[]
  /** The arguments of the `astra` command that shows the same data. */
  command: readonly string[] | (() => Copied)
  /** The dashboard path to open, if it differs from the screen's own path. */
  web?: string | undefined
}

export function useSubject({ ids, command: given, web }: ScreenSubject): void {
  const { ctx, controls, place, browse, say, warn } = useUi()
  const copy = (text: string): void => {
    // The text is escaped, because it comes from the server and will be pasted into a shell.
    controls.copy(escapeControls(text))
    say(`Copied: ${text}`)
  }
  useKeys(SUBJECT_KEYS, {
    browse: () => browse(web ?? place.path),
    copyId:
      ids.length > 0
        ? () => copy(ids.map((id) => quoteForShell(id, detectShell(ctx.env))).join(' '))
        : 'There is no id here to copy.',
    copyCommand() {
      const { command, leftOut } = typeof given === 'function' ? given() : { command: given, leftOut: [] }
      const text = formatCommandLine(astra('', ...command), ctx)
      copy(text)
      if (leftOut.length > 0) warn(`Copied without ${leftOut.join(' ')}, which the command cannot express: ${text}`)
    },
  })
}
