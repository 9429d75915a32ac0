import type { User } from '../../api/account/users'
import { ROLES } from '../../api/vocabulary'
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'

/**
 * Every account has a role, so an empty list means that the roles are unknown. The user may then try, and the server
 * decides.
 */
function hasRole(user: User, ...roles: string[]): boolean {
  return user.roles.length === 0 || roles.some((role) => user.roles.includes(role))
}

export function isAnalyst(user: User): boolean {
  return hasRole(user, ROLES.analyst)
}

function isReadOnlyAdmin(user: User): boolean {
  return hasRole(user, ROLES.pentestReadOnly, ROLES.firewallReadOnly)
}

/**
 * Whether the user can open Ground Control and the analysts' notification tabs. Read-only admins can, as well as
 * analysts.
 */
export function seesGroundControl(user: User): boolean {
  return isAnalyst(user) || isReadOnlyAdmin(user)
}

/**
 * Whether the user may list auditors. The interface also lets these users edit audits, subject to the server's check.
 */
export function isStaff(user: User): boolean {
  return hasRole(user, ROLES.employee, ROLES.analyst)
}

export const FOR_STAFF = 'Only analysts can do this.'

export function findAuditorListRefusal(user: User): AstraError | undefined {
  if (isStaff(user)) return undefined
  return new AstraError('forbidden', 'Only employees and analysts can list or assign auditors.', {
    hint: advice`${astra('whoami')} shows your roles, and ${astra('auth switch')} changes account.`,
  })
}
