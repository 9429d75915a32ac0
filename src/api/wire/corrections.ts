// What a user can correct in the tables of the wire: `routes.NAME`, `fields.RESOURCE.FIELD` and
// `values.RESOURCE.FIELD.WORD`. Whether a call writes has no key, and so cannot be corrected.
import { invalid } from '../../base/errors'
import { entryOf, keysOf } from '../../base/json'
import { foldName } from '../../base/text'
import { checkRoutes } from '../http/paths'
import { resources, routes, type Field, type Fields } from '.'

/** The server's own path, field name or enum value for each corrected key. */
export type Corrections = Readonly<Record<string, string>>

/** The value of a field's correction that means that the server has no such field under any name. */
export const NO_SUCH_FIELD = 'none'

export interface PlacedField {
  /** The resource's name or, for a field inside a map, the path to that map, such as `settings.waf`. */
  owner: string
  name: string
  field: Field
}

function placed(owner: string, fields: Fields): PlacedField[] {
  return Object.entries(fields).flatMap(([name, field]) => [
    { owner, name, field },
    ...placed(`${owner}.${name}`, field.fields ?? {}),
  ])
}

let placedFields: readonly PlacedField[] | undefined

export function allFields(): readonly PlacedField[] {
  return (placedFields ??= keysOf(resources).flatMap((resource) => placed(resource, resources[resource].fields)))
}

/** What the server calls a field. A dotted path, such as `severity.name`, leads into an object. */
export function wireName(corrections: Corrections, { owner, name, field }: PlacedField): string {
  const corrected = entryOf(corrections, `fields.${owner}.${name}`)
  return corrected === undefined || corrected === NO_SUCH_FIELD ? (field.as ?? name) : corrected
}

export function wireWord(corrections: Corrections, { owner, name }: PlacedField, word: string): string {
  return entryOf(corrections, `values.${owner}.${name}.${word}`) ?? word
}

/** Whether the server's enum value is a number, whose meaning cannot be inferred. */
export function isNumeral(word: string): boolean {
  return /^-?\d+(\.\d+)?$/.test(word)
}

/** Normalises an enum value for comparison. Letter case and separators are ignored, but a number must match exactly. */
export function foldWord(word: string): string {
  return isNumeral(word) ? word : foldName(word)
}

/** Whether the user has said that the server lacks this field, such as `audits.dueAt`. */
export function isRuledOut(corrections: Corrections, path: string): boolean {
  return entryOf(corrections, `fields.${path}`) === NO_SUCH_FIELD
}

let defaults: ReadonlyMap<string, string> | undefined

/** Returns every key that can be corrected, with its default value. */
export function listDefaultCorrections(): ReadonlyMap<string, string> {
  return (defaults ??= new Map([
    ...keysOf(routes).map((name): [string, string] => [`routes.${name}`, routes[name].path]),
    ...allFields().flatMap(({ owner, name, field }): [string, string][] => [
      [`fields.${owner}.${name}`, field.as ?? name],
      ...Object.keys(field.words ?? {}).map((word): [string, string] => [`values.${owner}.${name}.${word}`, word]),
    ]),
  ]))
}

function checkKey(key: string): void {
  if (listDefaultCorrections().has(key)) return
  const keys = [...listDefaultCorrections().keys()]
  if (key.startsWith('routes.'))
    throw invalid(
      `There is no route "${key.slice('routes.'.length)}".`,
      'docs/api.md lists the routes, and an error about a wrong path names its own.',
    )
  const parts = key.split('.')
  const under = (length: number): string[] =>
    keys.filter((one) => one.startsWith(`${parts.slice(0, length).join('.')}.`))
  const depth = parts.findLastIndex((_, index) => under(index + 1).length > 0) + 1
  const choices = new Set((depth > 0 ? under(depth) : keys).map((one) => one.split('.')[depth]))
  throw invalid(
    `There is no correction "${key}".`,
    `${depth > 0 ? `After ${parts.slice(0, depth).join('.')}` : 'To start with'}, choose from: ${[...choices].join(', ')}`,
  )
}

/** Refuses a correction that duplicates another name or value. Otherwise "unsolved" could be read as "solved". */
function checkDistinct(corrections: Corrections, key: string): void {
  const readable = allFields().filter(({ field }) => !field.sentOnly)
  const own = readable.find(({ owner, name }) => key === `fields.${owner}.${name}`)
  const worded = readable.find(({ owner, name, field }) => field.words && key.startsWith(`values.${owner}.${name}.`))
  const spelling = corrections[key] ?? ''
  const rival = own
    ? readable.find(
        (other) => other.owner === own.owner && other.name !== own.name && wireName(corrections, other) === spelling,
      )?.name
    : worded &&
      Object.keys(worded.field.words ?? {}).find(
        (word) => !key.endsWith(`.${word}`) && foldWord(wireWord(corrections, worded, word)) === foldWord(spelling),
      )
  if (rival !== undefined)
    throw invalid(`${key} cannot be "${spelling}", which already stands for ${rival}.`, `Correct ${rival} first.`)
}

/** Throws if any correction among `keys` is invalid. */
export function checkCorrections(corrections: Corrections, keys: readonly string[] = Object.keys(corrections)): void {
  for (const key of keys) {
    checkKey(key)
    const value = corrections[key] ?? ''
    if (key.startsWith('fields.') && (!/^[a-z_][\w.-]{0,63}$/i.test(value) || /^id$|\.(\.|$)/.test(value)))
      throw invalid(
        `"${value}" cannot be the name of a field.`,
        'Give it as the server spells it, such as dueDate or severity.name.',
      )
    if (key.startsWith('values.') && !/^\w[\w .:-]{0,63}$/.test(value))
      throw invalid(`"${value}" cannot be a state word.`, 'Give it as the server spells it, such as under_review.')
    checkDistinct(corrections, key)
  }
  checkRoutes(corrections, keys)
}
