import type { Site } from '../../api/firewall/sites'
import { advice, astra } from '../../base/advice'
import { once } from '../../base/async'
import type { Context } from '../context'
import { adviseOnPlugin, lacksPlugin } from '../firewall/jobs'
import {
  createMalwareSource,
  type MalwareSource,
  describeFindings,
  loadMalwareStatus,
  scanOutcome,
} from '../firewall/malware'
import { isOlder, createVersionLookup, type LatestVersion } from '../firewall/plugin'
import { protectionOf, type Protection } from '../firewall/protection'
import { loadMissedPushes } from '../firewall/sync'
import { Collector, classifyHealth, worstFirst, type StatusItems, type Health, type StatusSiteRef } from './items'

export const NEVER_SCANNED = 'Never scanned for malware.'

/** A null field means "unknown", never "none". */
export interface SiteStatus extends StatusSiteRef, StatusItems, Pick<Site, 'state' | 'workerVersion'> {
  health: Health
  protection: Protection | null
  /** The findings of the newest finished scan and of any later scan. */
  malware: { scannedAt: string | null; findings: number } | null
}

/** Returns a function that reads the status of one of these sites. The latest plugin version is requested once for each CMS. */
export function createSiteReader(ctx: Context, sites: readonly Site[]): (site: Site) => Promise<SiteStatus> {
  const latestVersion = createVersionLookup(ctx)
  const malwareSource = createMalwareSource(ctx, sites)
  const readMissed = once(() => loadMissedPushes(ctx))
  return async (listed) => {
    const found = new Collector({ site: listed })
    const site =
      (hasAllStatusFields(listed) ? listed : await found.attempt('The site', ctx.api.sites.view(listed.id))) ?? listed
    const [protection, malware] = await Promise.all([
      found.attempt('The protection', checkProtection(ctx, site, found)),
      found.attempt('The malware scans', checkMalware(ctx, site, malwareSource, found)),
      found.attempt("The plugin's latest version", checkVersion(site, latestVersion, found)),
    ])
    checkConnection(site, found)
    const missed = (await found.attempt('The missed pushes', readMissed()))?.get(site.id)
    if (missed)
      found.add({
        kind: 'push_missed',
        severity: 'medium',
        summary: `The plugin may not have the latest change. ${missed.reason}`,
        command: adviseOnPlugin(site, astra('sites sync', site.id)),
        since: missed.at,
      })
    const { id, domain, name, state, workerVersion } = site
    return {
      ...{ id, domain, name, health: classifyHealth(found), state, workerVersion },
      protection: protection ?? null,
      malware: malware ?? null,
      items: found.items.map((item) => ({ ...item, records: { ...item.records, site } })).sort(worstFirst),
      diagnostics: found.diagnostics,
    }
  }
}

/** The server may omit fields from a list that it includes when the site is requested alone. */
function hasAllStatusFields(site: Site): boolean {
  return lacksPlugin(site) || ![site.state, site.cms, site.workerVersion, site.gkSync].includes(null)
}

function withReason(sentence: string, reason: string | null): string {
  return reason ? `${sentence} ${reason}` : sentence
}

function checkConnection(site: Site, found: Collector): void {
  if (site.state === null) found.addInconclusive('The server did not say whether the plugin is connected.')
  else if (lacksPlugin(site))
    found.add({
      kind: 'plugin_not_set_up',
      severity: 'high',
      summary: `The plugin is not set up: its state is "${site.state}".`,
      command: astra('sites setup', site.id),
    })
  else if (site.state === 'disconnected')
    found.add({
      kind: 'plugin_disconnected',
      severity: 'high',
      summary: withReason('The plugin is disconnected.', site.disconnectedMessage),
      command: astra('sites reconnect', site.id),
    })
  else if (site.gkSync === null) found.addInconclusive('The server did not say whether the plugin is synced.')
  else if (!site.gkSync)
    found.add({
      kind: 'plugin_not_synced',
      severity: 'medium',
      summary: withReason('The plugin is not synced.', site.gkSyncErrorReason),
      command: astra('sites sync', site.id),
    })
}

async function checkVersion(site: Site, latestVersion: LatestVersion, found: Collector): Promise<void> {
  if (lacksPlugin(site)) return
  const latest = await latestVersion(site)
  const isOutdated = isOlder(site.workerVersion, latest)
  if (isOutdated === null)
    found.addInconclusive("The server did not give both the plugin's version and the latest one.")
  if (isOutdated)
    found.add({
      kind: 'plugin_outdated',
      severity: 'medium',
      summary: `The plugin is outdated: version ${site.workerVersion}, and the latest is ${latest}.`,
      command: adviseOnPlugin(site, astra('plugin update', { site: site.id })),
    })
}

async function checkProtection(ctx: Context, site: Site, found: Collector): Promise<Protection | null> {
  const listed = protectionOf(site.options)
  if (listed === null && lacksPlugin(site)) return null
  const level = listed ?? protectionOf(await ctx.api.sites.settings(site.id))
  const command = astra('protection set', 'blocking', { site: site.id })
  if (level === null) found.addInconclusive('The server did not say whether protection is on and blocking.')
  if (level === 'off') found.add({ kind: 'protection_off', severity: 'high', summary: 'Protection is off.', command })
  if (level === 'monitoring')
    found.add({
      kind: 'protection_monitoring',
      severity: 'medium',
      summary: 'Protection is only monitoring: nothing is blocked.',
      command,
    })
  return level
}

async function checkMalware(
  ctx: Context,
  site: Site,
  source: MalwareSource,
  found: Collector,
): Promise<SiteStatus['malware']> {
  const status = await loadMalwareStatus(ctx, site, source)
  const { latest, finished, findings, doubt, outdated } = status
  const options = { site: site.id }
  const scannedAt = (finished ?? latest)?.createdAt ?? null
  if (findings.length > 0)
    found.add({
      kind: 'malware_found',
      severity: 'critical',
      summary: describeFindings(status, findings),
      command: astra('malware findings', options),
      since: scannedAt,
      records: { findings },
    })
  if (outdated)
    found.add({
      kind: 'scan_outdated',
      severity: 'low',
      summary: outdated,
      command: adviseOnPlugin(site, astra('malware scan', options)),
      since: scannedAt,
    })
  if (doubt) found.addInconclusive(advice`${doubt} See: ${astra('doctor')}`)
  else if (finished || findings.length > 0) return { scannedAt, findings: findings.length }
  else if (!lacksPlugin(site))
    found.add({
      kind: 'never_scanned',
      severity: 'low',
      summary: latest ? 'No malware scan has finished.' : NEVER_SCANNED,
      command: adviseOnPlugin(
        site,
        astra(latest && scanOutcome(latest) === 'running' ? 'malware status' : 'malware scan', options),
      ),
    })
  return null
}
