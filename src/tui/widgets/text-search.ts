// Searching the text of a page or a dialog.
import { useState } from 'react'
import { toned } from '../../present/kit/document'
import type { Line } from '../../present/kit/layout'
import { defineKeys, useKeys } from '../keys'
import type { Cell } from './lines'
import { edited, fieldLine, typed } from './text-field'

const SEARCH_KEYS = defineKeys('Lists and pages', 'Searching a text', {
  search: { keys: ['/'], does: 'Search the text', hint: 'search', minor: true, command: 'search' },
  next: { keys: ['enter'], does: 'Go to the next match', hint: 'next match' },
  clear: { keys: ['esc'], does: 'Clear the search', hint: 'clear' },
})

const TYPING_KEYS = defineKeys('Lists and pages', 'Typing a search', {
  keep: { keys: ['enter', 'pasted-enter', 'down', 'up'], does: 'Keep the search', hint: 'keep' },
  drop: { keys: ['esc'], does: 'Drop the search', hint: 'drop' },
})

export interface Search {
  /** In lower case. Empty when nothing is searched for. */
  text: string
  /** How often the next match has been asked for. */
  steps: number
  /** The line that shows it, if there is a search. */
  prompt: Cell[][]
}

/** A search either finds its matches one by one, or filters the text. With false, there is none. */
export function useSearch(width: number, kind: 'finds' | 'filters' | false): Search {
  const [{ field, typing, steps }, set] = useState({ field: typed(''), typing: false, steps: 0 })
  const clear = (): void => set({ field: typed(''), typing: false, steps: 0 })
  const text = field.text.trim().toLowerCase()
  useKeys(SEARCH_KEYS, {
    search: kind ? () => set({ field, typing: true, steps }) : undefined,
    next: text && kind === 'finds' ? () => set({ field, typing, steps: steps + 1 }) : undefined,
    clear: text ? clear : undefined,
  })
  useKeys(TYPING_KEYS, typing ? { keep: () => set({ field, typing: false, steps }), drop: clear } : undefined, {
    modal: true,
    onText: (key) => set({ field: edited(field, key), typing, steps: 0 }),
  })
  const look = { width: width - 2, focused: typing, placeholder: 'Words to look for' }
  return { text, steps, prompt: typing || text ? [[toned('/ ', 'accent'), ...fieldLine(field, look)]] : [] }
}

function squeezed(text: string): string {
  return text.toLowerCase().replace(/\s+/g, '')
}

/** The lines on which the text starts. Spaces are ignored, so that it is found where it has been wrapped. */
export function linesWith(lines: readonly Line[], text: string): number[] {
  const wanted = squeezed(text)
  if (wanted === '') return []
  const own = lines.map((line) => squeezed(line.map((span) => span.text).join('')))
  return own.flatMap((line, index) => {
    const at = (line + (own[index + 1] ?? '').slice(0, wanted.length - 1)).indexOf(wanted)
    return at !== -1 && at < line.length ? [index] : []
  })
}

export function highlighted(line: Line, text: string): Cell[] {
  if (text === '') return line
  const pattern = new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i')
  return line.flatMap((span) =>
    span.text.split(pattern).map((part, at) => ({ ...span, text: part, caret: at % 2 === 1 })),
  )
}
