// Loads data for screens. Cached data shows immediately and refreshes in the background. A failed refresh keeps the
// cached data.
import {
  environmentManager,
  QueryCache,
  QueryClient,
  useQuery,
  useQueryClient,
  type Query as Cached,
} from '@tanstack/react-query'
import { useEffect, useEffectEvent, useState } from 'react'
import type { Pacer } from '../api/http/pacer'
import type { PagingOptions } from '../api/http/paging'
import { runShared } from '../api/http/withdrawal'
import { createIncompleteListError, type ListEnd, type Listing } from '../api/listing'
import type { FormatAdvice } from '../base/advice'
import { isRecord } from '../base/json'
import { MINUTE } from '../base/time'
import type { Context } from '../core/context'
import { appendPages, mergeFirstRows, readPages, type CachedPages } from './cached-pages'
import {
  runExclusiveLoad,
  HEAD_ROWS,
  isRestDue,
  refreshInterval,
  recordRequestCost,
  withdrawLoad,
  type Refreshing,
} from './refresh'
import { useApp, type App } from './ui'

export function createQueryClient(onError: (error: unknown) => void, pacer: Pacer): QueryClient {
  // Without a `window` object, TanStack Query assumes that it runs on a server and never polls.
  environmentManager.setIsServer(() => false)
  const queryCache = new QueryCache({ onError })
  // Under a rate limit, the requests of a screen that the user has left must not delay the next screen.
  queryCache.subscribe(({ type, query }) => {
    if (type === 'observerRemoved' && query.getObserversCount() === 0 && pacer.isHoldingBack) withdrawLoad(query)
  })
  return new QueryClient({
    queryCache,
    // The API layer has already retried every request that is safe to retry.
    defaultOptions: { queries: { staleTime: MINUTE, retry: false, networkMode: 'always' } },
  })
}

export interface DataQuery<T> extends Refreshing<T> {
  key: readonly unknown[]
  load: (ctx: Context) => Promise<T>
  /** Returns whether the data of an earlier query key stays on the screen until this query has loaded. */
  follows?: (key: readonly unknown[]) => boolean
}

export interface Loaded<T> {
  /** The data is undefined until the first load succeeds. */
  data: T | undefined
  error: Error | null
  /** Formats the next steps in the error's hint. */
  formatAdvice: FormatAdvice
}

/** Loads a query through the cache. If `query` is undefined, nothing is loaded. */
export function useData<T>(query: DataQuery<T> | undefined): Loaded<T> {
  const { ctx, formatAdvice } = useApp()
  const { data, error } = useQuery<T>({
    queryKey: query?.key ?? ['nothing'],
    queryFn({ client, queryKey }) {
      if (!query) throw new Error('a disabled query ran')
      const entry = client.getQueryCache().find({ queryKey })
      return runExclusiveLoad(entry, () => recordRequestCost(entry, () => query.load(ctx)))
    },
    meta: { background: query?.background },
    enabled: query !== undefined,
    placeholderData: (data, earlier) => (earlier && query?.follows?.(earlier.queryKey) ? data : undefined),
    refetchInterval: (entry) => (query ? refreshInterval(query, entry, entry.state.data) : false),
  })
  return { data, error, formatAdvice }
}

/** Fetches a query's data outside React, and uses the cache while the cached data is fresh. */
export function fetchCachedQuery<T>({ cache, ctx }: Pick<App, 'cache' | 'ctx'>, query: DataQuery<T>): Promise<T> {
  const staleTime = query.every?.(undefined) || MINUTE
  return cache.fetchQuery({ queryKey: query.key, queryFn: () => runShared(() => query.load(ctx)), staleTime })
}

/** The update time given to a record that was copied from a list and has not been fetched by itself yet. */
export const SEEDED_AT = 1

/**
 * Returns a function that caches a list row as its full record, so that the record's page can show it while loading.
 */
export function useSeed(): <T>(query: DataQuery<T>, row: T) => void {
  const client = useQueryClient()
  return (query, row) => {
    if (client.getQueryData(query.key) === undefined) client.setQueryData(query.key, row, { updatedAt: SEEDED_AT })
  }
}

export interface ListQuery<T> extends Refreshing<T[]> {
  key: readonly unknown[]
  load: (ctx: Context, paging: PagingOptions) => Listing<T>
  /** The rows are log entries that never change, so they never become stale. */
  isLog?: true
}

/** Rows that a screen has loaded by itself and passes to a list. */
export interface GivenRows<T> {
  key: readonly unknown[]
  given: LoadedRows<T>
}

