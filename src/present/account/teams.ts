import type { Member, Organization, Team } from '../../api/account/teams'
import { bold, fields, line, muted, type Block, type Column, type Format } from '../kit/document'
import { calendar, dateColumn, idColumn, words } from '../kit/format'

export const groupColumns: Column<Team | Organization>[] = [
  idColumn,
  { header: 'Name', value: (row) => row.name, shrinkTo: 20 },
  dateColumn('Created', (row) => row.createdAt),
]

export const memberColumns: Column<Member>[] = [
  idColumn,
  { header: 'Email', value: (row) => row.member?.email, shrinkTo: 24 },
  {
    header: 'Name',
    value: ({ member }) => [member?.firstName, member?.lastName].filter(Boolean).join(' '),
    shrinkTo: 14,
  },
  { header: 'Role', value: (row) => row.role, show: (row) => words(row.role) },
  dateColumn('Joined', (row) => row.createdAt),
]

export function teamDetail({ id, name, organization, limits, createdAt }: Team, format: Format): Block[] {
  return [
    line(bold(name ?? 'Team'), muted(`  team ${id}`)),
    fields(
      ['Organization', organization && (organization.name ?? organization.id)],
      ['Integration limit', limits.integrationLimit?.toString()],
      ['Created', calendar(createdAt, format)],
    ),
  ]
}
