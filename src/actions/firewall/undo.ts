// Actions that undo a run of any kind and prune the history.
import type { Site } from '../../api/firewall/sites'
import { advice, astra, type Message } from '../../base/advice'
import { asWarnings, listMessages } from '../../base/diagnostic'
import { AstraError } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../../core/context'
import { openJournal, listReadableRuns, RECENT_RUNS, listRunsFinishedBefore } from '../../core/firewall/engine/history'
import { siteNames } from '../../core/firewall/fleet'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { planUndo } from '../../core/firewall/undo/plan'
import { findWholeRun, type WholeRun } from '../../core/firewall/undo/whole-run'
import { describeRun } from '../../present/firewall/ip-plan'
import { success } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { inSteps } from '../plans'
import { planFileRun, type AppliedData } from './file-run'
import type { RunInput } from './run'

export interface UndoInput extends RunInput {
  /** The run's number. By default, the newest run that was not itself an undo. */
  run?: string | undefined
  /** Chooses the newest run on these sites, and reverses only its part on them. */
  sites?: readonly Site[] | undefined
  allowHeld?: readonly string[] | undefined
}

/** Warns if an earlier apply of the same file failed part way and is not included in this undo. */
async function warnOfEarlierPart(ctx: Context, run: WholeRun): Promise<Message[]> {
  if (run.command !== 'apply') return []
  const undone = new Set<string | null>()
  for await (const { id, command, ending, undoes, sources } of listReadableRuns(ctx, RECENT_RUNS)) {
    undone.add(undoes)
    if (Number(id) >= Number(run.parts[0] ?? run.id) || command !== 'apply') continue
    const isPart = ending?.status !== 'done' && !undone.has(id) && sources.join() === run.sources.join()
    return isPart
      ? [
          advice`This does not reverse run ${id}, which applied a part of that file before. To reverse it too: ${astra('firewall undo', id)}`,
        ]
      : []
  }
  return []
}

export const undoRun = action({
  command: 'firewall undo',
  writes: 'sites.set-settings',
  async plan(ctx, input: UndoInput): Promise<ActionPlan<AppliedData>> {
    const { sites } = input
    const run = await findWholeRun(ctx, input.run, { sites })
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const only = sites?.filter(({ id }) => run.sites.some((site) => site.id === id))
    return planFileRun(ctx, input, {
      title: `Undo run ${run.id}${only ? ` on ${siteNames(only)}` : ''}`,
      label: { command: 'undo', undoes: run.id, only: only?.map(({ id }) => id) },
      sites: run.sites,
      // The run may have been in progress when it was chosen, so its journal is read again under the lock.
      plan: async () => planUndo(ctx, await findWholeRun(ctx, run.id, { sites }), check),
      checkComplete({ diagnostics }) {
        const hint = listMessages(diagnostics, 'inconclusive')
        return hint[0]
          ? new AstraError('incomplete', `Part of run ${run.id} may not have been undone.`, { hint })
          : undefined
      },
      intro: (format, { steps, skipped, held, diagnostics }) => [
        describeRun(run, format),
        ...run.parts.map((id) => `It finished run ${id}, which had been stopped. That is reversed too.`),
        ...(steps.length + skipped.length + held.length + diagnostics.length === 0
          ? ['It is already undone. To go further back, name an earlier run.']
          : []),
      ],
      diagnostics: asWarnings(await warnOfEarlierPart(ctx, run)),
    })
  },
})

export const pruneHistory = action({
  command: 'firewall history',
  async plan(ctx, { olderThanMs }: { olderThanMs: number }): Promise<ActionPlan<{ pruned: string[] }>> {
    const steps = await listRunsFinishedBefore(ctx, ctx.now() - olderThanMs)
    if (steps.length === 0) return { data: { pruned: [] }, text: ['No finished run is that old.'] }
    const said = (count: number): string => `${plural(count, 'run')} from the history. No rule is changed.`
    return inSteps({
      title: 'Prune the history',
      preview: { data: { pruned: steps }, text: [`This would remove ${said(steps.length)}`] },
      steps,
      name: (id) => `run ${id}`,
      make: { each: (id) => openJournal(ctx).remove(id) },
      repeatable: true,
      report: ({ done }) => ({
        data: { pruned: done.map(({ item }) => item) },
        text: done.length > 0 ? [success(`Removed ${said(done.length)}`)] : [],
      }),
    })
  },
})
