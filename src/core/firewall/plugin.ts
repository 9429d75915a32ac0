import type { UpdateJob } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import type { Context } from '../context'
import { history } from './jobs'
import { missedPushes, type MissedPush } from './sync'

export interface PluginStatus extends Pick<Site, 'id' | 'domain' | 'state' | 'cms' | 'workerVersion' | 'gkSync'> {
  latestVersion: string | null
  /** Null when either version is unknown. */
  outdated: boolean | null
  /** A change made from this machine that the plugin has not been told of. */
  missedPush: MissedPush | null
}

function numbersOf(version: string | null): number[] | undefined {
  return /^v?(\d+(?:\.\d+)*)/
    .exec(version?.trim() ?? '')?.[1]
    ?.split('.')
    .map(Number)
}

export function isOlder(version: string | null, than: string | null): boolean | null {
  const [own, other] = [numbersOf(version), numbersOf(than)]
  if (!own || !other) return null
  for (let index = 0; index < Math.max(own.length, other.length); index++) {
    const difference = (own[index] ?? 0) - (other[index] ?? 0)
    if (difference !== 0) return difference < 0
  }
  return false
}

/** Asks for each CMS's latest version once. */
export async function pluginStatuses(ctx: Context, sites: readonly Site[]): Promise<PluginStatus[]> {
  const missed = await missedPushes(ctx)
  const latest = new Map<string, Promise<string | null>>()
  return Promise.all(
    sites.map(async (site) => {
      if (site.cms && !latest.has(site.cms)) latest.set(site.cms, ctx.api.plugin.latestVersion(site.cms))
      return statusOf(site, (await latest.get(site.cms ?? '')) ?? null, missed)
    }),
  )
}

export async function pluginStatus(ctx: Context, site: Site): Promise<PluginStatus> {
  return statusOf(site, site.cms ? await ctx.api.plugin.latestVersion(site.cms) : null, await missedPushes(ctx))
}

function statusOf(site: Site, latestVersion: string | null, missed: Map<string, MissedPush>): PluginStatus {
  const { id, domain, state, cms, workerVersion, gkSync } = site
  const [outdated, missedPush] = [isOlder(workerVersion, latestVersion), missed.get(id) ?? null]
  return { id, domain, state, cms, workerVersion, gkSync, latestVersion, outdated, missedPush }
}

/** Newest first. */
export function updateJobs(ctx: Context, site: Site): Promise<UpdateJob[]> {
  return history(ctx.api.plugin.jobs(site.id), 'update jobs')
}
