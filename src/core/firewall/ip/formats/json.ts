import type { Message } from '../../../../base/advice'
import { asWarnings } from '../../../../base/diagnostic'
import { isList, isRecord, getOrInsert, parseJson, valueAt } from '../../../../base/json'
import { findAddressLookalikes, readEntry, withoutPort } from '../entry'
import { readActionFromName } from './action-words'
import { differByFamily, ColumnLayout, namesAddress } from './columns'
import { isComment } from './grammar'
import {
  chooseLeaves,
  buildLeavesHint,
  JsonPathNode,
  normalizeJsonRecord,
  countJsonAddresses,
  type Leaf,
} from './json-lists'
import {
  readNonBlankLines,
  MAX_ENTRIES,
  NotAList,
  refuseMoreThan,
  type ParsedLine,
  type FormatReadOptions,
  type SourceRow,
  type AddressAttributes,
} from './row'

/** A row that has no number yet. `listed` is false for a row outside the chosen lists. */
type Item = Omit<SourceRow, 'line'> & { listed: boolean }

function toCellText(value: unknown): string {
  if (isRecord(value)) return isRecord(value.id) ? '' : toCellText(value.id)
  // A Google Cloud firewall rule states its action by listing protocols under "allowed" or "denied".
  if (isList(value)) return valueAt(value[0], ['IPProtocol']) ? 'true' : ''
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : ''
}

/** Formats a record for quoting in a message. Only the top level is shown, because JSON can be nested deeply. */
function formatExcerpt(record: unknown): string {
  if (typeof record === 'string') return record
  return JSON.stringify(record, (key, value: unknown) => (key && typeof value === 'object' && value ? '…' : value))
}

/** Merges outer attributes into inner attributes. The inner values win, unless the outer record is disabled. */
function mergeAttributes<T extends AddressAttributes>(outer: AddressAttributes, inner: T): T {
  const isStated = inner.action && inner.action !== 'unknown' && outer.action !== 'other'
  return {
    ...inner,
    action: isStated ? inner.action : (outer.action ?? inner.action),
    note: inner.note ?? outer.note,
    expiry: inner.expiry ?? outer.expiry,
    diagnostics: [...(outer.diagnostics ?? []), ...(inner.diagnostics ?? [])],
  }
}

/** Reads the chosen lists of a document, and reports the addresses elsewhere in the document as ignored. */
class ListReader {
  private readonly chosen = new Map<JsonPathNode, Leaf[]>()
  /** The chosen paths and all of their ancestors. */
  private readonly chosenBranches = new Set<JsonPathNode>()
  private readonly layouts = new Map<string, ColumnLayout>()
  private readonly hints = new Map<JsonPathNode, Message[]>()

  constructor(
    private readonly root: JsonPathNode,
    private readonly options: FormatReadOptions,
  ) {
    for (const leaf of chooseLeaves(root, options)) {
      this.chosen.set(leaf.place, [...(this.chosen.get(leaf.place) ?? []), leaf])
      for (const place of [...leaf.place.ancestors, leaf.place]) this.chosenBranches.add(place)
    }
  }

  *readItems(given: unknown, place: JsonPathNode = this.root, outer: AddressAttributes = {}): Generator<Item> {
    const value = normalizeJsonRecord(given)
    if (isList(value)) for (const item of value) yield* this.readItems(item, place, outer)
    else if (isRecord(value)) yield* this.readRecordItems(value, place, outer)
    else if (!this.chosen.has(place)) yield* this.reportIgnored(value, toCellText(value), place)
    else {
      const reading = typeof value === 'string' ? { entries: [value] } : { rejected: 'neither an address nor a record' }
      yield {
        text: formatExcerpt(value),
        body: toCellText(value),
        readings: this.inheritAttributes(place, outer, [reading]),
        listed: true,
      }
    }
  }

  private *readRecordItems(
    record: Record<string, unknown>,
    place: JsonPathNode,
    outer: AddressAttributes,
  ): Generator<Item> {
    const names = Object.keys(record)
    const layout = this.getLayout(names, place)
    const cells = names.map((name) => toCellText(record[name]))
    const isNested = (name: string = ''): boolean => typeof record[name] === 'object' && record[name] !== null
    const inner = names.filter(isNested)
    const body = `${layout.withoutNotes(cells.map((cell, at) => (isNested(names[at]) ? '' : cell)))} ${names.join(' ')}`
    const hasChosenChild = inner.some((name) => this.chosenBranches.has(place.child(name)))
    const leaves = this.chosen.get(place)
    const isNamed = this.options.columns.length > 0 && leaves?.some(({ field = '' }) => record[field])
    if (!leaves || (hasChosenChild && !isNamed) || record.decisions === null)
      yield* this.reportIgnored(record, body, place)
    else {
      const own = record.type === 'metadata' ? [{ ignored: 'metadata' }] : this.readRecord(layout, cells, leaves, place)
      yield { text: formatExcerpt(record), body, readings: this.inheritAttributes(place, outer, own), listed: true }
    }
    const attributes = hasChosenChild
      ? mergeAttributes(outer, this.readInheritedAttributes(layout, cells, place))
      : outer
    for (const name of inner) yield* this.readItems(record[name], place.child(name), attributes)
  }

