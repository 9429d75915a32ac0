import { resolve } from 'node:path'
import { SEVERITIES } from '../../api/vocabulary'
import { command } from '../../cli/command'
import { EXIT, EXIT_OF_VERDICT } from '../../cli/exit-codes'
import { choice, texts, type Values } from '../../cli/input'
import { distinct } from '../../api/listing'
import { mapInParallel } from '../../base/async'
import type { CliContext } from '../../cli/host'
import { findProject } from '../../core/lookup'
import { readStatus, judgeStatus, type AccountStatus, type StatusOptions } from '../../core/status'
import { statusBlocks, buildStatusJson, formatStatusMarkdown, unfinishedReport } from '../../present/status/report'
import { report, withReport } from '../report-file'
import { severalSites, resolveSitesInput } from '../targets'

const scope = {
  site: severalSites.site,
  project: texts('-p, --project <project>', 'Id, name or dashboard URL of a project; may be repeated'),
}

/** With either flag, only what is named is read. The default site and project do not narrow a status. */
async function findScope(
  ctx: CliContext,
  { site, project }: Values<typeof scope>,
): Promise<Pick<StatusOptions, 'sites' | 'projects'>> {
  if (site.length + project.length === 0) return {}
  const sites = site.length > 0 ? await resolveSitesInput(ctx, { site, allSites: false }) : []
  const projects = await mapInParallel(await ctx.io.readIds(project), (typed) => findProject(ctx, typed))
  return { sites, projects: distinct(projects) }
}

export const commands = command({
  name: 'status',
  summary: 'Show what needs you, across all sites and projects',
  details:
    'Lists the worst first, each with its next command, and then every project and site. With --site or --project, it reads only those. Exits 6 when a part could not be read.',
  examples: [
    'astra status',
    'astra status --fail-on high',
    'astra status --site shop.example.com',
    'astra status --report markdown=weekly.md',
  ],
  inputs: {
    failOn: choice('--fail-on <severity>', 'Exit 1 when an item has this severity or a higher one', SEVERITIES),
    ...scope,
    report,
  },
  async run(ctx, { failOn, report, ...named }) {
    const { io } = ctx
    const progress = io.startProgress('Reading')
    const read = async (): Promise<AccountStatus> =>
      readStatus(ctx, { ...(await findScope(ctx, named)), failOn, onProgress: progress.update })
    const [status, publish] = await withReport(
      report && resolve(ctx.cwd, report),
      (reason) => unfinishedReport(reason, io.format),
      () => read().finally(progress.stop),
    )
    const error = await publish(() => formatStatusMarkdown(status, io.format))
    const verdict = judgeStatus(status, failOn)
    return {
      data: buildStatusJson(status, io.formatAdvice),
      text: (format) => statusBlocks(status, format, { commandsApart: io.isTerminal }),
      error,
      exit: verdict === 'pass' && error ? EXIT.usage : EXIT_OF_VERDICT[verdict],
    }
  },
})
