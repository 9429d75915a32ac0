// Formats the account's status as terminal text, JSON or a Markdown report.
import { SEVERITIES } from '../../api/vocabulary'
import type { FormatAdvice } from '../../base/advice'
import { groupBy } from '../../base/json'
import { plural, withCommas } from '../../base/text'
import { isoSeconds } from '../../base/time'
import { abbreviateNames } from '../../core/firewall/fleet'
import { projectName, siteName } from '../../core/names'
import { escapeMarkdownText, table as markdownTable } from '../../core/pentest/gate/reports/markdown'
import type { AccountStatus } from '../../core/status'
import type { StatusDiagnostic, StatusItems, Health, Item, StatusTarget } from '../../core/status/items'
import { foldItems, type FoldedItem } from '../../core/status/fold'
import type { ProjectStatus } from '../../core/status/projects'
import type { SiteStatus } from '../../core/status/sites'
import { protectionLabel, siteStateLabel } from '../firewall/sites'
import {
  bold,
  cellOf,
  heading,
  line,
  muted,
  table,
  textOf,
  toned,
  warning,
  type Block,
  type Column,
  type Format,
  type Span,
  type Styled,
} from '../kit/document'
import { labelColumn, formatRelativeDate } from '../kit/format'
import { severityLabel } from '../pentest/issues'

const NAMES_PER_MESSAGE = 3
export const SEVERITY_WIDTH = 'critical  '.length

const HEALTH_LABELS: Record<Health, Styled> = {
  attention: toned('Needs you', 'danger'),
  unknown: toned('Cannot tell', 'warn'),
  untested: muted('Not tested'),
  ok: toned('OK', 'good'),
}

export function subjectName({ site, project }: StatusTarget): string {
  return site ? siteName(site) : project ? projectName(project) : 'Account'
}

export function formatItemSubject(item: FoldedItem): string {
  return item.members ? 'Several sites' : subjectName(item)
}

const healthColumn: Column<StatusItems & { health: Health }> = {
  header: 'Status',
  value: (row) => row.health,
  show: ({ health, diagnostics }) =>
    health === 'attention' && diagnostics.length > 0
      ? toned('Needs you, partly read', 'danger')
      : HEALTH_LABELS[health],
}

export function openIssues({ open, diagnostics, health }: ProjectStatus): Span {
  const counts = SEVERITIES.flatMap((severity) => (open?.[severity] ? `${withCommas(open[severity])} ${severity}` : []))
  if (counts.length > 0) return `${diagnostics.length > 0 ? 'At least ' : ''}${counts.join(', ')}`
  return muted(diagnostics.length > 0 ? 'Unknown' : health === 'untested' ? '' : 'None')
}

export const projectStatusColumns: Column<ProjectStatus>[] = [
  { header: 'Project', value: projectName, shrinkTo: 16 },
  healthColumn,
  { header: 'Open issues', value: () => null, show: openIssues, shrinkTo: 20 },
  {
    header: 'Last audit',
    value: (project) => project.auditedAt,
    show: ({ auditedAt, diagnostics }, format) =>
      muted(auditedAt ? formatRelativeDate(auditedAt, format) : diagnostics.length > 0 ? '' : 'None has finished'),
    optional: true,
  },
]

export function malwareLabel({ malware, diagnostics }: SiteStatus, format: Format): Span {
  if (!malware) return muted(diagnostics.length > 0 ? 'Unknown' : 'Not scanned')
  const when = formatRelativeDate(malware.scannedAt, format)
  return malware.findings > 0 ? toned(`${plural(malware.findings, 'finding')}, ${when}`, 'danger') : `None, ${when}`
}

export const siteStatusColumns: Column<SiteStatus>[] = [
  { header: 'Site', value: siteName, shrinkTo: 20 },
  healthColumn,
  labelColumn('Protection', (site) => site.protection, protectionLabel),
  labelColumn('Plugin', (site) => site.state, siteStateLabel, { optional: true }),
  { header: 'Malware', value: (site) => site.malware?.findings, show: malwareLabel, shrinkTo: 12 },
]

/** Returns each distinct message once, prefixed with the names of the sites or projects that it applies to. */
export function formatStatusDiagnostics(
  diagnostics: readonly StatusDiagnostic[],
  formatAdvice: FormatAdvice,
): string[] {
  return [...groupBy(diagnostics, ({ message }) => formatAdvice(message))].map(([text, sharing]) => {
    const names = sharing.filter(({ site, project }) => site ?? project).map(subjectName)
    return names.length > 0 ? `${abbreviateNames(names, NAMES_PER_MESSAGE)}: ${text}` : text
  })
}

export function buildStatusHeadline(status: AccountStatus): Styled {
  const { diagnostics, projects, sites, leftOut } = status
  const items = foldItems(status)
  const isPartial = diagnostics.length > 0
  if (items.length > 0)
    return bold(`${isPartial ? 'At least ' : ''}${plural(items.length, 'thing needs', 'things need')} you.`)
  if (isPartial) return bold('Cannot tell whether anything needs you.', 'warn')
  if (leftOut.length > 0) return bold(`Nothing was found, but ${leftOut.join(' and ')} were not checked.`)
  if (projects.length + sites.length === 0) return bold('This account has no sites or projects.')
  if (projects.some(({ provisional }) => provisional)) return bold("Nothing was found by the server's own filters.")
  const untested = projects.filter(({ health }) => health === 'untested').length
  return untested > 0
    ? bold(`Nothing was found, but ${plural(untested, 'project has', 'projects have')} no finished audit.`)
    : bold(`Nothing needs you${status.isPartOfAccount ? ' in what was checked' : ''}.`, 'good')
}

