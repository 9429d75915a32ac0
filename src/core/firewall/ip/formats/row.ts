// What every format's reader gives. This file imports nothing heavy, so that help can list the formats.
import type { RuleType } from '../../../../api/vocabulary'

export const LIST_FORMATS = [
  'plain',
  'spamhaus',
  'ipsum',
  'dshield',
  'csv',
  'tsv',
  'json',
  'ndjson',
  'nginx',
  'apache',
  'ipset',
  'iptables',
  'tor',
  'fail2ban',
] as const
export type ListFormat = (typeof LIST_FORMATS)[number]

/** What a table or a record says about an address, as it was written. */
export interface Columns {
  note?: string | undefined
  expiresAt?: string | undefined
  type?: RuleType | undefined
  site?: string | undefined
}

export type Reading = { entries: string[]; columns?: Columns } | { ignored: string } | { rejected: string }

export interface Row {
  /** In a JSON document, the record's place in the list. */
  line: number
  text: string
  reading: Reading
}

/** The source as a whole is no list. The message follows its name: "is a web page". */
export class NotAList extends Error {
  constructor(
    message: string,
    readonly hint: string,
  ) {
    super(message)
  }
}

/** The lines that are not blank, one at a time: 64 MiB of short lines must not become one array. */
export function* linesOf(text: string): Generator<{ line: number; text: string }> {
  for (let start = 0, line = 1; start < text.length; line++) {
    const found = text.indexOf('\n', start)
    const end = found === -1 ? text.length : found
    const content = end > start ? text.slice(start, end).trim() : ''
    if (content) yield { line, text: content }
    start = end + 1
  }
}
