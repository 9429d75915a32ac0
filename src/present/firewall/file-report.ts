// Formats a firewall file's plan as the Markdown report for a pull request.
import type { FormatAdvice } from '../../base/advice'
import { plural } from '../../base/text'
import type { SiteRef } from '../../core/firewall/fleet'
import { escapeMarkdownText } from '../../core/pentest/gate/reports/markdown'
import { mergeSiteWarnings, outlinePlan, planSummary, type PlanData } from './file-plan'
import { SIGNS } from './ip-plan'

/** GitHub limits a comment to 65,536 characters. */
const MARKDOWN_BUDGET = 55_000
const LONGEST_CELL = 2000

function formatReport(name: string, lines: string[]): string {
  return `${[`## Firewall plan for ${escapeMarkdownText(name)}`, '', ...lines].join('\n')}\n`
}

/** Returns the report for a run that has no plan yet, or that failed. */
export function formatUnfinishedReport(name: string, reason: string): string {
  return formatReport(name, [`**There is no plan.** ${escapeMarkdownText(reason)}`])
}

/** Formats a plan as Markdown. The totals and warnings come first, so that truncation removes only details. */
export function formatPlanReport(
  name: string,
  data: PlanData,
  compared: readonly SiteRef[],
  formatAdvice: FormatAdvice,
  impact: readonly string[] = [],
): string {
  const { sections, footnotes } = outlinePlan(data, compared, formatAdvice)
  const cell = (text: string): string =>
    escapeMarkdownText(text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text)
  const warnings = mergeSiteWarnings(data.warnings).map((text) => `- ${cell(text)}`)
  const tables = sections.flatMap(({ title, lines }) => [
    `### ${escapeMarkdownText(title)}\n${lines[0]?.where ? '\n| What | Details | Sites |\n| --- | --- | --- |' : ''}`,
    ...lines.map(({ action, what, details, where }) => {
      const sign = action ? `\`${SIGNS[action][0]}\` ` : ''
      return lines[0]?.where
        ? `| ${sign}${[what, details, where].map(cell).join(' | ')} |`
        : `- ${cell(`${what}: ${details}`)}`
    }),
    '',
  ])
  const body = [
    ...(impact[0] ? ['### Who is affected\n', ...impact.map((text) => `- ${cell(text)}`), ''] : []),
    ...(warnings[0] ? ['### Warnings\n', ...warnings, ''] : []),
    ...tables,
    ...footnotes.map((note) => `${cell(note)}\n`),
  ]
  let room = MARKDOWN_BUDGET
  const fitting = body.filter((text) => (room -= text.length + 1) >= 0)
  const cut = `\n**${plural(body.length - fitting.length, 'more line')} did not fit here.** The command's own output has them.`
  return formatReport(name, [
    `**${escapeMarkdownText(planSummary(data))}**`,
    '',
    ...(data.changes[0] ? [`Checksum: \`${data.checksum}\``, ''] : []),
    ...fitting,
    ...(fitting.length < body.length ? [cut] : []),
  ])
}
