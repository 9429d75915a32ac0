import type { Report } from '../../actions/action'
import { renderReport } from '../../actions/runner'
import { collect, createIncompleteListError, type Listing } from '../../api/listing'
import { awaitLater } from '../../base/async'
import type { Diagnostic } from '../../base/diagnostic'
import type { AstraError } from '../../base/errors'
import { isList, isRecord } from '../../base/json'
import { redact } from '../../base/secrets'
import { escapeCsvCell, escapeJsonText, escapeControls, escapeControlsKeepingLines, withCommas } from '../../base/text'
import { line, muted, table, type Column } from '../../present/kit/document'
import type { Globals, OutputFormat } from '../input/global-flags'
import type { Io } from '../io'
import { stringifyInPieces } from './json-pieces'
import { applyJq, formatCellText, checkFields, checkJq, fieldColumn, pickFields } from './select'

// Prints the result that a command returns.

export interface Result<Data = unknown> extends Pick<Report<Data>, 'data' | 'text' | 'raw' | 'revealsSecrets'> {
  /** Printed in place of `text`, like a list: fitted to a terminal, or tab-separated in a pipe. */
  table?: { rows: unknown[]; columns: Column<unknown>[] }
  /** Printed on stderr, after the result. */
  diagnostics?: Diagnostic[] | undefined
  /** Set for a write that found nothing to change, about which `--quiet` prints nothing. */
  isUnchanged?: boolean
  exit?: number
  /** Reported after the result, and decides the exit code unless `exit` does. */
  error?: AstraError | undefined
}

export interface ListSpec<T> {
  /** What the rows are, in the plural, such as "IP rules". */
  noun: string
  columns: Column<T>[]
}

/** Shows text that is taller than the terminal in `PAGER`. Says whether it did. */
async function page({ host, isTerminal }: Io, text: string): Promise<boolean> {
  const pager = host.env.PAGER?.trim()
  if (!isTerminal || !pager || text.split('\n').length <= (host.stdout.rows ?? 24)) return false
  const { spawn } = await import('node:child_process')
  // LESS=FRX keeps colours, and leaves the text on the screen after the pager exits.
  const child = spawn(pager, { shell: true, stdio: ['pipe', 'inherit', 'inherit'], env: { LESS: 'FRX', ...host.env } })
  child.stdin.on('error', () => undefined).end(text)
  const code = await new Promise((resolve) => child.on('close', resolve).on('error', () => resolve(1)))
  // cmd has no special exit code for a missing program, so any failure prints the text. Showing it twice is better than
  // losing it.
  return code === 0
}

/** A terminal shows this many rows unless `--limit` says otherwise. */
const FIRST_ROWS = 30

/** Prints results in the format that was asked for. Secrets are redacted here, for every command. */
export class Output {
  constructor(
    private readonly io: Io,
    private readonly format: OutputFormat,
    private readonly flags: Pick<Globals, 'jq' | 'fields' | 'showSecrets'>,
  ) {}

  get isJson(): boolean {
    return this.format === 'json' || this.format === 'ndjson'
  }

  async prepare(): Promise<void> {
    if (this.flags.jq !== undefined) await checkJq(this.flags.jq)
  }

  async printResult(result: Result): Promise<void> {
    if (result.table && !this.isJson && this.flags.fields.length === 0) {
      return this.show(
        this.formatTabular(
          result.table.rows.map((row) => this.redactUnlessShown(row)),
          result.table.columns,
        ),
      )
    }
    if (this.format === 'table' && this.flags.fields.length === 0) {
      const { raw } = result
      return this.show(
        raw === undefined
          ? this.io.render(await renderReport(result, this.io.format), this.io.host.stdout)
          : escapeControlsKeepingLines(raw).replace(/(?<=[^\n])$/, '\n'),
      )
    }
    const data = result.revealsSecrets ? result.data : this.redactUnlessShown(result.data)
    const rows = isList(data) ? data : [data]
    checkFields(rows, this.flags.fields)
    if (this.isJson) return this.writeJson(data)
    const keys = [...new Set(rows.flatMap((row) => (isRecord(row) ? Object.keys(row) : [])))]
    return this.show(
      this.formatTabular(rows, keys.length > 0 ? keys.map(fieldColumn) : [{ header: 'value', value: formatCellText }]),
    )
  }

