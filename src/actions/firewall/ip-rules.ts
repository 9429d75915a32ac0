// Changes to IP rules that are made by hand, and undo.
import type { IpRule, IpRuleFields } from '../../api/firewall/ip-rules'
import type { Site } from '../../api/firewall/sites'
import type { RuleType } from '../../api/vocabulary'
import { advice, option } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { alreadyThere, handChangeWarnings } from '../../core/firewall/ip/effects'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { matchRules } from '../../core/firewall/ip/match'
import {
  planAdditions,
  planRemovals,
  planUpdates,
  snapshotSites,
  snapshotsOfIds,
  type SiteSnapshot,
  type Wanted,
} from '../../core/firewall/ip/plan'
import { refuseHeld } from '../../core/firewall/ip/rules'
import { planUndo } from '../../core/firewall/ip/undo'
import { siteName } from '../../core/names'
import { sitesName, undoIntro } from '../../present/firewall/ip-plan'
import type { JournalRun } from '../../store/journal'
import { action } from '../action'
import { runOf, type RunInput } from './ip-run'

export interface GuardedInput extends RunInput {
  allowHeld?: readonly string[]
}

export const addRules = action({
  command: 'ip-rules add',
  writes: 'ip-rules.create',
  overrides: ['allowHeld'],
  async plan(ctx, input: GuardedInput & Wanted & { sites: readonly Site[] }) {
    const check = await loadHoldCheck(ctx, input.allowHeld)
    refuseHeld(input.networks, input.type, check)
    const plan = await planAdditions(ctx, input.sites, input, check)
    const warnings = alreadyThere(plan, input, ctx.now())
    const asks = input.sites.length > 1
    return runOf(ctx, input, { title: 'Add IP rules', label: { command: 'add' }, plan, asks, warnings })
  },
})

/** Which rules are meant. Ids need no `sites`, since a rule says which site it is on. */
export interface Choice {
  sites: readonly Site[] | undefined
  /** Addresses or ids, each of which must match. */
  typed?: readonly string[]
  /** Rows of a list that was read earlier. Those that have gone since are passed over. */
  picked?: readonly IpRule[]
}

/** The server may have ignored the filter, and listed another site's rules. */
function strayRefusal({ sites, picked }: Choice): AstraError | undefined {
  const stray = picked?.find((rule) => !sites?.some(({ id }) => id === rule.site?.id))
  if (!stray) return undefined
  const name = stray.ipAddress ?? `rule ${stray.id}`
  return new AstraError('not_found', `The server does not say that ${name} belongs to this site, so it is left alone.`)
}

/** The rules as they are now, since the journal must keep what was really there. */
async function choose(
  ctx: Context,
  { sites, typed = [], picked }: Choice,
  only?: RuleType,
): Promise<[SiteSnapshot[], IpRule[]]> {
  const snapshots = await (sites ? snapshotSites(ctx, sites) : snapshotsOfIds(ctx, typed))
  const rules = snapshots.flatMap((snapshot) => snapshot.rules).filter((rule) => !only || rule.type === only)
  const ids = picked && new Set(picked.map(({ id }) => id))
  const where = !sites ? 'any site' : sites.length > 2 ? 'these sites' : sites.map(siteName).join(' or ')
  return [snapshots, ids ? rules.filter(({ id }) => ids.has(id)) : matchRules(rules, typed, where)]
}

export const updateRules = action({
  command: 'ip-rules update',
  writes: 'ip-rules.update',
  overrides: ['allowHeld'],
  refusal: strayRefusal,
  async plan(ctx, input: GuardedInput & Choice & { fields: Partial<IpRuleFields> }) {
    if (Object.values<unknown>(input.fields).every((value) => value === undefined))
      throw invalid(
        'There is nothing to change.',
        advice`Pass ${option('type')}, ${option('note')} or ${option('expires')}.`,
      )
    const [snapshots, chosen] = await choose(ctx, input)
    if (chosen.length === 0) throw new AstraError('not_found', 'Nothing was changed: the rule has been removed.')
    const plan = planUpdates(snapshots, chosen, input.fields, await loadHoldCheck(ctx, input.allowHeld))
    const [asks, warnings] = [chosen.length > 1, await handChangeWarnings(ctx, plan)]
    return runOf(ctx, input, { title: 'Change IP rules', label: { command: 'update' }, plan, asks, warnings })
  },
})

export const removeRules = action({
  command: 'ip-rules remove',
  writes: 'ip-rules.delete',
  refusal: strayRefusal,
  async plan(ctx, input: RunInput & Choice & { type?: RuleType | undefined }) {
    const plan = planRemovals(...(await choose(ctx, input, input.type)))
    const asks = `Remove ${plural(plan.remove.length, 'rule')} from ${sitesName(plan.remove)}?`
    const warnings = await handChangeWarnings(ctx, plan)
    return runOf(ctx, input, { title: 'Remove IP rules', label: { command: 'remove' }, plan, asks, warnings })
  },
})

export const undoRun = action({
  command: 'ip-rules undo',
  writes: 'ip-rules.delete',
  async plan(ctx, input: GuardedInput & { run: JournalRun }) {
    const { run } = input
    const plan = await planUndo(ctx, run, await loadHoldCheck(ctx, input.allowHeld))
    return runOf(ctx, input, {
      title: 'Undo',
      label: { command: 'undo', undoes: run.id },
      plan,
      asks: true,
      intro: (format) => undoIntro(run, plan, format),
      extra: { undoes: run.id, skipped: plan.skipped },
    })
  },
})
