// Converts a reply's JSON to typed records with astra's field names.
import { advice, astra, option } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { isList, isRecord, keysOf } from '../../base/json'
import type { HttpClient } from '../http/client'
import { createUnconfirmedWriteError } from '../http/failures'
import { contextOf } from '../http/hydra'
import { resources, routes, type Field, type ReplyOf, type ResourceName, type RouteName } from '../wire'
import { findMissingField, recordReader } from './readers'
import { SOURCE, type RecordSource } from './source'

export function resourceOf(name: RouteName): ResourceName {
  const { of } = routes[name]
  if (!of) throw new Error(`the table names no resource for ${name}`)
  return of
}

/** The route that reads one record of a resource by its id. */
export function findItemRoute(resource: ResourceName): RouteName | undefined {
  return keysOf(routes).find((name) => name === `${resource}.view`)
}

/** The route that lists a resource's records. */
export function findListRoute(resource: ResourceName): RouteName | undefined {
  return keysOf(routes).find((name) => name === `${resource}.list`)
}

/** Finds the values that were sent but read as null. An empty string and PHP's empty map really do mean null. */
function findUnreadable(
  keys: string[],
  sent: unknown,
  read: Record<string, unknown>,
): RecordSource['unreadable'] | undefined {
  let found: Record<string, unknown> | undefined
  for (const key of keys) {
    const value = read[key] === null && isRecord(sent) ? sent[key] : undefined
    if (value !== undefined && value !== null && value !== '' && !(isList(value) && value.length === 0))
      (found ??= {})[key] = value
  }
  return found
}

/**
 * Returns a reader for the records of one reply. `context` is the reply's context, which a list's members do not
 * repeat.
 */
export function createReplyReader<N extends RouteName>(
  { translator }: HttpClient,
  name: N,
  context: string | undefined,
): (sent: unknown) => ReplyOf<N> {
  const resource = resourceOf(name)
  const read = recordReader(resource, routes[name].only)
  const { hasId, fields } = resources[resource]
  const readable = Object.entries(fields).filter(([, { sentOnly }]) => !sentOnly)
  const isContainer = ({ list, kind }: Field): boolean => list === true || kind === 'map'
  const containers = new Set(readable.filter(([, field]) => isContainer(field)).map(([key]) => key))
  const watched = hasId ? [...containers] : readable.map(([key]) => key)
  const whole: RecordSource = { resource, context, unsent: [], unreadable: {} }
  const singles = readable.flatMap(([key]) => (containers.has(key) ? [] : key))
  return (sent) => {
    const ours = translator.inward(resource, sent)
    const data = read(ours)
    if (!data) throw createMalformedReplyError(name, findMissingField(resource, ours))
    const unsent = watched.filter((key) => {
      const value = isRecord(ours) ? ours[key] : undefined
      return containers.has(key) ? typeof value !== 'object' || value === null : value === undefined
    })
    const unreadable = findUnreadable(singles, ours, data)
    const source = unsent.length > 0 || unreadable ? { ...whole, unsent, ...(unreadable && { unreadable }) } : whole
    // The reader was made from the same table as the type.
    return Object.assign(data, { [SOURCE]: source }) as unknown as ReplyOf<N>
  }
}

/** Reads a reply that consists of one record. */
export function readReplyRecord<N extends RouteName>(client: HttpClient, name: N, body: unknown): ReplyOf<N> {
  // A bare id is a valid record inside a list, but not as a whole reply.
  return createReplyReader(client, name, contextOf(body))(typeof body === 'object' ? body : null)
}

function createMalformedReplyError(name: RouteName, field: string | undefined): AstraError {
  const why = field ? `its "${field}" is missing or malformed` : 'it is not a record'
  const error = new AstraError('bad_reply', `The reply to ${name} is invalid: ${why}.`, {
    hint: advice`${astra('api', 'PATH')} shows the reply as it came; ${option('verbose')} shows the path.`,
  })
  return routes[name].writes ? createUnconfirmedWriteError(error) : error
}
