// Joins a firewall action's proposals for several sites into one run, so that one undo reverses all of them.
import { addDiagnostics } from '../../base/diagnostic'
import type { Site } from '../../api/firewall/sites'
import { groupBy } from '../../base/json'
import { plural } from '../../base/text'
import { isStateUnknown } from '../../core/bulk'
import type { Context } from '../../core/context'
import type { RunResult } from '../../core/firewall/engine/steps'
import { combineSiteErrors, readSites } from '../../core/firewall/fleet'
import { siteName } from '../../core/names'
import { action, type Action, type Report } from '../action'
import {
  buildFleetReport,
  Skip,
  summarizeFailures,
  warnOfSkipped,
  buildFleetConsent,
  type FleetChanges,
  type FleetInput,
  type FleetProgress,
} from './fleet'
import { planRun, type FirewallAction, type Proposal, type Proposed, type RunInput } from './run'

interface SiteProposal {
  site: Site
  change: Proposal<unknown>
}

/** Gives each site's proposal its own part of the result. */
async function reportSites(
  before: FleetProgress,
  proposals: readonly SiteProposal[],
  result: RunResult,
  { total, wasPreviewed }: { total: number; wasPreviewed: boolean },
): Promise<Report<FleetChanges>> {
  const doneBySite = groupBy(result.done, ({ item }) => item.site.id)
  const failedBySite = groupBy(result.failed, ({ item }) => item.site.id)
  const after: FleetProgress = { ...before, changed: [], failed: [...before.failed] }
  for (const { site, change } of proposals) {
    const done = doneBySite.get(site.id) ?? []
    const failed = failedBySite.get(site.id) ?? []
    const error = (failed.find((failure) => isStateUnknown(failure.error)) ?? failed[0])?.error
    if (error) after.failed.push({ item: site, error })
    if (done.length > 0)
      after.changed.push({
        site,
        report: { ...(await change.report({ ...result, done, failed }, wasPreviewed)), error },
      })
  }
  return buildFleetReport(after, summarizeFailures(after.failed, total, result.done.length > 0), true)
}

export function combineIntoOneRun<Input extends Subject, Data, Preview, Subject>(
  single: FirewallAction<Input, Data, Preview, Subject>,
): Action<FleetInput<Input> & RunInput, FleetChanges> {
  async function proposeAll(ctx: Context, { fleet, inputFor }: FleetInput<Input>): Promise<Proposed<FleetChanges>> {
    const planned = await readSites(ctx, fleet.sites, async (site): Promise<Proposed<unknown> | Skip> => {
      const input = await inputFor(site)
      if (input instanceof Skip) return input
      const refusal = single.refusal?.(input)
      if (refusal) throw refusal
      return single.propose(ctx, input)
    })
    const before: FleetProgress = { changed: [], unchanged: [], skipped: [], failed: planned.failed }
    const proposals: SiteProposal[] = []
    for (const { item: site, result } of planned.done) {
      if (result instanceof Skip) before.skipped.push({ site, reason: result.reason })
      else if ('result' in result) before.unchanged.push({ site, report: result.result })
      else proposals.push({ site, change: result })
    }
    const sites = planned.done.flatMap(({ result }) => (result instanceof Skip ? [] : result.sites))
    const total = fleet.sites.length - before.skipped.length
    const changed = proposals.map(({ site, change }) => ({ site, report: change.preview }))
    const preview = buildFleetReport({ ...before, changed }, combineSiteErrors(before.failed, total), false)
    if (!proposals[0]) return { sites, result: addDiagnostics(preview, warnOfSkipped(before)) }

    const title = `Run ${single.command} on ${plural(proposals.length, 'site')}`
    const asks = fleet.sites.length > 1 || proposals.some(({ change }) => change.question !== undefined)
    return {
      title,
      label: proposals[0].change.label,
      sites,
      steps: proposals.flatMap(({ change }) => change.steps),
      ...buildFleetConsent(ctx, title, asks, proposals, before),
      preview,
      name: ({ site }) => siteName(site),
      failures: 'reported',
      report: (result, wasPreviewed) => reportSites(before, proposals, result, { total, wasPreviewed }),
    }
  }
  return action({
    command: single.command,
    plan: (ctx, input: FleetInput<Input> & RunInput) =>
      planRun(ctx, input, { sites: input.fleet.sites, propose: () => proposeAll(ctx, input) }),
  })
}
