// Building blocks for the schemas. Each takes whatever the server sent and gives the documented type or null, so
// that one odd field never takes down a record. Only a record without an id is refused.
import * as z from 'zod'
import { isList, isRecord } from '../base/json'
import { asList } from './hydra'
import { markUnsent } from './unsent'

function lenient<T>(read: (value: unknown) => T): z.ZodType<T> {
  return z.unknown().optional().transform(read)
}

export const text = lenient((value) =>
  typeof value === 'string' ? value : typeof value === 'number' ? String(value) : null,
)

export const number = lenient((value) => {
  const read = typeof value === 'string' && value.trim() !== '' ? Number(value) : value
  return typeof read === 'number' && Number.isFinite(read) ? read : null
})

export const flag = lenient((value) => {
  if (value === true || value === 1 || value === '1' || value === 'true') return true
  return value === false || value === 0 || value === '0' || value === 'false' ? false : null
})

/** A list of whatever items can be read. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<NonNullable<T>[]> {
  return lenient((value) => {
    const sent = asList(value)
    const items = (sent ?? []).flatMap((entry) => {
      const { data } = item.safeParse(entry)
      return data === undefined || data === null ? [] : [data]
    })
    if (!sent) markUnsent(items)
    return items
  })
}

type Fields<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>

/** A JSON column. PHP writes an empty one as `[]`. */
export function map<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Fields<Shape>> {
  const schema: z.ZodType<Fields<Shape>> = z.object(shape).loose()
  return lenient((value) => schema.parse(isRecord(value) ? value : {}))
}

/** A reply that is one plain object. */
export function plain<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Fields<Shape>> {
  const fields = map(shape)
  return z
    .custom((value) => isRecord(value) || (isList(value) && value.length === 0), 'not an object')
    .transform((value) => fields.parse(value))
}

export function idFromIri(iri: string): string {
  const last =
    iri
      .replace(/[?#].*/, '')
      .split('/')
      .filter(Boolean)
      .pop() ?? ''
  try {
    return decodeURIComponent(last)
  } catch {
    return last
  }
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

export interface Ref {
  id: string
  '@id': string | null
}

/** A record with an id. Fields that the shape does not name pass through. */
export function entity<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Ref & Fields<Shape>> {
  const schema = z.looseObject({ id: z.string('has no id').min(1, 'has no id'), '@id': text, ...shape })
  return z.preprocess(identified, schema) as z.ZodType<Ref & Fields<Shape>>
}

/** A link to another record. When the server sent only its IRI, the shape's fields are null. */
export function relation<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<(Ref & Fields<Shape>) | null> {
  const schema = entity(shape)
  return lenient((value) => (value === undefined || value === null ? null : (schema.safeParse(value).data ?? null)))
}

export const person = { firstName: text, lastName: text, gravatarEmailHash: text }
