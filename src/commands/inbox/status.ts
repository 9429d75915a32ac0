import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { SEVERITIES } from '../../api/vocabulary'
import { explain, invalid, messageOf, systemCode, type AstraError } from '../../base/errors'
import { inertInLog } from '../../base/text'
import { command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice, parsed } from '../../cli/input'
import { readStatus, verdictOf } from '../../core/status'
import { statusBlocks, statusJson, statusMarkdown, unfinishedReport } from '../../present/status'

const EXITS = { pass: EXIT.ok, fail: EXIT.no, inconclusive: EXIT.inconclusive }

function parseReportFile(text: string, flag: string): string {
  const file = /^markdown=(.+)$/is.exec(text.trim())?.[1]
  if (file && file !== '-') return file
  throw invalid(`${flag} cannot be "${text}".`, 'Write it as markdown=FILE, such as markdown=weekly.md.')
}

/** Gives the failure, if there is one. */
async function writeReport(path: string, text: string): Promise<AstraError | undefined> {
  try {
    await mkdir(dirname(path), { recursive: true })
    // Pipelines print their reports.
    await writeFile(path, inertInLog(text))
    return undefined
  } catch (error) {
    return invalid(
      `Could not write the report to ${path} (${systemCode(error) ?? messageOf(error)}).`,
      'Check the path, its permissions and the free disk space.',
    )
  }
}

export const commands = command({
  name: 'status',
  summary: 'Show what needs you, across all sites and projects',
  details:
    'Lists the worst first, each with its next command, and then every project and site. Exits 6 when a part could not be read.',
  examples: ['astra status', 'astra status --fail-on high', 'astra status --report markdown=weekly.md'],
  inputs: {
    failOn: choice('--fail-on <severity>', 'Exit 1 when an item has this severity or a higher one', SEVERITIES),
    report: parsed('--report <kind=file>', 'Also write a report, as markdown=FILE', parseReportFile),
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
