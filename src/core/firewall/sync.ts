// Syncs a site's plugin, which otherwise caches its rules and settings for a day. A sync stops a running malware scan.
import type { Site, SyncStatus } from '../../api/firewall/sites'
import { advice, astra, type Message } from '../../base/advice'
import { AstraError, messageOf, throwIfFatal, unlessCode } from '../../base/errors'
import { DAY, isoSeconds, SECOND, parseTimestamp } from '../../base/time'
import type { MissedPush, MissedPushStore } from '../../store/firewall/missed-pushes'
import type { Context } from '../context'
import { siteName } from '../names'
import { pollUntil } from '../poll'
import { adviseOnPlugin, checkPluginConnected, lacksPlugin } from './jobs'
import { findRunningMalwareScan } from './malware'

// A change that this machine saved to the service but could not push to the site's plugin.

export type { MissedPush }

async function openStore({ config, settings }: Context): Promise<MissedPushStore> {
  const { MissedPushStore } = await import('../../store/firewall/missed-pushes')
  return new MissedPushStore(config.dir, settings.origin)
}

/**
 * Returns the missed pushes by site id. Entries older than a day are dropped, as the plugin has refreshed itself by
 * then.
 */
export async function loadMissedPushes(ctx: Context): Promise<Map<string, MissedPush>> {
  return new Map(
    [...(await (await openStore(ctx)).readAll())].filter(([, { at }]) => ctx.now() - (parseTimestamp(at) ?? 0) < DAY),
  )
}

/** Records a missed push. A site without a plugin needs no record, because a new plugin fetches the current rules. */
export async function rememberMissedPush(ctx: Context, site: Site, reason: string): Promise<void> {
  if (!lacksPlugin(site)) await (await openStore(ctx)).save(site.id, { at: isoSeconds(ctx.now()), reason })
}

export async function forgetMissedPush(ctx: Context, site: Site): Promise<void> {
  return (await openStore(ctx)).forget(site.id)
}

export function describeMissedPushWarning(site: Site, { reason }: MissedPush): Message {
  const step = adviseOnPlugin(site, astra('sites sync', site.id))
  return advice`The plugin on ${siteName(site)} may not have the latest change. ${reason} ${step.command === 'sites sync' ? 'To push it' : 'First run'}: ${step}`
}

/** Whether a malware scan is running. A server with no scan list counts as having none, so that syncing still works. */
export async function syncWouldStopScan(ctx: Context, site: Site): Promise<boolean> {
  return (await unlessCode(findRunningMalwareScan(ctx, site), 'no_route')) !== undefined
}

/** How long the plugin is given to report a sync that was sent twice. */
const RESYNC_TIMEOUT = 3 * SECOND

async function readSyncStatus(ctx: Context, site: Site): Promise<SyncStatus> {
  const status = await ctx.api.sites.syncCheck(site.id)
  if (status.lastSyncedAt !== null || site.lastSyncedAt === null) return status
  return { ...status, lastSyncedAt: (await ctx.api.sites.view(site.id)).lastSyncedAt }
}

/**
 * Syncs a site even if a scan is running. `gkSync` stays true from the previous sync, so this throws unless
 * `lastSyncedAt` also changes. If the server never sends that date, only `gkSync` is checked.
 */
export async function syncSite(
  ctx: Context,
  site: Site,
  earlierStatus: Promise<SyncStatus> = readSyncStatus(ctx, site),
): Promise<SyncStatus> {
  const send = (): Promise<void> => ctx.api.sites.sync(site.id)
  const look = (): Promise<SyncStatus> => readSyncStatus(ctx, site)
  const before = await earlierStatus.catch(async (error: unknown) => {
    throwIfFatal(error, 'not_signed_in')
    await send()
    throw createSyncError(site, `was asked to sync, but the result could not be checked. ${error.message}`)
  })
  const hasMoved = ({ lastSyncedAt }: SyncStatus): boolean =>
    lastSyncedAt === null ? before.lastSyncedAt === null : lastSyncedAt !== before.lastSyncedAt
  const isSettled = (status: SyncStatus): boolean => !status.gkSync || hasMoved(status)
  const sendAndWait = async (ms: number): Promise<SyncStatus> => {
    await send()
    return pollUntil(ctx, { first: await look(), look, isDone: isSettled, deadline: ctx.now() + ms })
  }

  let status = await sendAndWait(SECOND)
  // The server stores whole seconds, so a sync in the same second as the previous sync is invisible. Send it again.
  if (!isSettled(status)) status = await sendAndWait(RESYNC_TIMEOUT)
  if (!status.gkSync)
    throw createSyncError(
      site,
      `is not synced with its plugin${status.gkSyncErrorReason ? `: ${status.gkSyncErrorReason}` : '.'}`,
    )
  if (!hasMoved(status))
    throw createSyncError(site, `was asked to sync, but its plugin has reported no sync since ${before.lastSyncedAt}.`)
  await forgetMissedPush(ctx, site)
  return status
}

function createSyncError(site: Site, what: string): AstraError {
  return new AstraError('unconfirmed', `${siteName(site)} ${what}`, {
    hint: advice`Check that the site is up and that its plugin is active, then run: ${astra('sites sync', site.id)}`,
  })
}

export interface Push {
  site: Site
  outcome: 'pushed' | 'skipped' | 'failed'
  /** Why the change was not pushed. */
  reason: string | null
}

/** Skips a push, and records it as missed so that a later run retries it. */
export async function skipPush(ctx: Context, site: Site, reason: string): Promise<Push> {
  const unsaved = await rememberMissedPush(ctx, site, reason).then(
    () => '',
    (error: unknown) => ` This will not be remembered. ${messageOf(error)}`,
  )
  return { site, outcome: 'skipped', reason: reason + unsaved }
}

/** Pushes a change to the site's plugin. The change is already saved, so a failure is returned and not thrown. */
export async function pushToPlugin(ctx: Context, site: Site): Promise<Push> {
  try {
    const refusal = checkPluginConnected(site)
    if (refusal) return await skipPush(ctx, site, refusal.message)
    const earlierStatus = readSyncStatus(ctx, site)
    const [wouldStopScan] = await Promise.all([syncWouldStopScan(ctx, site), earlierStatus.catch(() => undefined)])
    if (wouldStopScan) return await skipPush(ctx, site, 'A sync would stop its running malware scan.')
    await syncSite(ctx, site, earlierStatus)
    return { site, outcome: 'pushed', reason: null }
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
    return { ...(await skipPush(ctx, site, error.message)), outcome: 'failed' }
  }
}
