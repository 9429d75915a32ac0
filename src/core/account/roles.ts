import type { User } from '../../api/account/users'
import { ROLES } from '../../api/vocabulary'
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'

/** Every account has a role, so one with none has roles that we do not know. It may try, and the server decides. */
function hasRole(user: User, ...roles: string[]): boolean {
  return user.roles.length === 0 || roles.some((role) => user.roles.includes(role))
}

export function isAnalyst(user: User): boolean {
  return hasRole(user, ROLES.analyst)
}

function isReadOnlyAdmin(user: User): boolean {
  return hasRole(user, ROLES.pentestReadOnly, ROLES.firewallReadOnly)
}

/** Analysts work in Ground Control and read-only admins may look. Both get the analysts' notification tabs. */
export function seesGroundControl(user: User): boolean {
  return isAnalyst(user) || isReadOnlyAdmin(user)
}

/** Those who may list auditors. The interface offers them the writing of audits too; the server has the last word. */
export function isStaff(user: User): boolean {
  return hasRole(user, ROLES.employee, ROLES.analyst)
}

export const FOR_STAFF = 'Only analysts can do this.'

export function auditorListRefusal(user: User): AstraError | undefined {
  if (isStaff(user)) return undefined
  return new AstraError('forbidden', 'Only employees and analysts can list or assign auditors.', {
    hint: advice`${astra('whoami')} shows your roles, and ${astra('auth switch')} changes account.`,
  })
}
