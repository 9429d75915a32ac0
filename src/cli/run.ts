import { renderReport } from '../actions/runner'
import type { Listing } from '../api/listing'
import { asInfo } from '../base/diagnostic'
import { AstraError, toAstraError, interrupted } from '../base/errors'
import { isRecord } from '../base/json'
import { detectShell } from '../base/shell'
import { accountOptions, type RunOptions } from '../core/config/settings'
import { line, muted } from '../present/kit/document'
import { EXIT, exitCodeOf } from './exit-codes'
import type { CliContext, Host } from './host'
import { NoInput } from './input'
import { asksForJson, chooseOutputFormat, toRunOptions, type Globals } from './input/global-flags'
import { Io } from './io'
import { Output, type ListSpec, type Result } from './output'
import { waitLog } from './output/progress-log'

/** One run of one command: builds its context on demand, prints its result, and turns any failure into an exit code. */
export class Run {
  readonly io: Io
  private readonly output: Output
  private ctx: CliContext | undefined

  private constructor(
    readonly host: Host,
    readonly flags: Globals,
  ) {
    this.io = new Io(host, !flags.noColor, accountOptions(flags))
    this.io.isQuiet = flags.quiet
    this.output = new Output(this.io, chooseOutputFormat(flags), flags)
  }

  static async runGuarded(
    host: Host,
    args: string[],
    readFlags: () => Promise<Globals>,
    work: (run: Run) => Promise<number>,
  ): Promise<number> {
    let run: Run | undefined
    const failed = (error: unknown): number => {
      const failure = host.signal.aborted && !(error instanceof AstraError) ? interrupted() : toAstraError(error)
      // A usage error can come before --json has been read.
      const asJson = run && failure.code !== 'usage' ? run.output.isJson : asksForJson(args)
      const io = run?.io ?? new Io(host, !args.includes('--no-color'))
      // With --json, stderr carries an error as JSON and nothing before it.
      if (!asJson) io.printQueuedWarnings()
      io.report(failure, { asJson, withStack: run?.flags.verbose ?? false })
      return exitCodeOf(failure)
    }
    const attempt = async (): Promise<number> => {
      run = new Run(host, await readFlags())
      await run.output.prepare()
      try {
        const code = await work(run)
        run.io.printQueuedWarnings()
        if (code !== EXIT.ok && !run.output.isJson) run.io.releaseWarnings()
        return code
      } catch (error) {
        if (!(error instanceof NoInput)) throw run.io.unsent ? await run.saveUnsentText(toAstraError(error)) : error
        return run.finish({ data: [], text: [] }, 'No ids on stdin, so there is nothing to do.')
      }
    }
    const code = await attempt().catch(failed)
    // Closing saves the demo's data, so it can turn a success into a failure.
    const closing = await run?.ctx?.close().catch(failed)
    return closing ?? code
  }

  /** Returns a run that only prints, in a different format from the one that the flags ask for. */
  withFormat(format: Globals['format']): Run {
    return new Run(this.host, { ...this.flags, format })
  }

  async createContext(options: RunOptions = {}): Promise<CliContext> {
    if (this.ctx) return this.ctx
    const { createContext } = await import('../core/context')
    const log = this.flags.verbose ? (text: string): void => this.io.notice(line(muted(`> ${text}`))) : undefined
    const ctx = await createContext(
      this.host,
      { ...toRunOptions(this.flags), ...options },
      {
        log,
        onNotice: (text) => this.io.queueWarning(text),
      },
    )
    // With --json, stderr carries an error as JSON and nothing before it, unless someone is watching.
    if (!this.output.isJson || this.host.stderr.isTTY) ctx.api.client.pacer.onWait = waitLog(this.io)
    return (this.ctx = {
      ...ctx,
      io: this.io,
      showSecrets: this.flags.showSecrets,
      isJson: this.output.isJson,
      format: chooseOutputFormat(this.flags),
      hasFields: this.flags.fields.length > 0,
    })
  }

  async finish(result: Result | number, notice?: string): Promise<number> {
    if (typeof result === 'number') return result
    const code = result.exit ?? (result.error ? exitCodeOf(result.error) : EXIT.ok)
    // JSON is printed even then, because a script is waiting to parse it.
    if (this.flags.quiet && result.isUnchanged && code === EXIT.ok && !this.output.isJson) return code
    await this.output.printResult(result).catch(async (error: unknown) => {
      // Exit code 2 promises that nothing was changed, so a bad --jq or --fields must not exit 2 after a change.
      if (!(error instanceof AstraError) || !this.io.hasChanged) throw error
      this.io.warn(`The result could not be printed as asked. ${error.message}`)
      this.io.notice(...(await renderReport(result, this.io.format)))
    })
    this.io.printQueuedWarnings({ silently: result.error !== undefined && this.output.isJson })
    this.io.printDiagnostics([...(result.diagnostics ?? []), ...asInfo([notice])])
    if (result.error) this.io.report(await this.saveUnsentText(result.error), { asJson: this.output.isJson })
    return code
  }

  async list<T>(listing: Listing<T>, spec: ListSpec<T>, limit: number | undefined): Promise<number> {
    await this.output.list(listing, spec, limit, (rows) => this.notifyOfBlankFields(rows))
    return EXIT.ok
  }

  /** Warns if an empty field in these records may only mean that astra has the field's name wrong. */
  async notifyOfBlankFields(data: unknown): Promise<void> {
    const records = [data].flat().filter(isRecord)
    await this.ctx?.api.notifyOfBlankFields(records)
  }

  async browse(path: string): Promise<number> {
    const { settings } = await this.createContext()
    const url = settings.dashboardUrl + path
    const opened =
      !settings.demo &&
      !this.output.isJson &&
      this.io.isTerminal &&
      (await (await import('../base/programs')).openInBrowser(url, this.host.env))
    return this.finish(
      { data: { url }, raw: url },
      settings.demo && !this.output.isJson
        ? 'The sandbox has no web pages.'
        : opened
          ? 'Opened in your browser.'
          : undefined,
    )
  }

  private async saveUnsentText(error: AstraError): Promise<AstraError> {
    const { unsent } = this.io
    if (!unsent?.text.trim() || !this.ctx) return error
    return (await import('./input/drafts')).withTextKept(error, unsent, this.ctx.config.dir, detectShell(this.ctx.env))
  }
}
