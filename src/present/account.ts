import type { User } from '../api/resources/users'
import { ROLES } from '../api/vocabulary'
import { entryOf } from '../base/json'
import { personName } from '../core/names'
import { bold, fields, line, muted, type Block } from './document'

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

export function userDetail(user: User): Block[] {
  return [
    line(bold(user.email ?? personName(user)), muted(`  user ${user.id}`)),
    fields(
      ['Name', personName(user)],
      ['Roles', user.roles.map((role) => entryOf(ROLE_NAMES, role) ?? role).join(', ')],
      ['Time zone', user.timezone],
    ),
  ]
}
