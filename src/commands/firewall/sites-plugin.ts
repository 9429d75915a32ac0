import { reconnectSite, syncSites } from '../../actions/firewall/connection'
import { asInfo } from '../../base/diagnostic'
import { REDACTED } from '../../base/secrets'
import { actionCommand, viewCommand } from '../../cli/command'
import { toggle } from '../../cli/input'
import { sitePath } from '../../core/dashboard'
import { isSetUp } from '../../core/firewall/jobs'
import { credentialRows, setupBlocks, setupPath, setupSteps } from '../../present/firewall/site-setup'
import { performOn } from './fleet'
import { resolveNamedFleet, resolveNamedSite, oneSite, someSites } from './shared'

export const setup = viewCommand({
  name: 'setup',
  summary: "Show how to install the plugin on the site's CMS",
  examples: ['astra sites setup careers.example.com', 'astra sites setup blog.example.com --reinstall'],
  inputs: {
    ...oneSite,
    reinstall: toggle('--reinstall', 'Show the steps to replace the plugin (default if one is installed)'),
  },
  async web(ctx, input) {
    const site = await resolveNamedSite(ctx, input)
    return setupPath(site, input.reinstall || isSetUp(site))
  },
  async load(ctx, input) {
    const site = await resolveNamedSite(ctx, input)
    const { dashboardUrl } = ctx.settings
    const reinstall = input.reinstall || isSetUp(site)
    return {
      data: {
        site,
        reinstall,
        steps: setupSteps(site, dashboardUrl, reinstall).map((step) => ctx.io.formatAdvice(step)),
      },
      text: ({ formatAdvice }) => setupBlocks(site, dashboardUrl, reinstall, formatAdvice),
    }
  },
})

export const credentials = viewCommand({
  name: 'credentials',
  summary: "Show what the site's plugin signs in with",
  examples: ['astra sites credentials shop.example.com --show-secrets'],
  inputs: oneSite,
  web: async (ctx, input) => sitePath((await resolveNamedSite(ctx, input)).id, 'settings'),
  async load(ctx, input) {
    const given = await ctx.api.sites.readCredentials((await resolveNamedSite(ctx, input)).id)
    const rows = credentialRows(given, ctx.showSecrets)
    const width = Math.max(0, ...rows.map(([key]) => key.length))
    return {
      data: ctx.showSecrets ? given : Object.fromEntries(rows),
      // The output is raw, because a secret that is wrapped over several lines cannot be copied.
      raw: rows.map(([key, value]) => `${key.padEnd(width)}  ${value}`).join('\n'),
      diagnostics: asInfo([rows.some(([, value]) => value === REDACTED) && 'Add --show-secrets to see them.']),
    }
  },
})

export const sync = actionCommand({
  name: 'sync',
  summary: 'Make the plugin fetch its rules and settings now',
  details:
    'A sync stops a running malware scan, so it asks first. A glob and --all-sites leave out sites that are not connected.',
  examples: ['astra sites sync shop.example.com', 'astra sites sync --all-sites --yes'],
  inputs: someSites,
  async run(ctx, input, perform) {
    const { sites, byPattern } = await resolveNamedFleet(ctx, input)
    return perform(syncSites, { sites, onlyConnected: byPattern })
  },
})

export const reconnect = actionCommand({
  name: 'reconnect',
  summary: 'Retry the connection to a disconnected plugin',
  examples: ['astra sites reconnect support.example.com', 'astra sites reconnect --all-sites --yes'],
  inputs: someSites,
  run: async (ctx, input, perform) =>
    performOn(perform, reconnectSite, { fleet: await resolveNamedFleet(ctx, input), inputFor: (site) => ({ site }) }),
})
