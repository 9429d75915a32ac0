// Ink's own input hook cannot tell a paste from typing, and a paste must never fire a key.
import { entryOf } from '../../base/json'
import { graphemes } from '../../present/kit/width'

export interface Key {
  /** As the key tables write it: `j`, `G`, `enter`, `ctrl-r`, `shift-tab`. `paste` is a whole paste. */
  name: string
  /** What it would type into a field. */
  text?: string
  /** It arrived together with other keys, so nobody read the screen between them. */
  burst?: boolean
}

const ESC = '\x1b'
const PASTE_START = `${ESC}[200~`
const PASTE_END = `${ESC}[201~`
/** How long the rest of an escape sequence may take before the Esc key itself is meant. */
const ESCAPE_MS = 25
/** A paste whose end never comes must not swallow the keyboard. */
const PASTE_MS = 2000

const CONTROLS = { '\r': 'enter', '\n': 'enter', '\t': 'tab', '\x7f': 'backspace', '\b': 'backspace' }
const SEQUENCES = {
  ...{ A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', Z: 'shift-tab' },
  ...{ '1~': 'home', '7~': 'home', '4~': 'end', '8~': 'end', '3~': 'delete', '5~': 'pgup', '6~': 'pgdn' },
}

function plainKey(char: string): Key {
  const control = entryOf(CONTROLS, char)
  if (control) return { name: control }
  if (char < ' ') return { name: `ctrl-${String.fromCharCode(char.charCodeAt(0) + 96)}` }
  return { name: char === ' ' ? 'space' : char, text: char }
}

/**
 * Not every terminal marks its pastes. Several different characters at once are one, unless they start a command or
 * a filter, which is how typing ahead on a slow link looks.
 */
function unmarkedPaste(run: string): Key[] | undefined {
  const text = run.replace(/(\r\n|\r|\n)$/, '')
  if (/[^\P{Cc}\r\n\t]/u.test(text)) return undefined
  if (!/[\r\n]./.test(text) && (/^[:/]/.test(text) || new Set(text).size < 3)) return undefined
  return [{ name: 'paste', text }, ...(text === run ? [] : [{ name: 'pasted-enter' }])]
}

/** Turns what a terminal sends, however it is cut into chunks, into keys. */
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
      // After a busy spell timers run before input is read, so the rest gets one more turn to arrive.
      const giveUp = (): void => void (this.timer = setTimeout(() => this.drain(true), 1))
      this.timer = setTimeout(giveUp, this.pending.startsWith(PASTE_START) ? PASTE_MS : ESCAPE_MS)
    }
    for (const key of keys) this.onKey(keys.length > 1 ? { ...key, burst: true } : key)
  }

  /** The keys at the start of what is pending. Undefined when there are none, or more has to come first. */
  private take(timedOut: boolean): Key[] | undefined {
    const text = this.pending
    const consume = (length: number, keys: Key[]): Key[] => ((this.pending = text.slice(length)), keys)
    if (text === '') return undefined
    if (!text.startsWith(ESC)) {
      const [run = ''] = text.split(ESC, 1)
      const typed = (): Key[] => graphemes(run.replaceAll('\r\n', '\r')).map(plainKey)
      return consume(run.length, unmarkedPaste(run) ?? typed())
    }
    if (text.startsWith(PASTE_START)) {
      const end = text.indexOf(PASTE_END)
      if (end === -1 && !timedOut) return undefined
      // Copied text can hold the end mark itself, to get the rest run as keys. All that came with it is text too.
      return consume(text.length, [{ name: 'paste', text: text.slice(PASTE_START.length).replaceAll(PASTE_END, '') }])
    }
    const rest = text.slice(1)
    const sequence = /^(?:\[[0-?]*[ -/]*[@-~]|O[A-Z])/.exec(rest)?.[0]
    if (sequence) {
      const name = entryOf(SEQUENCES, sequence.slice(1).replace(/^1;\d+(?=[A-Z])/, ''))
      return consume(sequence.length + 1, name ? [{ name }] : [])
    }
    return /^(\[[0-?]*|O)?$/.test(rest) && !timedOut ? undefined : consume(1, [{ name: 'esc' }])
  }
}
