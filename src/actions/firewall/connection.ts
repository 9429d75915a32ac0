// Actions on the connection between the service and a site's plugin.
import type { Site } from '../../api/firewall/sites'
import { asInfo } from '../../base/diagnostic'
import { humaniseCode, plural } from '../../base/text'
import { writeAndConfirm } from '../../core/confirm-write'
import { combineSiteErrors, readSites, siteRef, skipFailedSites, type SiteRef } from '../../core/firewall/fleet'
import { checkPluginConnected, isSetUp } from '../../core/firewall/jobs'
import { syncSite, syncWouldStopScan } from '../../core/firewall/sync'
import { siteName } from '../../core/names'
import { showFirst, indented, success, warning } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { listFailedRows, inSteps, oneChange, type Failed } from '../plans'

interface SyncInput {
  sites: readonly Site[]
  /** Leaves out the sites that are not connected, instead of refusing. */
  onlyConnected?: boolean
}

interface Synced {
  synced: SiteRef[]
  stopsScan: SiteRef[]
  skipped: SiteRef[]
  failed: Failed<SiteRef>[]
}

export const syncSites = action({
  command: 'sites sync',
  writes: 'sites.sync',
  refusal: ({ sites, onlyConnected }: SyncInput) =>
    onlyConnected ? undefined : sites.map(checkPluginConnected).find(Boolean),
  async plan(ctx, { sites, onlyConnected }: SyncInput): Promise<ActionPlan<Synced>> {
    const skipped = sites.filter(({ state }) => onlyConnected && state !== 'connected')
    const steps = sites.filter((site) => !skipped.includes(site))
    const read = await readSites(ctx, steps, (site) => syncWouldStopScan(ctx, site))
    const ready = read.done.map(({ item }) => item)
    const scanning = read.done.flatMap(({ item, result }) => (result ? [item] : []))
    const data = {
      synced: ready.map(siteRef),
      stopsScan: scanning.map(siteRef),
      skipped: skipped.map(siteRef),
      failed: listFailedRows(read, siteRef),
    }
    if (steps.length === 0) return { data, text: ['There is no connected site to sync.'] }
    const notes = skipped.map((site) => `Left out ${siteName(site)}, which is not connected.`)
    const title = `Sync ${plural(ready.length, 'site')}`
    const stopping = scanning.length > 0 ? `, and stop ${plural(scanning.length, 'malware scan')}` : ''
    return inSteps({
      title,
      question: stopping || steps.length > 1 ? `${title}${stopping}?` : undefined,
      preview: {
        data,
        diagnostics: asInfo(notes),
        error: combineSiteErrors(read.failed, steps.length),
        text: [
          'This would sync:',
          ...showFirst(ready, (site) => indented(siteName(site))),
          ...showFirst(scanning, (site) => warning(`A malware scan of ${siteName(site)} is running. A sync stops it.`)),
        ],
      },
      steps,
      name: siteName,
      make: { each: skipFailedSites(read.failed, (site) => syncSite(ctx, site)), areSites: true },
      // A second run syncs every site again.
      repeatable: false,
      report: (outcome, done) => ({
        data: { ...data, synced: done.map(siteRef), failed: listFailedRows(outcome, siteRef) },
        text: showFirst(done, (site) => success(`${siteName(site)} is synced with its plugin.`)),
        diagnostics: asInfo(notes),
      }),
    })
  },
})

export const reconnectSite = action({
  command: 'sites reconnect',
  writes: 'sites.set-state',
  refusal: ({ site }: { site: Site }) => (isSetUp(site) ? undefined : checkPluginConnected(site)),
  plan({ api: { sites } }, { site }: { site: Site }): ActionPlan<Site> {
    if (site.state === 'connected') return { data: site, text: [`${siteName(site)} is already connected.`] }
    return oneChange({
      title: `Reconnect ${siteName(site)}`,
      planned: site,
      would: `This would retry the connection to ${siteName(site)}.`,
      repeatable: true,
      make: () =>
        writeAndConfirm({
          write: () => sites.reconnect(site.id),
          read: () => sites.view(site.id),
          shows: (read) => read.state === 'connected',
          describe: (read) => `${siteName(site)} is still ${humaniseCode(read.state ?? 'not connected')}`,
        }),
      done: () => `${siteName(site)} is connected.`,
    })
  },
})
