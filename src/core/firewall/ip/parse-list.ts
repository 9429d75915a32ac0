import { gunzipSync } from 'node:zlib'
import type { RuleType } from '../../../api/vocabulary'
import { invalid, systemCode } from '../../../base/errors'
import { MAX_INPUT_BYTES } from '../../../base/input'
import { decodeText, withCommas } from '../../../base/text'
import { isoSeconds, parseDay, timeOf } from '../../../base/time'
import { readEntry } from './entry'
import { detectFormat, refuseWebPage, sampleOf, separatorOf } from './formats/detect'
import { readJson, readJsonLines } from './formats/json'
import { MAX_ENTRIES, tooManyEntries } from './formats/limits'
import { readLines } from './formats/lines'
import { NotAList, type Columns, type ListFormat, type Row } from './formats/row'
import { readTable } from './formats/table'
import type { Network } from './network'

export interface ListOptions {
  format?: ListFormat | undefined
  column?: string | undefined
  /** Lets rows choose their own type and site. */
  useColumns?: boolean | undefined
  /** The type that the list is read for. A row that asks for the other is skipped, never turned round. */
  type?: RuleType | undefined
  /** Rows that have expired by this time are skipped. */
  now?: number | undefined
  /** Told what became of each line. */
  onLine?: ((line: LineOutcome) => void) | undefined
}

export interface ListEntry extends Columns {
  network: Network
}

export interface Rejected {
  line: number
  text: string
  reason: string
}

export interface LineOutcome {
  line: number
  outcome: 'accepted' | 'duplicate' | 'ignored' | 'rejected'
  text: string
  reason: string | null
}

export interface ParsedList {
  format: ListFormat
  /** Each once, in the order first met. */
  entries: ListEntry[]
  duplicates: number
  rejected: Rejected[]
  /** What was read in a way that its author might not expect. */
  notices: string[]
}

/** Or a wildcard mask, as routers write them. */
const NETMASK = /^(255\.\d+|0\.0)\.\d+\.\d+$/
const NEEDS_CONSENT = 'that counts only with --use-columns, and never from a URL'

function unpack(bytes: Uint8Array): Uint8Array {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3)
    throw new NotAList('is a zip archive or a workbook', 'Unpack it, or save the sheet as CSV.')
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_INPUT_BYTES })
  } catch (error) {
    throw systemCode(error) === 'ERR_BUFFER_TOO_LARGE'
      ? new NotAList(
          'is larger than the limit of 64 MiB once unpacked',
          'Check that it is the right list, or split it.',
        )
      : new NotAList('is damaged gzip', 'Check that its download finished.')
  }
}

/** Counting lines is far quicker than reading them, and catches most lists that are past the limit. */
function refuseLongList(text: string): void {
  const addressLine = /^\d{1,3}\.\d/gm
  for (let count = 1; addressLine.test(text); count++) if (count > MAX_ENTRIES) throw tooManyEntries()
}

function textOf(bytes: Uint8Array): string {
  // A stray byte in a feed's comments must not stop a sync.
  const text = decodeText(unpack(bytes), { lenient: true })
  if (text.slice(0, 4096).includes('\0')) throw new NotAList('is not text', 'Save it as plain text, CSV or JSON.')
  refuseWebPage(text)
  refuseLongList(text)
  return text.includes('\r') ? text.replace(/\r{1,2}\n|\r/g, '\n') : text
}

function rowsOf(text: string, format: ListFormat, column: string | undefined): Iterable<Row> {
  if (format === 'json') return readJson(text, column)
  if (format === 'ndjson') return readJsonLines(text, column)
  if (format === 'csv' || format === 'tsv')
    return readTable(text, format === 'tsv' ? '\t' : separatorOf(sampleOf(text)), column)
  if (column === undefined) return readLines(text, format)
  throw new NotAList(`is read as ${format}, which has no columns`, 'Leave out --column, or pass --input-format csv.')
}

function chooseFormat(text: string, { format, column }: ListOptions): ListFormat {
  const found = format ?? detectFormat(text)
  return !format && column !== undefined && ['plain', 'ipsum', 'dshield', 'spamhaus'].includes(found) ? 'csv' : found
}

/** An ISO day or time, in UTC unless it names a zone. 01/02/2030 is refused: it has two readings. */
function readExpiry(text: string): number | null {
  const [, day = '', clock = '00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T\s](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?:UTC|(Z|[+-]\d\d:?\d\d))?)?$/.exec(
      text.replaceAll('/', '-'),
    ) ?? []
  return parseDay(day) === null ? null : timeOf(`${day}T${clock}${zone}`)
}

