// The formats that are read a line at a time. Each is read by its grammar, never by scraping for addresses.
import { isEntry, readEntry, resemblesAddress, splitEntries } from '../entry'
import { LONGEST_ROW } from './limits'
import { linesOf, type ListFormat, type Reading, type Row } from './row'

export type LineFormat = Exclude<ListFormat, 'csv' | 'tsv' | 'json' | 'ndjson'>
type Grammar = (line: string) => Reading

const COMMENT: Reading = { ignored: 'a comment' }
const ALLOWS: Reading = { ignored: 'it allows, and does not block' }
const EVERYONE: Reading = { ignored: 'it names no address' }

function before(line: string, mark: RegExp): string {
  const at = line.search(mark)
  return at === -1 ? line : line.slice(0, at).trimEnd()
}

function listed(text: string): Reading {
  const entries = splitEntries(text)
  return entries.length > 0 ? { entries } : COMMENT
}

/** A line that the format has no use for. A bare address is not passed over: two lists were probably joined. */
function other(line: string): Reading {
  return isEntry(before(line, /[#;]/))
    ? { rejected: 'a bare address, in a list of another format' }
    : { ignored: 'not a blocking rule' }
}

export function dshield(line: string): Reading {
  const [start = '', end = '', prefix = ''] = line.replaceAll('"', '').split(/[\s,;]+/, 3)
  if (/^start/i.test(start)) return { ignored: 'the header' }
  const [network, range] = [`${start}/${prefix}`, `${start}-${end}`].map(readEntry)
  if (typeof range !== 'object') return { rejected: 'not a row of start, end and prefix' }
  const agree = typeof network === 'object' && range.networks.every(({ text }) => text === network.networks[0]?.text)
  return agree ? { entries: [`${start}/${prefix}`] } : { rejected: 'its start, end and prefix do not agree' }
}

function nginx(line: string): Reading {
  if (line.length > LONGEST_ROW) return { rejected: 'the line is too long' }
  const code = before(line.replace(/"[^"]*"|'[^']*'/g, '""'), /#/)
  const statements = code.split(/(?<=[;{}])/).map((statement) => statement.trim())
  const denials = statements.filter((statement) => /^deny\b/i.test(statement))
  if (denials.length === 0) return statements.some((statement) => /^allow\s/i.test(statement)) ? ALLOWS : other(line)
  // A download that broke off in 192.0.2.15 would otherwise block 192.0.2.1.
  if (denials.some((denial) => !denial.endsWith(';'))) return { rejected: 'the deny does not end in a semicolon' }
  const entries = denials.map((denial) => denial.slice(4, -1).trim()).filter((what) => !/^(all|unix:)$/i.test(what))
  return entries.length > 0 ? { entries } : EVERYONE
}

function apache(line: string): Reading {
  const [, hosts] = /^(?:deny\s+from|require\s+not\s+(?:ip|host))\s(.*)/i.exec(before(line, /#/)) ?? []
  if (hosts === undefined) return /^(allow\s+from|require\s+ip)\s/i.test(line) ? ALLOWS : other(line)
  const entries = splitEntries(hosts.replaceAll('"', '')).filter((host) => !/^(all$|env=)/i.test(host))
  return entries.length > 0 ? { entries } : EVERYONE
}

/** Snippets for the two servers are often pasted into one file, and neither's lines can be mistaken for the other's. */
function webServer(line: string): Reading {
  return /^((deny|allow)\s+from|require)\s/i.test(line) ? apache(line) : nginx(line)
}

/** A quoted comment stays one word, whatever options it seems to hold. */
function shellWords(line: string): string[] {
  const words = line.match(/"(?:[^"\\]|\\.){0,1024}"|'[^']{0,1024}'|\S+/g) ?? []
  const comment = words.findIndex((word) => word.startsWith('#'))
  return comment === -1 ? words : words.slice(0, comment)
}

function ipset(line: string): Reading {
  const [verb, , member, ...options] = shellWords(line.replace(/^ipset\s+/, ''))
  if (verb !== 'add') return other(line)
  if (member === undefined) return { rejected: 'the add names no address' }
  return options.includes('nomatch') ? ALLOWS : { entries: [member] }
}

function iptables(line: string): Reading {
  const words = shellWords(line)
  const valueAt = (...flags: string[]): number => words.findIndex((_, at) => flags.includes(words[at - 1] ?? ''))
  if (valueAt('-A', '-I', '--append', '--insert') === -1) return other(line)
  if (!/^(DROP|REJECT)$/.test(words[valueAt('-j', '--jump')] ?? '')) return { ignored: 'it neither drops nor rejects' }
  const at = valueAt('-s', '--source', '--src', '--src-range')
  const source = words[at]
  if (source === undefined) return { ignored: 'it names no source address' }
  return source === '!' || words[at - 2] === '!'
    ? { ignored: 'it blocks everyone but this address' }
    : { entries: source.split(',') }
}

function tor(line: string): Reading {
  const [keyword, address = ''] = line.split(/\s+/, 2)
  return keyword === 'ExitAddress' ? { entries: [address] } : other(line)
}

function fail2ban(line: string): Reading {
  const [, banned] = /Banned IP list:(.*)/.exec(line) ?? []
  if (banned === undefined) return other(line)
  return banned.trim() ? listed(banned) : EVERYONE
}

const GRAMMARS: Record<LineFormat, Grammar> = {
  plain: (line) => listed(before(line, /#/)),
  spamhaus: (line) => listed(before(line, /[;#]/)),
  // The second column counts the lists that name the address. It is no prefix.
  ipsum: (line) => listed(before(before(line, /#/), /\s\d+$/)),
  dshield,
  nginx: webServer,
  apache: webServer,
  ipset,
  iptables,
  tor,
  fail2ban,
}

/** A spreadsheet pads a line with empty cells, and quotes one that holds its separator. */
export function withoutPadding(line: string): string {
  let end = line.length
  while (end > 0 && /[,\s]/.test(line.charAt(end - 1))) end--
  const [, quoted] = /^"([^"]*)"$/.exec(line.slice(0, end)) ?? []
  return quoted?.trim() ?? line.slice(0, end)
}

export function isComment(line: string): boolean {
  return /^("?#|\/\/|[\s,;"]*$)/.test(line)
}

export function* readLines(content: string, format: LineFormat): Generator<Row> {
  for (const { line, text } of linesOf(content))
    yield {
      line,
      text,
      reading: isComment(text) ? COMMENT : GRAMMARS[format](withoutPadding(text.replaceAll('\u00a0', ' '))),
    }
}

export function startsWithAddress(line: string): boolean {
  return resemblesAddress(line.replace(/^"/, ''))
}
