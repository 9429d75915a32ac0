// The account's status, shown site by site and project by project as the replies arrive.
import { skipToken, useQuery, useQueryClient, type QueryClient } from '@tanstack/react-query'
import { useMemo } from 'react'
import type { Issue } from '../../../api/pentest/issues'
import { mayBeOpen } from '../../../core/pentest/issues'
import { addAttacks, readStatus, type AccountStatus } from '../../../core/status'
import { worstFirst } from '../../../core/status/items'
import { useData } from '../../data'
import { useApp } from '../../ui'
import { buildAttackCheckQuery } from '../firewall/attack-queries'

const REQUESTS_A_MINUTE = 100
/** Responses that arrive within this interval are drawn in one frame. */
const FRAME_MS = 100

export const HOME_KEY = ['status', 'all']

type Parts = Pick<AccountStatus, 'sites' | 'projects'>

interface PartialStatus extends Parts {
  done: number
  total: number
}

export interface LiveStatus {
  /** The status read so far. It is complete once `isWhole` is true. */
  status: AccountStatus
  isWhole: boolean
  /** How many sites and projects have been read. Set only during the first load. */
  progress: Pick<PartialStatus, 'done' | 'total'> | undefined
  error: Error | null
}

function combineStatus({ sites, projects }: Parts): AccountStatus {
  const all = [...projects, ...sites]
  const items = all.flatMap((one) => one.items).sort(worstFirst)
  return {
    sites,
    projects,
    items,
    diagnostics: [...new Set(all.flatMap((one) => one.diagnostics))],
    leftOut: [],
    isPartOfAccount: true,
  }
}

/** Applies changed issues to Home's cached status. Returns false if a reload is needed, as for a reopened issue. */
export function patchStatus(client: QueryClient, changed: readonly Issue[]): boolean {
  const { data: status, dataUpdatedAt } = client.getQueryState<AccountStatus>(HOME_KEY) ?? {}
  if (!status) return false
  const byId = new Map(changed.map((issue) => [issue.id, issue]))
  const items = status.items.flatMap((item) => {
    const issue = item.records?.issue && byId.get(item.records.issue.id)
    if (!issue) return item
    return mayBeOpen(issue) ? { ...item, records: { issue } } : []
  })
  client.setQueryData(HOME_KEY, { ...status, items }, { updatedAt: dataUpdatedAt })
  return changed.every((issue) => !mayBeOpen(issue) || items.some(({ records }) => records?.issue?.id === issue.id))
}

export function useStatus(only?: 'sites' | 'projects'): LiveStatus {
  const client = useQueryClient()
  const app = useApp()
  const attacks = useData(only === 'projects' ? undefined : buildAttackCheckQuery(app))
  const soFarKey = ['status so far', only ?? 'all']
  const { data: soFar } = useQuery<PartialStatus>({ queryKey: soFarKey, queryFn: skipToken, structuralSharing: false })
  const { data, error } = useData<AccountStatus>({
    key: only ? ['status', only] : HOME_KEY,
    budget: REQUESTS_A_MINUTE,
    async load(ctx) {
      const parts: Parts = { sites: [], projects: [] }
      let timer: NodeJS.Timeout | undefined
      let progress = { done: 0, total: 0 }
      const show = (): void => {
        timer = undefined
        client.setQueryData<PartialStatus>(soFarKey, {
          sites: [...parts.sites],
          projects: [...parts.projects],
          ...progress,
        })
      }
      return readStatus(ctx, {
        sites: only === 'projects' ? [] : undefined,
        projects: only === 'sites' ? [] : undefined,
        quick: true,
        skipsAttacks: true,
        onSite: (site) => parts.sites.push(site),
        onProject: (project) => parts.projects.push(project),
        onProgress(done, total) {
          progress = { done, total }
          timer ??= setTimeout(show, FRAME_MS)
        },
      }).finally(() => clearTimeout(timer))
    },
  })
  const status = useMemo(() => {
    const known = data ?? combineStatus(soFar ?? { sites: [], projects: [] })
    return attacks.data ? addAttacks(known, attacks.data) : known
  }, [data, soFar, attacks.data])
  const isWhole = data !== undefined && (only === 'projects' || attacks.data !== undefined)
  return { status, isWhole, progress: data ? undefined : soFar, error: error ?? attacks.error }
}
