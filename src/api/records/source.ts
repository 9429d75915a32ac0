// Tracks where a record came from. A record always has all documented keys, so this is needed to tell "empty" from "not
// sent".
import { isList, isRecord } from '../../base/json'
import type { ResourceName } from '../wire'

/** The key is a symbol, so that it survives copying a record but stays out of the record's JSON. */
export const SOURCE = Symbol('source')

export interface RecordSource {
  resource: ResourceName
  /** The path of the resource's JSON-LD context, if the reply named one. */
  context: string | undefined
  /**
   * The list and map fields that the server omitted. A reply without an id includes its null fields, so for such a
   * reply this lists every omitted field.
   */
  unsent: readonly string[]
  /** The values that the server sent and that read as null because they have another shape, by field. */
  unreadable: Readonly<Record<string, unknown>>
}

export function sourceOf(record: unknown): RecordSource | undefined {
  return isRecord(record) ? (record as { [SOURCE]?: RecordSource })[SOURCE] : undefined
}

/** Whether the server gave a value for this field. */
export function wasSent<T extends object>(record: T, field: keyof T & string): boolean {
  const value = record[field]
  if (value === null || value === undefined) return false
  return (isList(value) && value.length > 0) || !sourceOf(record)?.unsent.includes(field)
}

export function extractIdFromIri(iri: string): string {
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
