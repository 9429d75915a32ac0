// Matches the expected fields that the server lacks with the server's unrecognised field names.
import { findWordPaths } from '../../api/records/unreadable'
import { routes, type Field, type Fields } from '../../api/wire'
import { isRuledOut, NO_SUCH_FIELD, wireName, type PlacedField } from '../../api/wire/corrections'
import { isFieldName, findSimilarNames, listWordStems, splitWireName } from '../../api/wire/similar-names'
import { isList, isRecord } from '../../base/json'
import {
  selectNestedObservations,
  namesIn,
  listObservedNames,
  valuesOf,
  type ResourceObservations,
  type SampleRecord,
} from './evidence'
import { learnSentField } from './learn-bodies'
import { learnInnerField, learnNumbers } from './learn-shapes'
import { learnWords } from './learn-words'
import { fieldKey, type Lessons } from './lessons'
import { isPlainPath } from './links'
import type { PropertyKind } from './openapi'

const MOST_CHOICES = 8

function classifyProperty(value: unknown): PropertyKind | undefined {
  if (typeof value === 'string') return /^\d{4}-\d\d-\d\d/.test(value) ? 'date' : isPlainPath(value) ? 'link' : 'text'
  if (typeof value === 'number') return 'number'
  if (typeof value === 'boolean') return 'flag'
  // PHP writes an empty map as an empty list.
  if (isList(value)) return value.length > 0 ? 'list' : undefined
  return isRecord(value) ? ('@id' in value ? 'link' : 'map') : undefined
}

const KINDS_FOR: Record<Field['kind'], PropertyKind[] | undefined> = {
  text: ['text', 'link'],
  number: ['number', 'text'],
  flag: ['flag', 'map'],
  link: ['link', 'map'],
  map: ['map'],
  any: undefined,
}

function listAllowedKinds(name: string, { kind, list, words }: Field): PropertyKind[] | undefined {
  if (list) return ['list', 'map']
  if (words) return ['text', 'link', 'map', 'number']
  return kind === 'text' && name.endsWith('At') ? ['date', 'number'] : KINDS_FOR[kind]
}

/** Whether the server's field could be this field. False only if its values are of an incompatible type. */
function couldBe({ name, field }: PlacedField, theirs: string, evidence: ResourceObservations): boolean {
  const seen = valuesOf(evidence, theirs).flatMap((value) => classifyProperty(value) ?? [])
  // The docs may call a date or a link a plain string.
  const documented = evidence.documented.flatMap((one) =>
    one.name === theirs && one.kind && one.kind !== 'text' ? [one.kind] : [],
  )
  const kinds = seen.length > 0 ? seen : documented
  return kinds.length === 0 || (listAllowedKinds(name, field)?.some((kind) => kinds.includes(kind)) ?? true)
}

/**
 * Whether a similar name is safe to adopt. `issueStatus` is an issue's status. `jiraStatus` is not, and neither is a
 * `state` that holds no known status.
 */
function isConvincing({ owner, name, field }: PlacedField, theirs: string, evidence: ResourceObservations): boolean {
  const ours = listWordStems(name)
  const their = listWordStems(theirs)
  const added = their.length > ours.length && their.at(-1) === ours.at(-1) ? their.slice(0, -ours.length) : []
  if (!added.every((word) => splitWireName(owner).includes(word))) return false
  const values = valuesOf(evidence, theirs).flat()
  const words = Object.keys(field.words ?? {})
  return (
    !field.words ||
    values.length === 0 ||
    findWordPaths(
      values.map((value) => ({ value })),
      words,
    ).length > 0
  )
}

/**
 * Whether the server certainly lacks the field. `none` stops a field from being sent, so writes must be documented too.
 */
function isSurelyAbsent({ name, field }: PlacedField, { described, bodies }: ResourceObservations): boolean {
  const writes = bodies.filter(({ route }) => routes[route].body?.includes(name))
  return described !== undefined && !field.always && writes.every(({ documented }) => documented.length > 0)
}

/** Returns the top-level key that holds a field in a reply. For `severity.name` that is `severity`. */
function rootName(lessons: Lessons, one: PlacedField): string {
  return wireName(lessons.corrections, one).replace(/\..*/, '')
}

/** Drops the corrections that the server no longer needs. Only live rows can show that a stored name is outdated. */
function dropOutdated(
  lessons: Lessons,
  fields: PlacedField[],
  { described = [], rows, recordedRows }: ResourceObservations,
): void {
  const isIn = (found: SampleRecord[], name: string): boolean => found.some((row) => name in row)
  for (const one of fields) {
    const theirs = wireName(lessons.corrections, one)
    const isTaken = fields.some((other) => other !== one && wireName(lessons.corrections, other) === one.name)
    const isOutdated =
      theirs === one.name
        ? described.includes(one.name) || (!lessons.has(fieldKey(one)) && isIn([...rows, ...recordedRows], one.name))
        : isIn(rows, one.name) && !isIn(rows, rootName(lessons, one))
    if (isOutdated && !isTaken) lessons.set(fieldKey(one), undefined)
  }
}

