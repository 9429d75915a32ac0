// The plugin keeps its rules and settings for a day. A sync makes it fetch them now, and stops a running malware scan.
import type { Site, SyncStatus } from '../../api/firewall/sites'
import { advice, astra, type Message } from '../../base/advice'
import { AstraError, hasCode } from '../../base/errors'
import { SECOND } from '../../base/time'
import type { Context } from '../context'
import { siteName } from '../names'
import { pollUntil } from '../poll'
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

/** How long the plugin is given to report a sync that was sent twice. */
const PATIENCE = 3 * SECOND

async function syncStatus(ctx: Context, site: Site): Promise<SyncStatus> {
  const status = await ctx.api.sites.syncCheck(site.id)
  if (status.lastSyncedAt !== null || site.lastSyncedAt === null) return status
  return { ...status, lastSyncedAt: (await ctx.api.sites.view(site.id)).lastSyncedAt }
}

/**
 * Syncs whether or not a scan is running. `gkSync` stays true from the last sync, so this throws unless `lastSyncedAt`
 * moves too. Of a server that never sends that date, `gkSync` is all that can be asked.
 */
export async function syncSite(ctx: Context, site: Site): Promise<SyncStatus> {
  const send = (): Promise<void> => ctx.api.sites.sync(site.id)
  const look = (): Promise<SyncStatus> => syncStatus(ctx, site)
  const before = await look().catch(async (error: unknown) => {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted', 'not_signed_in')) throw error
    await send()
    throw notSynced(site, `was asked to sync, but whether it did cannot be told. ${error.message}`)
  })
  const hasMoved = ({ lastSyncedAt }: SyncStatus): boolean =>
    lastSyncedAt === null ? before.lastSyncedAt === null : lastSyncedAt !== before.lastSyncedAt
  const isSettled = (status: SyncStatus): boolean => !status.gkSync || hasMoved(status)
  const sendAndWait = async (ms: number): Promise<SyncStatus> => {
    await send()
    return pollUntil(ctx, { first: await look(), look, isDone: isSettled, deadline: ctx.now() + ms })
  }

  let status = await sendAndWait(SECOND)
  // The server keeps whole seconds, so a sync in the same second as the last leaves no trace. One that is sent now does.
  if (!isSettled(status)) status = await sendAndWait(PATIENCE)
  if (!status.gkSync)
    throw notSynced(
      site,
      `is not synced with its plugin${status.gkSyncErrorReason ? `: ${status.gkSyncErrorReason}` : '.'}`,
    )
  if (!hasMoved(status))
    throw notSynced(site, `was asked to sync, but its plugin has reported no sync since ${before.lastSyncedAt}.`)
  return status
}

function notSynced(site: Site, what: string): AstraError {
  return new AstraError('unconfirmed', `${siteName(site)} ${what}`, {
    hint: advice`Check that the site is up and that its plugin is active, then run: ${astra('sites sync', site.id)}`,
  })
}

export type Push = { outcome: 'pushed' } | { outcome: 'skipped' | 'failed'; warning: Message }

/** The sync that follows a change. The change is made by now, so whatever goes wrong here is only a warning. */
export async function pushToPlugin(ctx: Context, site: Site): Promise<Push> {
  const warning = (why: string): Message =>
    advice`${why} The plugin can take a day to see the change. To push it later: ${astra('sites sync', site.id)}`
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
