// Distinguishes absent fields from empty fields. A field that no row has may be null, may be sent only on the item
// route, or may have another name. The resource's JSON-LD context shows which of these is the case.
import { advice, astra, type Message, type NextStep } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { AstraError, orMissing } from '../../base/errors'
import { entryOf, isRecord } from '../../base/json'
import type { HttpClient } from '../http/client'
import { resources, type ResourceName } from '../wire'
import { isNumeral, isRuledOut } from '../wire/corrections'
import { findSimilarNames } from '../wire/similar-names'
import { findItemRoute, readReplyRecord } from './replies'
import { sourceOf, wasSent } from './source'
import {
  explainUnreadable,
  isUnreadable,
  nounOf,
  refuseUnreadable,
  suggestRename,
  suggestValueCorrection,
} from './unreadable'

/** This many items are read to see whether they have a field that their list lacks. */
const ITEMS_TO_TRY = 20
/** A field's shape is the same throughout a list, so a notice about it needs only the first rows. */
const ROWS_TO_INSPECT = 200
const MOST_NAMES = 12

type Key<T> = keyof T & string

/** Describes the requested fields that are missing from every row. */
export interface Absence<T> {
  resource: ResourceName
  absent: Key<T>[]
  /** The absent fields that the server does not have under the name that astra uses. */
  missing: Key<T>[]
  /** Whether the server said which fields it has. */
  described: boolean
  /** The server's field names that match no known field. */
  unclaimed: string[]
}

export async function findAbsentFields<T extends object>(
  client: HttpClient,
  rows: readonly T[],
  fields: readonly Key<T>[],
): Promise<Absence<T> | undefined> {
  const source = sourceOf(rows[0])
  const absent = fields.filter((field) => !rows.some((row) => wasSent(row, field)))
  if (!source || absent.length === 0) return undefined
  const { resource, context } = source
  const known = client.translator.fieldsOf(resource)
  const described = context === undefined ? undefined : await client.readContextFields(context)
  const unclaimed = [...new Set(described ?? rows.flatMap((row) => Object.keys(row)))].filter(
    (name) =>
      !/^(id|@.*)$/.test(name) &&
      !known.some((ours) => (described ? [ours.theirs, ours.path[0]] : [ours.name, ours.path[0]]).includes(name)),
  )
  const missing = absent.filter((field) => {
    if (isRuledOut(client.translator.corrections, `${resource}.${field}`)) return true
    const { theirs = field, path = [] } = known.find(({ name }) => name === field) ?? {}
    // Without a context, a row field with a very similar name is taken as evidence that astra's name is wrong.
    return described
      ? !described.some((name) => name === theirs || name === path[0])
      : findSimilarNames(field, unclaimed).length > 0
  })
  return { resource, absent, missing, described: described !== undefined, unclaimed }
}

/** Returns the command that corrects a field's name. It includes the server's name if exactly one name is similar. */
export function suggestFieldCorrection(
  resource: ResourceName,
  field: string,
  unclaimed: readonly string[] = [],
): NextStep {
  const [name, rival] = findSimilarNames(field, unclaimed).filter((one) => /^\w[\w.-]*$/.test(one))
  return suggestRename(resource, field, name !== undefined && rival === undefined ? name : 'NAME')
}

/** Suggests the corrections that would explain why a record does not show the values that were just written. */
export function readBackHints(record: unknown, wanted: object): Message[] {
  const resource = sourceOf(record)?.resource
  if (!resource || !isRecord(record)) return []
  const { fields } = resources[resource]
  const unclaimed = Object.keys(record).filter((name) => !fields[name])
  return Object.entries(wanted).flatMap(([name, value]: [string, unknown]) => {
    const words = fields[name]?.words
    const shown = record[name]
    if (!fields[name] || value === undefined) return []
    if (entryOf(sourceOf(record)?.unreadable ?? {}, name) !== undefined)
      return advice`The server sends ${name} in a form that astra cannot read. To look into it: ${astra('doctor', { fix: true })}`
    if (!wasSent(record, name))
      return advice`If the server has another name for ${name}: ${suggestFieldCorrection(resource, name, unclaimed)}`
    if (!words || typeof shown !== 'string' || typeof value !== 'string' || Object.hasOwn(words, shown)) return []
    if (isNumeral(shown))
      return advice`To say what ${shown} means as a ${name}: ${suggestValueCorrection(resource, name, 'WORD', shown)}`
    return advice`If "${shown}" is its word for ${value}: ${suggestValueCorrection(resource, name, value, shown)}`
  })
}

export function createMissingFieldError<T>({ resource, missing, unclaimed }: Absence<T>): AstraError {
  return new AstraError(
    'unknown_field',
    `This needs the ${missing.join(' and ')} of ${nounOf(resource)}, and the server has no field of that name.`,
    {
      hint: [
        ...missing.map(
          (field) => advice`If it has another name: ${suggestFieldCorrection(resource, field, unclaimed)}`,
        ),
        ...(unclaimed.length > 0 ? [`The server's other fields: ${unclaimed.slice(0, MOST_NAMES).join(', ')}.`] : []),
        advice`To look for such names: ${astra('doctor', { fix: true })}`,
      ],
    },
  )
}

