import type { Project } from '../api/resources/projects'
import { auditName, projectName } from '../core/names'
import { bold, fields, line, muted, toned, type Block, type Column, type Format, type Span } from './document'
import { calendar, dateColumn, idColumn, words } from './format'

function stateLabel({ state }: Project): Span {
  return toned(words(state), state === 'active' ? 'good' : state === 'paused' ? 'muted' : 'warn')
}

export const projectColumns: Column<Project>[] = [
  idColumn,
  { header: 'Name', value: (project) => project.name, shrinkTo: 16 },
  { header: 'Kind', value: (project) => project.assetKind, optional: true },
  { header: 'State', value: (project) => project.state, show: stateLabel },
  {
    header: 'Current audit',
    value: (project) => project.currentAudit?.id,
    show: ({ currentAudit }) => (currentAudit ? auditName(currentAudit) : muted('none')),
    shrinkTo: 14,
  },
  dateColumn('Added', (project) => project.createdAt),
]

export function projectDetail(project: Project, format: Format): Block[] {
  const { currentAudit: audit, subscription } = project
  return [
    line(bold(projectName(project)), muted(`  project ${project.id}`)),
    fields(
      ['State', stateLabel(project)],
      ['Target', project.url],
      ['Kind', project.assetKind],
      [
        'Current audit',
        audit && `${auditName(audit)} (${[audit.id, audit.mode, audit.progress].filter(Boolean).join(', ')})`,
      ],
      ['Plan', subscription?.plan?.internalName],
      ['Subscription', words(subscription?.status ?? null)],
      ['Added', calendar(project.createdAt, format)],
    ),
  ]
}
