// Completes thin rows. A server may send a relation as a bare IRI, or leave a field out of a list. The names that such
// a relation would have embedded are read from the related list or item, and a missing field from the row's own item.
import { mapInParallel } from '../../base/async'
import { throwIfFatal } from '../../base/errors'
import { isList, isRecord, getOrInsert } from '../../base/json'
import type { HttpClient } from '../http/client'
import { PAGE_SIZE, readPages } from '../http/paging'
import { collect } from '../listing'
import { resources, type Field, type ResourceName } from '../wire'
import { withItems } from './absent'
import { findListRoute, findItemRoute, createReplyReader, readReplyRecord } from './replies'
import { sourceOf, wasSent } from './source'

type Row = Record<string, unknown>
/**
 * The related records that have been requested, keyed by resource and id. Undefined means that the record is
 * unreadable.
 */
type Cache = Map<string, Promise<Row | undefined>>

/** Embedded fields that rarely change, and so are cached for the lifetime of the client. */
const STABLE_FIELDS = new Set(['name', 'slug', 'project', 'firstName', 'lastName', 'gravatarEmailHash'])
/** Up to this many related records are fetched by id instead of through their list. */
const FEW = 6
/** The most rows that are read from a related list. Records beyond that are fetched by id. */
const MOST_LISTED = 1000

const caches = new WeakMap<HttpClient, Cache>()
const createCache = (): Cache => new Map()

/** A related record only adds detail, so a failure to read it leaves the link as it came. */
function ignoreFailure(error: unknown): undefined {
  throwIfFatal(error)
  return undefined
}

async function readList(client: HttpClient, resource: ResourceName): Promise<Map<unknown, Row> | undefined> {
  const name = findListRoute(resource)
  if (!name) return undefined
  const { rows } = await collect(
    readPages(client, client.target(name), { ahead: MOST_LISTED / PAGE_SIZE }),
    MOST_LISTED,
  )
  return new Map(rows.map<Row>(createReplyReader(client, name, undefined)).map((row) => [row.id, row]))
}

async function readRelated(
  client: HttpClient,
  cache: Cache,
  to: ResourceName,
  ids: string[],
): Promise<(Row | undefined)[]> {
  const view = findItemRoute(to)
  const unread = ids.filter((id) => !cache.has(`${to} ${id}`))
  const list = unread.length > (view ? FEW : 0) ? readList(client, to).catch(ignoreFailure) : undefined
  const readOne = async (id: string): Promise<Row | undefined> =>
    (await list)?.get(id) ?? (view && readReplyRecord(client, view, await client.call(view, { id })))
  return mapInParallel(ids, (id) => getOrInsert(cache, `${to} ${id}`, () => readOne(id).catch(ignoreFailure)))
}

/** Fills in the embedded fields of one relation's bare links. The links are changed in place. */
async function fillRelation(client: HttpClient, cache: Cache, rows: Row[], name: string, field: Field): Promise<void> {
  const { embeds = [] } = field
  const isBare = (link: unknown): link is Row => isRecord(link) && embeds.every((key) => link[key] === null)
  const bare: Row[] = []
  for (const { [name]: value } of rows)
    for (const link of isList(value) ? value : [value]) if (isBare(link)) bare.push(link)
  if (bare.length === 0) return
  const to = field.to as ResourceName
  const ids = [...new Set(bare.map(({ id }) => String(id)))]
  const found = (await readRelated(client, cache, to, ids)).filter((row) => row !== undefined)
  await fillRelations(client, found, to, (inner) => embeds.includes(inner))
  const byId = new Map(found.map((row) => [row.id, row]))
  for (const link of bare) for (const key of embeds) link[key] = byId.get(link.id)?.[key] ?? null
}

/** Fills in the rows' relations. `shown` names relations with changeable fields, which are read without the cache. */
async function fillRelations(
  client: HttpClient,
  rows: Row[],
  resource: ResourceName,
  isWanted: (name: string) => boolean,
  shown: readonly string[] = [],
): Promise<void> {
  const lasting = caches.get(client) ?? createCache()
  caches.set(client, lasting)
  const filling = Object.entries(resources[resource].fields).map(async ([name, field]) => {
    if (!field.embeds?.length || field.sentOnly || !isWanted(name)) return
    const isStable = field.embeds.every((key) => STABLE_FIELDS.has(key))
    if (isStable || shown.includes(name))
      await fillRelation(client, isStable ? lasting : createCache(), rows, name, field)
  })
  await Promise.all(filling)
}

/** Fills in the names of the rows' related records. `shown` lists further fields that justify extra requests. */
export async function completeRows<T extends object>(
  client: HttpClient,
  listed: T[],
  shown: readonly string[] = [],
): Promise<T[]> {
  const resource = sourceOf(listed[0])?.resource
  if (!resource) return listed
  const isLeftOut = (name: string): boolean =>
    resources[resource].fields[name]?.kind !== 'link' && !listed.some((row) => wasSent(row as Row, name))
  const absent = shown.filter(isLeftOut) as (keyof T & string)[]
  const items =
    absent.length > 0 ? await withItems(client, listed, { resource, absent }).catch(ignoreFailure) : undefined
  const rows = items ?? listed
  await fillRelations(client, rows as Row[], resource, () => true, shown)
  return rows
}