  /** Prints the rows that arrived, and then fails if the list is incomplete. */
  async list<T>(
    listing: Listing<T>,
    { noun, columns }: ListSpec<T>,
    limit: number | undefined,
    onRows: (rows: T[]) => Promise<void>,
  ): Promise<void> {
    if (this.format === 'ndjson' && this.flags.jq === undefined)
      return this.stream(listing, noun, limit ?? Infinity, onRows)
    const forPeople = this.format === 'table' && this.io.isTerminal
    const { rows, total, more, problem } = await collect(listing, limit ?? (forPeople ? FIRST_ROWS : Infinity))
    await onRows(rows)
    // Redacting keeps a record's shape: it only replaces text with text.
    const shown = this.redactUnlessShown(rows) as T[]
    checkFields(shown, this.flags.fields)
    if (this.isJson) await this.io.write(await this.formatJson(shown))
    else if (rows.length > 0 || !forPeople) await this.show(this.formatTabular(shown, columns))
    else if (!problem) this.io.notice(`No ${noun} found.`)

    if (forPeople && more && total !== rows.length) {
      const count = total === null ? `The first ${rows.length}` : `${rows.length} of ${withCommas(total)}`
      this.io.notice(line(muted(`${count} ${noun}. Use --limit for more.`)))
    }
    if (problem) throw createIncompleteListError(noun, problem)
  }

  private async stream<T>(
    listing: Listing<T>,
    noun: string,
    limit: number,
    onRows: (rows: T[]) => Promise<void>,
  ): Promise<void> {
    let left = limit
    let told: Promise<void> | undefined
    try {
      for await (const { rows, end } of listing) {
        const shown = rows.slice(0, left).map((row) => this.redactUnlessShown(row))
        if (rows.length > 0) told ??= awaitLater(onRows(rows))
        if (left === limit) checkFields(shown, this.flags.fields)
        await this.io.write(await this.formatJson(shown))
        left -= shown.length
        if (end && !end.complete) throw createIncompleteListError(noun, end.problem)
        if (left === 0 || this.io.isClosed) return
      }
    } finally {
      await told
    }
  }

  private redactUnlessShown(data: unknown): unknown {
    return this.flags.showSecrets ? data : redact(data)
  }

  private async writeJson(data: unknown): Promise<void> {
    const isPlain = this.flags.jq === undefined && this.flags.fields.length === 0 && !this.io.isTerminal
    if (!isPlain || !isRecord(data)) return this.io.write(await this.formatJson(data))
    for (const piece of stringifyInPieces(data)) await this.io.write(escapeJsonText(piece))
  }

  private async formatJson(data: unknown): Promise<string> {
    const { fields, jq } = this.flags
    const picked = isList(data) ? data.map((row) => pickFields(row, fields)) : pickFields(data, fields)
    if (jq !== undefined) return applyJq(picked, jq)
    const values = this.format === 'ndjson' && isList(picked) ? picked : [picked]
    const indent = this.format === 'json' && this.io.isTerminal ? 2 : undefined
    return values.map((value) => escapeJsonText(`${JSON.stringify(value ?? null, null, indent)}\n`)).join('')
  }

  private formatTabular<T>(rows: T[], usual: Column<T>[]): string {
    const columns: Column<T>[] = this.flags.fields.length > 0 ? this.flags.fields.map(fieldColumn) : usual
    if (this.format === 'table' && this.io.isTerminal)
      return this.io.render([table(columns, rows, this.io.format)], this.io.host.stdout)
    const cells = rows.map((row) => columns.map((column) => String(column.value(row) ?? '')))
    if (this.format === 'table') return cells.map((row) => `${row.map(escapeControls).join('\t')}\n`).join('')
    return [columns.map((column) => column.header), ...cells]
      .map((row) => `${row.map(escapeCsvCell).join(',')}\n`)
      .join('')
  }

  private async show(text: string): Promise<void> {
    if (!(await page(this.io, text))) await this.io.write(text)
  }
}
