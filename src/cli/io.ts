import { resolve } from 'node:path'
import type { Lines } from '../actions/action'
import { Advice, type Message, type StepOptions, type FormatAdvice } from '../base/advice'
import { listMessages, type Diagnostic } from '../base/diagnostic'
import { AstraError, toErrorJson, invalid } from '../base/errors'
import { MAX_INPUT_BYTES, readLimited, readStream } from '../base/reading/input'
import { LIMITS } from '../base/reading/limits'
import { escapeLogCommands, escapeJsonText, escapeControls, escapeControlsKeepingLines, withCommas } from '../base/text'
import type { Surroundings } from '../core/context'
import { bold, muted, warning, type Block, type Format } from '../present/kit/document'
import { layout, paint, wantsColour } from '../present/kit/layout'
import { formatCommandLine, createAdviceFormatter } from '../present/kit/next-steps'
import { NoInput } from './input'
import type { Draft } from './input/drafts'
import type { Prompts } from './input/prompts'
import type { OutStream, Streams } from './output/streams'

export interface Progress {
  update: (done: number, total: number) => void
  stop: () => void
}

const MAX_HELD = 50

/** A command's input and output. Results go to stdout, and everything else goes to stderr. */
export class Io {
  /** Text that the user wrote. It is saved to a file if the command fails. */
  unsent: Draft | undefined
  /**
   * Set once something has been changed. A later failure must then not use an exit code which promises that nothing
   * was.
   */
  hasChanged = false
  /** Set when the exit code is an answer, as the gate's is. An empty list of ids must then not exit 0. */
  isAnswering = false
  /** Set by `--quiet`. Notices and warnings are then held back, in case they turn out to be needed. */
  isQuiet = false
  private held: { lines: Lines; isWarning: boolean }[] = []
  readonly formatAdvice: FormatAdvice
  private readonly queuedWarnings: Message[] = []
  private stdinTaken = false
  private progressShown = false
  /** Remembers a failed write, because process.stdout does not. */
  private hasWriteFailed = false

  constructor(
    readonly host: Surroundings & Streams,
    readonly allowsColour: boolean,
    /** The flags that chose the account, such as --demo. */
    accountOptions: StepOptions = {},
  ) {
    this.formatAdvice = createAdviceFormatter((step) => formatCommandLine(step, { accountOptions, env: host.env }))
  }

  get format(): Format {
    return { now: Date.now(), formatAdvice: this.formatAdvice }
  }

  get isTerminal(): boolean {
    return this.host.stdout.isTTY === true
  }

  get canPrompt(): boolean {
    return this.host.stdin.isTTY === true && this.host.stderr.isTTY === true
  }

  /** Says whether the reader of stdout has closed the pipe, as `head` does. */
  get isClosed(): boolean {
    return this.hasWriteFailed || this.host.stdout.destroyed || this.host.stdout.errored !== null
  }

  /** Resolves once stdout has accepted the text, so that a slow reader slows the command down. */
  write(text: string): Promise<void> {
    if (text === '' || this.isClosed) return Promise.resolve()
    this.clearProgress()
    return new Promise((done) =>
      this.host.stdout.write(escapeLogCommands(text), (error) => {
        this.hasWriteFailed ||= Boolean(error)
        done()
      }),
    )
  }

  render(blocks: readonly Block[], stream: OutStream): string {
    const colour = wantsColour(this.host.env, stream.isTTY === true, this.allowsColour)
    const width = stream.isTTY ? stream.columns || 80 : Infinity
    // Blocks are laid out one at a time, since a plan may have 500,000 of them.
    const textOf = (block: Block): string[] => layout([block], width).map((line) => paint(line, colour).trimEnd())
    return [...blocks.flatMap(textOf), ''].join('\n')
  }

  notice(...lines: Lines): void {
    this.printUnlessQuiet(lines, false)
  }

  private printUnlessQuiet(lines: Lines, isWarning: boolean): void {
    if (!this.isQuiet) return this.print(lines)
    // A follower runs for days, so only the latest messages are held.
    if (lines.length > 0) this.held = [...this.held.slice(-MAX_HELD), { lines, isWarning }]
  }

  /** Prints the warnings that `--quiet` has held back, because they may explain a failure. */
  releaseWarnings(): void {
    for (const { lines, isWarning } of this.held.splice(0)) if (isWarning) this.print(lines)
  }

  private print(lines: Lines): void {
    const blocks = lines.map((line) => (line instanceof Advice ? this.formatAdvice(line) : line))
    this.clearProgress()
    this.host.stderr.write(escapeLogCommands(this.render(blocks, this.host.stderr)))
  }

  warn(text: Message): void {
    this.printUnlessQuiet([warning(this.formatAdvice(text))], true)
  }

  /** Prints warnings first, and then informational messages. */
  printDiagnostics(diagnostics: readonly Diagnostic[]): void {
    this.print(listMessages(diagnostics, 'inconclusive').map((message) => warning(this.formatAdvice(message))))
    for (const message of listMessages(diagnostics, 'warning')) this.warn(message)
    this.notice(...listMessages(diagnostics, 'info'))
  }

  /** Queues a reason to doubt the answer. It is printed after the answer, so that the user reads it last. */
  queueWarning(text: Message): void {
    this.queuedWarnings.push(text)
  }

  printQueuedWarnings({ silently = false }: { silently?: boolean } = {}): void {
    for (const text of this.queuedWarnings.splice(0)) if (!silently) this.warn(text)
  }

