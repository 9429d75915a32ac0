import type { User } from '../../api/account/users'
import type { Notification, NotificationFilter } from '../../api/inbox'
import { extractIdFromIri } from '../../api/records/source'
import type { NotificationEvent } from '../../api/vocabulary'
import { entryOf } from '../../base/json'
import { seesGroundControl } from '../account/roles'
import { issuePath, projectPath, PROJECTS_PATH } from '../dashboard'

export const COMMENTS_ANCHOR = '#Comments'

const DESTINATIONS = {
  vapt_certificate_issued: 'overview',
  vapt_reaudit_requested: 'overview',
  vapt_reaudit_completed: 'overview',
  vapt_audit_progress_changed: 'overview',
  vapt_audit_assigned_to_auditor: 'overview',
  vapt_comment_added: 'comments',
  vapt_issue_added: 'issue',
  vapt_issue_assigned: 'issue',
  vapt_issue_state_changed: 'issue',
  vapt_asset_manual_verification_request: 'projects',
  vapt_manual_audit_initiated: 'issues',
} as const satisfies Record<NotificationEvent, string>

function findTargetId(iri: string | null, kind: string): string | undefined {
  return iri?.split('/').at(-2) === kind ? extractIdFromIri(iri) : undefined
}

/** Returns the id of the issue that a notification is about, if it is about an issue. */
export function findIssueId({ targetIri }: Notification): string | undefined {
  return findTargetId(targetIri, 'issues')
}

/** Returns the dashboard path that a notification is about, or undefined if its event or its project is unknown. */
export function findNotificationPath({ event, project, targetIri }: Notification): string | undefined {
  const destination = entryOf(DESTINATIONS, event)
  if (destination === 'projects') return PROJECTS_PATH
  if (!destination || !project) return undefined
  const target = (kind: string): string | undefined => findTargetId(targetIri, kind)
  // The path includes the audit whenever it is known, because the project's current audit may be a different one.
  if (destination === 'overview') return projectPath(project.id, 'web-scan', target('audits'))
  const issue = destination === 'issues' ? undefined : target('issues')
  if (!issue) return projectPath(project.id, 'vulnerabilities', target('audits'))
  return issuePath(project.id, issue) + (destination === 'comments' ? COMMENTS_ANCHOR : '')
}

export interface InboxTab {
  title: string
  filter: Omit<NotificationFilter, 'recipient'>
}

const ALL: InboxTab = { title: 'All', filter: {} }
const CUSTOMER_TABS: InboxTab[] = [{ title: 'To do', filter: { notificationType: 'todo' } }, ALL]
const SCAN_STATUS = ['audit_progress_changed', 'manual_audit_initiated', 'reaudit_requested', 'reaudit_completed']
// Analysts also get the All tab. Without it, some notifications in the unread count would appear in no tab.
const ANALYST_TABS: InboxTab[] = [
  { title: 'Comments', filter: { event: ['vapt_comment_added'] } },
  { title: 'Scan Status', filter: { event: SCAN_STATUS.map((event) => `vapt_${event}`) } },
  { title: 'Scan Assigned', filter: { event: ['vapt_audit_assigned_to_auditor'] } },
  ALL,
]

export function inboxTabs(user: User): InboxTab[] {
  return seesGroundControl(user) ? ANALYST_TABS : CUSTOMER_TABS
}

export function unreadBadge(count: number): string {
  return count > 99 ? '99+' : String(count)
}
