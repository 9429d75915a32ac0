import { isEntry, splitEntries } from '../entry'
import { isName } from '../network'
import { namesAddress } from './columns'
import { dshield, isComment, startsWithAddress, withoutPadding, type LineFormat } from './lines'
import { linesOf, NotAList, type ListFormat } from './row'

const SAMPLED_LINES = 2000
const SAMPLED_WIDTH = 2000
const SEPARATORS = ['\t', ',', ';', '|']

/** A line that only this format has. */
const KEYWORDS: [LineFormat, RegExp][] = [
  ['iptables', /^(\[\d+:\d+\] |(sudo )?ip6?tables )?-[AI] \S+ |^\*filter$/],
  ['ipset', /^(ipset )?(add \S+ [\da-f]*[.:]|create \S+ (hash|bitmap):)/],
  ['apache', /^((deny|allow)\s+from|require\s+(not|ip|all))\s/i],
  ['nginx', /(^|[{;]\s*)(deny|allow)\s+\S+\s*;/],
  ['tor', /^Exit(Address|Node) /],
  ['fail2ban', /Banned IP list:/],
]

/** The first lines that are not comments. */
export function sampleOf(content: string): string[] {
  const sample: string[] = []
  for (const { text } of linesOf(content)) {
    const line = text.slice(0, SAMPLED_WIDTH).replaceAll('\u00a0', ' ')
    if (!isComment(line) && sample.push(line) >= SAMPLED_LINES) break
  }
  return sample
}

/** A rough split, good enough to tell formats apart. */
function cellsOf(line: string, separator: string): string[] {
  const masked = line.replace(/"[^"]*"/g, (quoted) => quoted.slice(1, -1).replaceAll(separator, ' '))
  return masked.split(separator).map((cell) => cell.trim())
}

/** The separator under which most lines have a cell that is an address. */
export function separatorOf(sample: readonly string[]): string {
  const scores = SEPARATORS.map((separator) => {
    const rows = sample.slice(0, 200).map((line) => cellsOf(line, separator))
    return rows.filter((cells) => cells.length > 1 && cells.some((cell) => isEntry(cell) || namesAddress(cell))).length
  })
  const best = Math.max(...scores)
  return best === 0 ? ',' : (SEPARATORS[scores.indexOf(best)] ?? ',')
}

function isTable(sample: readonly string[], separator: string): boolean {
  const rows = sample.map((line) => cellsOf(line.replace(/\s#.*/, ''), separator))
  const start = rows.findIndex((cells) => cells.some(isEntry))
  const above = start === -1 ? rows.slice(0, 1) : rows.slice(0, start)
  if (above.some((cells) => cells.some(namesAddress))) return true
  const data = rows.filter((cells) => cells.some(isEntry))
  const width = (cells: string[] = []): number => cells.filter(Boolean).length
  if (width(above.at(-1)) > 1 && width(above.at(-1)) === width(data[0])) return true
  const rowsWithMore = data.filter((cells) => width(cells) > 1).length
  // Commas between addresses make a plain list. It takes a cell of something else, or another separator, to make a table.
  const tabular = data.filter((cells) =>
    separator === ','
      ? cells.some(
          (cell) =>
            !startsWithAddress(cell) &&
            !(data.length > rowsWithMore * 2 && isName(cell)) &&
            splitEntries(cell).some((word) => !isEntry(word)),
        )
      : cells.length > 1,
  )
  // Where only some rows have a note, the rest may be bare addresses.
  return (
    tabular.length * 2 > data.length ||
    (tabular.length > 0 && data.every((cells) => cells.filter(isEntry).length === 1))
  )
}

export function refuseWebPage(content: string): void {
  if (/^\s*<(!doctype|html|head|body|\?xml|!--|title|meta|pre|h1|div|script|p>)/i.test(content.slice(0, 1000)))
    throw new NotAList(
      'is a web page, not a list of addresses',
      'Use the address of the raw file. A sign-in or error page may have come in its place.',
    )
}

export function detectFormat(content: string): ListFormat {
  const sample = sampleOf(content)
  const [first = '', second = ''] = sample
  if (/^\{.*\}$/.test(first) && second.startsWith('{')) return 'ndjson'
  if (/^(\{|\[\s*(["{[\]]|$))/.test(first)) return 'json'

  const lines = sample.map(withoutPadding)
  const addressed = lines.filter(startsWithAddress)
  const most = (test: (line: string) => boolean): boolean => addressed.filter(test).length * 2 > addressed.length
  const [keyed] = KEYWORDS.map(([format, keyword]) => ({
    format,
    count: lines.filter((line) => keyword.test(line)).length,
  })).sort((a, b) => b.count - a.count)
  if (keyed && keyed.count > addressed.length) return keyed.format
  if (most((line) => 'entries' in dshield(line))) return 'dshield'

  const separator = separatorOf(sample)
  const hasHeader = lines.some(
    (line) => cellsOf(line, separator).some(namesAddress) && !cellsOf(line, separator).some(isEntry),
  )
  if (!hasHeader) {
    if (lines.some((line) => /^[^;,\t]*;\s*SBL\d+|^;\s+\w/.test(line)) || most((line) => /^\S+ +;/.test(line)))
      return 'spamhaus'
    if (most((line) => /^[^\s,;]+\s+\d+(\s*#.*)?$/.test(line))) return 'ipsum'
  }
  if (isTable(sample, separator)) return separator === '\t' ? 'tsv' : 'csv'
  return 'plain'
}
