// Finds the values that the server sent and that cannot be read, and names the correction that would make them readable.
// Such a value reads as null, but unlike a null it must never be taken as empty.
import { advice, astra, joinMessages, type Message, type NextStep } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { entryOf, isRecord, valueAt } from '../../base/json'
import { parseTimestamp } from '../../base/time'
import { foldName } from '../../base/text'
import { resources, type Field, type ResourceName } from '../wire'
import { isNumeral } from '../wire/corrections'
import { isFieldName } from '../wire/similar-names'
import type { Translator } from '../wire/translate'
import { sourceOf } from './source'

const MOST_LEVELS = 2
const EXAMPLE_FIELDS = ['title', 'name', 'domain', 'ipAddress']

/** Returns the command that sets the server's name for a field. */
export function suggestRename(resource: ResourceName, field: string, theirs: string): NextStep {
  return astra('config set', `fields.${resource}.${field}`, theirs)
}

/**
 * Returns the command that corrects an enum value. `theirs` is server text, so it is included only if it is a plain
 * word.
 */
export function suggestValueCorrection(resource: ResourceName, field: string, ours: string, theirs: string): NextStep {
  return astra('config set', `values.${resource}.${field}.${ours}`, /^\w[\w.-]*$/.test(theirs) ? theirs : 'THEIRS')
}

export function nounOf(resource: ResourceName): string {
  return resource.replace('ip-', 'IP ').replaceAll('-', ' ')
}

/** The dotted paths of an object's plain values. A key that may itself be data, such as an address, is left out. */
export function listInnerPaths(value: unknown, levels: number = MOST_LEVELS): string[] {
  return Object.entries(isRecord(value) && levels > 0 ? value : {}).flatMap(([key, inner]) => {
    if (!(isFieldName(key) || key === 'id') || inner === null) return []
    return typeof inner === 'object' ? listInnerPaths(inner, levels - 1).map((path) => `${key}.${path}`) : [key]
  })
}

/** Finds the inner paths at which some of these objects hold one of the enum values. */
export function findWordPaths(objects: readonly unknown[], words: readonly string[]): string[] {
  const plain = words.filter((word) => !isNumeral(word)).map(foldName)
  const holdsWord = (value: unknown): boolean => typeof value === 'string' && plain.includes(foldName(value))
  const paths = new Set(objects.flatMap((object) => listInnerPaths(object)))
  return [...paths].filter((path) => objects.some((object) => holdsWord(valueAt(object, path.split('.')))))
}

/** The text by which a user would know a row, such as an issue's title. */
export function findExample(row: unknown): string | undefined {
  return EXAMPLE_FIELDS.map((name) => valueAt(row, [name])).find((value) => typeof value === 'string')
}

/** Whether an enum field holds a number that no correction maps. */
export function isUnmappedNumber({ words }: Field, value: unknown): value is string {
  return words !== undefined && typeof value === 'string' && isNumeral(value)
}

/** Whether the server sent an unusable value for the field: another shape, an unmapped number or an invalid date. */
export function isUnreadable(row: object, name: string): boolean {
  const source = sourceOf(row)
  const field = source && resources[source.resource].fields[name]
  if (!field) return false
  const value = valueAt(row, [name])
  if (value === null) return entryOf(source.unreadable, name) !== undefined
  if (name.endsWith('At') && typeof value === 'string') return value !== '' && parseTimestamp(value) === null
  return isUnmappedNumber(field, value)
}

/**
 * Whether a filter cannot test this field of the row, because the value is unreadable or is missing from a required
 * field.
 */
export function isUncheckable(row: object, name: string): boolean {
  const resource = sourceOf(row)?.resource
  const isRequired = resource !== undefined && entryOf(resources[resource].fields, name)?.always === true
  return (isRequired && valueAt(row, [name]) === null) || isUnreadable(row, name)
}

/** Says how a row's field is unreadable, with the corrections that may help. */
function describeUnreadable(translator: Translator, row: object, name: string): [string, ...Message[]] {
  const source = sourceOf(row)
  const known = source && translator.fieldsOf(source.resource).find((one) => one.name === name)
  if (!source || !known) throw new Error(`${name} is not a field of this row`)
  const { resource } = source
  const subject = `The server sends the ${name} of ${nounOf(resource)}`
  const fix = astra('doctor', { fix: true })
  const value = valueAt(row, [name])
  const words = Object.keys(known.field.words ?? {})
  if (isUnmappedNumber(known.field, value)) {
    const example = findExample(row)
    return [
      `${subject} as a number, and astra does not know what ${value} means.`,
      advice`${example ? `"${example}" has ${value}. ` : ''}To say which of ${words.join(', ')} that is: ${suggestValueCorrection(resource, name, 'WORD', value)}`,
      advice`To be asked about each number: ${fix}`,
    ]
  }
  const sent = entryOf(source.unreadable, name)
  const paths = listInnerPaths(sent)
  if (paths.length === 0)
    return [
      `${subject} in a form that astra cannot read.`,
      advice`If another field holds it: ${suggestRename(resource, name, 'NAME')}`,
    ]
  const [path, rival] = findWordPaths([sent], words)
  return [
    `${subject} as an object, which astra cannot read.`,
    advice`Name its inner field (${paths.slice(0, 8).join(', ')}): ${suggestRename(resource, name, `${known.theirs}.${path && !rival ? path : 'FIELD'}`)}`,
    advice`To look for it: ${fix}`,
  ]
}

/** Says in one line how a row's field is unreadable, and names the correction. */
export function explainUnreadable(translator: Translator, row: object, name: string): Message {
  return joinMessages(describeUnreadable(translator, row, name).slice(0, 2))
}

/** Throws if any row has an unreadable value in one of the fields. */
export function refuseUnreadable(translator: Translator, rows: readonly object[], fields: readonly string[]): void {
  for (const name of fields) {
    const row = rows.find((one) => isUnreadable(one, name))
    if (!row) continue
    const [message, ...hint] = describeUnreadable(translator, row, name)
    throw new AstraError('unknown_field', message, { hint })
  }
}
