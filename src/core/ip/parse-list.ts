import { invalid } from '../../base/errors'
import { decodeText, plural } from '../text'
import { readNetwork, type Network } from './network'

export type ListFormat = 'plain' | 'spamhaus' | 'ipsum'

export interface Rejected {
  line: number
  text: string
  reason: string
}

export interface ParsedList {
  format: ListFormat
  /** Each once, in the order first met. */
  networks: Network[]
  duplicates: number
  rejected: Rejected[]
}

const SHOWN_REJECTS = 10

/** Each format's entries on one line. A list is read by its grammar, never by scraping for addresses. */
const GRAMMARS: Record<ListFormat, (line: string) => string[]> = {
  plain: (line) => words(line.replace(/#.*/, '')),
  spamhaus: (line) => words(line.replace(/[;#].*/, '')),
  // The second column counts the lists that name the address. It is no prefix.
  ipsum: (line) => words(line.replace(/#.*/, '').replace(/\s+\d+\s*$/, '')),
}

function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean)
}

function detectFormat(lines: string[]): ListFormat {
  const content = lines.map((line) => line.replace(/#.*/, '').trim()).filter(Boolean)
  if (content.some((line) => /^;|;\s*SBL\d+/.test(line))) return 'spamhaus'
  return content.filter((line) => /^\S+\s+\d+$/.test(line)).length * 2 > content.length ? 'ipsum' : 'plain'
}

export function parseList(bytes: Uint8Array): ParsedList {
  const lines = decodeText(bytes).split(/\r\n|\r|\n/)
  const format = detectFormat(lines)
  const networks = new Map<string, Network>()
  const rejected: Rejected[] = []
  let duplicates = 0
  lines.forEach((line, index) => {
    const entries = GRAMMARS[format](line).map(readNetwork)
    const reason = entries.find((entry) => typeof entry === 'string')
    // Half a line is never taken: "allow 192.0.2.1" must not become a block.
    if (reason) return void rejected.push({ line: index + 1, text: line.trim().slice(0, 200), reason })
    for (const network of entries.filter((entry) => typeof entry !== 'string')) {
      if (networks.has(network.text)) duplicates++
      else networks.set(network.text, network)
    }
  })
  return { format, networks: [...networks.values()], duplicates, rejected }
}

export function describeRejected(rejected: readonly Rejected[]): string[] {
  const lines = rejected.slice(0, SHOWN_REJECTS).map(({ line, text, reason }) => `  line ${line}: "${text}": ${reason}`)
  return rejected.length > SHOWN_REJECTS ? [...lines, `  and ${rejected.length - SHOWN_REJECTS} more`] : lines
}

/** Refuses a list that has no address, or a rejected line that the user has not chosen to skip. */
export function checkList(list: ParsedList, source: string, skipInvalid: boolean): void {
  const lines = describeRejected(list.rejected)
  if (list.networks.length === 0)
    throw invalid(`${source} holds no IP address.`, [
      ...lines,
      'Check that it is the right list, and that its download finished.',
    ])
  if (list.rejected.length > 0 && !skipInvalid) {
    throw invalid(`${source} has ${plural(list.rejected.length, 'line')} that cannot be read.`, [
      ...lines,
      'Correct them, or leave them out with --skip-invalid.',
    ])
  }
}
