// The parts of a report that are about pentest projects.
import { SEVERITIES } from '../../api/vocabulary'
import { entryOf, isOneOf } from '../../base/json'
import { capitalise, compareNaturally, plural, withCommas } from '../../base/text'
import { issueName, projectName } from '../../core/names'
import type { ReportFigures } from '../../core/report'
import { UNREAD_TEXTS } from '../../core/report/parts'
import type { ProjectFigures, ReportedFix, ReportedIssue } from '../../core/report/projects'
import {
  dropEmptyTables,
  formatCount,
  formatDate,
  sumKnown,
  UNKNOWN,
  type KeyFigure,
  type ReportBlock,
  type ReportCell,
  type DocumentSection,
  type ReportTable,
} from './document'

type Sla = ReportFigures['sla']

const LEVELS = [...SEVERITIES, 'unknown'] as const
const AGE_GROUPS: [header: string, maxDays: number][] = [
  ['0–7 days', 7],
  ['8–30 days', 30],
  ['31–90 days', 90],
  ['Over 90 days', Infinity],
]
const OPEN_STATUS_NAMES: Record<string, string> = {
  unsolved: 'Open',
  under_review: 'Fix in review',
  help_wanted: 'Help wanted',
}

function getLevel({ severity }: ReportedIssue): (typeof LEVELS)[number] {
  return isOneOf(SEVERITIES, severity) ? severity : 'unknown'
}

function formatDays(days: number | null): string {
  return days === null ? UNKNOWN : days < 1 ? 'under 1 day' : plural(Math.round(days), 'day')
}

/** An upper bound is rounded up, so that it stays true. */
function formatTimeToFix(days: number | null, isUpperBound: boolean): string {
  return days !== null && days >= 1 && isUpperBound ? `≤ ${formatDays(Math.ceil(days))}` : formatDays(days)
}

/** A count from an incomplete list is only a lower bound. */
function formatOpen(projects: readonly ProjectFigures[], count: (issues: ReportedIssue[]) => number): string {
  const known = projects.reduce((sum, { open }) => sum + count(open ?? []), 0)
  if (!projects.some(({ unread }) => unread.includes('issues'))) return withCommas(known)
  return known > 0 ? `${withCommas(known)}+` : UNKNOWN
}

function countSevere(issues: ReportedIssue[]): number {
  return issues.filter(({ severity }) => severity === 'critical' || severity === 'high').length
}

function formatOverdue(projects: readonly ProjectFigures[]): string {
  const count = sumKnown(projects.map(({ overdue }) => overdue?.length))
  if (!projects.some(({ unread }) => unread.includes('ages'))) return formatCount(count)
  return count ? `${withCommas(count)}+` : UNKNOWN
}

export function buildProjectTotals(projects: readonly ProjectFigures[], sla: Sla): KeyFigure[] {
  const sum = (field: 'new' | 'fixed' | 'fixedUndated' | 'overdue'): number | null =>
    sumKnown(projects.map((project) => project[field]?.length))
  const severe = formatOpen(projects, countSevere)
  const undated = sum('fixedUndated')
  return [
    {
      label: 'Open issues',
      value: formatOpen(projects, ({ length }) => length),
      note: severe === UNKNOWN ? undefined : `${severe} critical or high`,
    },
    { label: 'New in the period', value: formatCount(sum('new')) },
    {
      label: 'Fixed in the period',
      value: formatCount(sum('fixed')),
      note: undated ? `and ${withCommas(undated)} with no date` : undefined,
      tone: sum('fixed') ? 'good' : undefined,
    },
    Object.keys(sla).length > 0
      ? { label: 'Overdue', value: formatOverdue(projects), tone: sum('overdue') ? 'critical' : undefined }
      : { label: 'Overdue', value: '–', note: 'no deadlines are set' },
  ]
}

/** A project that was never tested has no issues, and a row of zeros would make it look clean. */
function isBlank({ tested, open, fixed, unread }: ProjectFigures): boolean {
  return tested === false && !open?.length && !fixed?.length && unread.length === 0
}