export function describeAbsence<T>({ resource, unclaimed }: Absence<T>, fields: readonly string[]): Message {
  const [first = ''] = fields
  const next = fields.length === 1 ? suggestFieldCorrection(resource, first, unclaimed) : astra('doctor', { fix: true })
  return advice`The server gave no ${fields.join(', ')} for these ${nounOf(resource)}, so the values may be missing rather than empty. If the field has another name: ${next}`
}

/** Fetches the rows by id and merges the results, if the items have a field that the list omitted. */
export async function withItems<T extends object>(
  client: HttpClient,
  rows: readonly T[],
  { resource, absent }: Pick<Absence<T>, 'resource' | 'absent'>,
): Promise<T[]> {
  const route = findItemRoute(resource)
  if (!route) return [...rows]
  const read = async (row: T): Promise<T> => {
    const body = await orMissing(client.call(route, { id: 'id' in row ? String(row.id) : '' }))
    return body === undefined ? row : Object.assign({}, row, readReplyRecord(client, route, body))
  }
  const count = absent.every((field) => resources[resource].fields[field]?.always) ? 1 : ITEMS_TO_TRY
  const tried = await mapInParallel(rows.slice(0, count), read)
  const listLacksThem = absent.some((field) => tried.some((row) => wasSent(row, field)))
  return [...tried, ...(listLacksThem ? await mapInParallel(rows.slice(count), read) : rows.slice(count))]
}

/**
 * Throws if the server has no such field, or sends it in an unreadable form. Unlike `ensureRowFields` it sends no notice, so it
 * suits a field that is often null on every row.
 */
export async function refuseIfMissing<T extends object>(
  client: HttpClient,
  rows: readonly T[],
  fields: readonly Key<T>[],
): Promise<Absence<T> | undefined> {
  refuseUnreadable(client.translator, rows, fields)
  const absence = await findAbsentFields(client, rows, fields)
  if (absence && absence.missing.length > 0) throw createMissingFieldError(absence)
  return absence
}

/** Like `ensureRowFields`, but the caller reports the fields that are still absent. */
export async function supply<T extends object>(
  client: HttpClient,
  rows: T[],
  fields: readonly Key<T>[],
): Promise<{ rows: T[]; absence: Absence<T> | undefined }> {
  const absence = await refuseIfMissing(client, rows, fields)
  if (!absence) return { rows, absence }
  const full = await withItems(client, rows, absence)
  return { rows: full, absence: await refuseIfMissing(client, full, absence.absent) }
}

/**
 * Returns the rows with the fields that a filter or a verdict depends on, fetching rows by id if the list omits a
 * field. It throws if the server has no such field or a value is unreadable, and sends a notice if every row lacks the
 * field.
 */
export async function ensureRowFields<T extends object>(
  client: HttpClient,
  rows: T[],
  fields: readonly Key<T>[],
): Promise<T[]> {
  const supplied = await supply(client, rows, fields)
  if (supplied.absence) client.notify(describeAbsence(supplied.absence, supplied.absence.absent))
  return supplied.rows
}

/**
 * Sends a notice if an empty value in these rows may be caused by a wrong field name. Use it for fields that are only
 * displayed or are not decisive. By default it checks every field whose name is unconfirmed.
 */
export async function notifyOfBlankFields<T extends object>(
  client: HttpClient,
  rows: readonly T[],
  only?: readonly Key<T>[],
): Promise<void> {
  const [first] = rows
  const resource = sourceOf(first)?.resource
  if (!first || !resource) return
  const { hasId, fields } = resources[resource]
  const isInDoubt = (name: string): boolean => {
    const field = fields[name]
    if (!field || isRuledOut(client.translator.corrections, `${resource}.${name}`)) return false
    return only !== undefined || field.always === true || field.evidence !== 'seen'
  }
  const sample = rows.slice(0, ROWS_TO_INSPECT)
  const readable = (only ?? (Object.keys(first) as Key<T>[])).filter((name) => {
    const row = fields[name] && sample.find((one) => isUnreadable(one, name))
    if (row) client.notify(explainUnreadable(client.translator, row, name))
    return !row
  })
  const absence = await findAbsentFields(client, rows, readable.filter(isInDoubt))
  if (!absence) return
  const { absent, missing, described, unclaimed } = absence
  const isLeftOut = (name: string): boolean => !hasId && sourceOf(first)?.unsent.includes(name) === true
  const doubtful = absent.filter(
    (name) => missing.includes(name) || fields[name]?.always || isLeftOut(name) || (!described && unclaimed.length > 0),
  )
  if (doubtful.length > 0) client.notify(describeAbsence(absence, doubtful))
}
