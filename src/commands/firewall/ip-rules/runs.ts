import { undoRun } from '../../../actions/firewall/ip-rules'
import { actionCommand, listCommand } from '../../../cli/command'
import { text } from '../../../cli/input'
import { SITES_PATH } from '../../../core/dashboard'
import { findRun, listRuns } from '../../../core/firewall/ip/history'
import { runColumns } from '../../../present/firewall/ip-rules'
import { siteOf } from '../../targets'
import { allowHeld, applying, listedIn } from './flags'

export const history = listCommand({
  name: 'history',
  summary: 'List the runs that changed rules from this machine',
  examples: ['astra ip-rules history', 'astra ip-rules history --site shop.example.com --limit 5 --json'],
  inputs: { site: text('-s, --site <site>', 'Only the runs that touched this site') },
  noun: 'runs',
  columns: runColumns,
  web: () => SITES_PATH,
  async load(ctx, input) {
    const site = input.site === undefined ? undefined : await siteOf(ctx, input.site)
    return listRuns(ctx, (error) => ctx.io.warn([error.message, ...error.hint].map(ctx.io.spell).join(' ')), site?.id)
  },
})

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
