// The actions that change IP rules by hand, and the undo of a run that changed only IP rules.
import type { IpRule, IpRuleFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import type { RuleType } from '../../api/vocabulary'
import { advice, astra, option } from '../../base/advice'
import { asInfo, asWarnings, listMessages } from '../../base/diagnostic'
import { AstraError, invalid } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { findRun } from '../../core/firewall/engine/history'
import { createRuleConflict } from '../../core/firewall/engine/merge'
import { planCopyRemovals } from '../../core/firewall/ip/copies'
import { warnOfExistingRules, describeCoveredAdditions, warnOfManualChange } from '../../core/firewall/ip/effects'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import {
  planAdditions,
  planRemovals,
  planUpdates,
  requireRuleFields,
  findSitesOfRules,
  snapshotSites,
  type SiteSnapshot,
  type WantedRules,
} from '../../core/firewall/ip/plan'
import {
  matchRules,
  addTagToNote,
  refuseHeld,
  ruleHasValues,
  stateOf,
  parseNoteTag,
} from '../../core/firewall/ip/rules'
import { refuseOversized } from '../../core/firewall/ip/safeguards'
import { planRuleUndo } from '../../core/firewall/undo/rules'
import { siteName } from '../../core/names'
import { sitesName, formatUndoIntro } from '../../present/firewall/ip-plan'
import { action } from '../action'
import { planRuleRun } from './ip-run'
import type { RunInput } from './run'

export interface GuardedInput extends RunInput {
  allowHeld?: readonly string[]
}

export const addRules = action({
  command: 'ip-rules add',
  writes: 'ip-rules.create',
  overrides: ['allowHeld'],
  async plan(ctx, input: GuardedInput & WantedRules & { sites: readonly Site[] }) {
    const check = await loadHoldCheck(ctx, input.allowHeld)
    refuseHeld(input.networks, input.type, check)
    const { sites, tag } = input
    refuseOversized(
      input.networks.map(() => ({})),
      sites.length,
    )
    const wanted = { ...input, note: addTagToNote(tag, input.note) }
    return planRuleRun(ctx, input, sites, async () => {
      const plan = await planAdditions(ctx, sites, wanted, check)
      const warnings = warnOfExistingRules(plan, wanted, ctx.now())
      return {
        title: 'Add IP rules',
        label: { command: 'add', tag },
        plan,
        asks: sites.length > 1,
        diagnostics: [...asWarnings(warnings), ...asInfo(describeCoveredAdditions(plan, input.type, ctx.now()))],
      }
    })
  },
})

/** The rules that the user chose. Rule ids need no `sites`, because each rule names its own site. */
export interface RuleSelection {
  sites: readonly Site[] | undefined
  /** Addresses or rule ids. Each must match a rule. */
  typed?: readonly string[]
  /** Rows from a list that was read earlier. Rules that have been removed since then are skipped. */
  picked?: readonly IpRule[]
}

interface Narrowing {
  type?: RuleType | undefined
  tag?: string | undefined
}

/** Refuses a picked rule that belongs to another site, which happens when the server ignores the site filter. */
function refuseOtherSitesRule({ sites, picked }: RuleSelection): AstraError | undefined {
  const stray = picked?.find((rule) => !sites?.some(({ id }) => id === rule.site?.id))
  if (!stray) return undefined
  const name = stray.ipAddress ?? `rule ${stray.id}`
  return new AstraError('not_found', `The server does not say that ${name} belongs to this site, so it is left alone.`)
}

/** Reads the chosen rules again, because the journal must record their current values. */
async function readChosenRules(
  ctx: Context,
  sites: readonly Site[],
  { sites: named, typed = [], picked }: RuleSelection,
  { type, tag }: Narrowing = {},
): Promise<[SiteSnapshot[], IpRule[]]> {
  const snapshots = await snapshotSites(ctx, sites, { forRemoval: true })
  if (tag) await requireRuleFields(ctx, snapshots, 'note')
  const rules = snapshots
    .flatMap((snapshot) => snapshot.rules)
    .filter((rule) => (!type || rule.type === type) && (!tag || parseNoteTag(rule.note) === tag))
  const ids = picked && new Set(picked.map(({ id }) => id))
  const where = !named ? 'any site' : sites.length > 2 ? 'these sites' : sites.map(siteName).join(' or ')
  const among = tag ? `${where} with the tag [${tag}]` : where
  return [snapshots, ids ? rules.filter(({ id }) => ids.has(id)) : matchRules(rules, typed, among)]
}

async function resolveSites(ctx: Context, { sites, typed = [] }: RuleSelection): Promise<readonly Site[]> {
  return sites ?? findSitesOfRules(ctx, typed)
}

/** Refuses an edit of a row that was read earlier, if the edit would overwrite a field that has changed since. */
function refuseStaleEdit(
  { picked = [] }: RuleSelection,
  current: readonly IpRule[],
  fields: Partial<IpRuleFields>,
): void {
  for (const rule of current) {
    const seen = picked.find(({ id }) => id === rule.id) ?? rule
    const isStale = (field: keyof IpRuleFields): boolean =>
      fields[field] !== undefined && [seen, fields].every((side) => !ruleHasValues(rule, { [field]: side[field] }))
    if ((['type', 'note', 'expiresAt'] as const).some(isStale))
      throw createRuleConflict(rule.id, rule, stateOf({ ...seen, ...fields }))
  }
}

export const updateRules = action({
  command: 'ip-rules update',
  writes: 'ip-rules.update',
  overrides: ['allowHeld'],
  refusal: refuseOtherSitesRule,
  async plan(ctx, input: GuardedInput & RuleSelection & { fields: Partial<IpRuleFields> }) {
    if (Object.values<unknown>(input.fields).every((value) => value === undefined))
      throw invalid(
        'There is nothing to change.',
        advice`Pass ${option('type')}, ${option('note')} or ${option('expires')}.`,
      )
    const sites = await resolveSites(ctx, input)
    const check = await loadHoldCheck(ctx, input.allowHeld)
    return planRuleRun(ctx, input, sites, async () => {
      const [snapshots, chosen] = await readChosenRules(ctx, sites, input)
      if (chosen.length === 0) throw new AstraError('not_found', 'Nothing was changed: the rule has been removed.')
      refuseStaleEdit(input, chosen, input.fields)
      const plan = planUpdates(snapshots, chosen, input.fields, check)
      const warnings = await warnOfManualChange(ctx, plan)
      return {
        title: 'Change IP rules',
        label: { command: 'update' },
        plan,
        asks: chosen.length > 1,
        diagnostics: asWarnings(warnings),
      }
    })
  },
})

export const removeRules = action({
  command: 'ip-rules remove',
  writes: 'ip-rules.delete',
  refusal: refuseOtherSitesRule,
  async plan(ctx, input: RunInput & RuleSelection & Narrowing) {
    const sites = await resolveSites(ctx, input)
    return planRuleRun(ctx, input, sites, async () => {
      const plan = planRemovals(...(await readChosenRules(ctx, sites, input, input)))
      const asks = `Remove ${plural(plan.remove.length, 'rule')} from ${sitesName(plan.remove)}?`
      const warnings = await warnOfManualChange(ctx, plan, input.tag)
      return {
        title: 'Remove IP rules',
        label: { command: 'remove', tag: input.tag },
        plan,
        asks,
        diagnostics: asWarnings(warnings),
      }
    })
  },
})

export const undoRuleRun = action({
  command: 'ip-rules undo',
  writes: 'ip-rules.delete',
  async plan(ctx, input: GuardedInput & { run?: string | undefined }) {
    const chosen = await findRun(ctx, input.run, { rulesOnly: true })
    const check = await loadHoldCheck(ctx, input.allowHeld)
    return planRuleRun(ctx, input, chosen.sites, async () => {
      // The run is read again, because it may still have been in progress when it was chosen.
      const run = await findRun(ctx, chosen.id)
      if (run.siteSteps.length > 0)
        throw invalid(
          `Run ${run.id} changed more than IP rules.`,
          advice`To reverse all of it: ${astra('firewall undo', run.id)}`,
        )
      if (run.finishes)
        throw invalid(
          `Run ${run.id} finished run ${run.finishes}.`,
          advice`To reverse both: ${astra('firewall undo', run.id)}`,
        )
      const plan = await planRuleUndo(ctx, run, check)
      await planCopyRemovals(ctx, plan)
      const { skipped } = plan
      const leftovers = listMessages(plan.diagnostics, 'inconclusive')
      const hint = [...leftovers, advice`See: ${astra('ip-rules list', { site: run.sites[0]?.id })}`]
      const bad = `The journal of run ${run.id} has ${plural(run.badLines.length, 'damaged line')}, from line ${run.badLines[0]}.`
      return {
        title: 'Undo',
        label: { command: 'undo', undoes: run.id },
        plan,
        asks: true,
        intro: (format) => formatUndoIntro(run, plan, format),
        diagnostics: asWarnings(run.badLines.length > 0 ? [`${bad} The rest of it is used.`] : []),
        error: leftovers[0]
          ? new AstraError('incomplete', `Part of run ${run.id} may not have been undone.`, { hint })
          : undefined,
        extra: { undoes: run.id, skipped },
      }
    })
  },
})
