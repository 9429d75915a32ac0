import type { UpdateJob } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import { listingOf } from '../../api/listing'
import { listCommand, writeCommand, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { progressLog } from '../../cli/output/progress-log'
import { SITES_PATH } from '../../core/dashboard'
import { outcomeOf, requireConnected, unfinished } from '../../core/firewall/jobs'
import { pluginStatus, pluginStatuses, runningUpdate, startUpdate, type PluginStatus } from '../../core/firewall/plugin'
import { siteName } from '../../core/names'
import { pollUntil } from '../../core/poll'
import { pluginColumns, updateJobColumns } from '../../present/firewall/plugin'
import { success } from '../../present/kit/document'
import { severalSites, site, siteOf, sitesOf } from '../targets'
import { jobChange, sitePage, wait } from './shared'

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
  load: async (ctx, input) => listingOf(await pluginStatuses(ctx, await sitesOf(ctx, input))),
})

async function follow(ctx: CliContext, target: Site, first: UpdateJob, waitMs: number): Promise<Result> {
  const onProgress = progressLog(ctx)
  const isDone = ({ status }: UpdateJob): boolean => {
    if (outcomeOf(status) !== 'running') return true
    onProgress(`The update is ${status}.`)
    return false
  }
  const look = (): Promise<UpdateJob> => ctx.api.plugin.job(first.id)
  const job = await pollUntil(ctx, { first, look, isDone, deadline: ctx.now() + waitMs, onProgress })
  const plugin = await pluginStatus(ctx, await ctx.api.sites.view(target.id))
  const error = unfinished('The update', job.status, outcomeOf(job.status), `astra plugin jobs --site ${target.id}`)
  const done = success(`The update is complete. ${siteName(target)} reports ${version(plugin)}.`)
  return { data: { plugin, job }, text: error ? [] : [done], error }
}

function version(plugin: PluginStatus): string {
  return plugin.workerVersion ? `version ${plugin.workerVersion}` : 'no version'
}

const update = writeCommand({
  name: 'update',
  summary: 'Update the plugin to its latest version',
  details: 'If an update is running already, no other is started, and --wait follows that one.',
  examples: ['astra plugin update --site blog.example.com --wait 5m'],
  inputs: { site, wait },
  async plan(ctx, input) {
    const target = await siteOf(ctx, input.site)
    requireConnected(target)
    const name = siteName(target)
    const [plugin, running] = await Promise.all([pluginStatus(ctx, target), runningUpdate(ctx, target)])
    const data = (job: UpdateJob | undefined): unknown => ({ plugin, job: job ?? null })
    if (!running && plugin.outdated === false)
      return { data: data(running), text: [`${name} is up to date, with ${version(plugin)}.`] }
    return jobChange(ctx, {
      what: `an update of ${name} to ${plugin.latestVersion ?? 'the latest version'}`,
      route: 'update-jobs.create',
      running,
      start: () => startUpdate(ctx, target),
      data,
      check: `astra plugin jobs --site ${target.id}`,
      waitMs: input.wait,
      follow: (started, waitMs) => follow(ctx, target, started, waitMs),
    })
  },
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
