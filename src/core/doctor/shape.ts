// Compares replies with what the client expects. The readers accept any value, so a mismatch appears as a value that
// was sent but read as null. The results contain only known field names, and never a value.
import type { HttpClient } from '../../api/http/client'
import { asList } from '../../api/http/hydra'
import { findMissingField, recordReader } from '../../api/records/readers'
import { resourceOf } from '../../api/records/replies'
import { routes, type RouteName } from '../../api/wire'
import { isNumeral } from '../../api/wire/corrections'
import { isList, isRecord, valueAt } from '../../base/json'

/** What a route answered, in the server's own names. It holds records, so it is never shown or stored. */
export interface Sample {
  records: unknown[]
  /** The fields that the reply's context names. */
  described: string[] | undefined
  filters: string[]
}

/** The fields that the signed-in account's record must have, although other users' records lack them. */
const OWN_ACCOUNT = ['email', 'roles']

/**
 * Whether the route's description can be trusted. The framework claims that every custom route returns its resource.
 */
export function isOwnRecord(name: RouteName): boolean {
  return /\.(list|view|me)$/.test(name)
}

function findUnreadFields(sent: unknown, read: unknown, field: string): string[] {
  if (sent === null || sent === undefined || sent === read) return []
  if (read === null || (isList(read) && !asList(sent))) return [field]
  if (isList(read) && isList(sent)) {
    const items = sent.filter((item) => item !== null)
    return read.length < items.length
      ? [field]
      : read.flatMap((item, index) => findUnreadFields(items[index], item, field))
  }
  if (!isRecord(read)) return []
  // A relation may be a bare link, and PHP writes an empty map as [].
  if (!isRecord(sent)) return 'id' in read || (isList(sent) && sent.length === 0) ? [] : [field]
  return Object.keys(read).flatMap((key) => findUnreadFields(sent[key], read[key], field ? `${field}.${key}` : key))
}

/** Whether an enum value is unrecognised. An open enum may hold any text, but a number always needs a mapping. */
function isUnknown(value: unknown, words: object, isOpen: boolean = false): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false
  return isNumeral(String(value)) || (!isOpen && !Object.hasOwn(words, value))
}

export interface ShapeFault {
  field: string
  fault: 'has another type' | 'is missing' | 'holds an unknown word'
}

export function findShapeFaults({ translator }: HttpClient, name: RouteName, sample: Sample): ShapeFault[] {
  const { only } = routes[name]
  const resource = resourceOf(name)
  const read = recordReader(resource, only)
  const records = sample.records.map((reply) => translator.inward(resource, reply))
  const malformed = records.flatMap((record) => {
    const data = read(record)
    return data ? findUnreadFields(record, data, '') : [findMissingField(resource, record) ?? '']
  })
  const sent = new Set(records.flatMap((record) => (isRecord(record) ? Object.keys(record) : [])))
  const fields = translator
    .fieldsOf(resource)
    .filter((one) => !one.field.sentOnly && (only?.includes(one.name) ?? true))
  const hasData = [...sent].some((key) => key !== 'id' && !key.startsWith('@'))
  const isForeign = name !== 'plugin.versions' && hasData && !fields.some((one) => sent.has(one.name))
  // The server leaves out null fields, so a missing one is a fault only where every record has a value.
  const missing = fields.filter((one) => {
    const isVital = isForeign || one.field.always === true || (name === 'users.me' && OWN_ACCOUNT.includes(one.name))
    return isVital && (records.length > 0 ? !sent.has(one.name) : sample.described?.includes(one.path[0]) === false)
  })
  const strange = fields.filter(({ name: key, field: { words, open } }) => {
    const values = records.flatMap((record) => valueAt(record, [key]))
    return words && values.some((value) => isUnknown(value, words, open))
  })
  return [
    ...[...new Set(malformed)].map((field): ShapeFault => ({
      field: field || '(the whole reply)',
      fault: 'has another type',
    })),
    ...missing.map((one): ShapeFault => ({ field: one.name, fault: 'is missing' })),
    ...strange.map((one): ShapeFault => ({ field: one.name, fault: 'holds an unknown word' })),
  ]
}
