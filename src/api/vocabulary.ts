// The service's enumerations. This file has no imports, so that help can list them without loading the API layer.

/** Most severe first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info'] as const
export type Severity = (typeof SEVERITIES)[number]

export const ISSUE_STATUSES = [
  'draft',
  'unsolved',
  'under_review',
  'help_wanted',
  'wont_fix',
  'false_positive',
  'solved',
] as const
export type IssueStatus = (typeof ISSUE_STATUSES)[number]
export const OPEN_STATUSES: readonly IssueStatus[] = ['unsolved', 'help_wanted', 'under_review']
/** What the dashboard lists under "All". */
export const LISTED_STATUSES: readonly IssueStatus[] = [...OPEN_STATUSES, 'wont_fix', 'solved']
export type IssueTransition =
  'wait_for_review' | 'ask_for_help' | 'wont_fix' | 'false_positive' | 'reopen' | 'reject_fix'

export const PROJECT_STATES = ['active', 'pending_setup', 'paused'] as const
export type ProjectState = (typeof PROJECT_STATES)[number]

export const AUDIT_MODES = ['manual', 'vetted', 'automated'] as const
export type AuditMode = (typeof AUDIT_MODES)[number]
/** In the order that an audit passes through them. */
export const AUDIT_PROGRESS = [
  'pending',
  'started',
  'automated',
  'manual',
  'review',
  'reported',
  'reaudit',
  'completed',
] as const
export type AuditProgress = (typeof AUDIT_PROGRESS)[number]
export const RUNNING_PROGRESS: readonly AuditProgress[] = ['pending', 'started', 'automated', 'manual']
export const FINISHED_PROGRESS: readonly AuditProgress[] = ['reported', 'reaudit', 'completed']
export const SCAN_TYPES = ['lightning', 'emerging_threat', 'full'] as const
export type ScanType = (typeof SCAN_TYPES)[number]

export const RULE_TYPES = ['block', 'trust'] as const
export type RuleType = (typeof RULE_TYPES)[number]

export const NOTIFICATION_STATES = ['open', 'closed', 'pinned'] as const
export type NotificationState = (typeof NOTIFICATION_STATES)[number]

export const ROLES = {
  admin: 'ROLE_ADMIN',
  employee: 'ROLE_EMPLOYEE',
  analyst: 'ROLE_VAPT_ANALYST',
  /** An auditor's role on one audit. */
  auditor: 'ROLE_ANALYST',
  sales: 'ROLE_SALES',
  teamAstra: 'ROLE_ASTRA',
  pentestReadOnly: 'ROLE_VAPT_ADMIN_READ_ONLY',
  firewallReadOnly: 'ROLE_WAF_ADMIN_READ_ONLY',
} as const
