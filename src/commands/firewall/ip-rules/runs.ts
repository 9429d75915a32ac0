import { pruneHistory, undoRun } from '../../../actions/firewall/ip-rules'
import { invalid } from '../../../base/errors'
import { actionCommand, listCommand, widerWith, type Command } from '../../../cli/command'
import { duration, text } from '../../../cli/input'
import { SITES_PATH } from '../../../core/dashboard'
import { findRun, listRuns } from '../../../core/firewall/ip/history'
import { runColumns } from '../../../present/firewall/ip-rules'
import { siteOf } from '../../targets'
import { allowHeld, applying, listedIn } from './flags'

const site = text('-s, --site <site>', 'Only the runs that touched this site')
const prune = duration('--prune <age>', 'Remove the finished runs older than this, which can then no longer be undone')

const list = listCommand({
  name: 'history',
  summary: 'List the runs that changed rules from this machine',
  examples: [
    'astra ip-rules history',
    'astra ip-rules history --site shop.example.com --limit 5 --json',
    'astra ip-rules history --prune 90d',
  ],
  inputs: { site, prune },
  noun: 'runs',
  columns: runColumns,
  web: () => SITES_PATH,
  async load(ctx, input) {
    const site = input.site === undefined ? undefined : await siteOf(ctx, input.site)
    return listRuns(ctx, (error) => ctx.io.warn([error.message, ...error.hint].map(ctx.io.spell).join(' ')), site?.id)
  },
})

const pruning = actionCommand({
  ...list,
  inputs: { site, prune },
  async run(_, { site, prune: olderThanMs = Infinity }, perform) {
    if (site !== undefined)
      throw invalid('--site cannot go with --prune.', 'A run is removed whole, whatever its sites.')
    return perform(pruneHistory, { olderThanMs })
  },
})

export const history: Command = { ...widerWith([prune], list, pruning), inputs: { ...list.inputs, ...pruning.inputs } }

export const undo = actionCommand({
  name: 'undo',
  summary: 'Reverse a run',
  details: 'Removed rules come back with their notes and expiries. A rule that has been changed since is left alone.',
  examples: ['astra ip-rules undo', 'astra ip-rules undo 12 --dry-run'],
  inputs: {
    run: text('[run]', 'Its number in the history (default: the last that was not itself an undo)'),
    allowHeld,
    ...applying,
  },
  async run(ctx, input, perform) {
    const run = await findRun(ctx, await ctx.io.idOf(input.run))
    return perform(undoRun, { ...input, run, listed: listedIn(ctx) })
  },
})
