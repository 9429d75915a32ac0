// Schemas made from the tables of the wire. Each field takes whatever the server sent and gives the documented type or
// null, so that one odd field never takes down a record. Only a record without an id is refused.
import * as z from 'zod'
import { isList, isRecord } from '../../base/json'
import { asList } from '../http/hydra'
import { fieldsUnder, resources, type Field, type Fields, type ResourceName } from '../wire'
import { idFromIri } from './source'

type Reader = (value: unknown) => unknown

function text(value: unknown): string | null {
  return typeof value === 'string' ? value : typeof value === 'number' ? String(value) : null
}

function number(value: unknown): number | null {
  const read = typeof value === 'string' && value.trim() !== '' ? Number(value) : value
  return typeof read === 'number' && Number.isFinite(read) ? read : null
}

function flag(value: unknown): boolean | null {
  if (value === true || value === 1 || value === '1' || value === 'true') return true
  return value === false || value === 0 || value === '0' || value === 'false' ? false : null
}

/** JSON rounds a number past 2^53, and a rounded id would name another row. */
function exactId(id: unknown): string | undefined {
  return Number.isSafeInteger(id) ? String(id) : undefined
}

/** An embedded object, a bare IRI or a bare id, as an object with a string id. */
function identified(value: unknown): Record<string, unknown> | undefined {
  if (typeof value === 'number') return { id: exactId(value) }
  if (typeof value === 'string') return value.includes('/') ? { '@id': value, id: idFromIri(value) } : { id: value }
  if (!isRecord(value)) return undefined
  const { id, '@id': iri } = value
  if (typeof id === 'string' && id !== '') return value
  return { ...value, id: exactId(id) ?? (typeof iri === 'string' ? idFromIri(iri) : undefined) }
}

function itemReader(field: Field): Reader {
  const { kind, within } = field
  if (kind === 'link') {
    const schema = withId(fieldsUnder(field), field.embeds)
    return (value) => (value === undefined || value === null ? null : (schema.safeParse(value).data ?? null))
  }
  if (kind === 'map') {
    const schema = z.looseObject(shapeOf(fieldsUnder(field)))
    // PHP writes an empty map as [].
    return (value) => schema.parse(isRecord(value) ? value : {})
  }
  if (within) return (value) => flag(isRecord(value) ? value[within] : value)
  return { text, number, flag, any: (value: unknown) => value ?? null }[kind]
}

function readerOf(field: Field): Reader {
  const item = itemReader(field)
  return field.list ? (value) => (asList(value) ?? []).map(item).filter((read) => read !== null) : item
}

function lenient(read: Reader): z.ZodType {
  return z.unknown().optional().transform(read)
}

function shapeOf(fields: Fields, only: readonly string[] = Object.keys(fields)): Record<string, z.ZodType> {
  const entries = only.flatMap((name): [string, z.ZodType][] => {
    const field = fields[name]
    return field && !field.sentOnly ? [[name, lenient(readerOf(field))]] : []
  })
  return Object.fromEntries(entries)
}

function withId(fields: Fields, only?: readonly string[]): z.ZodType<Record<string, unknown>> {
  return z.preprocess(
    identified,
    z.looseObject({ id: z.string().min(1), '@id': lenient(text), ...shapeOf(fields, only) }),
  )
}

function withoutId(fields: Fields): z.ZodType<Record<string, unknown>> {
  return z.preprocess((value) => (isList(value) && value.length === 0 ? {} : value), z.looseObject(shapeOf(fields)))
}

const made = new Map<string, z.ZodType<Record<string, unknown>>>()

/** For a reply that is already in our names. Fields that the table does not name pass through. */
export function schemaOf(resource: ResourceName, only?: readonly string[]): z.ZodType<Record<string, unknown>> {
  const { hasId, fields } = resources[resource]
  const key = `${resource} ${only?.join() ?? ''}`
  const schema = made.get(key) ?? (hasId ? withId(fields, only) : withoutId(fields))
  made.set(key, schema)
  return schema
}
