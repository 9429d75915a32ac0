// Pairs the fields that the server lacks with the names that it has and we do not.
import { routes, type Field, type Fields } from '../../../api/wire'
import { isRuledOut, NO_SUCH_FIELD, wireName, type PlacedField } from '../../../api/wire/corrections'
import { plainName, similarNames, stemsOf, wordsOf } from '../../../api/wire/similar-names'
import { entryOf, isList, isRecord } from '../../../base/json'
import { evidenceUnder, namesIn, type Evidence } from './evidence'
import { learnWords } from './learn-words'
import type { Lessons } from './lessons'
import { isPlainPath } from './links'
import type { Kind } from './openapi'

const MOST_CHOICES = 8

const keyOf = ({ owner, name }: PlacedField): string => `fields.${owner}.${name}`
/** A key of a reply may itself be data, such as an id or an address. */
const isName = (name: string): boolean => /^[a-z][a-z_-]{0,39}\d?$/i.test(name) && name !== 'id'

function kindOf(value: unknown): Kind | undefined {
  if (typeof value === 'string') return /^\d{4}-\d\d-\d\d/.test(value) ? 'date' : isPlainPath(value) ? 'link' : 'text'
  if (typeof value === 'number') return 'number'
  if (typeof value === 'boolean') return 'flag'
  // PHP writes an empty map as an empty list.
  if (isList(value)) return value.length > 0 ? 'list' : undefined
  return isRecord(value) ? ('@id' in value ? 'link' : 'map') : undefined
}

const KINDS_FOR: Record<Field['kind'], Kind[] | undefined> = {
  text: ['text', 'link'],
  number: ['number', 'text'],
  flag: ['flag', 'map'],
  link: ['link', 'map'],
  map: ['map'],
  any: undefined,
}

function kindsFor(name: string, { kind, list }: Field): Kind[] | undefined {
  if (list) return ['list', 'map']
  return kind === 'text' && name.endsWith('At') ? ['date', 'number'] : KINDS_FOR[kind]
}

function valuesOf({ rows, recordedRows }: Evidence, theirs: string): unknown[] {
  return [...rows, ...recordedRows].flatMap((row) => [entryOf(row, theirs)]).filter((value) => value != null)
}

/** False only where what the server's field holds shows that it is something else. */
function couldBe({ name, field }: PlacedField, theirs: string, evidence: Evidence): boolean {
  const seen = valuesOf(evidence, theirs).flatMap((value) => kindOf(value) ?? [])
  // The docs may call a date or a link a plain string.
  const documented = evidence.documented.flatMap((one) =>
    one.name === theirs && one.kind && one.kind !== 'text' ? [one.kind] : [],
  )
  const kinds = seen.length > 0 ? seen : documented
  return kinds.length === 0 || (kindsFor(name, field)?.some((kind) => kinds.includes(kind)) ?? true)
}

/** `issueStatus` is an issue's status, but `jiraStatus` is not, and nor is a `state` that holds none of its words. */
function isConvincing({ owner, name, field }: PlacedField, theirs: string, evidence: Evidence): boolean {
  const [ours, their] = [stemsOf(name), stemsOf(theirs)]
  const added = their.length > ours.length && their.at(-1) === ours.at(-1) ? their.slice(0, -ours.length) : []
  if (!added.every((word) => wordsOf(owner).includes(word))) return false
  const values = valuesOf(evidence, theirs).flat()
  const words = Object.keys(field.words ?? {}).map(plainName)
  return !field.words || values.length === 0 || values.some((value) => words.includes(plainName(String(value))))
}

/** `none` stops a field from being sent, so it takes a description of the writes as well as of the reads. */
function isSurelyAbsent({ name, field }: PlacedField, { described, bodies }: Evidence): boolean {
  const writes = bodies.filter(({ route }) => routes[route].body?.includes(name))
  return described !== undefined && !field.always && writes.every(({ documented }) => documented.length > 0)
}

