// How old the page's data is, and whether its last refresh failed.
import { notifyManager, useQueryClient, type QueryClient } from '@tanstack/react-query'
import { useCallback, useSyncExternalStore, type ReactElement } from 'react'
import { isRecord } from '../../base/json'
import { isoSeconds, MINUTE, SECOND } from '../../base/time'
import { muted, toned } from '../../present/kit/document'
import { relative } from '../../present/kit/format'
import { SEEDED_AT } from '../data'
import { HEAD_ROWS } from '../refresh'
import { useApp, useSize } from '../ui'
import { Lines } from '../widgets/lines'
import { spread } from '../widgets/panel'

const FAILED = '✗ Refresh failed.'

/** It speaks for the oldest thing on the page. */
function freshness(client: QueryClient, now: number): string {
  const shown = client
    .getQueryCache()
    .findAll({ type: 'active' })
    .filter(({ meta, state }) => !meta?.background && state.dataUpdatedAt > SEEDED_AT)
    .map(({ state }) => state)
  if (shown.length === 0) return ''
  const age = (time: number): string =>
    now - time < MINUTE ? 'under a minute ago' : relative(isoSeconds(time), { now })
  const oldest = Math.min(...shown.map(({ dataUpdatedAt }) => dataUpdatedAt))
  if (shown.some(({ error }) => error)) return `${FAILED} This was read ${age(oldest)}.`
  const rest = Math.min(
    ...shown.map(({ data }) => (isRecord(data) && typeof data.restReadAt === 'number' ? data.restReadAt : Infinity)),
  )
  const more = rest < oldest && age(rest) !== age(oldest) ? `; past row ${HEAD_ROWS}, ${age(rest)}` : ''
  return `Updated ${age(oldest)}${more}`
}

/** It draws again only when its words change. */
export function Freshness(): ReactElement {
  const { ctx } = useApp()
  const client = useQueryClient()
  const subscribe = useCallback(
    (changed: () => void) => {
      const timer = setInterval(changed, 5 * SECOND)
      const stop = client.getQueryCache().subscribe(notifyManager.batchCalls(changed))
      return () => (clearInterval(timer), stop())
    },
    [client],
  )
  const text = useSyncExternalStore(subscribe, () => freshness(client, ctx.now()))
  const words = text.startsWith(FAILED) ? toned(text, 'danger') : muted(text)
  const { width } = useSize()
  return <Lines lines={[spread([], [words, ' '], width)]} />
}