/** Sorts projects by their critical and high issues, and then by all their open issues. Untested projects come last. */
export function sortProjects(projects: readonly ProjectFigures[]): ProjectFigures[] {
  return projects.toSorted(
    (a, b) =>
      countSevere(b.open ?? []) - countSevere(a.open ?? []) ||
      (b.open?.length ?? 0) - (a.open?.length ?? 0) ||
      Number(isBlank(a)) - Number(isBlank(b)) ||
      compareNaturally(projectName(a), projectName(b)),
  )
}

export function buildProjectsTable(projects: readonly ProjectFigures[], sla: Sla): ReportTable {
  const hasSla = Object.keys(sla).length > 0
  const headers = ['Open', 'Critical or high', 'New', 'Fixed', ...(hasSla ? ['Overdue'] : [])]
  return {
    kind: 'table',
    title: 'Pentest projects',
    columns: [['Project', 'text'], ['Testing'], ...headers.map((header): [string, 'number'] => [header, 'number'])],
    rows: projects.map((project) => [
      { text: projectName(project), anchor: isBlank(project) ? undefined : `project-${project.id}` },
      project.tested ? 'Tested' : project.tested === null ? UNKNOWN : { text: 'Not fully tested', tone: 'medium' },
      ...[
        formatOpen([project], ({ length }) => length),
        formatOpen([project], countSevere),
        formatCount(project.new?.length),
        formatCount(project.fixed?.length),
        ...(hasSla ? [formatOverdue([project])] : []),
      ].map((text) => (isBlank(project) ? '–' : text)),
    ]),
  }
}

function buildIssueTable<T extends ReportedIssue>(
  title: string,
  issues: readonly T[] | null,
  columns: [header: string, cell: (issue: T) => ReportCell, type?: 'text' | 'number'][],
  note?: string,
): ReportTable {
  return {
    kind: 'table',
    title: `${title} (${formatCount(issues?.length)})`,
    note,
    columns: [
      ['ID'],
      ['Severity'],
      ['Issue', 'text'],
      ...columns.map(([header, , type]): ReportTable['columns'][number] => [header, type]),
    ],
    rows: (issues ?? []).map((issue) => [
      issue.id,
      { text: capitalise(getLevel(issue)), tone: getLevel(issue) },
      issueName(issue),
      ...columns.map(([, cell]) => cell(issue)),
    ]),
  }
}

function buildAgeTable(open: readonly ReportedIssue[]): ReportTable {
  const findGroup = ({ ageDays }: ReportedIssue): string =>
    AGE_GROUPS.find(([, maxDays]) => ageDays !== null && ageDays <= maxDays)?.[0] ?? UNKNOWN
  const groups = [
    ...AGE_GROUPS.map(([header]) => header),
    ...(open.some((one) => one.ageDays === null) ? [UNKNOWN] : []),
  ]
  return {
    kind: 'table',
    title: 'Open issues by severity and age',
    columns: [['Severity'], ...[...groups, 'Total'].map((header): [string, 'number'] => [header, 'number'])],
    rows: LEVELS.flatMap((level) => {
      const issues = open.filter((issue) => getLevel(issue) === level)
      const counts = groups.map((group) => issues.filter((issue) => findGroup(issue) === group).length)
      const cells = [...counts, issues.length].map((count) => (count > 0 ? withCommas(count) : '–'))
      return issues.length > 0 ? [[{ text: capitalise(level), tone: level }, ...cells]] : []
    }),
  }
}

function buildTrend({ trend }: ProjectFigures): ReportBlock[] {
  if (!trend || trend.length < 2 || !trend.some(({ found }) => LEVELS.some((level) => found[level] > 0))) return []
  const levels = LEVELS.filter((level) => trend.some(({ found }) => found[level] > 0))
  return [
    {
      kind: 'chart',
      title: 'Issues found by each audit',
      note: 'Audits differ in depth: a quick scan finds less than a pentest.',
      axis: 'Audit',
      series: levels.map((level) => ({ name: capitalise(level), tone: level })),
      bars: trend.map(({ name, createdAt, found }) => ({
        label: formatDate(createdAt),
        detail: name ?? '',
        values: levels.map((level) => found[level]),
      })),
    },
  ]
}

