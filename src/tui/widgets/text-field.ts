// Edits and draws the text fields of filters, pickers and forms.
import { escapeControls } from '../../base/text'
import { muted } from '../../present/kit/document'
import { clip } from '../../present/kit/layout'
import { splitGraphemes, measureWidth } from '../../present/kit/width'
import type { Key } from '../terminal/keyboard'
import type { Cell } from './lines'

export interface TextFieldState {
  text: string
  caret: number
}

export function createFieldState(text: string): TextFieldState {
  return { text, caret: text.length }
}

/** No grapheme is longer than this, so an edit examines only this many characters on each side of the caret. */
const NEAR = 64

function sanitizePaste(pasted: string, multiline: boolean): string {
  const text = pasted.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]/gu, '')
  return multiline ? text : text.replace(/^\n+|(?<!\n)\n+$/g, '').replace(/[\n\t]+/g, ' ')
}

const EDITING_KEYS = 'space backspace delete left right home end ctrl-a ctrl-e ctrl-k ctrl-u ctrl-w'.split(' ')

/** Returns whether a text field needs the key with this name, to type or to edit. */
export function isTextKey(name: string, multiline: boolean): boolean {
  return [...name].length === 1 || EDITING_KEYS.includes(name) || (multiline && name === 'enter')
}

/** Applies a key to the text. If the key does not edit, the same object is returned. */
export function applyEditKey(state: TextFieldState, key: Key, multiline: boolean = false): TextFieldState {
  const { text, caret } = state
  const before = text.slice(0, caret)
  const after = text.slice(caret)
  const back = splitGraphemes(before.slice(-NEAR)).at(-1)?.length ?? 0
  const ahead = splitGraphemes(after.slice(0, NEAR))[0]?.length ?? 0
  const lineStart = before.lastIndexOf('\n') + 1
  const endOfLine = (from: number): number => (text.includes('\n', from) ? text.indexOf('\n', from) : text.length)
  const replace = (from: number, to: number, put: string = ''): TextFieldState => ({
    text: text.slice(0, from) + put + text.slice(to),
    caret: from + put.length,
  })
  const toLine = (start: number): TextFieldState => {
    const column = splitGraphemes(before.slice(lineStart)).length
    const passed = splitGraphemes(text.slice(start, endOfLine(start))).slice(0, column)
    return { text, caret: start + passed.join('').length }
  }

  if (key.text !== undefined) return replace(caret, caret, sanitizePaste(key.text, multiline))
  switch (key.name) {
    case 'backspace':
      return replace(caret - back, caret)
    case 'delete':
      return replace(caret, caret + ahead)
    case 'ctrl-w':
      // Without the lookbehind, the search would take quadratic time on a long word.
      return replace(before.trimEnd().search(/(?<!\S)\S*$/), caret)
    case 'ctrl-u':
      return replace(lineStart, caret)
    case 'ctrl-k':
      return replace(caret, endOfLine(caret))
    case 'left':
      return { text, caret: caret - back }
    case 'right':
      return { text, caret: caret + ahead }
    case 'home':
    case 'ctrl-a':
      return { text, caret: lineStart }
    case 'end':
    case 'ctrl-e':
      return { text, caret: endOfLine(caret) }
    case 'up':
      return lineStart === 0 ? state : toLine(text.slice(0, lineStart - 1).lastIndexOf('\n') + 1)
    case 'down':
      return endOfLine(caret) === text.length ? state : toLine(endOfLine(caret) + 1)
    default:
      return state
  }
}

export interface FieldStyle {
  width: number
  focused: boolean
  placeholder?: string | undefined
  secret?: boolean | undefined
}

/** Returns one cell for each character near the caret, plus a final cell for a caret at the end of the text. */
function splitIntoCells(
  { text, caret }: TextFieldState,
  reach: number,
  { focused, secret }: FieldStyle,
): (Cell & { ends?: boolean })[] {
  const before = splitGraphemes(text.slice(Math.max(0, caret - reach), caret))
  return [...before, ...splitGraphemes(text.slice(caret, caret + reach)), '\n'].map((char, index) => ({
    text: char === '\n' || char === '\t' ? ' ' : secret ? '•' : escapeControls(char),
    ends: char === '\n',
    caret: focused && index === before.length,
  }))
}

function emptyLine({ focused, placeholder = '', width }: FieldStyle): Cell[] {
  return [...(focused ? [{ text: ' ', caret: true }] : []), ...clip([muted(placeholder)], width - 1)]
}

/** Draws a one-line field, scrolled horizontally to keep the caret visible. */
export function renderFieldLine(state: TextFieldState, look: FieldStyle): Cell[] {
  if (state.text === '') return emptyLine(look)
  const cells = splitIntoCells(look.focused ? state : { ...state, caret: 0 }, look.width * 8, look)
  const caret = cells.findIndex((cell) => cell.caret)
  const line: Cell[] = []
  let room = look.width
  const fits = (cell: Cell): boolean => (room -= measureWidth(cell.text)) >= 0
  for (const cell of cells.slice(0, caret + 1).reverse()) if (fits(cell)) line.unshift(cell)
  for (const cell of cells.slice(caret + 1)) if (fits(cell)) line.push(cell)
  return line
}

/** Draws a multiline field as exactly `height` lines, wrapped at spaces and scrolled to the caret. */
export function renderTextAreaLines(state: TextFieldState, look: FieldStyle, height: number): Cell[][] {
  let line: Cell[] = []
  const lines = state.text === '' ? [emptyLine(look)] : [line]
  let used = 0
  for (const cell of state.text === '' ? [] : splitIntoCells(state, 4000, look)) {
    if (used + measureWidth(cell.text) > look.width) {
      const space = line.findLastIndex(({ text }) => text === ' ')
      lines.push((line = space > line.length / 2 ? line.splice(space + 1) : []))
      used = line.reduce((sum, { text }) => sum + measureWidth(text), 0)
    }
    line.push(cell)
    used += measureWidth(cell.text)
    if (!cell.ends) continue
    lines.push((line = []))
    used = 0
  }
  const top = Math.max(0, lines.findIndex((cells) => cells.some((cell) => cell.caret)) - height + 1)
  return Array.from({ length: height }, (_, row) => lines[top + row] ?? [])
}