/** Gathers a list's rows, and decides what becomes of each. */
class Gathering {
  readonly entries = new Map<string, ListEntry>()
  readonly rejected: Rejected[] = []
  duplicates = 0
  private readonly noticed = new Map<string, { first: number; count: number }>()

  constructor(private readonly options: ListOptions) {}

  get notices(): string[] {
    return [...this.noticed].map(
      ([what, { first, count }]) => `line ${first}${count > 1 ? ` and ${withCommas(count - 1)} more` : ''}: ${what}`,
    )
  }

  take(row: Row): void {
    const [outcome, reason] = this.judge(row)
    const { line } = row
    const text = row.text.slice(0, 200)
    if (outcome === 'rejected') this.rejected.push({ line, text, reason: reason ?? '' })
    this.options.onLine?.({ line, outcome, text, reason })
    this.checkSize(0)
  }

  private checkSize(coming: number): void {
    if (this.entries.size + this.duplicates + this.rejected.length + coming > MAX_ENTRIES) throw tooManyEntries()
  }

  private notice(line: number, what: string): string {
    const { first, count } = this.noticed.get(what) ?? { first: line, count: 0 }
    this.noticed.set(what, { first, count: count + 1 })
    return what
  }

  private judge({ line, reading }: Row): [LineOutcome['outcome'], string | null] {
    if ('ignored' in reading) return ['ignored', reading.ignored]
    if ('rejected' in reading) return ['rejected', reading.rejected]
    const { useColumns, type = 'block', now = -Infinity } = this.options
    const columns = { ...reading.columns }
    if (!useColumns && columns.type && (columns.type === 'trust' || type === 'trust'))
      return ['ignored', this.notice(line, `skipped, since it is marked ${columns.type}; ${NEEDS_CONSENT}`)]

    if (reading.entries.some((written, at) => at > 0 && NETMASK.test(written)))
      return ['rejected', 'an address and its netmask need a slash between them']
    const networks: Network[] = []
    let padded = false
    this.checkSize(reading.entries.length)
    for (const written of reading.entries) {
      const entry = readEntry(written)
      // Half a line is never taken: "allow 192.0.2.1" must not become a block.
      if (typeof entry === 'string') return ['rejected', entry]
      this.checkSize(networks.push(...entry.networks))
      padded ||= entry.padded
    }
    if (columns.expiresAt !== undefined) {
      const time = /^never$/i.test(columns.expiresAt) ? Infinity : readExpiry(columns.expiresAt)
      if (time === null) return ['rejected', `the expiry "${columns.expiresAt}" is not written like 2030-01-31`]
      if (time <= now) return ['ignored', this.notice(line, 'skipped, since its expiry has passed')]
      columns.expiresAt = time === Infinity ? undefined : isoSeconds(time)
    }
    if (padded) this.notice(line, 'leading zeros were read as decimal, not as octal')
    if (!useColumns && columns.site) this.notice(line, `its site column was not used; ${NEEDS_CONSENT}`)
    if (columns.note?.includes('\ufffd')) this.notice(line, 'its note is not UTF-8, so some letters were lost')
    return this.keep(networks, useColumns ? columns : { note: columns.note, expiresAt: columns.expiresAt })
  }

  private keep(networks: readonly Network[], columns: Columns): [LineOutcome['outcome'], string | null] {
    const before = this.entries.size
    const { note, site, type } = columns
    // An export can hold one network several times: for two sites, two types or two feeds.
    const snapshot = this.options.useColumns ? JSON.stringify([site, type, note]) : ''
    for (const network of networks) {
      if (this.entries.has(network.text + snapshot)) this.duplicates++
      else this.entries.set(network.text + snapshot, { network, ...columns })
    }
    return this.entries.size > before ? ['accepted', null] : ['duplicate', 'listed above']
  }
}

/** `source` is what to call the list in a message. */
export function parseList(bytes: Uint8Array, source: string, options: ListOptions = {}): ParsedList {
  try {
    const text = textOf(bytes)
    const format = chooseFormat(text, options)
    const list = new Gathering(options)
    for (const row of rowsOf(text, format, options.column)) list.take(row)
    const { entries, duplicates, rejected } = list
    const notices = list.notices.map((notice) => `${source}, ${notice}.`)
    return { format, entries: [...entries.values()], duplicates, rejected, notices }
  } catch (error) {
    throw error instanceof NotAList ? invalid(`${source} ${error.message}.`, error.hint) : error
  }
}