  /**
   * Returns the attributes that a record passes to its nested lists. A document's own note and expiry are not passed.
   */
  private readInheritedAttributes(layout: ColumnLayout, cells: string[], place: JsonPathNode): AddressAttributes {
    const { action, note, expiry, diagnostics } = layout.readAttributes(cells)
    const name = cells[layout.names.findIndex((key) => /^name$/i.test(key))] ?? ''
    const stated = (action === 'unknown' ? undefined : action) ?? readActionFromName(name)
    if (place.isArray) return { action: stated, note, expiry, diagnostics }
    const unused = expiry ? [`the expiry "${expiry.slice(0, 80)}" is outside the list, and was not used`] : []
    return { action: stated, diagnostics: [...(diagnostics ?? []), ...asWarnings(unused)] }
  }

  private inheritAttributes(place: JsonPathNode, outer: AddressAttributes, readings: ParsedLine[]): ParsedLine[] {
    const around = mergeAttributes({ action: place.action }, outer)
    return readings.map((reading) => ('entries' in reading ? mergeAttributes(around, reading) : reading))
  }

  private readRecord(layout: ColumnLayout, cells: string[], leaves: Leaf[], place: JsonPathNode): ParsedLine[] {
    const { names } = layout
    const isAsked = this.options.columns.length > 0
    const all = names.map((_, at) => at)
    const fields = all.filter(
      (at) => leaves.some(({ field }) => field === names[at]) || (!isAsked && namesAddress(names[at] ?? '')),
    )
    const networksAt = (at: number): string => {
      const entry = readEntry(withoutPort(layout.readAddress(cells, at)))
      return typeof entry === 'string' ? '' : entry.networks.map(({ text }) => text).join()
    }
    const readable = fields.length > 1 ? fields.filter(networksAt) : fields
    // A field is dropped if it only repeats the first address of a network in another field.
    const taken = readable.filter((at) => !readable.some((other) => cells[other]?.startsWith(`${cells[at]}/`)))
    const rivals = taken.map((at) => names[at] ?? '')
    if (!isAsked && taken.length > 1 && new Set(taken.map(networksAt)).size > 1 && !differByFamily(rivals))
      return [
        { rejected: `ambiguous: ${rivals.join(' and ')} each hold an address`, hint: this.getHint(place, leaves) },
      ]
    const distinct = taken.filter((at, index) => index === 0 || networksAt(at) !== networksAt(taken[0] ?? 0))
    const [start, end] =
      names.length > 1 ? (layout.findRangeColumns(all.filter((at) => place.counts.has(names[at]))) ?? []) : []
    const picked = distinct.length > 0 ? distinct : fields.filter((at) => cells[at]).slice(0, 1)
    const readings = layout.read(cells, picked, picked.length === 1 && picked[0] === start ? end : undefined)
    if (readings.length > 0) return readings
    const lacking =
      leaves.flatMap(({ field }) => (field ? [`"${field}"`] : [])).join(' or ') ||
      'field that is known to hold the address'
    return [{ rejected: fields.length > 0 ? 'its address is empty' : `it has no ${lacking}` }]
  }

  private *reportIgnored(value: unknown, body: string, place: JsonPathNode): Generator<Item> {
    const ignored = place.path ? `"${place.path.slice(0, 80)}" is not the list that was read` : 'outside the list'
    if (findAddressLookalikes(body).length > 0)
      yield { text: formatExcerpt(value), body, readings: [{ ignored }], listed: false }
  }

  private getLayout(names: string[], place: JsonPathNode): ColumnLayout {
    const key = `${place.path}\0${names.join('\0')}`
    const layout =
      this.layouts.get(key) ??
      new ColumnLayout(
        names,
        this.options.now,
        names.flatMap((name, at) => (place.verdicts.get(name)?.isActionColumn ? at : [])),
      )
    if (this.layouts.size < 1000) this.layouts.set(key, layout)
    return layout
  }

