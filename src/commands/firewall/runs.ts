// The history of runs and their undo, under both `firewall` and `ip-rules`.
import type { Site } from '../../api/firewall/sites'
import { invalid } from '../../base/errors'
import { actionCommand, listCommand, widerWith, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { duration, text, texts } from '../../cli/input'
import { SITES_PATH } from '../../core/dashboard'
import { runColumns } from '../../present/firewall/ip-rules'
import { resolveSitesInput } from '../targets'
import { allowHeld, applying, chooseListedSteps } from './ip-rules/flags'

const prune = duration('--prune <age>', 'Remove the finished runs older than this, which can then no longer be undone')
const undoing = {
  run: text('[run]', 'Number of the run in the history (default: the latest run that is not an undo)'),
  allowHeld,
  ...applying,
}

/** The default site does not narrow the history or an undo. Only `--site` does. */
async function findNamedSites(ctx: CliContext, site: string[]): Promise<Site[] | undefined> {
  return site.length > 0 ? resolveSitesInput(ctx, { site, allSites: false }) : undefined
}

function createHistoryCommand(noun: 'firewall' | 'ip-rules', summary: string): Command {
  const site = texts('-s, --site <site>', 'Only the runs that touched this site; may be repeated')
  const list = listCommand({
    name: 'history',
    summary,
    examples: [
      `astra ${noun} history`,
      `astra ${noun} history --site shop.example.com --limit 5 --json`,
      `astra ${noun} history --prune 90d`,
    ],
    inputs: { site, prune },
    noun: 'runs',
    columns: runColumns,
    web: () => SITES_PATH,
    async load(ctx, input) {
      const { listRuns } = await import('../../core/firewall/engine/history')
      const filter = { sites: await findNamedSites(ctx, input.site), rulesOnly: noun === 'ip-rules' }
      return listRuns(
        ctx,
        (error) => ctx.io.warn([error.message, ...error.hint].map(ctx.io.formatAdvice).join(' ')),
        filter,
      )
    },
  })
  const pruning = actionCommand({
    ...list,
    inputs: { site, prune },
    async run(_, { site, prune: olderThanMs = Infinity }, perform) {
      if (site.length > 0)
        throw invalid('--site cannot be used with --prune.', 'Pruning removes whole runs, on all of their sites.')
      const { pruneHistory } = await import('../../actions/firewall/undo')
      return perform(pruneHistory, { olderThanMs })
    },
  })
  return { ...widerWith([prune], list, pruning), inputs: { ...list.inputs, ...pruning.inputs } }
}

export const history = createHistoryCommand('firewall', 'List every run that changed a firewall from this machine')
export const ruleHistory = createHistoryCommand('ip-rules', 'List the runs that changed rules from this machine')

export const undo = actionCommand({
  name: 'undo',
  summary: 'Reverse a run of any kind',
  details: 'Restores protection, settings, boosters and rules. Later changes by others are kept.',
  examples: ['astra firewall undo', 'astra firewall undo --site shop.example.com', 'astra firewall undo 12 --dry-run'],
  inputs: {
    ...undoing,
    site: texts('-s, --site <site>', 'Choose the run by this site, and reverse it only there; may be repeated'),
  },
  async run(ctx, input, perform) {
    const { undoRun } = await import('../../actions/firewall/undo')
    const sites = await findNamedSites(ctx, input.site)
    return perform(undoRun, { ...input, sites, run: await ctx.io.readId(input.run), listed: chooseListedSteps(ctx) })
  },
})

export const ruleUndo = actionCommand({
  name: 'undo',
  summary: 'Reverse a run that changed rules',
  details: 'Removed rules come back with their notes and expiries. A rule that has been changed since is left alone.',
  examples: ['astra ip-rules undo', 'astra ip-rules undo 12 --dry-run'],
  inputs: undoing,
  async run(ctx, input, perform) {
    const { undoRuleRun } = await import('../../actions/firewall/ip-rules')
    return perform(undoRuleRun, { ...input, run: await ctx.io.readId(input.run), listed: chooseListedSteps(ctx) })
  },
})
