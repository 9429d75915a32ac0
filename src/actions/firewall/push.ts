import type { Site } from '../../api/firewall/sites'
import { runEach } from '../../core/bulk'
import type { Context } from '../../core/context'
import { pushToPlugin } from '../../core/firewall/sync'
import type { FollowUp } from '../action'

/** Part of the input of every action that the plugin has to hear of. */
export interface Pushing {
  /** Leaves the plugin to find the change by itself, which can take a day. */
  noSync?: boolean
}

/** Pushes the change to the plugin of each site that a step changed, with a warning for each that it did not reach. */
export function pushTo<Data, Step>(
  ctx: Context,
  siteOf: (step: Step) => Site,
  { noSync }: Pushing,
): FollowUp<Data, Step> | undefined {
  if (noSync) return undefined
  return async (report, steps) => {
    const { done } = await runEach([...new Set(steps.map(siteOf))], (site) => pushToPlugin(ctx, site))
    const missed = done.flatMap(({ result }) => (result.outcome === 'pushed' ? [] : [result.warning]))
    return { ...report, warnings: [...(report.warnings ?? []), ...missed] }
  }
}