export interface LoadedRows<T> {
  rows: T[]
  total: number | null
  /** True until the first page arrives. */
  loading: boolean
  /** How the list ended. This is undefined while there are more pages to read. */
  end: ListEnd | undefined
  error: unknown
  /** Set when the last refresh read only the first rows. Rows that were read before `since` may be stale. */
  behind?: { queryKey: readonly unknown[]; since: number } | undefined
}

const NO_ROWS: never[] = []

/** Reads pages until there are `wanted` rows. Infinity reads every page, and still shows rows as they arrive. */
export function useRows<T extends { id: string }>(query: ListQuery<T> | GivenRows<T>, wanted: number): LoadedRows<T> {
  const { ctx, notice } = useApp()
  const client = useQueryClient()
  const queryKey = ['rows', ...query.key]
  const eager = wanted === Infinity
  const [failure, setFailure] = useState<{ after: CachedPages<T>; error: unknown }>()
  const { data, error, isFetching, refetch } = useQuery<CachedPages<T>>({
    queryKey,
    structuralSharing: false,
    enabled: 'load' in query,
    meta: { isLog: 'load' in query && query.isLog },
    refetchInterval: (entry) => 'load' in query && refreshInterval(query, entry, entry.state.data?.rows),
    queryFn() {
      if (!('load' in query)) throw new Error('a disabled query ran')
      const entry = client.getQueryCache().find<CachedPages<T>>({ queryKey })
      return runExclusiveLoad(entry, () => refreshList(query, entry))
    },
  })

  async function refreshList(list: ListQuery<T>, entry: Cached<CachedPages<T>> | undefined): Promise<CachedPages<T>> {
    const { data: shown, dataUpdatedAt = 0, isInvalidated } = entry?.state ?? {}
    // A refresh reads as many rows as were loaded before, so that the selected row is still there.
    const least = Math.max(1, shown?.rows.length ?? 0)
    const readFromTop = async (rows: number, paging: PagingOptions): Promise<CachedPages<T>> => {
      const pages = list.load(ctx, { ...paging, keepsPages: true })[Symbol.asyncIterator]()
      // Most refreshes read only the first rows, so only the cost of those rows sets the refresh interval.
      const first = await recordRequestCost(entry, () => readPages(pages, [], Math.min(rows, HEAD_ROWS), eager))
      return first.end || first.rows.length >= rows ? first : readPages(pages, first.rows, rows, eager)
    }
    const uneven = { headReadAt: Date.now(), restReadAt: shown?.uneven?.restReadAt ?? dataUpdatedAt }
    const isSound = shown && (shown.end ? shown.end.complete : shown.eager === eager && failure?.after !== shown)
    let reading: CachedPages<T> | undefined
    if (isSound && !isInvalidated && !isRestDue(least, uneven.headReadAt - uneven.restReadAt)) {
      const head = await readFromTop(HEAD_ROWS, { ahead: 1 })
      head.close()
      // The cache is read again here, because rows may have been patched during the request.
      const joined = head.end ? head : mergeFirstRows(head.rows, entry?.state.data ?? shown, uneven)
      // A different total means that a row further down was added or removed.
      if (head.total === null || head.total === joined?.total) reading = joined
    }
    reading ??= await readFromTop(least, eager || least > 1000 ? {} : { ahead: 1 })
    if (reading.close !== shown?.close) shown?.close()
    void ctx.api.notifyOfBlankFields(reading.rows.flatMap((row) => (isRecord(row) ? [row] : []))).catch(() => undefined)
    return reading
  }

  const problem = error ?? (failure && failure.after === data ? failure.error : undefined)
  const short = data && !data.end && data.rows.length < wanted && !isFetching && !problem ? data : undefined
  const readOn = useEffectEvent((from: CachedPages<T>): void => {
    if (eager && !from.eager) return void refetch()
    runShared(from.further).then(
      (reading) => {
        const state = client.getQueryState<CachedPages<T>>(queryKey)
        if (state?.data === from && !state.isInvalidated)
          client.setQueryData(queryKey, appendPages(from, reading), { updatedAt: state.dataUpdatedAt })
      },
      (thrown: unknown) => {
        notice(thrown)
        setFailure({ after: from, error: thrown })
      },
    )
  })
  useEffect(() => {
    if (short) readOn(short)
  }, [short])

  if ('given' in query) return query.given
  const rows = data?.rows ?? NO_ROWS
  const total = data?.end?.complete ? rows.length : (data?.total ?? null)
  const behind = data?.uneven && !query.isLog ? { queryKey, since: data.uneven.headReadAt } : undefined
  return { rows, total, loading: !data && !problem, end: data?.end, error: problem, behind }
}

/** Returns the error that explains why some of a list's rows may be missing, if there is such an error. */
export function findListError({ error, end }: LoadedRows<unknown>, noun: string): unknown {
  return error ?? (end && !end.complete && createIncompleteListError(noun, end.problem))
}