function learnReadFields(lessons: Lessons, fields: PlacedField[], evidence: Evidence): void {
  const { described, rows, recordedRows, filters, bodies } = evidence
  const live = new Set([...(described ?? []), ...rows.flatMap(Object.keys)])
  const written = bodies.filter(({ route }) => /\.(create|update|assign)$/.test(route)).flatMap(namesIn)
  // A recording may be older than the server, so it counts only where the server does not describe itself.
  const readable = new Set([...live, ...(described ? [] : recordedRows.flatMap(Object.keys))])
  const all = new Set([...readable, ...written])
  const theirs = (one: PlacedField): string => wireName(lessons.corrections, one)

  for (const one of fields) {
    const isStale = theirs(one) === one.name || !live.has(theirs(one))
    const isTaken = fields.some((other) => other !== one && theirs(other) === one.name)
    if (isStale && !isTaken && live.has(one.name)) lessons.set(keyOf(one), undefined)
  }
  const lost = fields.filter((one) => !readable.has(theirs(one)) && !written.includes(theirs(one)))
  const unclaimed = (): string[] =>
    [...all].filter((name) => !/^(id$|@)/.test(name) && !fields.some((one) => theirs(one) === name))
  const possible = (one: PlacedField): string[] => unclaimed().filter((name) => couldBe(one, name, evidence))
  const alike = new Map(lost.map((one) => [one, similarNames(one.name, possible(one).filter(isName))]))
  const ask = (one: PlacedField, names: string[]): void =>
    lessons.askFor(keyOf(one), `Which is the ${one.name} of ${one.owner}?`, names)

  for (const [one, names] of alike) {
    const [first, second] = names
    // A correction that stands may be for a field that is null in every row.
    const isSet = entryOf(lessons.corrections, keyOf(one)) !== undefined
    if (first === undefined || (isSet && !described && !one.field.always)) continue
    const isContested = [...alike].some(([other, others]) => other !== one && others.includes(first))
    if (second === undefined && !isContested && isConvincing(one, first, evidence)) lessons.set(keyOf(one), first)
    else if (!isRuledOut(lessons.corrections, `${one.owner}.${one.name}`)) ask(one, names)
  }
  for (const one of lost.filter((other) => alike.get(other)?.length === 0)) {
    const names = possible(one)
    const isFilter = filters.some((filter) => filter.split(/[.[]/)[0] === theirs(one))
    if (names.length === 0 && !isFilter && isSurelyAbsent(one, evidence)) lessons.set(keyOf(one), NO_SUCH_FIELD)
    else if (one.field.always && live.size > 0 && names.length <= MOST_CHOICES) ask(one, names.filter(isName))
  }
}

/** A field that is only ever sent, such as the name of a transition, shows in the body of its own route. */
function learnSentField(lessons: Lessons, one: PlacedField, { bodies }: Evidence): void {
  const usual = one.field.as ?? one.name
  for (const body of bodies) {
    const ours = routes[body.route].body ?? []
    const names = namesIn(body).filter(isName)
    if (!ours.includes(one.name) || names.includes(wireName(lessons.corrections, one))) continue
    // The docs may say that a custom route takes the whole resource, whose names then mean nothing here.
    if (names.length > ours.length && body.accepted.length === 0) continue
    const others = names.filter((name) => name === usual || !ours.includes(name))
    const found = one.field.as !== undefined && others.length === 1 ? others : similarNames(usual, others)
    if (found.length === 1) lessons.set(keyOf(one), found[0])
    else lessons.askFor(keyOf(one), `Which is the ${one.name} of ${body.route}?`, found)
  }
}

/** Learns the names of a resource's fields, and then their words. */
export function learnFields(lessons: Lessons, owner: string, fields: Fields, evidence: Evidence): void {
  const placed = Object.entries(fields).flatMap(([name, field]) => (name === 'id' ? [] : { owner, name, field }))
  learnReadFields(
    lessons,
    placed.filter(({ field }) => !field.sentOnly),
    evidence,
  )
  for (const one of placed) {
    const { name, field } = one
    if (field.sentOnly) learnSentField(lessons, one, evidence)
    if (field.words) learnWords(lessons, one, evidence)
    if (field.fields)
      learnFields(
        lessons,
        `${owner}.${name}`,
        field.fields,
        evidenceUnder(evidence, wireName(lessons.corrections, one)),
      )
  }
}
