import type { Site } from '../../api/firewall/sites'
import { REDACTED } from '../../base/secrets'
import { plural } from '../../base/text'
import { failedRows, failuresOf, runWithProgress } from '../../cli/bulk'
import { viewCommand, writeCommand } from '../../cli/command'
import { texts, toggle } from '../../cli/input'
import { sitePath } from '../../core/dashboard'
import { isSetUp, requireConnected } from '../../core/firewall/jobs'
import { reconnectSite, sitesWithRunningScan, syncSite } from '../../core/firewall/sync'
import { siteName } from '../../core/names'
import { credentialRows, setupBlocks, setupPath, setupSteps } from '../../present/firewall/site-setup'
import { firstOf, indented, success, warning } from '../../present/kit/document'
import { severalSites, sitesOf } from '../targets'
import { namedSite, oneSite } from './shared'

export const setup = viewCommand({
  name: 'setup',
  summary: "Show how to install the plugin on the site's CMS",
  examples: ['astra sites setup careers.example.com', 'astra sites setup blog.example.com --reinstall'],
  inputs: { ...oneSite, reinstall: toggle('--reinstall', 'Replace a plugin that is there (default: if there is one)') },
  async web(ctx, input) {
    const site = await namedSite(ctx, input)
    return setupPath(site, input.reinstall || isSetUp(site))
  },
  async load(ctx, input) {
    const site = await namedSite(ctx, input)
    const [{ dashboardUrl }, reinstall] = [ctx.settings, input.reinstall || isSetUp(site)]
    return {
      data: { site, reinstall, steps: setupSteps(site, dashboardUrl, reinstall) },
      text: setupBlocks(site, dashboardUrl, reinstall),
    }
  },
})

export const credentials = viewCommand({
  name: 'credentials',
  summary: "Show what the site's plugin signs in with",
  examples: ['astra sites credentials shop.example.com --show-secrets'],
  inputs: oneSite,
  web: async (ctx, input) => sitePath((await namedSite(ctx, input)).id, 'settings'),
  async load(ctx, input) {
    const given = await ctx.api.sites.credentials((await namedSite(ctx, input)).id)
    const rows = credentialRows(given, ctx.showSecrets)
    const width = Math.max(0, ...rows.map(([key]) => key.length))
    return {
      data: ctx.showSecrets ? given : Object.fromEntries(rows),
      text: [],
      // A secret that is wrapped cannot be copied.
      raw: rows.map(([key, value]) => `${key.padEnd(width)}  ${value}`).join('\n'),
      notices: rows.some(([, value]) => value === REDACTED) ? ['Add --show-secrets to see them.'] : [],
    }
  },
})

function brief({ id, domain }: Site): Pick<Site, 'id' | 'domain'> {
  return { id, domain }
}

export const sync = writeCommand({
  name: 'sync',
  summary: 'Make the plugin fetch its rules and settings now',
  details:
    'A sync stops a running malware scan, so it asks first. --all-sites leaves out sites that are not connected.',
  examples: ['astra sites sync shop.example.com', 'astra sites sync --all-sites --yes'],
  inputs: { named: texts('[site...]', 'Ids, domains, names or dashboard URLs'), ...severalSites },
  async plan(ctx, { named, site, allSites }) {
    const all = await sitesOf(ctx, { site: [...named, ...site], allSites })
    const skipped = allSites ? all.filter(({ state }) => state !== 'connected') : []
    const sites = all.filter((one) => !skipped.includes(one))
    sites.forEach(requireConnected)
    const scanning = await sitesWithRunningScan(ctx, sites)
    const data = { synced: sites.map(brief), stopsScan: scanning.map(brief), skipped: skipped.map(brief), failed: [] }
    const notices = firstOf(skipped, (one) => `Left out ${siteName(one)}, which is not connected.`)
    if (sites.length === 0) return { data, text: ['There is no connected site to sync.'] }
    const stopping = scanning.length > 0 ? `, and stop ${plural(scanning.length, 'malware scan')}` : ''
    return {
      route: 'sites.sync',
      question: stopping || sites.length > 1 ? `Sync ${plural(sites.length, 'site')}${stopping}?` : undefined,
      preview: {
        data,
        notices,
        text: [
          'This would sync:',
          ...firstOf(sites, (one) => indented(siteName(one))),
          ...firstOf(scanning, (one) => warning(`A malware scan of ${siteName(one)} is running. A sync stops it.`)),
        ],
      },
      async apply() {
        const outcome = await runWithProgress(ctx, 'Syncing', sites, (one) => syncSite(ctx, one))
        return {
          data: { ...data, synced: outcome.done.map(({ item }) => brief(item)), failed: failedRows(outcome, brief) },
          text: firstOf(outcome.done, ({ item }) => success(`${siteName(item)} is synced with its plugin.`)),
          notices,
          ...failuresOf(outcome, siteName),
        }
      },
    }
  },
})

export const reconnect = writeCommand({
  name: 'reconnect',
  summary: 'Retry the connection to a disconnected plugin',
  examples: ['astra sites reconnect support.example.com'],
  inputs: oneSite,
  async plan(ctx, input) {
    const site = await namedSite(ctx, input)
    if (site.state === 'connected') return { data: site, text: [`${siteName(site)} is already connected.`] }
    if (!isSetUp(site)) requireConnected(site)
    return {
      route: 'sites.set-state',
      preview: { data: site, text: [`This would retry the connection to ${siteName(site)}.`] },
      apply: async () => ({ data: await reconnectSite(ctx, site), text: [success(`${siteName(site)} is connected.`)] }),
    }
  },
})
