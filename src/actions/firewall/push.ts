// Pushes changes to a site's plugin, and retries pushes that were missed.
import type { Site } from '../../api/firewall/sites'
import { distinct } from '../../api/listing'
import { advice, astra } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { asWarnings } from '../../base/diagnostic'
import { isRecord } from '../../base/json'
import type { Context } from '../../core/context'
import { groupInOrder, siteNames } from '../../core/firewall/fleet'
import { lacksPlugin } from '../../core/firewall/jobs'
import { loadMissedPushes, pushToPlugin, skipPush, type Push } from '../../core/firewall/sync'
import { pushSummary } from '../../present/firewall/plugin'
import { success, type Block, type Format } from '../../present/kit/document'
import type { ActionPlan, Report } from '../action'
import { inSteps } from '../plans'
import { renderReport } from '../runner'

/** Input shared by every action whose change must be pushed to the plugin. */
export interface Pushing {
  /** Skips the push. The plugin then fetches the change by itself, which can take a day. */
  noSync?: boolean
}

/** The pushes that an action made, as part of its result. A dry run has none. */
export interface Pushed {
  pushes?: (Omit<Push, 'site'> & { site: Pick<Site, 'id' | 'domain'> })[]
}

/** Returns the sites that missed an earlier push, or none if this run is not allowed to push. */
export async function findSitesNeedingPush(ctx: Context, sites: readonly Site[], { noSync }: Pushing): Promise<Site[]> {
  const { dryRun, readOnly } = ctx.api.client.options
  if (dryRun || readOnly || noSync) return []
  const missed = await loadMissedPushes(ctx)
  return sites.filter(({ id }) => missed.has(id))
}

export function pushAll(ctx: Context, sites: readonly Site[], { noSync }: Pushing): Promise<Push[]> {
  return mapInParallel(distinct(sites), (site) =>
    noSync ? skipPush(ctx, site, 'The change was made without a push.') : pushToPlugin(ctx, site),
  )
}

/**
 * Adds `pushes` to the report, with a warning for each push that did not arrive. Sites without a plugin are left out of
 * the warnings, because the plan has already warned about them.
 */
export function withPushes<Data>(report: Report<Data>, pushes: readonly Push[], { noSync }: Pushing): Report<Data> {
  const rows = pushes.map(({ site: { id, domain }, ...push }) => ({ site: { id, domain }, ...push }))
  const missed = noSync ? [] : pushes.filter(({ site, reason }) => reason !== null && !lacksPlugin(site))
  const warnings = groupInOrder(missed, ({ reason }) => reason ?? '').map((same) => {
    const [{ site, reason }] = same
    const sites = same.map((push) => push.site)
    const sync = astra('sites sync', ...sites.map(({ id }) => id))
    const later =
      site.state === 'disconnected'
        ? advice`To push it: ${astra('sites reconnect', site.id)}, then ${sync}`
        : advice`To push it later: ${sync}`
    return advice`Not pushed to ${siteNames(sites)}. ${reason ?? ''} The plugin can take a day to see the change. ${later}`
  })
  return {
    ...report,
    data: isRecord(report.data) ? { ...report.data, pushes: rows } : report.data,
    diagnostics: [...(report.diagnostics ?? []), ...asWarnings(warnings)],
  }
}

/** Turns a report with no changes into a plan that retries the sites' missed pushes. */
export async function planMissedPushes<Data>(
  ctx: Context,
  report: Report<Data>,
  sites: readonly Site[],
  input: Pushing,
): Promise<ActionPlan<Data>> {
  if (ctx.api.client.options.dryRun || sites.length === 0) return report
  const owed = await findSitesNeedingPush(ctx, sites, input)
  if (owed.length === 0) return withPushes(report, [], input)
  return inSteps({
    title: 'Push an earlier change to the plugin',
    writes: 'sites.sync',
    preview: report,
    steps: [],
    name: String,
    make: { all: () => Promise.resolve({ done: [], failed: [] }) },
    repeatable: true,
    async report(): Promise<Report<Data>> {
      const pushes = await pushAll(ctx, owed, input)
      const pushed = pushSummary(pushes).map(success)
      const text = async (format: Format): Promise<Block[]> => [...(await renderReport(report, format)), ...pushed]
      return withPushes({ ...report, text, isUnchanged: pushed.length === 0 }, pushes, input)
    },
  })
}
