import { resolve } from 'node:path'
import { SEVERITIES } from '../../api/vocabulary'
import { explain, type AstraError } from '../../base/errors'
import { command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice } from '../../cli/input'
import { readStatus, verdictOf } from '../../core/status'
import { statusBlocks, statusJson, statusMarkdown, unfinishedReport } from '../../present/status'
import { report, writeReport } from '../report-file'

const EXITS = { pass: EXIT.ok, fail: EXIT.no, inconclusive: EXIT.inconclusive }

export const commands = command({
  name: 'status',
  summary: 'Show what needs you, across all sites and projects',
  details:
    'Lists the worst first, each with its next command, and then every project and site. Exits 6 when a part could not be read.',
  examples: ['astra status', 'astra status --fail-on high', 'astra status --report markdown=weekly.md'],
  inputs: {
    failOn: choice('--fail-on <severity>', 'Exit 1 when an item has this severity or a higher one', SEVERITIES),
    report,
  },
  async run(ctx, { failOn, report }) {
    const { io } = ctx
    const path = report === undefined ? undefined : resolve(ctx.cwd, report)
    const publish = async (text: () => string): Promise<AstraError | undefined> =>
      path === undefined ? undefined : writeReport(path, text())
    // An earlier run's report must not pass for this one's, however this one ends.
    const unwritable = await publish(() => unfinishedReport('The run was stopped, or is still going.', io.format))
    if (unwritable) throw unwritable

    const progress = io.progress('Reading')
    const status = await readStatus(ctx, { failOn, onProgress: progress.update })
      .catch(async (error: unknown) => {
        await publish(() => unfinishedReport(explain(error).message, io.format))
        throw error
      })
      .finally(progress.stop)
    const error = await publish(() => statusMarkdown(status, io.format))
    const verdict = verdictOf(status, failOn)
    return {
      data: statusJson(status, io.spell),
      text: (format) => statusBlocks(status, format, { commandsApart: io.isTerminal }),
      error,
      exit: verdict === 'pass' && error ? EXIT.usage : EXITS[verdict],
    }
  },
})
