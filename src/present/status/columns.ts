// Shows the status of a site or project in the interface, as list columns and as a preview.
import type { MalwareFinding } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import type { Project } from '../../api/pentest/projects'
import { withCommas } from '../../base/text'
import { auditName, statusName } from '../../core/names'
import type { StatusItems, Item, ItemKind } from '../../core/status/items'
import { estimateVerdict, type ProjectStatus, type Strictness } from '../../core/status/projects'
import type { SiteStatus } from '../../core/status/sites'
import { protectionLabel, siteColumns, siteStateLabel, stateColumn } from '../firewall/sites'
import {
  fields,
  showFirst,
  heading,
  line,
  muted,
  textOf,
  toned,
  warning,
  type Block,
  type Column,
  type Format,
  type Span,
} from '../kit/document'
import { formatRelativeDate } from '../kit/format'
import { severityLabel } from '../pentest/issues'
import { projectColumns } from '../pentest/projects'
import { buildAttackDetail, formatAttackTitle } from './attacks'
import { malwareLabel, openIssues, SEVERITY_WIDTH } from './report'

const MAX_ITEMS = 8

const VERDICTS = {
  fail: toned('Fails', 'danger'),
  inconclusive: toned('Cannot tell', 'warn'),
  pass: toned('May pass', 'good'),
}

/** Returns a function that builds a status column. Rows whose status has not been read yet show `pending`. */
function createColumnBuilder<S extends { id: string }>(known: readonly S[], pending: string) {
  const byId = new Map(known.map((status) => [status.id, status]))
  return (header: string, label: (status: S) => Span): Column<{ id: string }> => {
    const show = ({ id }: { id: string }): Span => {
      const status = byId.get(id)
      return status ? label(status) : muted(pending)
    }
    return { header, show, value: (row) => textOf(show(row)) }
  }
}

/** Inserts the health columns after the id and name. The remaining columns are shown only if there is room. */
function withHealth<T>(columns: Column<T>[], health: Column<T>[]): Column<T>[] {
  const others = columns.slice(2).filter(({ header }) => !health.some((column) => column.header === header))
  return [...columns.slice(0, 2), ...health, ...others.map((column): Column<T> => ({ ...column, optional: true }))]
}

function selectColumns<T>(header: string, columns: Column<T>[]): Column<T>[] {
  return columns.filter((column) => column.header === header)
}

function malwareCell({ malware, diagnostics }: SiteStatus): Span {
  if (!malware) return muted(diagnostics.length > 0 ? 'Unknown' : 'No scan')
  return malware.findings > 0 ? toned(`${withCommas(malware.findings)} found`, 'danger') : 'None'
}

export function siteHealthColumns(
  known: readonly SiteStatus[],
  pending: string,
  attacks: Column<Site>,
): Column<Site>[] {
  const missedPush = new Set(
    known.filter(({ items }) => items.some(({ kind }) => kind === 'push_missed')).map(({ id }) => id),
  )
  const state: Column<Site> = {
    ...stateColumn,
    show: (site) =>
      site.state === 'connected' && (site.gkSync === false || missedPush.has(site.id))
        ? toned('Not synced', 'warn')
        : siteStateLabel(site.state),
  }
  const malware = createColumnBuilder(known, pending)('Malware', malwareCell)
  return withHealth(siteColumns, [state, ...selectColumns('Protection', siteColumns), attacks, malware])
}

function criticalCell({ open, diagnostics, health }: ProjectStatus): Span {
  if (open?.critical) return toned(`${withCommas(open.critical)}${diagnostics.length > 0 ? '+' : ''}`, 'critical')
  return muted(diagnostics.length > 0 ? 'Unknown' : health === 'untested' ? '' : '0')
}

export function projectHealthColumns(
  known: readonly ProjectStatus[],
  pending: string,
  policy: Strictness | undefined,
  now: number,
): Column<Project>[] {
  const column = createColumnBuilder(known, pending)
  const gate = column('Gate', (status) => VERDICTS[estimateVerdict(status, policy, now)])
  return withHealth(projectColumns, [...selectColumns('State', projectColumns), column('Critical', criticalCell), gate])
}

/** Titles for the kinds of item whose summary is too long for a row. */
const SHORT_TITLES: Partial<Record<ItemKind, string>> = {
  plugin_disconnected: 'The plugin is disconnected',
  plugin_not_set_up: 'The plugin is not set up',
  plugin_not_synced: 'The plugin is not synced',
  plugin_outdated: 'The plugin is outdated',
  protection_monitoring: 'Monitoring: nothing is blocked',
}

/** Returns a short title for an item. The most important words come first, because the row may be truncated. */
export function itemTitle({ kind, severity, summary, attack, records = {} }: Item): string {
  if (attack) return formatAttackTitle(attack, severity === 'critical')
  const [worst, ...others] = records.findings ?? []
  if (worst?.shortMsg) return `Malware: ${worst.shortMsg}${others.length > 0 ? `, and ${others.length} more` : ''}`
  const { issue, audit } = records
  if (audit && kind === 'audit_unassigned') return `No auditor: ${auditName(audit)}`
  if (!issue?.title) return SHORT_TITLES[kind] ?? summary.replace(/\.$/, '')
  const marks = [kind === 'assigned_issue' && 'Yours', issue.status !== 'unsolved' && statusName(issue.status)]
  return [...marks.filter(Boolean), issue.title].join(': ')
}

function severityLine(severity: string | null, text: string): Block {
  const label = severityLabel(severity)
  return { kind: 'text', spans: [{ ...label, text: label.text.padEnd(SEVERITY_WIDTH) }, text], hanging: SEVERITY_WIDTH }
}

function findingsBlocks({ items, diagnostics }: StatusItems, format: Format, shown?: Item): Block[] {
  const others = items.filter((item) => item !== shown)
  const itemLine = (item: Item): Block => severityLine(item.severity, itemTitle(item))
  return [
    ...(others.length > 0 ? ['', heading(shown ? 'Also here' : 'Needs you')] : []),
    ...showFirst(others, itemLine, MAX_ITEMS),
    ...(diagnostics.length > 0 ? [''] : []),
    ...diagnostics.map(({ message }) => warning(format.formatAdvice(message))),
  ]
}

/** Pass `shown` when the blocks follow that item's summary. Without it, they follow the site's details. */
export function siteHealthBlocks(status: SiteStatus, format: Format, shown?: Item): Block[] {
  const findings = shown?.records?.findings ?? []
  const findingLine = ({ severity, shortMsg, path }: MalwareFinding): Block =>
    severityLine(severity, [shortMsg, path].filter(Boolean).join(': '))
  return [
    ...(shown?.attack ? ['', buildAttackDetail(shown.attack)] : []),
    ...(findings.length > 0 ? ['', ...showFirst(findings, findingLine, MAX_ITEMS)] : []),
    '',
    fields(
      ['State', shown && siteStateLabel(status.state)],
      ['Protection', shown && protectionLabel(status.protection)],
      ['Malware', malwareLabel(status, format)],
    ),
    ...findingsBlocks(status, format, shown),
  ]
}

export function projectHealthBlocks(status: ProjectStatus, policy: Strictness | undefined, format: Format): Block[] {
  return [
    '',
    fields(
      ['Open issues', openIssues(status)],
      ['Last audit', formatRelativeDate(status.auditedAt, format)],
      ['Gate', VERDICTS[estimateVerdict(status, policy, format.now)]],
    ),
    line(muted('Provisional: without your waivers, grace periods or baseline.')),
    ...findingsBlocks(status, format),
  ]
}
