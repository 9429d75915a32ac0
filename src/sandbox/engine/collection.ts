import { schema } from '../schema'
import type { AnyRow, Row, TableName } from '../state'
import { orderFields } from '../tables/fields'
import type { World } from '../world'
import { createVisibilityTest, type SignedInCall } from './call'
import { serialize } from './serialize'

const DEFAULT_PAGE = 30

type Test = (row: AnyRow) => boolean

/** Turns a query parameter's values into a test for rows. It returns no test when the values cannot be read. */
export interface CollectionFilter {
  (values: string[], field: string, world: World): Test | undefined
  /** The filter is also offered as `name[]`. */
  takesList?: true
}

export function listFilter(filter: CollectionFilter): CollectionFilter {
  return Object.assign(filter, { takesList: true as const })
}

export const exact = listFilter((values, field) => (row) => values.some((value) => value === row[field]))

/** A filter that matches a row if any value that `read` finds in its related rows was asked for. */
export function related(read: (row: AnyRow, world: World) => unknown[]): CollectionFilter {
  return listFilter(
    (values, _, world) => (row) => read(row, world).some((found) => values.some((value) => value === found)),
  )
}

/** A filter that matches a substring of the field, or of the text that `read` returns. */
export function partial(read?: (row: AnyRow, world: World) => unknown): CollectionFilter {
  return (values, field, world) => {
    const parts = values.map((value) => value.toLowerCase())
    return (row) => {
      const text = read ? read(row, world) : row[field]
      return typeof text === 'string' && parts.some((part) => text.toLowerCase().includes(part))
    }
  }
}

