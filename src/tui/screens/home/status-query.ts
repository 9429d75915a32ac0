// The account's status, shown site by site and project by project as the replies arrive.
import { skipToken, useQuery, useQueryClient } from '@tanstack/react-query'
import { useMemo } from 'react'
import { readStatus, type Status, type StatusOptions } from '../../../core/status'
import { worstFirst } from '../../../core/status/items'
import { useData } from '../../data'

const REQUESTS_A_MINUTE = 100
/** Replies that come closer together than this are drawn in one frame. */
const FRAME_MS = 100

type Parts = Pick<Status, 'sites' | 'projects'>

interface SoFar extends Parts {
  done: number
  total: number
}

export interface LiveStatus {
  /** What is known, which is not all until `isWhole`. */
  status: Status
  isWhole: boolean
  /** Of the first reading, in sites and projects. */
  progress: Pick<SoFar, 'done' | 'total'> | undefined
  error: Error | null
}

function statusOf({ sites, projects }: Parts): Status {
  const all = [...projects, ...sites]
  const items = all.flatMap((one) => one.items).sort(worstFirst)
  return { sites, projects, items, doubts: [...new Set(all.flatMap((one) => one.doubts))], leftOut: [] }
}

export function useStatus(only?: StatusOptions['only']): LiveStatus {
  const client = useQueryClient()
  const soFarKey = ['status so far', only ?? 'all']
  const { data: soFar } = useQuery<SoFar>({ queryKey: soFarKey, queryFn: skipToken, structuralSharing: false })
  const { data, error } = useData<Status>({
    key: ['status', only ?? 'all'],
    budget: REQUESTS_A_MINUTE,
    async load(ctx) {
      const parts: Parts = { sites: [], projects: [] }
      let timer: NodeJS.Timeout | undefined
      let progress = { done: 0, total: 0 }
      const show = (): void => {
        timer = undefined
        client.setQueryData<SoFar>(soFarKey, { sites: [...parts.sites], projects: [...parts.projects], ...progress })
      }
      return readStatus(ctx, {
        only,
        onSite: (site) => parts.sites.push(site),
        onProject: (project) => parts.projects.push(project),
        onProgress(done, total) {
          progress = { done, total }
          timer ??= setTimeout(show, FRAME_MS)
        },
      }).finally(() => clearTimeout(timer))
    },
  })
  const status = useMemo(() => data ?? statusOf(soFar ?? { sites: [], projects: [] }), [data, soFar])
  return { status, isWhole: data !== undefined, progress: data ? undefined : soFar, error }
}
