// The plugin keeps its rules and settings for a day. A sync makes it fetch them now, and stops a running malware scan.
import type { Site, SyncStatus } from '../../api/resources/sites'
import { AstraError, hasCode } from '../../base/errors'
import { mapInParallel } from '../../base/parallel'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { siteName } from '../names'
import { requireConnected } from './jobs'
import { runningScan } from './malware'

/** A server that has no list of scans cannot be asked, and that must not rule out every sync. */
export async function syncWouldStopScan(ctx: Context, site: Site): Promise<boolean> {
  try {
    return (await runningScan(ctx, site)) !== undefined
  } catch (error) {
    if (hasCode(error, 'no_route')) return false
    throw error
  }
}

export async function sitesWithRunningScan(ctx: Context, sites: readonly Site[]): Promise<Site[]> {
  const scanning = await mapInParallel(sites, (site) => syncWouldStopScan(ctx, site))
  return sites.filter((_, index) => scanning[index])
}

/** Syncs whether or not a scan is running. Throws unless the server then says that the plugin is in sync. */
export async function syncSite(ctx: Context, site: Site): Promise<SyncStatus> {
  // A site that was in sync before says so after a lost request too, so a failure here cannot be read back.
  await ctx.api.sites.sync(site.id)
  const status = await ctx.api.sites.syncCheck(site.id)
  if (status.gkSync) return status
  const reason = status.gkSyncErrorReason ? `: ${status.gkSyncErrorReason}` : '.'
  throw new AstraError('unconfirmed', `${siteName(site)} is not synced with its plugin${reason}`, {
    hint: `Check that the site is up and that its plugin is active, then run: astra sites sync ${site.id}`,
  })
}

export type Push = { outcome: 'pushed' } | { outcome: 'skipped' | 'failed'; warning: string }

/** The sync that follows a change. The change is made by now, so whatever goes wrong here is only a warning. */
export async function pushToPlugin(ctx: Context, site: Site): Promise<Push> {
  const warning = (why: string): string =>
    `${why} The plugin can take a day to see the change. To push it later: astra sites sync ${site.id}`
  try {
    requireConnected(site)
    if (await syncWouldStopScan(ctx, site)) {
      const why = `Not pushed to ${siteName(site)}: a sync would stop its running malware scan.`
      return { outcome: 'skipped', warning: warning(why) }
    }
    await syncSite(ctx, site)
    return { outcome: 'pushed' }
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
    const outcome = hasCode(error, 'invalid_input') ? 'skipped' : 'failed'
    return { outcome, warning: warning(`Not pushed to ${siteName(site)}. ${error.message}`) }
  }
}

export function reconnectSite(ctx: Context, site: Site): Promise<Site> {
  const { sites } = ctx.api
  return writeAndConfirm({
    write: () => sites.reconnect(site.id),
    read: () => sites.view(site.id),
    shows: (read) => read.state === 'connected',
    describe: (read) => `${siteName(site)} is still ${read.state ?? 'not connected'}`,
  })
}
