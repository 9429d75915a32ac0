// The actions that change IP rules from lists: import and sync.
import type { Site } from '../../api/firewall/sites'
import { advice, option } from '../../base/advice'
import { addDiagnostics, asWarnings, type Diagnostic } from '../../base/diagnostic'
import { plural } from '../../base/text'
import { planCopyRemovals } from '../../core/firewall/ip/copies'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import type { ListEntry } from '../../core/firewall/ip/parse-list'
import { planImport, prefetchSettings, findSitesNamedIn, type Defaults } from '../../core/firewall/ip/plan'
import { refuseOversized } from '../../core/firewall/ip/safeguards'
import type { ListSource } from '../../core/firewall/ip/sources'
import { findMassRemovalError, planSync, type FeedSyncOptions, type SyncPlan } from '../../core/firewall/ip/sync'
import { line, muted } from '../../present/kit/document'
import { action } from '../action'
import type { GuardedInput } from './ip-rules'
import { buildRulePreview, planRuleRun, type RuleProposal } from './ip-run'

interface ListsInput extends GuardedInput {
  lists: readonly ListSource[]
  sites: readonly Site[]
}

/** Returns the entries of the lists, and the parts of a proposal that describe how the lists were read. */
async function describeLists(
  lists: readonly ListSource[],
): Promise<
  Pick<RuleProposal, 'intro' | 'extra'> & { entries: ListEntry[]; sources: string[]; diagnostics: Diagnostic[] }
> {
  const { listSourceWarnings } = await import('../../core/firewall/ip/sources')
  return {
    entries: lists.flatMap((list) => list.entries),
    sources: lists.map((list) => list.name),
    diagnostics: asWarnings(lists.flatMap(listSourceWarnings)),
    intro: () =>
      lists.map(({ name, entries, format }) =>
        line(muted(`${name}: ${plural(entries.length, 'network')} (format: ${format})`)),
      ),
    extra: { rejected: lists.flatMap((list) => list.rejected) },
  }
}

export const importLists = action({
  command: 'ip-rules import',
  writes: 'ip-rules.create',
  async plan(ctx, input: ListsInput & Defaults & { sitesWereNamed?: boolean }) {
    const { entries, sources, ...read } = await describeLists(input.lists)
    refuseOversized(entries, input.sites.length)
    if (input.sitesWereNamed && entries.some((entry) => entry.site !== undefined))
      read.diagnostics.push({
        level: 'warning',
        message: advice`With ${option('useColumns')}, a row that names a site goes to that site, whatever ${option('site')} says.`,
      })
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const named = await findSitesNamedIn(ctx, entries)
    return planRuleRun(ctx, input, [...input.sites, ...named.values()], async () => {
      prefetchSettings(ctx, input.sites, input.type)
      const plan = await planImport(ctx, input.sites, entries, input, check)
      await planCopyRemovals(ctx, plan)
      return { ...read, title: 'Import', label: { command: 'import', sources }, plan, asks: true }
    })
  },
})

interface SyncInput extends ListsInput, FeedSyncOptions {
  /** When true, the sync reports its plan and changes nothing. */
  check?: boolean
  allowMassRemoval?: boolean
}

export const syncLists = action({
  command: 'ip-rules sync',
  writes: 'ip-rules.create',
  async plan(ctx, input: SyncInput) {
    const { entries, sources, ...read } = await describeLists(input.lists)
    refuseOversized(entries, input.sites.length)
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const label = { command: 'sync', sources, tag: input.tag } as const
    async function propose(): Promise<RuleProposal & { plan: SyncPlan }> {
      if (!input.check) prefetchSettings(ctx, input.sites, input.type)
      const plan = await planSync(ctx, input.sites, entries, input, check)
      await planCopyRemovals(ctx, plan)
      const mayRemoveSkipped = input.lists.some(({ rejected }) => rejected.length > 0) && plan.remove.length > 0
      const warnings = asWarnings([
        plan.outside > 0 && `Skipped ${plural(plan.outside, 'row')} for another type or site.`,
        mayRemoveSkipped && 'A skipped line counts as removed from the list, so its rule may be among those removed.',
      ])
      return { ...addDiagnostics(read, warnings), title: 'Sync', label, plan, asks: true }
    }
    if (input.check) {
      const proposal = await propose()
      return { ...buildRulePreview(proposal, input), diagnostics: proposal.diagnostics }
    }
    return planRuleRun(ctx, input, input.sites, async () => {
      const proposal = await propose()
      const refusal = input.allowMassRemoval ? undefined : findMassRemovalError(proposal.plan)
      if (refusal && !ctx.api.client.options.dryRun) throw refusal
      return { ...proposal, error: refusal }
    })
  },
})
