// The table of line-based formats, and the readers for the simple list formats.
import { advice, option } from '../../../../base/advice'
import { asWarnings } from '../../../../base/diagnostic'
import { isEntry, readEntry, resemblesAddress, splitEntries } from '../entry'
import { isVerdict, readActionFromCell, readActionFromWord } from './action-words'
import { warnIfPrefixLength } from './columns'
import { FIREWALLS } from './firewalls'
import { findCommentStart, isComment, NO_ADDRESS, ignoreOtherLine, type Grammar } from './grammar'
import {
  readNonBlankLines,
  LONGEST_ROW,
  type ListFormat,
  type ParsedLine,
  type SourceRow,
  type AddressAttributes,
} from './row'
import { SERVERS } from './servers'

export type LineFormat = Exclude<ListFormat, 'csv' | 'tsv' | 'ranges' | 'json' | 'ndjson' | 'yaml' | 'scan'>

const COMMENT: ParsedLine = { ignored: 'a comment' }
const COULD_BE_RANGE = advice`read as two addresses; if each line is a range from the first to the second, pass ${option('inputFormat', 'ranges')}`
/** Matches `192.0.2.1 - scraper` or `192.0.2.1 (scraper)`, but not a line of an access log. */
const LABELLED = /^(\S+(?: ?[-–] ?[\d.]{7,15})?)(?:\s+[-–—]{1,2}\s+(?!.*\[\d+\/)(\p{L}.*)|\s+\((.+)\))$/u

function readEntries(text: string, attributes?: AddressAttributes): ParsedLine {
  const entries = splitEntries(text)
  return entries.length > 0 ? { ...attributes, entries } : NO_ADDRESS
}

function readPlainLine(line: string): ParsedLine {
  const [, address, dashed, bracketed] = (line.length < 1000 && line.includes(' ') && LABELLED.exec(line)) || []
  const note = dashed ?? bracketed
  if (address && note && !resemblesAddress(note))
    return { entries: [address], note, action: isVerdict(note) ? readActionFromCell(note) : readActionFromWord(note) }
  const entries = splitEntries(line)
  const verdict = entries.length === 2 ? entries.find(isVerdict) : undefined
  if (verdict) return { entries: entries.toSpliced(entries.indexOf(verdict), 1), action: readActionFromCell(verdict) }
  return entries.length === 2 && isEntry(entries.join('-'))
    ? { entries, diagnostics: asWarnings([COULD_BE_RANGE]) }
    : { entries }
}

/** Parses a line of an IPsum feed. The second column is the number of lists that name the address. */
function readIpsumLine(line: string): ParsedLine {
  const [count = ''] = /(?<=\s)\d+$/.exec(line) ?? []
  const address = line.slice(0, line.length - count.length).trim()
  return readEntries(address, { diagnostics: asWarnings(warnIfPrefixLength(address, count)) })
}

export function readDshieldLine(line: string): ParsedLine {
  const [start = '', end = '', prefix = ''] = line.replaceAll('"', '').split(/[\s,;]+/, 3)
  if (/^start/i.test(start)) return { ignored: 'the header' }
  const [network, range] = [`${start}/${prefix}`, `${start}-${end}`].map((text) => readEntry(text))
  if (typeof range !== 'object') return { rejected: 'not a row of start, end and prefix' }
  const agree = typeof network === 'object' && range.networks.every(({ text }) => text === network.networks[0]?.text)
  return agree ? { entries: [`${start}-${end}`] } : { rejected: 'its start, end and prefix do not agree' }
}

function readPeerGuardianLine(line: string): ParsedLine {
  const [, note, range] = /^(.*):\s*([\d.]{7,15}\s*-\s*[\d.]{7,15})$/.exec(line) ?? []
  return range ? { entries: [range], note: note?.trim() || undefined } : { rejected: 'not a name, a colon and a range' }
}

function readTorLine(line: string): ParsedLine {
  const [keyword, address = ''] = line.split(/\s+/, 2)
  return keyword === 'ExitAddress' ? { entries: [address] } : ignoreOtherLine(line)
}

/** Parses a line of a jail's status, or of the Python list that `fail2ban-client banned` prints. */
function readFail2banLine(line: string): ParsedLine {
  const [, status] = /Banned IP list:(.*)/.exec(line) ?? []
  if (status !== undefined) return readEntries(status, { action: 'block' })
  if (!/^[[{']/.test(line)) return ignoreOtherLine(line)
  if (!/[\]}',]$/.test(line) || line.split("'").length % 2 === 0) return { rejected: 'the list is cut off' }
  return readEntries(line.replace(/'[^']*':|[[\]{}']/g, ' '), { action: 'block' })
}

export const GRAMMARS: Record<LineFormat, Grammar> = {
  ...FIREWALLS,
  ...SERVERS,
  plain: { comment: /[#＃]|\s\/\//, reader: () => readPlainLine },
  spamhaus: {
    comment: /[;#]/,
    reader: () => (line, comment) => readEntries(line, /^SBL\d/.test(comment) ? { action: 'block' } : {}),
  },
  ipsum: { comment: /#/, reader: () => readIpsumLine },
  counted: {
    mark: /^\d+ +[\da-f]*[.:][\da-f.:/]+$/i,
    comment: /#/,
    reader: () => (line) => readEntries(line.replace(/^\d+(\s+|$)/, '')),
  },
  dshield: { reader: () => readDshieldLine },
  peerguardian: {
    mark: /(?<!(^|[,;\t|"])(ip|range)):\s*[\d.]{7,15}-[\d.]{7,15}$/i,
    // A name may contain `#`, so only a `#` at the start of a line begins a comment.
    comment: /^#/,
    reader: () => readPeerGuardianLine,
  },
  tor: { mark: /^Exit(Address|Node) /, reader: () => readTorLine },
  fail2ban: { mark: /Banned IP list:/, proof: /^\[+\{?'/, reader: () => readFail2banLine },
}

/** Removes the trailing empty cells and the surrounding quotes that a spreadsheet adds to a line. */
export function stripSheetPadding(line: string): string {
  let end = line.length
  while (end > 0 && /[,\s]/.test(line.charAt(end - 1))) end--
  const [, quoted] = /^"([^"]*)"$/.exec(line.slice(0, end)) ?? []
  return quoted?.trim() ?? line.slice(0, end)
}

interface Statement {
  line: number
  text: string
  code: string
  comment: string
}

/** Yields each line, split from its comment. Continued lines are joined, and take the number of their first line. */
function* splitStatements(content: string, grammar: Grammar): Generator<Statement> {
  let open: Statement | undefined
  let inBraces = false
  for (const { line, text } of readNonBlankLines(content)) {
    const whole = isComment(text) ? '' : stripSheetPadding(text.replaceAll('\u00a0', ' '))
    const at = grammar.comment ? whole.search(grammar.comment) : findCommentStart(whole)
    const code = at === -1 ? whole : whole.slice(0, at).trimEnd()
    const comment = at === -1 ? '' : whole.slice(at + 1).trim()
    const continues = grammar.isConfig && code.endsWith('\\')
    inBraces = inBraces ? !code.includes('}') : (grammar.opens?.test(code) ?? false)
    const piece = continues ? code.slice(0, -1) : inBraces ? `${code} ` : code
    const statement = { line: open?.line ?? line, text: open?.text ?? text, code: (open?.code ?? '') + piece, comment }
    open = continues || inBraces ? statement : undefined
    if (!open) yield statement
  }
  if (open) yield open
}

export function* readLines(content: string, format: LineFormat, name: string): Generator<SourceRow> {
  const grammar = GRAMMARS[format]
  const isTooLong = (code: string): boolean => Boolean(grammar.isConfig) && code.length > LONGEST_ROW
  function* lines(): Generator<string> {
    for (const { code } of splitStatements(content, grammar)) if (!isTooLong(code)) yield code
  }
  const read = grammar.reader({ name, lines })
  for (const { line, text, code, comment } of splitStatements(content, grammar)) {
    const reading = code === '' ? COMMENT : isTooLong(code) ? { rejected: 'the line is too long' } : read(code, comment)
    yield { line, text, body: code, readings: Array.isArray(reading) ? reading : [reading] }
  }
}
