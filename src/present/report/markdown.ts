// Renders a report as GitHub-flavoured Markdown. A chart becomes a table of its values.
import { withCommas } from '../../base/text'
import { escapeMarkdownText, table } from '../../core/pentest/gate/reports/markdown'
import { getCellText, type ReportBlock, type ReportDocument, type DocumentSection } from './document'

export function renderMarkdown({ title, period, subtitle, sections, methods }: ReportDocument): string {
  const head = [`# ${escapeMarkdownText(title)}: ${period}`, '', subtitle]
  const end = ['', '## About these figures', '', ...methods.map((note) => `- ${note}`)]
  return `${[...head, ...sections.flatMap(renderSection), ...end].join('\n')}\n`
}

function renderSection({ category, title, callouts, figures, blocks }: DocumentSection): string[] {
  return [
    '',
    `## ${category ? `${category}: ` : ''}${escapeMarkdownText(title)}`,
    ...callouts.flatMap((text) => ['', `> **Note:** ${text}`]),
    ...(figures.length > 0 ? [''] : []),
    ...figures.map(
      ({ label, value, note }) =>
        `- ${label}: **${escapeMarkdownText(value)}**${note ? ` (${escapeMarkdownText(note)})` : ''}`,
    ),
    ...blocks.flatMap(renderBlock),
  ]
}

function renderBlock(block: ReportBlock): string[] {
  if (block.kind === 'row') return block.tables.flatMap(renderBlock)
  const note = block.note ? ['', block.note] : []
  if (block.kind === 'table') {
    const header = block.columns.map(([name]) => name)
    return [
      ...table(
        block.title,
        header,
        block.rows.map((row) => row.map(getCellText)),
      ),
      ...note,
    ]
  }
  const rows = block.bars.map(({ label, detail, values }) => [
    detail ? `${detail}, ${label}` : label,
    ...values.map(withCommas),
  ])
  return [...table(block.title, [block.axis, ...block.series.map(({ name }) => name)], rows), ...note]
}
