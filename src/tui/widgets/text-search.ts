// Implements text search in a page or a dialog.
import { useState } from 'react'
import { toned } from '../../present/kit/document'
import type { Line } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import type { Cell } from './lines'
import { applyEditKey, renderFieldLine, createFieldState } from './text-field'

const SEARCH_KEYS = defineKeys('Lists and pages', 'Search', {
  start: { keys: ['/'], does: 'Search the text', hint: 'search', minor: true, command: 'search' },
  next: { keys: ['enter'], does: 'Go to the next match', hint: 'next match' },
  clear: { keys: ['esc'], does: 'Clear the search', hint: 'clear' },
})

export const TYPING_KEYS = defineKeys(
  'Dialogs',
  'Typing a filter or a search',
  {
    keep: { keys: ['enter', 'pasted-enter', 'down', 'up'], does: 'Keep it, and stop typing', hint: 'keep' },
    drop: { keys: ['esc'], does: 'Drop it', hint: 'drop' },
  },
  { name: 'typing', field: 'line' },
)

export interface Search {
  /** The search text in lower case, or an empty string when there is no search. */
  text: string
  /** The number of times that the user has asked for the next match. */
  steps: number
  /** The search prompt's line, or no lines when there is no search. */
  prompt: Cell[][]
}

/** Binds the search keys. `finds` steps through the matches, `filters` hides other text, and false disables search. */
export function useSearch(width: number, kind: 'finds' | 'filters' | false): Search {
  const [{ field, typing, steps }, set] = useState({ field: createFieldState(''), typing: false, steps: 0 })
  const clear = (): void => set({ field: createFieldState(''), typing: false, steps: 0 })
  const text = field.text.trim().toLowerCase()
  useKeys(SEARCH_KEYS, {
    start: kind ? () => set({ field, typing: true, steps }) : undefined,
    next: text && kind === 'finds' ? () => set({ field, typing, steps: steps + 1 }) : undefined,
    clear: text ? clear : undefined,
  })
  useKeys(TYPING_KEYS, typing ? { keep: () => set({ field, typing: false, steps }), drop: clear } : undefined, {
    modal: true,
    onText: (key) => set({ field: applyEditKey(field, key), typing, steps: 0 }),
  })
  const look = { width: width - 2, focused: typing, placeholder: 'Words to look for' }
  return { text, steps, prompt: typing || text ? [[toned('/ ', 'accent'), ...renderFieldLine(field, look)]] : [] }
}

function normalize(text: string): string {
  return text.toLowerCase().replace(/\s+/g, '')
}

/** Returns the indexes of the lines where the text starts. Spaces are ignored, so that wrapped text is found. */
export function findMatchingLines(lines: readonly Line[], text: string): number[] {
  const wanted = normalize(text)
  if (wanted === '') return []
  const own = lines.map((line) => normalize(line.map((span) => span.text).join('')))
  return own.flatMap((line, index) => {
    const at = (line + (own[index + 1] ?? '').slice(0, wanted.length - 1)).indexOf(wanted)
    return at !== -1 && at < line.length ? [index] : []
  })
}

export function highlightMatches(line: Line, text: string): Cell[] {
  if (text === '') return line
  const pattern = new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i')
  return line.flatMap((span) =>
    span.text.split(pattern).map((part, at) => ({ ...span, text: part, match: at % 2 === 1 })),
  )
}
