import { keysOf } from '../../../../base/json'
import { findAddressLookalikes, holdsEntry, resemblesAddress, splitEntries } from '../entry'
import { isName } from '../network'
import { namesAddress } from './columns'
import { isComment } from './grammar'
import { readDshieldLine, GRAMMARS, stripSheetPadding, type LineFormat } from './lines'
import { readNonBlankLines, type ListFormat } from './row'

const SAMPLED_LINES = 2000
const SAMPLED_WIDTH = 2000
const SEPARATORS = ['\t', ',', ';', '|', '，']
const LINES_PER_SHAPE = 20
const MAX_SHAPES = 500
const ANY_PROOF = new RegExp(
  Object.values(GRAMMARS)
    .flatMap(({ proof }) => proof?.source ?? [])
    .join('|'),
)

const YAML_KEY = String.raw`(?:[\p{L}\w$<][\p{L}\w ./<-]{0,100}|"[^"\n]{0,100}"|'[^'\n]{0,100}'):(?=\s|$)`
/** Matches an unindented line that YAML's top level cannot have. */
const NOT_YAML = new RegExp(String.raw`^(?![\s#\]}]|-(?:\s|$)|---|\.\.\.|%YAML|${YAML_KEY}).`, 'mu')
/** Matches a list item, a nested key or a document marker. No other format has these among such top-level lines. */
const NESTED_YAML = new RegExp(String.raw`^[^\S\n]{0,80}- |^[^\S\n]{1,80}${YAML_KEY}|^---$|^${YAML_KEY} +\[\s*$`, 'mu')
const FLAT_YAML = new RegExp(String.raw`^${YAML_KEY} +[^\s#]`, 'mu')

/**
 * Returns lines that represent the whole file, without its comments. After the first lines, it adds each line that
 * identifies a format, and a few lines of each further shape that holds an address.
 */
export function sampleLines(content: string): string[] {
  const sample: string[] = []
  const shapes = new Map<string, number>()
  let previous: string | undefined
  for (const { text } of readNonBlankLines(content)) {
    const line = text.slice(0, SAMPLED_WIDTH).replaceAll('\u00a0', ' ')
    if (isComment(line)) continue
    const shape = line.slice(0, 60).replace(/\w+/g, 'w')
    const count = shapes.get(shape) ?? (shapes.size < MAX_SHAPES ? 0 : LINES_PER_SHAPE)
    const isExample = count < LINES_PER_SHAPE && findAddressLookalikes(line).length > 0
    if (isExample) shapes.set(shape, count + 1)
    const isSampled =
      sample.length < SAMPLED_LINES || isExample || (sample.length < 10 * SAMPLED_LINES && ANY_PROOF.test(line))
    // The line above the first example of a shape may be a table's header.
    if (isExample && count === 0 && previous !== undefined) sample.push(previous)
    if (isSampled) sample.push(line)
    previous = isSampled ? undefined : line
  }
  return sample
}

/** Splits a line into cells. The split is approximate, but good enough to detect the format. */
function splitCells(line: string, separator: string): string[] {
  const masked = line.replace(/"[^"]*"/g, (quoted) => quoted.slice(1, -1).replaceAll(separator, ' '))
  return masked.split(separator).map((cell) => cell.trim())
}

/** Returns the separator that gives the most lines with an address in a cell of its own. */
export function detectListSeparator(sample: readonly string[]): string {
  const start = Math.max(0, sample.findIndex((line) => findAddressLookalikes(line).length > 0) - 100)
  const scores = SEPARATORS.map((separator) => {
    const rows = sample.slice(start, start + 200).map((line) => splitCells(line, separator))
    return rows.filter((cells) => cells.length > 1 && cells.some((cell) => holdsEntry(cell) || namesAddress(cell)))
      .length
  })
  const best = Math.max(...scores)
  return best === 0 ? ',' : (SEPARATORS[scores.indexOf(best)] ?? ',')
}

