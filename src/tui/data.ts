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
import { HEAD_ROWS, isRestDue, refreshInterval, withCostNoted, type Refreshing } from './refresh'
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

export interface Query<T> extends Refreshing<T> {
  key: readonly unknown[]
  load: (ctx: Context) => Promise<T>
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
    queryFn: ({ client, queryKey }) =>
      query
        ? withCostNoted(client.getQueryCache().find({ queryKey }), () => query.load(ctx))
        : Promise.reject(new Error('a disabled query ran')),
    meta: { background: query?.background },
    enabled: query !== undefined,
    placeholderData: (data, earlier) => (earlier && query?.follows?.(earlier.queryKey) ? data : undefined),
    refetchInterval: (entry) => (query ? refreshInterval(query, entry, entry.state.data) : false),
  })
  return { data, error, spell }
}

/** The date of a record that was taken from a list, and has yet to be read. */
export const SEEDED_AT = 1

/** Gives a way to show a list's row at once on its own page, while the whole record loads. */
export function useSeed(): <T>(query: Query<T>, row: T) => void {
  const client = useQueryClient()
  return (query, row) => {
    if (client.getQueryData(query.key) === undefined) client.setQueryData(query.key, row, { updatedAt: SEEDED_AT })
  }
}

export interface ListQuery<T> extends Refreshing<T[]> {
  key: readonly unknown[]
  load: (ctx: Context, paging: PagingOptions) => Listing<T>
}

/** Rows that the screen has loaded itself. */
export interface GivenRows<T> {
  key: readonly unknown[]
  given: Rows<T>
}

/** A list as far as it has been read. */
interface Reading<T> {
  rows: T[]
  total: number | null
  end: ListEnd | undefined
  /** It fetches several pages at once. */
  eager: boolean
  /** When the rows past the head were read, if a refresh has left them as they were. */
  restReadAt?: number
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

/** A fresh head on the rest of an earlier reading. Undefined if more has changed than that can show. */
function onTopOf<T extends { id: string }>(head: T[], old: Reading<T>, restReadAt: number): Reading<T> | undefined {
  const ids = new Set(head.map(({ id }) => id))
  const meet = old.rows.some(({ id }) => id === head.at(-1)?.id)
  // Rows near the end of the head may only have been pushed past it.
  const hasLostRows = old.rows.slice(0, head.length / 2).some(({ id }) => !ids.has(id))
  if (!meet || hasLostRows) return undefined
  const rows = [...head, ...old.rows.filter(({ id }) => !ids.has(id))]
  const total = old.total === null ? null : old.total + rows.length - old.rows.length
  const further = once(() => old.further().then((next) => onTopOf(head, next, restReadAt) ?? next))
  return { ...old, rows, total, restReadAt, further }
}

/** The earlier rows may have been patched since they were read. */
function continued<T extends { id: string }>(earlier: Reading<T>, reading: Reading<T>): Reading<T> {
  const shown = (row: T, at: number): T => (earlier.rows[at]?.id === row.id ? earlier.rows[at] : row)
  return { ...reading, rows: reading.rows.map(shown) }
}

/** Puts changed records in place of their rows, in every list whose key starts with `kind`. */
export function patchRows(client: QueryClient, kind: string, changed: readonly { id: string }[]): void {
  const byId = new Map(changed.map((row) => [row.id, row]))
  for (const [key, reading] of client.getQueriesData<Reading<{ id: string }>>({ queryKey: ['rows', kind] })) {
    if (!reading) continue
    const rows = reading.rows.map((row) => byId.get(row.id) ?? row)
    client.setQueryData(key, { ...reading, rows }, { updatedAt: client.getQueryState(key)?.dataUpdatedAt })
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
export function useRows<T extends { id: string }>(query: ListQuery<T> | GivenRows<T>, wanted: number): Rows<T> {
  const { ctx, notice } = useApp()
  const client = useQueryClient()
  const queryKey = ['rows', ...query.key]
  const eager = wanted === Infinity
  const [failure, setFailure] = useState<{ after: Reading<T>; error: unknown }>()
  const { data, error, isFetching, refetch } = useQuery<Reading<T>>({
    queryKey,
    structuralSharing: false,
    enabled: 'load' in query,
    refetchInterval: (entry) => 'load' in query && refreshInterval(query, entry, entry.state.data?.rows),
    async queryFn() {
      if (!('load' in query)) throw new Error('a disabled query ran')
      const entry = client.getQueryCache().find<Reading<T>>({ queryKey })
      const { data: shown, dataUpdatedAt = 0, isInvalidated } = entry?.state ?? {}
      // A refresh reads as far as the user has come, so that the selection stays.
      const least = Math.max(1, shown?.rows.length ?? 0)
      const readFromTop = async (rows: number, paging: PagingOptions): Promise<Reading<T>> => {
        const pages = query.load(ctx, paging)[Symbol.asyncIterator]()
        // Only the head is read each time, so only its cost spaces the refreshes.
        const first = await withCostNoted(entry, () => read(pages, [], Math.min(rows, HEAD_ROWS), eager))
        return first.end || first.rows.length >= rows ? first : read(pages, first.rows, rows, eager)
      }
      const restReadAt = shown?.restReadAt ?? dataUpdatedAt
      const isSound = shown && (shown.end ? shown.end.complete : shown.eager === eager && failure?.after !== shown)
      let reading: Reading<T> | undefined
      if (isSound && !isInvalidated && !isRestDue(least, ctx.now() - restReadAt)) {
        const head = await readFromTop(HEAD_ROWS, { ahead: 1 })
        head.close()
        const joined = head.end ? head : onTopOf(head.rows, shown, restReadAt)
        // Another total means that a row further down has come or gone.
        if (head.total === null || head.total === joined?.total) reading = joined
      }
      reading ??= await readFromTop(least, eager || least > 1000 ? {} : { ahead: 1 })
      if (reading.close !== shown?.close) shown?.close()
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
          client.setQueryData(queryKey, continued(from, reading), { updatedAt: state.dataUpdatedAt })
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
  return { rows, total, loading: !data && !problem, end: data?.end, error: problem }
}
