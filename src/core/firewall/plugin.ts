import type { UpdateJob } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import { once } from '../../base/async'
import { getOrInsert } from '../../base/json'
import type { Context } from '../context'
import { collectJobs } from './jobs'
import { loadMissedPushes, type MissedPush } from './sync'

export interface PluginStatus extends Pick<Site, 'id' | 'domain' | 'state' | 'cms' | 'workerVersion' | 'gkSync'> {
  latestVersion: string | null
  /** Null when either version is unknown. */
  outdated: boolean | null
  /** A change made from this machine that has not been pushed to the plugin. */
  missedPush: MissedPush | null
}

function parseVersion(version: string | null): number[] | undefined {
  return /^v?(\d+(?:\.\d+)*)/
    .exec(version?.trim() ?? '')?.[1]
    ?.split('.')
    .map(Number)
}

export function isOlder(version: string | null, than: string | null): boolean | null {
  const own = parseVersion(version)
  const other = parseVersion(than)
  if (!own || !other) return null
  for (let index = 0; index < Math.max(own.length, other.length); index++) {
    const difference = (own[index] ?? 0) - (other[index] ?? 0)
    if (difference !== 0) return difference < 0
  }
  return false
}

export type LatestVersion = (site: Site) => Promise<string | null>

/** Returns a function that fetches the latest plugin version for a site's CMS, cached per CMS. */
export function createVersionLookup({ api }: Context): LatestVersion {
  const known = new Map<string, Promise<string | null>>()
  return async ({ cms }) => (cms ? getOrInsert(known, cms, () => api.plugin.readLatestVersion(cms)) : null)
}

/** Returns a function that reads a site's plugin status. Data that sites share is read only once. */
export function createPluginReader(ctx: Context): (site: Site) => Promise<PluginStatus> {
  const latestOf = createVersionLookup(ctx)
  const readMissed = once(() => loadMissedPushes(ctx))
  return async (site) => {
    const { id, domain, state, cms, workerVersion, gkSync } = site
    const latestVersion = await latestOf(site)
    const missedPush = (await readMissed()).get(id) ?? null
    const outdated = isOlder(workerVersion, latestVersion)
    return { id, domain, state, cms, workerVersion, gkSync, latestVersion, outdated, missedPush }
  }
}

/** Lists a site's plugin updates, newest first. */
export function listUpdateJobs(ctx: Context, site: Site): Promise<UpdateJob[]> {
  return collectJobs(ctx.api.plugin.listJobs(site.id), 'update jobs')
}
