import { Writable } from 'node:stream'
import { splitGraphemes, ONE_CELL, measureWidth } from '../../present/kit/width'
import type { ColourTheme } from '../theme'
import type { ScreenPoint } from './surfaces'

export type Screen = Writable & { columns?: number; rows?: number }

const CSI = '\x1b['
/** Splitting a line with this pattern gives text at even indexes and style codes at odd indexes. */
const STYLE = new RegExp(`(${CSI.replace('[', '\\[')}[\\d;]+m)`)

/** Terminals disagree on the width of emoji, so the cursor is repositioned after each character of uncertain width. */
function pinColumns(line: string): string {
  let column = 1
  const pin = (text: string): string => {
    const certain = ONE_CELL.test(text)
    column += certain ? text.length : measureWidth(text)
    return certain ? text : `${text}${CSI}${column}G`
  }
  const pinRun = (run: string): string => (ONE_CELL.test(run) ? pin(run) : splitGraphemes(run).map(pin).join(''))
  return line
    .split(STYLE)
    .map((part, index) => (index % 2 === 1 ? part : pinRun(part)))
    .join('')
}

/** Makes a theme's page colours the line's default colours. The line must be drawn after `clearRow`. */
function applyPageColours(line: string, page: ColourTheme['page']): string {
  if (!page) return line
  return line.replaceAll(`${CSI}39m`, `${CSI}${page.text}m`).replaceAll(`${CSI}49m`, `${CSI}${page.background}m`)
}

/** A theme's background is painted with spaces, because some terminals erase only to their default colour. */
function clearRow(row: number, columns: number, page: ColourTheme['page']): string {
  const start = `${CSI}${row + 1};1H`
  return page ? `${start}${CSI}${page.text};${page.background}m${' '.repeat(columns)}\r` : `${start}${CSI}2K`
}

/**
 * The stream that Ink draws on. It receives whole frames and writes only the changed rows, at absolute positions. Ink's
 * own updates are relative to the cursor, which goes wrong on the last row, on the last column and after a resize.
 */
export class Display extends Writable {
  /** Returns where the cursor belongs. An input method shows its candidates at the cursor. */
  findCaret: () => ScreenPoint | undefined = () => undefined
  private shownCursor = ''
  private wanted: string[] = []
  private shown: string[] | undefined
  private isOn = false
  private scheduled = false

  constructor(
    private readonly screen: Screen,
    private readonly page?: ColourTheme['page'],
  ) {
    super({ decodeStrings: false })
  }

  get columns(): number {
    return this.screen.columns || 80
  }

  get rows(): number {
    return this.screen.rows || 24
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    if (frame !== '') this.wanted = frame.split('\n')
    this.schedule()
    done()
  }

  /** Starts or stops drawing. In both cases the screen's contents become unknown, so the next draw writes every row. */
  setEnabled(on: boolean): void {
    this.isOn = on
    this.shown = undefined
    if (!on) this.shownCursor = ''
    this.schedule()
  }

  handleResize(): void {
    this.emit('resize')
    this.setEnabled(this.isOn)
  }

  /** One key can cause several React commits, so drawing is deferred and only the last frame is written. */
  private schedule(): void {
    if (this.scheduled) return
    this.scheduled = true
    setImmediate(() => {
      this.scheduled = false
      if (this.isOn) this.draw()
    })
  }

  private draw(): void {
    const rows = Array.from({ length: this.rows }, (_, row) => this.wanted[row] ?? '')
    const changes = rows
      .map((line, row) =>
        line === this.shown?.[row]
          ? ''
          : clearRow(row, this.columns, this.page) + pinColumns(applyPageColours(line, this.page)),
      )
      .join('')
    this.shown = rows
    const caret = this.findCaret()
    const cursor = caret ? `${CSI}${caret.row + 1};${caret.column + 1}H${CSI}?25h` : ''
    const hide = this.shownCursor ? `${CSI}?25l` : ''
    if (changes || cursor !== this.shownCursor) this.screen.write(`${CSI}?2026h${hide}${changes}${cursor}${CSI}?2026l`)
    this.shownCursor = cursor
  }
}
