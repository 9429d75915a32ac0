import type { User } from '../../api/account/users'
import { ROLES } from '../../api/vocabulary'
import { entryOf } from '../../base/json'
import type { AlertSetting } from '../../core/account/alerts'
import { personName } from '../../core/names'
import { bold, fields, line, muted, toned, type Block, type Column, type Format, type Span } from '../kit/document'
import { calendar } from '../kit/format'

const ROLE_NAMES = {
  [ROLES.admin]: 'Admin',
  [ROLES.employee]: 'Employee',
  [ROLES.analyst]: 'Analyst',
  [ROLES.auditor]: 'Auditor',
  [ROLES.sales]: 'Sales',
  [ROLES.teamAstra]: 'Team Astra',
  [ROLES.pentestReadOnly]: 'Pentest admin (read-only)',
  [ROLES.firewallReadOnly]: 'Firewall admin (read-only)',
  ROLE_USER: 'User',
}

export function userDetail(user: User, ...more: [string, Span | null][]): Block[] {
  return [
    line(bold(user.email ?? personName(user)), muted(`  user ${user.id}`)),
    fields(
      ['Name', personName(user)],
      ['Roles', user.roles.map((role) => entryOf(ROLE_NAMES, role) ?? role).join(', ')],
      ['Time zone', user.timezone ?? muted("Not set, so this machine's is used")],
      ...more,
    ),
  ]
}

export function accountDetail(user: User, format: Format, ...more: [string, Span][]): Block[] {
  const verified = user.isVerified === null ? null : user.isVerified ? 'Yes' : toned('No', 'warn')
  return userDetail(user, ['Verified', verified], ['Created', calendar(user.createdAt, format)], ...more)
}

const sentColumn: Column<AlertSetting> = {
  header: 'Sent',
  value: (row) => row.enabled,
  show: ({ enabled }) => (enabled ? toned('On', 'good') : muted(enabled === null ? 'Not set' : 'Off')),
}

export const alertColumns: Column<AlertSetting>[] = [
  { header: 'Type', value: (row) => row.type },
  sentColumn,
  { header: 'About', value: (row) => row.description, shrinkTo: 20 },
]

/** Without the code that a command takes, unless nothing else is known of the alert. */
export const namedAlertColumns: Column<AlertSetting>[] = [
  { header: 'Alert', value: (row) => row.description ?? row.type, shrinkTo: 20 },
  sentColumn,
]