/** Wraps `filter` so that it receives bare ids in place of IRIs. A single malformed id turns the filter off. */
export function withIds(filter: CollectionFilter): CollectionFilter {
  return listFilter((values, field, world) => {
    const ids = values.map((value) => value.replace(/^\/api\/.*\//, ''))
    return ids.every((id) => /^\d+$/.test(id)) ? filter(ids, field, world) : undefined
  })
}

export const byId = withIds(exact)

export const boolean: CollectionFilter = ([value = ''], field) =>
  /^(true|false|1|0)$/.test(value) ? (row) => row[field] === (value === 'true' || value === '1') : undefined

/** A filter for parameters such as `createdAt[after]` and `createdAt[strictly_before]`. */
export const byDate: CollectionFilter = ([value = ''], parameter) => {
  const [field = '', side] = parameter.split('[')
  const limit = Date.parse(value)
  const fits = (time: number): boolean => (side === 'after]' ? time >= limit : time < limit)
  return Number.isNaN(limit) ? undefined : (row) => fits(Date.parse(String(row[field])))
}

/** Reads a query parameter as PHP does: `a[]=1&a[]=2` is a list, and in `a=1&a=2` only the last value counts. */
function valuesOf({ searchParams }: URL, name: string): string[] {
  const list = searchParams.getAll(`${name}[]`)
  return list.length > 0 ? list : searchParams.getAll(name).slice(-1)
}

/** Returns the names of the query parameters that a list supports. */
export function filterNames(world: World, table: TableName, filters: Record<string, CollectionFilter> = {}): string[] {
  return [
    ...Object.entries(world.quirks.ignoreFilters ? {} : filters).flatMap(([name, { takesList }]) =>
      takesList ? [name, `${name}[]`] : [name],
    ),
    ...orderFields(table).map((field) => `order[${field}]`),
  ]
}

export function search(path: string, variables: string[]): Record<string, unknown> {
  return {
    '@type': 'hydra:IriTemplate',
    'hydra:template': `${path}{?${variables.join(',')}}`,
    'hydra:variableRepresentation': 'BasicRepresentation',
    'hydra:mapping': variables.map((variable) => ({
      '@type': 'IriTemplateMapping',
      variable,
      property: /^order\[(.*)]$/.exec(variable)?.[1] ?? variable.replace(/\[.*/, ''),
      required: false,
    })),
  }
}

export interface CollectionOptions<T extends TableName> {
  filters?: Record<string, CollectionFilter>
  /** The rows to list. By default, these are all rows of the table. */
  rows?: Row<T>[]
  only?: string[]
}

/**
 * Caches the last filtered and sorted list. Sorting a large table again for each page would take most of the time of a
 * long listing.
 */
const lastSelections = new WeakMap<World, { key: string; rows: AnyRow[] }>()
const LARGE_TABLE = 2000

export function forgetSelection(world: World): void {
  lastSelections.delete(world)
}

/** Returns the sorted rows that match the request and that the caller may see. */
function selectRows<T extends TableName>(
  call: SignedInCall,
  table: T,
  options: CollectionOptions<T>,
  page: number | undefined,
): Row<T>[] {
  const { world, url, user } = call
  const all = options.rows ?? world.rows(table)
  const key = `${user.id} ${all.length} ${url.href.replace(/&page=\d+/, '')}`
  const last = lastSelections.get(world)
  // The key contains the path, so a cached list with this key has rows of this table.
  if (last?.key === key && page !== undefined && page > 1) return last.rows as Row<T>[]

  const tests = [createVisibilityTest(call, table)]
  for (const [name, filter] of Object.entries(world.quirks.ignoreFilters ? {} : (options.filters ?? {}))) {
    const values = valuesOf(url, name)
    const test = values.length > 0 && filter(values, name, world)
    if (test) tests.push(test)
  }
  const rows = tests.reduce((left, test) => left.filter(test), all)
  sort(rows, url, orderFields(table), world.quirks.unstableOrder ? page : undefined)
  if (all.length > LARGE_TABLE && !world.quirks.unstableOrder) lastSelections.set(world, { key, rows })
  return rows
}

/** Returns one page of a Hydra collection. */
export function buildCollectionPage<T extends TableName>(
  call: SignedInCall,
  table: T,
  options: CollectionOptions<T> = {},
): unknown {
  const { world, url } = call
  const whole = (name: string): number | undefined => {
    const [value = ''] = valuesOf(url, name)
    return /^\d+$/.test(value) ? Number(value) : undefined
  }
  const paged = valuesOf(url, 'pagination')[0] !== 'false'
  const page = Math.max(1, whole('page') ?? 1)
  const size = Math.min(whole('itemsPerPage') ?? DEFAULT_PAGE, world.quirks.pageCap)
  const rows = selectRows(call, table, options, paged ? page : undefined)
  const members = paged ? rows.slice((page - 1) * size, page * size) : rows
  const counted = !(paged && world.quirks.partialPagination)
  return {
    '@context': `/api/contexts/${schema[table].type}`,
    '@id': url.pathname,
    '@type': 'hydra:Collection',
    'hydra:member': members.map((row) => serialize(world, table, row, options.only)),
    'hydra:totalItems': counted ? rows.length : undefined,
    'hydra:view':
      paged && size > 0
        ? buildHydraView(
            url,
            page,
            counted ? Math.max(1, Math.ceil(rows.length / size)) : undefined,
            members.length === size,
          )
        : paged
          ? { '@id': url.pathname + url.search, '@type': 'hydra:PartialCollectionView' }
          : undefined,
    'hydra:search': search(url.pathname, filterNames(world, table, options.filters)),
  }
}

/**
 * Sorts rows as the query asks. With `shuffleSeed`, the order of tied rows depends on the seed, as a database's order
 * may vary.
 */
function sort(rows: AnyRow[], url: URL, fields: string[], shuffleSeed: number | undefined): void {
  const orders = [...url.searchParams].flatMap(([key, direction]) => {
    const field = /^order\[(\w+)]$/.exec(key)?.[1]
    return field && fields.includes(field) && /^(asc|desc)$/i.test(direction)
      ? [{ field, sign: /^asc/i.test(direction) ? 1 : -1 }]
      : []
  })
  if (orders.length === 0) return
  // Tables are stored oldest first, so reversing them makes a descending sort cheap.
  if (orders[0]?.sign === -1) rows.reverse()
  const scramble = (row: AnyRow): number => Math.sin(Number(row.id) * 7919 + (shuffleSeed ?? 0) * 104_729)
  rows.sort((a, b) => {
    for (const { field, sign } of orders) {
      const difference = field === 'id' ? Number(a.id) - Number(b.id) : compare(a[field], b[field])
      if (difference) return sign * difference
    }
    return shuffleSeed === undefined ? 0 : scramble(a) - scramble(b)
  })
}

function compare(a: unknown, b: unknown): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b
  const left = typeof a === 'string' ? a : ''
  const right = typeof b === 'string' ? b : ''
  return left === right ? 0 : left < right ? -1 : 1
}

/** Builds the paging links. When the last page is unknown, a full page is assumed to have a next page. */
function buildHydraView(url: URL, page: number, last: number | undefined, isFull: boolean): Record<string, unknown> {
  const link = (number: number): string => {
    const query = new URLSearchParams(url.searchParams)
    query.set('page', String(number))
    return `${url.pathname}?${query.toString()}`
  }
  return {
    '@id': link(page),
    '@type': 'hydra:PartialCollectionView',
    'hydra:first': last && link(1),
    'hydra:last': last && link(last),
    'hydra:previous': page > 1 ? link(page - 1) : undefined,
    'hydra:next': (last ? page < last : isFull) ? link(page + 1) : undefined,
  }
}