  private getHint(place: JsonPathNode, leaves: Leaf[]): Message[] {
    const groups = (): Leaf[][] => leaves.map((leaf) => [leaf])
    return getOrInsert(this.hints, place, () => buildLeavesHint(groups(), this.root))
  }
}

/** Refuses MISP events and STIX bundles. They mix addresses with other indicators, and not every address is hostile. */
function refuseIndicators(document: unknown): void {
  const first = (value: unknown): unknown => (isList(value) ? value[0] : value)
  const inner = first(valueAt(document, ['response']) ?? document)
  const isMisp =
    isList(valueAt(valueAt(inner, ['Event']) ?? inner, ['Attribute'])) ||
    ['Orgc', 'Object'].some((key) => valueAt(inner, ['Event', key]))
  const object = first(valueAt(document, ['objects']))
  const isStix = object && (valueAt(document, ['type']) === 'bundle' || valueAt(object, ['spec_version']))
  if (isMisp || isStix)
    throw new NotAList(
      `is ${isMisp ? 'a MISP event' : 'a STIX bundle'}, which mixes addresses with other indicators`,
      [],
      { suggestScan: true },
    )
}

function refuseError(document: unknown, root: JsonPathNode): void {
  if (!isRecord(document)) return
  const { error, errors, message, detail, success } = document
  const reported = [error, errors].find((value) => (isList(value) ? value.length > 0 : Boolean(value)))
  const hasList = root.all.some((place) => place.isArray && (place.counts.size > 0 || !place.meaning))
  const bare =
    !hasList &&
    !root.all.some((place) => !place.meaning && [...place.counts.keys()].some((key) => namesAddress(key ?? '')))
  const words = reported ?? (success === false || bare ? (message ?? detail) : undefined)
  if (words === undefined && success !== false) return
  throw new NotAList(
    `is an error message, not a list: ${formatExcerpt((isList(words) ? words[0] : words) ?? document).slice(0, 200)}`,
    'Check the key, the quota and the address that it was downloaded with.',
  )
}

/** Returns the line of a JSON syntax error as " (line N)", or an empty string if Node reports no position. */
function locateSyntaxError(content: string): string {
  try {
    JSON.parse(content)
  } catch (error) {
    const [, position] = /at position (\d+)/.exec(String(error)) ?? []
    if (position) return ` (line ${content.slice(0, Number(position)).replace(/[^\n]+/g, '').length + 1})`
  }
  return ''
}

/** Refuses JSON with too many values before parsing it. A parsed empty object uses 20 times the memory of its text. */
function refuseLargeJson(content: string): void {
  refuseMoreThan(2 * MAX_ENTRIES, 'objects and arrays', content, /[{[]/g)
  refuseMoreThan(8 * MAX_ENTRIES, 'values', content, /,/g)
}

export function* readJson(content: string, options: FormatReadOptions): Generator<SourceRow> {
  refuseLargeJson(content)
  // JSON that was copied from a web page is often indented with non-breaking spaces.
  const document = parseJson(content) ?? parseJson(content.replaceAll('\u00a0', ' '))
  if (document === undefined)
    throw new NotAList(
      `is not whole, valid JSON${locateSyntaxError(content)}`,
      'Correct it, or check that its download finished.',
      { suggestScan: true },
    )
  yield* readDocument(document, options)
}

/** Reads the lists in a parsed JSON or YAML document. */
export function* readDocument(document: unknown, options: FormatReadOptions): Generator<SourceRow> {
  refuseIndicators(document)
  const root = new JsonPathNode()
  countJsonAddresses(document, root)
  refuseError(document, root)
  let line = 0
  for (const { text, body, readings, listed } of new ListReader(root, options).readItems(document))
    yield { line: listed ? ++line : 0, text, body, readings }
}

export function* readJsonLines(content: string, options: FormatReadOptions): Generator<SourceRow> {
  refuseLargeJson(content)
  const root = new JsonPathNode()
  for (const { text } of readNonBlankLines(content)) {
    const value = parseJson(text)
    refuseIndicators(value)
    countJsonAddresses([value], root)
  }
  const lists = new ListReader(root, options)
  for (const { line, text } of readNonBlankLines(content)) {
    const value = parseJson(text)
    const items = value === undefined ? [] : [...lists.readItems(value)]
    for (const { body, readings } of items) yield { line, text, body, readings }
    if (items.length > 0) continue
    const hasFailed = value === undefined ? !isComment(text) : valueAt(value, ['error'])
    const reading = hasFailed
      ? { rejected: value === undefined ? 'not valid JSON' : 'an error message' }
      : { ignored: value === undefined ? 'a comment' : 'it holds no address' }
    yield { line, text, body: '', readings: [reading] }
  }
}