function describeTimeToFix({ timeToFix }: ProjectFigures): KeyFigure {
  const label = 'Median time to fix'
  if (!timeToFix) return { label, value: UNKNOWN }
  const { medianDays, issues, upperBounds, unknown } = timeToFix
  if (issues + unknown === 0) return { label, value: '–', note: 'no dated fix' }
  const note = `based on ${withCommas(issues)} of ${plural(issues + unknown, 'fix', 'fixes')}`
  return { label, value: formatTimeToFix(medianDays, upperBounds > 0), note }
}

function buildFixTable({ fixed }: ProjectFigures): ReportTable {
  const describeDate = ({ fixedAt, basis }: ReportedFix): string =>
    `${basis === 'audit' ? 'By ' : ''}${formatDate(fixedAt)}`
  const describeSource = ({ basis, audit }: ReportedFix): string =>
    audit ? `Audit ${audit.id}` : basis === 'notification' ? 'Notification' : 'None'
  const describeDeadline = ({ dueAt, metDeadline }: ReportedFix): ReportCell =>
    metDeadline === null ? (dueAt ? UNKNOWN : '–') : metDeadline ? 'Met' : { text: 'Missed', tone: 'critical' }
  return buildIssueTable('Fixed in the period', fixed, [
    ['First seen', ({ firstSeenAt }) => formatDate(firstSeenAt)],
    ['Fixed', describeDate],
    ['Dated by', describeSource],
    ['Took', ({ daysToFix, basis }) => formatTimeToFix(daysToFix, basis === 'audit'), 'number'],
    ...(fixed?.some(({ dueAt }) => dueAt) ? [['Deadline', describeDeadline] as [string, typeof describeDeadline]] : []),
  ])
}

export function buildProjectSections(project: ProjectFigures, sla: Sla, isAlone: boolean): DocumentSection[] {
  if (isBlank(project) && !isAlone) return []
  const open = project.open ?? []
  const overdue = new Set(project.overdue?.map(({ id }) => id))
  const firstSeen: [string, (issue: ReportedIssue) => string] = ['First seen', (issue) => formatDate(issue.firstSeenAt)]
  const describeDue = ({ id, dueAt }: ReportedIssue): ReportCell =>
    overdue.has(id) ? { text: `Overdue since ${formatDate(dueAt)}`, tone: 'critical' } : dueAt ? formatDate(dueAt) : '–'
  const callouts = [
    project.tested === false && 'No finished audit has tested the whole project, so it may have issues not shown here.',
    project.state === 'paused' && 'Testing of this project is paused.',
    ...project.unread.map((part) => UNREAD_TEXTS[part]),
  ]
  return [
    {
      anchor: `project-${project.id}`,
      category: 'Pentest project',
      title: projectName(project),
      callouts: callouts.filter((text) => text !== false),
      figures: isBlank(project) ? [] : [...buildProjectTotals([project], sla), describeTimeToFix(project)],
      blocks: dropEmptyTables([
        buildAgeTable(open),
        ...buildTrend(project),
        buildIssueTable('Open issues', open, [
          ['Status', ({ status }) => entryOf(OPEN_STATUS_NAMES, status) ?? UNKNOWN],
          firstSeen,
          ['Age', ({ ageDays }) => formatDays(ageDays), 'number'],
          ...(open.some(({ dueAt }) => dueAt) ? [['Deadline', describeDue] as [string, typeof describeDue]] : []),
        ]),
        buildFixTable(project),
        buildIssueTable(
          'Fixed on an unknown date',
          project.fixedUndated,
          [firstSeen],
          'These may have been fixed outside the period.',
        ),
        buildIssueTable('Accepted risks', project.accepted, [
          [
            'Reason (latest comment)',
            ({ reason }) => reason ?? (project.unread.includes('reasons') ? UNKNOWN : 'None recorded'),
            'text',
          ],
        ]),
      ]),
    },
  ]
}
