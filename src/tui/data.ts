// Loading. Cached data shows at once and refreshes behind it; a failure leaves what was there.
import { environmentManager, QueryCache, QueryClient, useQuery, useQueryClient } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useState } from 'react'
import type { PagingOptions } from '../api/http/paging'
import type { ListEnd, Listing, Page } from '../api/listing'
import type { Spell } from '../base/advice'
import { once } from '../base/async'
import { isRecord } from '../base/json'
import { MINUTE } from '../base/time'
import type { Context } from '../core/context'
import { useApp } from './ui'

export function createQueryClient(onError: (error: unknown) => void): QueryClient {
  // Without a window, the library takes itself to be on a server and never polls.
  environmentManager.setIsServer(() => false)
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    // The API layer has already repeated whatever is safe to repeat.
    defaultOptions: { queries: { staleTime: MINUTE, retry: false, networkMode: 'always' } },
  })
}

export interface Query<T> {
  key: readonly unknown[]
  load: (ctx: Context) => Promise<T>
  /** How long to wait before asking again, if at all. */
  every?: (data: T | undefined) => number | false
  /** Whether what was loaded under an earlier key stays on show until this has loaded. */
  follows?: (key: readonly unknown[]) => boolean
}

export interface Loaded<T> {
  /** Undefined until it has loaded once. */
  data: T | undefined
  error: Error | null
  /** For showing the error. */
  spell: Spell
}

/** Without a query, nothing is loaded. */
export function useData<T>(query: Query<T> | undefined): Loaded<T> {
  const { ctx, spell } = useApp()
  const { data, error } = useQuery<T>({
    queryKey: query?.key ?? ['nothing'],
    queryFn: () => query?.load(ctx) ?? Promise.reject(new Error('a disabled query ran')),
    enabled: query !== undefined,
    placeholderData: (data, earlier) => (earlier && query?.follows?.(earlier.queryKey) ? data : undefined),
    refetchInterval: ({ state }) => query?.every?.(state.data) ?? false,
  })
  return { data, error, spell }
}

/** Gives a way to show a list's row at once on its own page, while the whole record loads. */
export function useSeed(): <T>(query: Query<T>, row: T) => void {
  const client = useQueryClient()
  return (query, row) => {
    if (client.getQueryData(query.key) === undefined) client.setQueryData(query.key, row, { updatedAt: 1 })
  }
}

export interface ListQuery<T> {
  key: readonly unknown[]
  load: (ctx: Context, paging: PagingOptions) => Listing<T>
}

/** A list as far as it has been read. */
interface Reading<T> {
  rows: T[]
  total: number | null
  end: ListEnd | undefined
  /** It fetches several pages at once. */
  eager: boolean
  further: () => Promise<Reading<T>>
  close: () => void
}

async function read<T>(pages: AsyncIterator<Page<T>>, before: T[], least: number, eager: boolean): Promise<Reading<T>> {
  const rows = [...before]
  for (;;) {
    const next = await pages.next()
    // A listing that has thrown gives nothing more. That must not read as its end.
    const page: Page<T> = next.done
      ? { rows: [], total: null, end: { complete: false, problem: 'loading stopped early' } }
      : next.value
    for (const row of page.rows) rows.push(row)
    if (!page.end && rows.length < least) continue
    const close = (): void => void pages.return?.()
    if (page.end) close()
    // Whoever wants every row sorts or filters them after each step, so the steps grow.
    const further = once(() => read(pages, rows, eager ? rows.length * 1.5 : rows.length + 1, eager))
    return { rows, total: page.total, end: page.end, eager, further, close }
  }
}

export interface Rows<T> {
  rows: T[]
  total: number | null
  /** Nothing has arrived yet. */
  loading: boolean
  /** Undefined while there is more to read. */
  end: ListEnd | undefined
  error: unknown
}

const NO_ROWS: never[] = []

/** Reads pages until there are `wanted` rows. Infinity reads them all, and still shows the first ones first. */
export function useRows<T>(query: ListQuery<T>, wanted: number): Rows<T> {
  const { ctx, notice } = useApp()
  const client = useQueryClient()
  const queryKey = ['rows', ...query.key]
  const eager = wanted === Infinity
  const [failure, setFailure] = useState<{ after: Reading<T>; error: unknown }>()
  const { data, error, isFetching, refetch } = useQuery({
    queryKey,
    structuralSharing: false,
    async queryFn() {
      const shown = client.getQueryData<Reading<T>>(queryKey)
      // A refresh reads as far as the user has come, so that the selection stays.
      const least = Math.max(1, shown?.rows.length ?? 0)
      const listing = query.load(ctx, eager || least > 1000 ? {} : { ahead: 1 })
      const reading = await read(listing[Symbol.asyncIterator](), [], least, eager)
      shown?.close()
      void ctx.api.mention(reading.rows.flatMap((row) => (isRecord(row) ? [row] : []))).catch(() => undefined)
      return reading
    },
  })

  const problem = error ?? (failure && failure.after === data ? failure.error : undefined)
  const short = data && !data.end && data.rows.length < wanted && !isFetching && !problem ? data : undefined
  const readOn = useEffectEvent((from: Reading<T>): void => {
    if (eager && !from.eager) return void refetch()
    from.further().then(
      (reading) => {
        const state = client.getQueryState<Reading<T>>(queryKey)
        if (state?.data === from && !state.isInvalidated)
          client.setQueryData(queryKey, reading, { updatedAt: state.dataUpdatedAt })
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

  const rows = data?.rows ?? NO_ROWS
  const total = data?.end?.complete ? rows.length : (data?.total ?? null)
  return { rows, total, loading: !data && !problem, end: data?.end, error: problem }
}
