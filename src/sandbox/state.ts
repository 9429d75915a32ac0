// What the sandbox holds: plain JSON tables. Rows use the API's field names, and a relation is a bare id.
// Only the fields that the sandbox itself reasons about are typed.

export interface Tables {
  users: {
    email: string
    firstName: string
    lastName: string
    roles: string[]
    team: string
    password: string
    /** The second factors that the account has. */
    methods: string[]
    totpSecret?: string
    backupCodes?: string[]
  }
  teams: { name: string }
  plans: { slug: string }
  subscriptions: { status: string; trialEndsAt?: string }
  notifications: { recipient: string; state: string }
  tickets: { subject: string }

  sites: {
    domain: string
    state: string
    cms: string
    options: Record<string, unknown>
    settings?: Record<string, unknown>
  }
  ipRules: { site: string; type: string; ipAddress: string }
  threats: { site: string; ipAddress: string; country: string }
  logins: { site: string }
  boosters: { site: string }
  wafRules: { rule: string }
  malwareScans: { site: string; state: string; metrics: { totalFiles: number; remainingFiles: number } }
  malwareIssues: { scan: string }
  updateJobs: { site: string; status: string }

  projects: { name: string; state: string; currentAudit?: string; ciToken?: string }
  audits: { name: string; project: string; mode: string; progress: string; cancelledAt?: string | null }
  /** The scans that are under way. `found` counts the issues that each has reported so far. */
  scanRuns: { audit: string; startedAt: number; found: number }
  auditAuditors: { audit: string; userAccount: string; role: string }
  issues: { audit: string; title: string; severity: string; status: string }
  findings: { issue: string; state: string }
  comments: { issue: string; content: string }
  labels: { name: string; slug: string }
  certificates: { audit: string }
  verifications: { project: string; state: string }
}

export type TableName = keyof Tables
export type Fields<T extends TableName> = Tables[T] & Record<string, unknown>
export type AnyRow = Record<string, unknown> & { id: string; createdAt: string }
export type Row<T extends TableName> = Tables[T] & AnyRow
export type TableRows = { [T in TableName]: Row<T>[] }

export type State = TableRows & {
  /** The highest id ever given in each table, so that a deleted row's id is not given again. */
  lastIds: Partial<Record<TableName, number>>
}

export function emptyState(): State {
  return {
    lastIds: {},
    users: [],
    teams: [],
    plans: [],
    subscriptions: [],
    notifications: [],
    tickets: [],
    sites: [],
    ipRules: [],
    threats: [],
    logins: [],
    boosters: [],
    wafRules: [],
    malwareScans: [],
    malwareIssues: [],
    updateJobs: [],
    projects: [],
    audits: [],
    scanRuns: [],
    auditAuditors: [],
    issues: [],
    findings: [],
    comments: [],
    labels: [],
    certificates: [],
    verifications: [],
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
