// Builds readers from the wire tables. Each field accepts any value and returns its documented type or null, so that
// one odd field never invalidates a record. Only a record without an id is refused.
import { isList, isRecord, getOrInsert } from '../../base/json'
import { asList } from '../http/hydra'
import { fieldsUnder, resources, type Field, type Fields, type ResourceName } from '../wire'
import { extractIdFromIri } from './source'

type Reader = (value: unknown) => unknown
type Row = Record<string, unknown>
/** Reads a record, or returns undefined if the value is not a valid record. */
type RecordReader = (value: unknown) => Row | undefined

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

/**
 * Converts a numeric id to text. JSON rounds numbers above 2^53, so those are refused: they could identify another row.
 */
function exactId(id: unknown): string | undefined {
  return Number.isSafeInteger(id) ? String(id) : undefined
}

/** Normalises an embedded object, a bare IRI or a bare id to an object. */
function toEmbeddedRow(value: unknown): Row | undefined {
  if (typeof value === 'number') return { id: value }
  if (typeof value === 'string') return value.includes('/') ? { '@id': value } : { id: value }
  return isRecord(value) ? value : undefined
}

function idOf({ id, '@id': iri }: Row): string | undefined {
  if (typeof id === 'string' && id !== '') return id
  return exactId(id) ?? (typeof iri === 'string' ? extractIdFromIri(iri) : undefined)
}

function createItemReader(field: Field): Reader {
  const { kind, within } = field
  if (kind === 'link') {
    const read = withId(fieldsUnder(field), field.embeds)
    return (value) => read(value) ?? null
  }
  if (kind === 'map') {
    const read = createRowReader(createFieldReaders(fieldsUnder(field)))
    // PHP writes an empty map as [].
    return (value) => read(isRecord(value) ? value : {})
  }
  if (within) return (value) => flag(isRecord(value) ? value[within] : value)
  return { text, number, flag, any: (value: unknown) => value ?? null }[kind]
}

function createFieldReader(field: Field): Reader {
  const item = createItemReader(field)
  return field.list ? (value) => (asList(value) ?? []).map(item).filter((read) => read !== null) : item
}

function createFieldReaders(fields: Fields, only: readonly string[] = Object.keys(fields)): [string, Reader][] {
  return only.flatMap((name): [string, Reader][] => {
    const field = fields[name]
    return field && !field.sentOnly ? [[name, createFieldReader(field)]] : []
  })
}

/** Builds a reader that puts the known fields first, in order, and passes unknown fields through. */
function createRowReader(readers: [string, Reader][]): (sent: Row) => Row {
  const blank = Object.fromEntries(readers.map(([name]) => [name, null]))
  const named = readers.map(([name, read]) => ({ name, read }))
  // A key of __proto__ would change the record's prototype.
  const taken = new Set([...Object.keys(blank), '__proto__'])
  return (sent) => {
    const record: Row = { ...blank }
    for (const { name, read } of named) record[name] = read(sent[name])
    for (const name in sent) if (!taken.has(name)) record[name] = sent[name]
    return record
  }
}

function withId(fields: Fields, only?: readonly string[]): RecordReader {
  const read = createRowReader([['id', text], ['@id', text], ...createFieldReaders(fields, only)])
  return (value) => {
    const sent = toEmbeddedRow(value)
    const id = sent && idOf(sent)
    return id ? Object.assign(read(sent), { id }) : undefined
  }
}

function withoutId(fields: Fields): RecordReader {
  const read = createRowReader(createFieldReaders(fields))
  return (value) => (isRecord(value) ? read(value) : isList(value) && value.length === 0 ? read({}) : undefined)
}

const made = new Map<string, RecordReader>()

/** Returns the reader for a resource. Its input must already be translated to astra's names. */
export function recordReader(resource: ResourceName, only?: readonly string[]): RecordReader {
  const { hasId, fields } = resources[resource]
  return getOrInsert(made, `${resource} ${only?.join() ?? ''}`, () =>
    hasId ? withId(fields, only) : withoutId(fields),
  )
}

/**
 * Explains why a reader refused a value: returns "id" if the id is missing, or undefined if the value is not a record.
 */
export function findMissingField(resource: ResourceName, value: unknown): 'id' | undefined {
  return resources[resource].hasId && toEmbeddedRow(value) ? 'id' : undefined
}
