import { spawn } from 'node:child_process'
import type { Readable } from 'node:stream'
import { editText } from '../../base/programs'
import type { ColourTheme } from '../theme'
import { Display, type Screen } from './display'
import type { ScreenPoint } from './surfaces'

// A process that is killed or runs out of memory runs no exit handler, so a watchdog process restores the terminal.

// `read` returns when astra's end of the pipe closes. If the shell has already restored the terminal modes, the script
// leaves them alone.
const SCRIPT = `trap '' HUP INT QUIT TERM TTOU
read -r _
exec <&1
case "$(stty -a)" in *-isig*) stty isig icanon iexten echo icrnl ixon brkint ;; esac
printf '%s\\n' "$1"`

/**
 * Starts a process that ends raw mode and writes `exitText` if astra dies. Returns a function that stops the process.
 */
function startWatchdog(terminal: object, exitText: string): () => void {
  if (process.platform === 'win32' || !('fd' in terminal) || typeof terminal.fd !== 'number') return () => undefined
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'astra-watchdog', exitText], {
    stdio: ['pipe', terminal.fd, 'ignore'],
    env: { PATH: process.env.PATH },
  })
  // Errors are ignored, because the interface works without the watchdog.
  watchdog.on('error', () => undefined).unref()
  return () => void watchdog.kill('SIGKILL')
}

export type TerminalInput = Readable & { setRawMode?: (raw: boolean) => unknown }

/** The terminal features that the interface uses apart from drawing. */
export interface TerminalControls {
  colour: boolean
  theme: ColourTheme
  /** Sets the function that says where the cursor belongs after each frame. */
  trackCaret(findCaret: () => ScreenPoint | undefined): void
  copy(text: string): void
  /** Opens the text in the user's editor, and returns the saved text. */
  edit(text: string): string
  /** Suspends the process, as Ctrl-Z does. */
  suspend(): void
}

// Switches to the alternate screen, hides the cursor, turns off line wrapping and turns on bracketed paste.
const ENTER_MODES = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h'
const RESTORE_MODES = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l'
// Turns on reports of mouse buttons and the wheel, in SGR format.
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h'
const MOUSE_OFF = '\x1b[?1006l\x1b[?1000l'
const DIED = 'astra was killed, or ran out of memory.'

/** Takes over the terminal, and restores it however the program ends. */
export class Terminal implements TerminalControls {
  readonly display: Display
  readonly colour: boolean
  readonly theme: ColourTheme
  private readonly hasMouse: boolean
  private taken = false
  private stopWatchdog: (() => void) | undefined

  constructor(
    private readonly stdin: TerminalInput,
    private readonly stdout: Screen,
    private readonly env: NodeJS.ProcessEnv,
    options: { colour: boolean; theme: ColourTheme; mouse: boolean },
  ) {
    this.colour = options.colour
    this.theme = options.theme
    this.hasMouse = options.mouse
    this.display = new Display(stdout, options.theme.page)
  }

  trackCaret(findCaret: () => ScreenPoint | undefined): void {
    this.display.findCaret = findCaret
  }

  async during(work: () => Promise<void>): Promise<void> {
    const restore = (): void => this.hold(false)
    const resized = (): void => this.display.handleResize()
    // The monitor runs before Node prints a crash. Otherwise the crash report would vanish with the alternate screen.
    process.on('uncaughtExceptionMonitor', restore).on('exit', restore)
    this.stdout.on('resize', resized)
    this.hold(true)
    try {
      await work()
    } finally {
      restore()
      this.stdout.off('resize', resized)
      process.off('uncaughtExceptionMonitor', restore).off('exit', restore)
    }
  }

  copy(text: string): void {
    this.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`)
  }

  edit(text: string): string {
    return this.lend(() => editText(text, this.env))
  }

  suspend(): void {
    // The signal goes to the whole process group, because under npx the shell waits for astra's parent process.
    if (process.platform !== 'win32') this.lend(() => process.kill(0, 'SIGTSTP'))
  }

  private lend<T>(work: () => T): T {
    this.hold(false)
    try {
      return work()
    } finally {
      this.hold(true)
      this.display.handleResize()
    }
  }

  private hold(taken: boolean): void {
    if (this.taken === taken) return
    this.taken = taken
    const enter = ENTER_MODES + (this.hasMouse ? MOUSE_ON : '')
    const restore = (this.hasMouse ? MOUSE_OFF : '') + RESTORE_MODES
    if (taken) this.stopWatchdog = startWatchdog(this.stdout, restore + DIED)
    this.display.setEnabled(taken)
    this.stdout.write(taken ? enter : restore)
    this.stdin.setRawMode?.(taken)
    if (taken) this.stdin.resume()
    else {
      this.stdin.pause()
      this.stopWatchdog?.()
    }
  }
}
