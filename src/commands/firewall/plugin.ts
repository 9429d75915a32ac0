import { updatePlugin } from '../../actions/firewall/jobs'
import { listingOf } from '../../api/listing'
import { actionCommand, listCommand } from '../../cli/command'
import { SITES_PATH } from '../../core/dashboard'
import { missedPushWarning } from '../../core/firewall/missed-pushes'
import { pluginStatuses } from '../../core/firewall/plugin'
import { pluginColumns, updateJobColumns } from '../../present/firewall/plugin'
import { severalSites, site, siteOf, sitesOf } from '../targets'
import { sitePage, wait } from './shared'

const status = listCommand({
  name: 'status',
  summary: "Show each plugin's connection, version and sync",
  examples: [
    'astra plugin status --all-sites',
    "astra plugin status --all-sites --jq '.[] | select(.outdated).domain'",
  ],
  inputs: severalSites,
  noun: 'sites',
  columns: pluginColumns,
  web: () => SITES_PATH,
  async load(ctx, input) {
    const sites = await sitesOf(ctx, input)
    const statuses = await pluginStatuses(ctx, sites)
    for (const [at, site] of sites.entries()) {
      const missed = statuses[at]?.missedPush
      if (missed && !ctx.isJson) ctx.io.warn(missedPushWarning(site, missed))
    }
    return listingOf(statuses)
  },
})

const update = actionCommand({
  name: 'update',
  summary: 'Update the plugin to its latest version',
  details: 'If an update is running already, no other is started, and --wait follows that one.',
  examples: ['astra plugin update --site blog.example.com --wait 5m'],
  inputs: { site, wait },
  run: async (ctx, input, perform) =>
    perform(updatePlugin, { site: await siteOf(ctx, input.site), waitMs: input.wait }),
})

const jobs = listCommand({
  name: 'jobs',
  summary: "List a site's plugin updates",
  examples: ['astra plugin jobs --site blog.example.com'],
  inputs: { site },
  noun: 'update jobs',
  columns: updateJobColumns,
  web: sitePage('settings'),
  load: async (ctx, input) => ctx.api.plugin.jobs((await siteOf(ctx, input.site)).id),
})

export const commands = [status, update, jobs]