  report(error: AstraError, { asJson, withStack }: { asJson: boolean; withStack?: boolean }): void {
    const { code, message, hint } = error
    this.clearProgress()
    if (asJson)
      this.host.stderr.write(
        `${escapeLogCommands(escapeJsonText(JSON.stringify({ error: toErrorJson(error, this.formatAdvice) })))}\n`,
      )
    else {
      this.releaseWarnings()
      this.print([
        { kind: 'text', spans: [bold('✗ ', 'danger'), message], hanging: 2 },
        ...hint.map((text): Block => ({ kind: 'text', spans: [this.formatAdvice(text)], indent: 2 })),
      ])
    }
    if (withStack && code === 'bug' && error.cause instanceof Error)
      this.host.stderr.write(`${escapeControlsKeepingLines(error.cause.stack ?? '')}\n`)
  }

  /** Shows a progress bar on a terminal. Nothing is written to a log. */
  startProgress(label: string): Progress {
    const { stderr } = this.host
    let drawnAt = 0
    const update = (done: number, total: number): void => {
      if (!stderr.isTTY || this.isQuiet || total < 2 || Date.now() - drawnAt < 80) return
      drawnAt = Date.now()
      const filled = Math.round((done / total) * 24)
      const spans = [
        `${escapeControls(label)} ${'█'.repeat(filled)}`,
        muted('░'.repeat(24 - filled)),
        ` ${withCommas(done)}/${withCommas(total)}`,
      ]
      stderr.write(`\r${this.render([{ kind: 'text', spans }], stderr).split('\n')[0]}\x1b[K`)
      this.progressShown = true
    }
    return { update, stop: () => this.clearProgress() }
  }

  private clearProgress(): void {
    if (this.progressShown) this.host.stderr.write('\r\x1b[K')
    this.progressShown = false
  }

  async loadPrompts(): Promise<Prompts> {
    if (!this.canPrompt) throw new Error('a command tried to prompt without a terminal')
    // Nobody can answer a question without the plan or the instructions that came before it.
    for (const { lines } of this.held.splice(0)) this.print(lines)
    return new (await import('./input/prompts')).Prompts(this.host, wantsColour(this.host.env, true, this.allowsColour))
  }

  /** Reads the bytes of a file, or of stdin for `-`. */
  async readSource(source: string, limit: number = MAX_INPUT_BYTES): Promise<Buffer> {
    if (source !== '-') return readLimited(resolve(this.host.cwd, source), limit)
    if (this.stdinTaken) throw invalid('Only one input can be read from stdin.', 'Use "-" for one of them only.')
    this.stdinTaken = true
    if (this.host.stdin.isTTY) this.notice('Reading from the terminal. End with Ctrl-D.')
    return readStream(this.host.stdin, 'stdin', limit, this.host.signal)
  }

  /** Reads the text of a file or of stdin, and returns it with a name to use in messages. */
  async readFile(source: string, limit: number): Promise<{ name: string; text: string }> {
    const { decodeText } = await import('../base/reading/decode')
    return { name: source === '-' ? 'stdin' : source, text: decodeText(await this.readSource(source, limit)) }
  }

  async readStdin(limit: number = LIMITS.secretBytes): Promise<string> {
    return (await this.readFile('-', limit)).text
  }

  /** Reads text that will be sent to the server, from a file or from stdin. */
  async readText(source: string): Promise<string> {
    const { name, text } = await this.readFile(source, LIMITS.textBytes)
    // A line break at the very end does not count as another line.
    if (text.split(/\r\n(?!$)|\r(?!\n|$)|\n(?!$)/, LIMITS.textLines + 1).length <= LIMITS.textLines) return text
    throw invalid(
      `${name} has more than the limit of ${withCommas(LIMITS.textLines)} lines.`,
      'Shorten it, and upload the rest as an attachment.',
    )
  }

  /** Returns a flag's text, or reads it from stdin for `-`. */
  async readTextArgument<T extends string | undefined>(value: T): Promise<T | string> {
    if (value !== '-') return value
    this.unsent = { text: await this.readText('-'), flag: '<' }
    return this.unsent.text
  }

  /** Returns the arguments, with `-` replaced by the first field of each line on stdin. */
  async readIds(values: readonly string[], vet?: (words: string[]) => void): Promise<string[]> {
    if (!values.includes('-')) return [...values]
    const lines = (await this.readStdin(LIMITS.idListBytes)).trim().split(/[\r\n]\s*/, LIMITS.ids + 1)
    if (lines.length > LIMITS.ids)
      throw invalid(`stdin has more than the limit of ${withCommas(LIMITS.ids)} ids.`, 'Split it, as with split -l.')
    // A piped table is split at tabs. Only a line without a tab is split at spaces.
    const piped = lines.filter(Boolean).map((line) => {
      const text = line.trimEnd()
      const fields = text.split(text.includes('\t') ? '\t' : /[\s,]/).map((field) => field.replace(/^"(.*)"$/, '$1'))
      if (!text.includes('\t')) vet?.(fields)
      return fields[0] ?? ''
    })
    const ids = values.flatMap((value) => (value === '-' ? piped : [value]))
    if (ids.length > 0) return ids
    if (!this.isAnswering) throw new NoInput()
    throw invalid('stdin is empty, so there is nothing to work on.', 'Check the command that feeds it.')
  }

  /** Like `readIds`, for a command that takes exactly one id. */
  async readId<T extends string | undefined>(value: T): Promise<T | string> {
    if (value !== '-') return value
    const [id = '', ...others] = await this.readIds([value])
    if (others.length === 0) return id
    throw new AstraError('usage', `This takes one id, but stdin holds ${others.length + 1}.`, {
      hint: 'Run it once for each, with xargs -n 1.',
    })
  }
}
