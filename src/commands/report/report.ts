import { extname, resolve } from 'node:path'
import { invalid } from '../../base/errors'
import { escapeHtml } from '../../base/text'
import { refuseTogether } from '../../base/validate'
import { command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { commaList, parsed, text, texts, toggle } from '../../cli/input'
import { parseGrace } from '../../core/pentest/gate/policy'
import { escapeMarkdownText } from '../../core/pentest/gate/reports/markdown'
import { findReportScope, readReport } from '../../core/report'
import { parsePeriod } from '../../core/report/period'
import { success } from '../../present/kit/document'
import { buildDocument } from '../../present/report/build'
import { renderMarkdown } from '../../present/report/markdown'
import { renderSummary } from '../../present/report/terminal'
import { withReport } from '../report-file'
import { severalSites, readSiteInputs } from '../targets'

function parseOutput(file: string, flag: string): { file: string; isHtml: boolean } {
  const extension = extname(file).toLowerCase()
  if (/^\.(html?|md|markdown)$/.test(extension)) return { file, isHtml: extension.startsWith('.htm') }
  const hint = {
    '.pdf': 'Write an .html file, and print it to PDF from a browser.',
    '.json': 'For the figures, use --json and redirect its output.',
  }[extension]
  throw invalid(`${flag} needs a file that ends in .html or .md, not "${file}".`, hint ?? `Try ${flag} report.html.`)
}

export const commands = command({
  name: 'report',
  summary: 'Write a report on sites and projects for a period',
  details:
    'Covers the named sites and projects, or the whole account if none is named. The default period is the last 30 days, in UTC. Exits 6 when a part could not be read, and marks that part in the report.',
  examples: [
    'astra report',
    'astra report --month last --site shop.example.com --project Storefront --out report.html',
    'astra report --since 90d --project Storefront --sla critical=7d,high=30d --out evidence.md',
  ],
  inputs: {
    month: text('--month <month>', 'A calendar month such as 2026-12, or "last"'),
    since: text('--since <day>', 'The first day, such as 2026-10-01, or a duration such as 90d'),
    until: text('--until <day>', 'The last day (default: today)'),
    ...severalSites,
    project: texts('-p, --project <project>', 'Id, name or dashboard URL of a project; may be repeated'),
    allProjects: toggle('--all-projects', 'Every project of the account'),
    sla: commaList('--sla <severity=age>', "Time allowed for a fix, as in critical=7d (default: the gate's grace)"),
    out: parsed('-o, --out <file>', 'Write the report to an .html or .md file', parseOutput),
    title: text('--title <text>', 'The heading of the file (default: Security report)'),
  },
  async run(ctx, input) {
    const { io } = ctx
    const { out, title } = input
    refuseTogether({ '--project': input.project, '--all-projects': input.allProjects })
    if (title !== undefined && !out) throw invalid('--title changes only a file.', 'Add --out FILE, or leave it out.')
    const period = parsePeriod(input, ctx.now())
    const sla = input.sla.length > 0 ? parseGrace(input.sla, '--sla') : undefined
    const sites = await readSiteInputs(ctx, input)
    const scope = await findReportScope(
      ctx,
      sites.length === 0 && input.allSites ? 'all' : sites,
      input.allProjects ? 'all' : await io.readIds(input.project),
    )
    if (sla && scope.projects.length === 0)
      throw invalid(
        '--sla applies to pentest issues, and the report covers no project.',
        'Add --project, or leave it out.',
      )

    const progress = io.startProgress('Reading')
    const [report, publish] = await withReport(
      out && resolve(ctx.cwd, out.file),
      (reason) => `No report was made. ${out?.isHtml ? escapeHtml(reason) : escapeMarkdownText(reason)}\n`,
      () => readReport(ctx, scope, { period, sla, onProgress: progress.update }),
    ).finally(progress.stop)
    const render = out?.isHtml ? (await import('../../present/report/html')).renderHtml : renderMarkdown
    const error = await publish(() => render(buildDocument(report, title?.trim() || undefined)))
    if (out && !error) io.notice(success(`Wrote ${out.file}.`))
    const exit = error ? EXIT.usage : report.doubts.length > 0 ? EXIT.inconclusive : EXIT.ok
    return { data: report, text: () => renderSummary(report), error, exit }
  },
})
