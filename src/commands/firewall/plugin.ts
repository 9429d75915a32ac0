import { updatePlugin } from '../../actions/firewall/jobs'
import { createListing } from '../../api/listing'
import { actionCommand, listCommand } from '../../cli/command'
import { SITES_PATH } from '../../core/dashboard'
import { createPluginReader } from '../../core/firewall/plugin'
import { describeMissedPushWarning } from '../../core/firewall/sync'
import { pluginColumns, updateJobColumns } from '../../present/firewall/plugin'
import { resolveFleetInput, severalSites, resolveSitesInput } from '../targets'
import { listOn, performOn } from './fleet'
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
    const sites = await resolveSitesInput(ctx, input)
    const statuses = await Promise.all(sites.map(createPluginReader(ctx)))
    for (const [at, site] of sites.entries()) {
      const missed = statuses[at]?.missedPush
      if (missed && !ctx.isJson) ctx.io.warn(describeMissedPushWarning(site, missed))
    }
    return createListing(statuses)
  },
})

const update = actionCommand({
  name: 'update',
  summary: 'Update the plugin to its latest version',
  details: 'If an update is running already, no other is started, and --wait follows that one.',
  examples: ['astra plugin update --site blog.example.com --wait 5m', 'astra plugin update --all-sites --yes'],
  inputs: { ...severalSites, wait },
  run: async (ctx, input, perform) =>
    performOn(perform, updatePlugin, {
      fleet: await resolveFleetInput(ctx, input),
      inputFor: (site) => ({ site, waitMs: input.wait }),
      waits: input.wait !== undefined,
    }),
})

const jobs = listCommand({
  name: 'jobs',
  summary: "List a site's plugin updates",
  examples: ['astra plugin jobs --site blog.example.com'],
  inputs: severalSites,
  noun: 'update jobs',
  columns: updateJobColumns,
  web: sitePage('settings'),
  load: async (ctx, input) => listOn(ctx, await resolveFleetInput(ctx, input), ({ id }) => ctx.api.plugin.listJobs(id)),
})

export const commands = [status, update, jobs]
