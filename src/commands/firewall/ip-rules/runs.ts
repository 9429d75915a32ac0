import { listCommand, writeCommand } from '../../../cli/command'
import { text } from '../../../cli/input'
import { SITES_PATH } from '../../../core/dashboard'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import { findRun, listRuns } from '../../../core/firewall/ip/history'
import { planUndo } from '../../../core/firewall/ip/undo'
import { undoIntro } from '../../../present/firewall/ip-plan'
import { runColumns } from '../../../present/firewall/ip-rules'
import { siteOf } from '../../targets'
import { changeOf } from './change'
import { allowHeld, applying } from './flags'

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

export const undo = writeCommand({
  name: 'undo',
  summary: 'Reverse a run',
  details: 'Removed rules come back with their notes and expiries. A rule that has been changed since is left alone.',
  examples: ['astra ip-rules undo', 'astra ip-rules undo 12 --dry-run'],
  inputs: {
    run: text('[run]', 'Its number in the history (default: the last that was not itself an undo)'),
    allowHeld,
    ...applying,
  },
  async plan(ctx, input) {
    const run = await findRun(ctx, await ctx.io.idOf(input.run))
    const plan = await planUndo(ctx, run, await loadHoldCheck(ctx, input.allowHeld))
    return changeOf(ctx, {
      plan,
      label: { command: 'undo', undoes: run.id },
      flags: input,
      asks: true,
      intro: undoIntro(run, plan, ctx.io.format),
      extra: { undoes: run.id, skipped: plan.skipped },
    })
  },
})
