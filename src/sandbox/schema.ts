import { createHash } from 'node:crypto'
import type { Row, TableName } from './state'
import { DAY, type World } from './world'

export interface Relation {
  to: TableName
  /** The fields to embed. Without any, the relation is sent as an IRI. */
  embed?: string[]
}

/** How a table's rows appear on the wire. */
export interface Shape<T extends TableName> {
  type: string
  path: string
  relations?: Record<string, Relation>
  /** The relation that decides who may see a row. The chain ends at a team. */
  parent?: string
  hidden?: string[]
  computed?: Record<string, (row: Row<T>, world: World) => unknown>
}

export const PERSON = ['firstName', 'lastName', 'gravatarEmailHash']
const person: Relation = { to: 'users', embed: PERSON }
const named = (to: TableName): Relation => ({ to, embed: ['name'] })

function under(parent: string, to: TableName): { parent: string; relations: Record<string, Relation> } {
  return { parent, relations: { [parent]: { to } } }
}

export const schema: { [T in TableName]: Shape<T> } = {
  users: {
    type: 'User',
    path: '/api/users',
    hidden: ['password', 'methods', 'totpSecret', 'backupCodes', 'team', 'singleSignOn'],
    computed: { gravatarEmailHash: (user) => createHash('md5').update(user.email).digest('hex') },
  },
  teams: { type: 'Team', path: '/api/teams' },
  plans: { type: 'Plan', path: '/api/plans' },
  subscriptions: {
    type: 'Subscription',
    path: '/api/subscriptions',
    parent: 'team',
    relations: {
      team: { to: 'teams' },
      createdBy: { to: 'users' },
      plan: { to: 'plans', embed: ['trialDays', 'internalName', 'slug', 'billingFrequency'] },
    },
    computed: {
      trialDaysRemaining: ({ trialEndsAt }, world) =>
        trialEndsAt && Math.max(0, Math.ceil((Date.parse(trialEndsAt) - world.now()) / DAY)),
    },
  },
  notifications: {
    type: 'Notification',
    path: '/api/notifications',
    relations: { project: named('projects'), sender: person, recipient: person },
  },
  tickets: { type: 'Ticket', path: '/api/waf/tickets' },

  sites: { type: 'Site', path: '/api/waf/sites', ...under('team', 'teams'), hidden: ['settings', 'unreachable'] },
  ipRules: { type: 'IpRule', path: '/api/waf/ip-rules', ...under('site', 'sites') },
  threats: { type: 'Threat', path: '/api/waf/threats', ...under('site', 'sites') },
  logins: { type: 'Login', path: '/api/waf/logins', ...under('site', 'sites') },
  boosters: { type: 'Booster', path: '/api/waf/boosters', ...under('site', 'sites') },
  wafRules: { type: 'Rule', path: '/api/waf/rules' },
  malwareScans: { type: 'Scan', path: '/api/waf/plugins/scanner/scans', ...under('site', 'sites') },
  malwareIssues: { type: 'ScanIssue', path: '/api/waf/plugins/scanner/issues', ...under('scan', 'malwareScans') },
  updateJobs: { type: 'UpdateJob', path: '/api/waf/client/update-jobs', ...under('site', 'sites') },

  projects: {
    type: 'Project',
    path: '/api/vapt/projects',
    parent: 'team',
    hidden: ['ciToken'],
    relations: {
      team: named('teams'),
      currentAudit: { to: 'audits', embed: ['name', 'mode', 'progress'] },
      subscription: {
        to: 'subscriptions',
        embed: ['status', 'trialDaysRemaining', 'trialEndsAt', 'createdBy', 'plan'],
      },
    },
  },
  audits: {
    type: 'Audit',
    path: '/api/vapt/audits',
    parent: 'project',
    relations: {
      project: named('projects'),
      auditors: { to: 'auditAuditors', embed: ['role', 'userAccount'] },
      certificate: { to: 'certificates', embed: [] },
    },
    computed: {
      auditors: ({ id }, { state }) => state.auditAuditors.filter((row) => row.audit === id).map((row) => row.id),
      totalIssueCount: ({ id }, { state }) =>
        state.issues.filter((issue) => issue.audit === id && issue.status !== 'draft').length,
    },
  },
  scanRuns: { type: 'Pipeline', path: '/api/vapt/pipelines', ...under('audit', 'audits') },
  auditAuditors: {
    type: 'AuditAuditor',
    path: '/api/vapt/audit-auditors',
    parent: 'audit',
    relations: { audit: { to: 'audits' }, userAccount: person },
  },
  issues: {
    type: 'Issue',
    path: '/api/vapt/issues',
    parent: 'audit',
    relations: {
      audit: { to: 'audits', embed: ['name', 'project'] },
      assignedTo: person,
      labels: { to: 'labels', embed: ['name', 'slug'] },
    },
  },
  findings: { type: 'Finding', path: '/api/vapt/findings', ...under('issue', 'issues') },
  comments: {
    type: 'Comment',
    path: '/api/vapt/comments',
    parent: 'issue',
    relations: { issue: { to: 'issues' }, createdBy: person },
  },
  labels: { type: 'Label', path: '/api/vapt/labels' },
  certificates: { type: 'Certificate', path: '/api/vapt/certificates', ...under('audit', 'audits') },
  verifications: { type: 'Verification', path: '/api/vapt/verification', ...under('project', 'projects') },
}

export function iriOf(table: TableName, id: string): string {
  return `${schema[table].path}/${id}`
}