export function leftOutSentences({ leftOut }: AccountStatus): string[] {
  return leftOut.map((noun) => `This account may not list ${noun}, so they are left out.`)
}

/** With `commandsApart`, each command has a line of its own, so that wrapping does not break it. */
export function statusBlocks(status: AccountStatus, format: Format, { commandsApart = true } = {}): Block[] {
  const { projects, sites } = status
  const itemBlocks = (item: FoldedItem): Block[] => {
    const severity = { ...severityLabel(item.severity), text: item.severity.padEnd(SEVERITY_WIDTH) }
    const spans = [severity, item.members ? '' : bold(`${subjectName(item)}: `), item.summary]
    const command = toned(format.formatAdvice(item.command), 'code')
    if (!commandsApart) return [line(...spans, '  ', command)]
    return [
      { kind: 'text', spans, hanging: SEVERITY_WIDTH },
      { kind: 'text', spans: [command], indent: SEVERITY_WIDTH },
    ]
  }
  const diagnostics = formatStatusDiagnostics(status.diagnostics, format.formatAdvice)
  const groups: Block[][] = [
    [line(buildStatusHeadline(status))],
    foldItems(status).flatMap(itemBlocks),
    projects.length > 0 ? [table(projectStatusColumns, projects, format)] : [],
    sites.length > 0 ? [table(siteStatusColumns, sites, format)] : [],
    leftOutSentences(status).map((text) => line(muted(text))),
    diagnostics.length > 0 ? [heading('What astra could not tell'), ...diagnostics.map(warning)] : [],
  ]
  return groups.flatMap((group, at) => (at > 0 && group.length > 0 ? ['', ...group] : group))
}

type LineJson<T> = Omit<T, keyof StatusItems> & { itemCount: number; doubts: string[] }

export interface StatusJson {
  items: (Omit<Item, 'command' | 'since' | 'records'> & { command: string })[]
  projects: LineJson<ProjectStatus>[]
  sites: LineJson<SiteStatus>[]
  doubts: string[]
  /** The lists that the account has no permission to read. Nothing is known about them. */
  leftOut: AccountStatus['leftOut']
}

export function buildStatusJson(status: AccountStatus, formatAdvice: FormatAdvice): StatusJson {
  const toJsonRow = <T extends StatusItems>({ items, diagnostics, ...facts }: T): LineJson<T> => ({
    ...facts,
    itemCount: items.length,
    doubts: diagnostics.map(({ message }) => formatAdvice(message)),
  })
  return {
    items: status.items.map(({ kind, severity, summary, site, project, command, attack }) => ({
      ...{ kind, severity, summary, site, project },
      command: formatAdvice(command),
      ...(attack && { attack }),
    })),
    projects: status.projects.map(toJsonRow),
    sites: status.sites.map(toJsonRow),
    doubts: formatStatusDiagnostics(status.diagnostics, formatAdvice),
    leftOut: status.leftOut,
  }
}

function addReportHeading(lines: string[], { now }: Format): string {
  return `${[`## Astra status, ${isoSeconds(now).slice(0, 16).replace('T', ' ')} UTC`, '', ...lines].join('\n')}\n`
}

/** The text of the report file until the status has been read, or if reading it fails. */
export function unfinishedReport(reason: string, format: Format): string {
  return addReportHeading([`The status could not be read. ${escapeMarkdownText(reason)}`], format)
}

export function formatStatusMarkdown(status: AccountStatus, format: Format): string {
  // A command contains ids from the server. A code span cannot escape them, so unusual ids are written as plain text.
  const code = (text: string): string => (/^[\w .:/=-]+$/.test(text) ? `\`${text}\`` : escapeMarkdownText(text))

  const buildTable = <T>(title: string, columns: Column<T>[], rows: readonly T[]): string[] =>
    markdownTable(
      title,
      columns.map(({ header }) => header),
      rows.map((row) => columns.map((column) => textOf(cellOf(column, row, format)))),
    )
  const items = foldItems(status).map((item) => [
    item.severity,
    formatItemSubject(item),
    item.summary,
    { markdown: code(format.formatAdvice(item.command)) },
  ])

  return addReportHeading(
    [
      [buildStatusHeadline(status).text, ...leftOutSentences(status)].join(' '),
      ...markdownTable(
        'What astra could not tell',
        ['Cause'],
        formatStatusDiagnostics(status.diagnostics, format.formatAdvice),
      ),
      ...markdownTable('What needs you', ['Severity', 'Where', 'What', 'Next'], items),
      ...buildTable('Projects', projectStatusColumns, status.projects),
      ...buildTable('Sites', siteStatusColumns, status.sites),
    ],
    format,
  )
}
