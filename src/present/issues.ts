import type { Issue } from '../api/resources/issues'
import type { IssueStatus, Severity } from '../api/vocabulary'
import { entryOf } from '../base/json'
import { toned, type Column, type Styled, type Tone } from './document'
import { dateColumn, idColumn } from './format'

const SEVERITY_TONES: Record<Severity, Tone> = {
  critical: 'critical',
  high: 'caution',
  medium: 'warn',
  low: 'accent',
  info: 'muted',
}

const STATUSES: Record<IssueStatus, Styled> = {
  draft: toned('Draft', 'muted'),
  unsolved: { text: 'Unsolved' },
  under_review: toned('In review', 'accent'),
  help_wanted: toned('Help wanted', 'warn'),
  wont_fix: toned('Accept Risk', 'muted'),
  false_positive: toned('False positive', 'muted'),
  solved: toned('Solved', 'good'),
}

export function severityLabel(severity: string | null): Styled {
  return toned(severity ?? 'unknown', entryOf(SEVERITY_TONES, severity))
}

export function statusLabel(status: string | null): Styled {
  return entryOf(STATUSES, status) ?? { text: status ?? 'unknown' }
}

export const issueColumns: Column<Issue>[] = [
  idColumn,
  { header: 'Severity', value: (issue) => issue.severity, show: (issue) => severityLabel(issue.severity) },
  { header: 'Title', value: (issue) => issue.title, shrinkTo: 28 },
  { header: 'Status', value: (issue) => issue.status, show: (issue) => statusLabel(issue.status) },
  dateColumn('Found', (issue) => issue.createdAt),
]
