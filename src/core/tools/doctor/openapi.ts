// Reads an OpenAPI 3 document, as far as it tells paths, names and words.
import { METHODS, type Method } from '../../../api/wire'
import { isList, isRecord, valueAt } from '../../../base/json'
import { isPlainPath } from './links'

export type Kind = 'text' | 'date' | 'number' | 'flag' | 'link' | 'map' | 'list'

export interface Property {
  name: string
  kind: Kind | undefined
  /** The only words that it may hold. */
  words: string[]
  isRequired: boolean
}

export interface Operation {
  method: Method
  path: string
  isList: boolean
  gives: Property[]
  takes: Property[]
}

const KINDS = new Map<unknown, Kind>([
  ['date-time', 'date'],
  ['iri-reference', 'link'],
  ['string', 'text'],
  ['integer', 'number'],
  ['number', 'number'],
  ['boolean', 'flag'],
  ['object', 'map'],
  ['array', 'list'],
])

const entriesOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : [])
const textsOf = (value: unknown): string[] => (isList(value) ? value.filter((one) => typeof one === 'string') : [])

export function readOpenApi(document: unknown): Operation[] {
  const resolve = (schema: unknown): unknown => {
    const ref = valueAt(schema, ['$ref'])
    return typeof ref === 'string' ? valueAt(document, ref.split('/').slice(1)) : schema
  }
  const schemaIn = (holder: unknown): unknown => {
    const content = valueAt(holder, ['content'])
    return resolve(valueAt(valueAt(content, ['application/ld+json']) ?? entriesOf(content)[0]?.[1], ['schema']))
  }
  const propertiesOf = (schema: unknown): Property[] =>
    entriesOf(valueAt(schema, ['properties']))
      .filter(([name]) => !name.startsWith('@'))
      .map(([name, property]) => ({
        name,
        kind: KINDS.get(valueAt(property, ['format'])) ?? KINDS.get(valueAt(property, ['type'])),
        words: textsOf(valueAt(property, ['enum']) ?? valueAt(property, ['items', 'enum'])),
        isRequired: textsOf(valueAt(schema, ['required'])).includes(name),
      }))

  return entriesOf(valueAt(document, ['paths'])).flatMap(([template, item]) => {
    const path = template.replace(/\{\w+\}/g, '{id}')
    return METHODS.flatMap((method) => {
      const operation = valueAt(item, [method.toLowerCase()])
      if (!operation || !isPlainPath(path)) return []
      const reply = schemaIn(valueAt(operation, ['responses', '200']))
      const members = valueAt(reply, ['properties', 'hydra:member']) ?? valueAt(reply, ['properties', 'member'])
      const row = valueAt(members ?? reply, ['items'])
      const takes = propertiesOf(schemaIn(valueAt(operation, ['requestBody'])))
      return { method, path, isList: row !== undefined, gives: propertiesOf(resolve(row ?? reply)), takes }
    })
  })
}