/**
 * Learns the names of readable fields. Live rows rank highest, then recorded traffic and existing corrections, then the
 * server's description.
 */
function learnReadFields(lessons: Lessons, fields: PlacedField[], evidence: ResourceObservations): void {
  const { described, rows, recordedRows, filters, bodies } = evidence
  const writes = bodies.filter(({ route }) => /\.(create|update|assign)$/.test(route))
  const inRows = new Set(rows.flatMap(Object.keys))
  const recorded = new Set([...recordedRows.flatMap(Object.keys), ...writes.flatMap(listObservedNames)])
  const declared = new Set([...(described ?? []), ...writes.flatMap(namesIn)])
  const all = [...new Set([...inRows, ...recorded, ...declared])]
  const root = (one: PlacedField): string => rootName(lessons, one)
  const isObserved = (name: string): boolean => inRows.has(name) || recorded.has(name)

  const listPossible = (one: PlacedField): string[] =>
    all.filter(
      (name) => !/^(id$|@)/.test(name) && !fields.some((other) => root(other) === name) && couldBe(one, name, evidence),
    )
  /**
   * Lists the names that may replace a field's current name. Each must come from a higher-ranked source than that name.
   */
  const listRivals = (one: PlacedField): string[] => {
    const possible = listPossible(one).filter(isFieldName)
    if (recorded.has(root(one))) return declared.has(root(one)) ? [] : possible.filter((name) => inRows.has(name))
    // The server leaves out null fields, so traffic contradicts its description only for a field that is never null.
    if (declared.has(root(one))) return one.field.always ? possible.filter(isObserved) : []
    if (!lessons.has(fieldKey(one))) return possible
    return described || one.field.always ? possible.filter(isObserved) : []
  }
  const unseen = fields.filter((one) => !inRows.has(root(one)))
  const alike = new Map(unseen.map((one) => [one, findSimilarNames(one.name, listRivals(one))]))
  const ask = (one: PlacedField, names: string[]): void =>
    lessons.askFor(fieldKey(one), `Which is the ${one.name} of ${one.owner}?`, names)

  for (const [one, names] of alike) {
    const [first, second] = names
    if (first === undefined) continue
    const isContested = [...alike].some(([other, others]) => other !== one && others.includes(first))
    if (second === undefined && !isContested && isConvincing(one, first, evidence)) lessons.set(fieldKey(one), first)
    else if (!isRuledOut(lessons.corrections, `${one.owner}.${one.name}`)) ask(one, names)
  }
  for (const one of unseen.filter((other) => alike.get(other)?.length === 0)) {
    const key = fieldKey(one)
    if (recorded.has(root(one)) && described?.includes(root(one)) === false) lessons.confirmDefault(key)
    if (recorded.has(root(one)) || declared.has(root(one))) continue
    const names = listPossible(one)
    const isFilter = filters.some((filter) => filter.split(/[.[]/)[0] === root(one))
    if (names.length === 0 && !isFilter && !lessons.has(key) && isSurelyAbsent(one, evidence))
      lessons.set(key, NO_SUCH_FIELD)
    else if (one.field.always && names.length <= MOST_CHOICES && (inRows.size > 0 || (described && !lessons.has(key))))
      ask(one, names.filter(isFieldName))
  }
}

/** Learns the names of a resource's fields, then their shapes, and then their enum values. */
export function learnFields(lessons: Lessons, owner: string, fields: Fields, evidence: ResourceObservations): void {
  const placed = Object.entries(fields).flatMap(([name, field]) => (name === 'id' ? [] : { owner, name, field }))
  const readable = placed.filter(({ field }) => !field.sentOnly)
  dropOutdated(lessons, readable, evidence)
  learnReadFields(lessons, readable, evidence)
  for (const one of placed) {
    const { name, field } = one
    if (field.sentOnly) learnSentField(lessons, one, readable, evidence)
    else learnInnerField(lessons, one, evidence)
    if (field.words) learnWords(lessons, one, evidence)
    if (field.words && !field.sentOnly) learnNumbers(lessons, one, evidence)
    if (field.fields)
      learnFields(
        lessons,
        `${owner}.${name}`,
        field.fields,
        selectNestedObservations(evidence, wireName(lessons.corrections, one)),
      )
  }
}
