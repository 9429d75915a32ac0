import { isList, isRecord, parseJson } from '../../../../base/json'
import { isEntry } from '../entry'
import { columnsOf, foldName, namesAddress, withLength } from './columns'
import { isComment } from './lines'
import { linesOf, NotAList, type Reading, type Row } from './row'

/** The keys under which known services keep their list. Others are left alone: they may hold an allow list. */
const LIST_KEYS =
  /^(data|results?|items|(hydra)?member|decisions|new|(ipv[46])?prefixes|ipv[46]cidrs|cidrs|ips|addresses|networks|rules|blocklist|blacklist)$/
const DEEPEST = 4

function listsIn(record: Record<string, unknown>): unknown[] {
  return Object.entries(record).flatMap(([key, value]) =>
    LIST_KEYS.test(foldName(key)) && typeof value === 'object' && value !== null ? [value] : [],
  )
}

function* recordsIn(value: unknown, depth: number = 0): Generator<unknown> {
  // A CrowdSec alert whose decisions have run out still names its source, which is not to be blocked.
  if (isRecord(value) && value.decisions === null) return
  const inner = isList(value) ? value : isRecord(value) ? listsIn(value) : []
  if (depth > DEEPEST || (inner.length === 0 && !isList(value))) yield value
  else for (const item of inner) yield* recordsIn(item, depth + 1)
}

function textOf(value: unknown): string | undefined {
  if (isRecord(value)) return textOf(value.id)
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined
}

function readRecord(record: unknown, wanted: string | undefined): Reading {
  if (typeof record === 'string') return { entries: [record] }
  if (!isRecord(record)) return { rejected: 'neither an address nor a record' }
  if (record.type === 'metadata') return { ignored: 'metadata' }
  // Cloudflare keeps an access rule's address one level down.
  const flat = isRecord(record.configuration) ? { ...record, ...record.configuration } : record
  const fields = new Map(Object.entries(flat).map(([key, value]) => [foldName(key), textOf(value)]))
  const field = (name: string): string | undefined => fields.get(name)
  const scope = field('scope') ?? field('target')
  if (/^(country|asn?|username)$/i.test(scope ?? '')) return { ignored: `it is about a ${scope}, not an address` }

  const named = (wanted ? [foldName(wanted)] : [...fields.keys()].filter(namesAddress)).filter(field)
  const filled = named.length > 1 ? named.filter((name) => isEntry(field(name) ?? '')) : named
  if (new Set(filled.map(field)).size > 1)
    return { rejected: `ambiguous: ${filled.join(' and ')} each hold an address; choose one with --column` }
  const address = field(filled[0] ?? named[0] ?? '')
  if (address === undefined && (wanted ? fields.has(foldName(wanted)) : [...fields.keys()].some(namesAddress)))
    return { rejected: 'its address is empty' }
  if (address === undefined)
    return {
      rejected: wanted ? `it has no "${wanted}"` : 'no field is known to hold its address; name one with --column',
    }
  return { entries: [withLength(address, field)], columns: columnsOf(field) }
}

/** A record as it is quoted in a message. Only its top level is shown, since JSON can nest without end. */
function excerpt(record: unknown): string {
  if (typeof record === 'string') return record
  return JSON.stringify(record, (key, value: unknown) => (key && typeof value === 'object' && value ? '…' : value))
}

function refuseError(document: unknown): void {
  if (!isRecord(document)) return
  const { error, errors, message, detail, success } = document
  const said = [error, errors].find((value) => (isList(value) ? value.length > 0 : Boolean(value)))
  const bare = listsIn(document).length === 0 && !Object.keys(document).some(namesAddress)
  const words = said ?? (success === false || bare ? (message ?? detail) : undefined)
  if (words === undefined && success !== false) return
  throw new NotAList(
    `is an error message, not a list: ${excerpt((isList(words) ? words[0] : words) ?? document).slice(0, 200)}`,
    'Check the key, the quota and the address that it was downloaded with.',
  )
}

/** Node gives a position for most faults, though not for all. */
function placeOfFault(content: string): string {
  try {
    JSON.parse(content)
  } catch (error) {
    const [, position] = /at position (\d+)/.exec(String(error)) ?? []
    if (position) return ` (line ${content.slice(0, Number(position)).replace(/[^\n]+/g, '').length + 1})`
  }
  return ''
}

export function* readJson(content: string, wanted: string | undefined): Generator<Row> {
  // JSON that was copied from a web page is often indented with non-breaking spaces.
  const document = parseJson(content) ?? parseJson(content.replaceAll('\u00a0', ' '))
  if (document === undefined)
    throw new NotAList(
      `is not whole, valid JSON${placeOfFault(content)}`,
      'Correct it, or check that its download finished.',
    )
  refuseError(document)
  let line = 0
  for (const record of recordsIn(document))
    yield { line: ++line, text: excerpt(record), reading: readRecord(record, wanted) }
}

export function* readJsonLines(content: string, wanted: string | undefined): Generator<Row> {
  for (const { line, text } of linesOf(content)) {
    const value = parseJson(text)
    if (value === undefined)
      yield { line, text, reading: isComment(text) ? { ignored: 'a comment' } : { rejected: 'not valid JSON' } }
    else for (const record of recordsIn(value)) yield { line, text, reading: readRecord(record, wanted) }
  }
}
