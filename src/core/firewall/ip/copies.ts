// A write that was sent twice can leave duplicate rules, if its run was stopped or the first request arrived late.
import { groupBy } from '../../../base/json'
import { parseTimestamp } from '../../../base/time'
import type { RuleState } from '../../../store/firewall/journal'
import type { Context } from '../../context'
import { listReadableRuns, RECENT_RUNS } from '../engine/history'
import type { RulePlan } from './plan'
import { addressOf } from './rules'

function buildRuleKey(site: string, state: RuleState): string {
  return JSON.stringify([site, state.type, addressOf(state), state.note ?? '', parseTimestamp(state.expiresAt)])
}

/** Adds the removal of duplicates left by resent writes to the plan. One rule of each identical group always stays. */
export async function planCopyRemovals(ctx: Context, plan: RulePlan): Promise<void> {
  const planned = new Set([...plan.update, ...plan.remove].map(({ rule }) => rule.id))
  const duplicates = plan.snapshots.flatMap(({ site, rules }) => {
    const alike = groupBy(
      rules.filter(({ id }) => !planned.has(id)),
      (rule) => buildRuleKey(site.id, rule),
    )
    return [...alike].flatMap(([key, same]) => (same.length > 1 ? { site, key, same } : []))
  })
  if (duplicates.length === 0) return
  const repeats = new Map<string, number>()
  for await (const { steps } of listReadableRuns(ctx, RECENT_RUNS)) {
    const sends = groupBy(
      steps.filter(({ before, outcome }) => !before && outcome !== 'failed'),
      ({ site, after }) => (after ? buildRuleKey(site, after) : ''),
    )
    for (const [key, tries] of sends)
      if (tries.some(({ outcome }) => outcome === 'unknown'))
        repeats.set(key, (repeats.get(key) ?? 0) + tries.length - 1)
  }
  for (const { site, key, same } of duplicates)
    for (const rule of same.slice(1, 1 + (repeats.get(key) ?? 0))) plan.remove.push({ action: 'remove', site, rule })
}
