// Parses terminal input. Ink's input hook cannot tell a paste from typing, and a paste must never trigger a key
// binding.
import { entryOf } from '../../base/json'
import { splitGraphemes } from '../../present/kit/width'
import type { ScreenPoint } from './surfaces'

export interface Key {
  /**
   * The name used in key tables, such as `j`, `G`, `enter`, `ctrl-r` or `shift-tab`. A whole paste is named `paste`.
   */
  name: string
  /** The text that the key types into a field. */
  text?: string
  /** The key arrived together with other keys, so the user cannot have read the screen between them. */
  burst?: boolean
  /** The mouse position, for the events named `click`, `wheel-up` and `wheel-down`. */
  point?: ScreenPoint
}

const ESC = '\x1b'
const PASTE_START = `${ESC}[200~`
const PASTE_END = `${ESC}[201~`
/** How long to wait for the rest of an escape sequence before treating the input as the Esc key. */
const ESCAPE_MS = 25
/** How long to wait for a paste's end marker, so that a missing marker cannot block the keyboard. */
const PASTE_MS = 2000

const CONTROLS = { '\r': 'enter', '\n': 'enter', '\t': 'tab', '\x7f': 'backspace', '\b': 'backspace' }
const SEQUENCES = {
  ...{ A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', Z: 'shift-tab' },
  ...{ '1~': 'home', '7~': 'home', '4~': 'end', '8~': 'end', '3~': 'delete', '5~': 'pgup', '6~': 'pgdn' },
  ...{ P: 'f1', Q: 'f2', R: 'f3', S: 'f4', '11~': 'f1', '12~': 'f2', '13~': 'f3', '14~': 'f4' },
  ...{ '15~': 'f5', '17~': 'f6', '18~': 'f7', '19~': 'f8', '20~': 'f9', '21~': 'f10', '23~': 'f11', '24~': 'f12' },
}
const MOUSE_BUTTONS = { '0': 'click', '64': 'wheel-up', '65': 'wheel-down' }

/** Parses an escape sequence without its leading Esc. Unknown sequences and button releases give no key. */
function parseSequence(sequence: string): Key[] {
  const [, button, column, row] = /^\[<(\d+);(\d+);(\d+)M$/.exec(sequence) ?? []
  const event = button && entryOf(MOUSE_BUTTONS, button)
  if (event) return [{ name: event, point: { column: Number(column) - 1, row: Number(row) - 1 } }]
  const name = entryOf(SEQUENCES, sequence.slice(1).replace(/^1;\d+(?=[A-DFH])/, ''))
  return name ? [{ name }] : []
}

function parsePlainKey(char: string): Key {
  const control = entryOf(CONTROLS, char)
  if (control) return { name: control }
  if (char < ' ') return { name: `ctrl-${String.fromCharCode(char.charCodeAt(0) + 96)}` }
  return { name: char === ' ' ? 'space' : char, text: char }
}

/**
 * Detects a paste on a terminal without bracketed paste. Several different characters in one chunk count as a paste,
 * unless they start a command or a filter, because typing ahead on a slow link looks the same.
 */
function detectUnmarkedPaste(run: string): Key[] | undefined {
  const text = run.replace(/(\r\n|\r|\n)$/, '')
  if (/[^\P{Cc}\r\n\t]/u.test(text)) return undefined
  if (!/[\r\n]./.test(text) && (/^[:/]/.test(text) || new Set(text).size < 3)) return undefined
  return [{ name: 'paste', text }, ...(text === run ? [] : [{ name: 'pasted-enter' }])]
}

/** Converts terminal input to keys, regardless of how the input is split into chunks. */
export class Keyboard {
  private pending = ''
  private timer: NodeJS.Timeout | undefined

  constructor(private readonly onKey: (key: Key) => void) {}

  feed(chunk: string): void {
    this.pending += chunk
    this.drain(false)
  }

  stop(): void {
    clearTimeout(this.timer)
  }

  private drain(timedOut: boolean): void {
    this.stop()
    const keys: Key[] = []
    for (let next = this.take(timedOut); next; next = this.take(timedOut)) keys.push(...next)
    if (this.pending) {
      // After a busy period, Node runs timers before it reads input. A second timer lets pending input arrive first.
      const giveUp = (): void => void (this.timer = setTimeout(() => this.drain(true), 1))
      this.timer = setTimeout(giveUp, this.pending.startsWith(PASTE_START) ? PASTE_MS : ESCAPE_MS)
    }
    for (const key of keys) this.onKey(keys.length > 1 ? { ...key, burst: true } : key)
  }

  /** Removes and returns the first keys of the pending input. Returns undefined if the input is empty or incomplete. */
  private take(timedOut: boolean): Key[] | undefined {
    const text = this.pending
    const consume = (length: number, keys: Key[]): Key[] => ((this.pending = text.slice(length)), keys)
    if (text === '') return undefined
    if (!text.startsWith(ESC)) {
      const [run = ''] = text.split(ESC, 1)
      const typed = (): Key[] => splitGraphemes(run.replaceAll('\r\n', '\r')).map(parsePlainKey)
      return consume(run.length, detectUnmarkedPaste(run) ?? typed())
    }
    if (text.startsWith(PASTE_START)) {
      const end = text.indexOf(PASTE_END)
      if (end === -1 && !timedOut) return undefined
      // Pasted text can contain the end marker, to make the rest run as keys. So the whole chunk is treated as text.
      return consume(text.length, [{ name: 'paste', text: text.slice(PASTE_START.length).replaceAll(PASTE_END, '') }])
    }
    const rest = text.slice(1)
    // A terminal without SGR mouse reports sends three raw bytes after this prefix, which must not be read as keys.
    if (rest.startsWith('[M')) return rest.length < 5 && !timedOut ? undefined : consume(6, [])
    const sequence = /^(?:\[[0-?]*[ -/]*[@-~]|O[A-Z])/.exec(rest)?.[0]
    if (sequence) return consume(sequence.length + 1, parseSequence(sequence))
    return /^(\[[0-?]*|O)?$/.test(rest) && !timedOut ? undefined : consume(1, [{ name: 'esc' }])
  }
}