function isTable(sample: readonly string[], separator: string): boolean {
  const rows = sample.map((line) => splitCells(line.replace(/\s#.*/, ''), separator))
  const start = rows.findIndex((cells) => cells.some(holdsEntry))
  const above = start === -1 ? rows.slice(0, 1) : rows.slice(0, start)
  if (above.some((cells) => cells.some(namesAddress))) return true
  const data = rows.filter((cells) => cells.some(holdsEntry))
  const width = (cells: string[] = []): number => cells.filter(Boolean).length
  if (width(above.at(-1)) > 1 && width(above.at(-1)) === width(data[0])) return true
  const rowsWithMore = data.filter((cells) => width(cells) > 1).length
  // Addresses separated by commas are a plain list. A table needs another separator or a cell that is no address.
  const tabular = data.filter((cells) =>
    /[,，]/.test(separator)
      ? cells.some(
          (cell) =>
            !startsWithAddress(cell) &&
            !(data.length > rowsWithMore * 2 && isName(cell)) &&
            splitEntries(cell).some((word) => !holdsEntry(word)),
        )
      : cells.length > 1,
  )
  // When only some rows have a note, the other rows may be bare addresses.
  return (
    tabular.length * 2 > data.length ||
    (tabular.length > 0 && data.every((cells) => cells.filter(holdsEntry).length === 1))
  )
}

function isHeader(cells: readonly string[], narrowest: number): boolean {
  return cells.length >= narrowest && cells.some(namesAddress) && !cells.some(holdsEntry)
}

function startsWithAddress(line: string): boolean {
  return resemblesAddress(line.replace(/^"/, ''))
}

/** Returns the format whose characteristic lines outnumber the bare addresses, if there is such a format. */
function detectMarkedFormat(lines: readonly string[], separator: string): LineFormat | undefined {
  const formats = keysOf(GRAMMARS)
  // A single line below a table's header cannot decide the format, because the line may be part of a note.
  const header = lines.findIndex((line) => isHeader(splitCells(line, separator).filter(Boolean), 2))
  const above = header === -1 ? lines : lines.slice(0, header)
  const proven = formats.find((format) => above.some((line) => GRAMMARS[format].proof?.test(line)))
  if (proven) return proven
  const scores = formats.map((format) => {
    const isMarked = (line: string): boolean => GRAMMARS[format].mark?.test(line.replace(/\s#.*/, '')) ?? false
    const count = lines.filter(isMarked).length
    const bare = count > 0 ? lines.filter((line) => startsWithAddress(line) && !isMarked(line)).length : 0
    return count > bare ? count : 0
  })
  const best = Math.max(...scores)
  return best > 0 ? formats[scores.indexOf(best)] : undefined
}

/** Detects the format of a list. The file's `name` is used only when the content fits several formats. */
export function detectFormat(content: string, name: string): ListFormat {
  const sample = sampleLines(content)
  const [first = '', second = ''] = sample
  if (/^\{.*\}$/.test(first) && second.startsWith('{')) return 'ndjson'
  if (/^(\{|\[\s*(["{[\]]|$))/.test(first) && !GRAMMARS.fail2ban.proof?.test(first)) return 'json'

  const lines = sample.map(stripSheetPadding)
  const addressed = lines.filter(startsWithAddress)
  const most = (test: (line: string) => boolean): boolean => addressed.filter(test).length * 2 > addressed.length
  if (/^csf\.(deny|allow)\b/.test(name)) return 'csf'
  if (/^hosts\.(deny|allow)\b/.test(name) && lines.length > addressed.length * 2) return 'hosts'
  const mayBeYaml = !NOT_YAML.test(content) && !holdsEntry(first.replace(/\s.*/, ''))
  if (mayBeYaml && (NESTED_YAML.test(content) || (/\.ya?ml$/i.test(name) && FLAT_YAML.test(content)))) return 'yaml'
  const separator = detectListSeparator(sample)
  const marked = detectMarkedFormat(lines, separator)
  if (marked) return marked
  if (mayBeYaml && FLAT_YAML.test(content)) return 'yaml'
  if (most((line) => 'entries' in readDshieldLine(line))) return 'dshield'

  if (!lines.some((line) => isHeader(splitCells(line, separator), 1))) {
    if (lines.some((line) => /^[^;,\t]*;\s*SBL\d+|^;\s+\w/.test(line)) || most((line) => /^\S+ +;/.test(line)))
      return 'spamhaus'
    if (most((line) => /^[^\s,;]+\s+\d+(\s*#.*)?$/.test(line))) return 'ipsum'
  }
  // A table may be a single column under a heading such as "Blocked IPs".
  if (/^[\p{L} _-]{1,30}(ips?|address(es)?)$/iu.test(lines[0] ?? '') && lines.slice(1).every(holdsEntry)) return 'csv'
  if (isTable(sample, separator)) return separator === '\t' ? 'tsv' : 'csv'
  return 'plain'
}
