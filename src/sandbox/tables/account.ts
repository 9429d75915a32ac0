import { createHash } from 'node:crypto'
import { DAY } from '../world'
import type { AccountTables } from './rows'
import { named, PERSON, person, under, type Relation, type Shapes } from './shape'

// prettier-ignore
export const ALERT_TYPES = [
  'scan.progress', 'scan.summary', 'scan.certificate', 'scan.auditor', 'subscription.payment', 'team.member',
  'integration', 'vuln.status', 'vuln', 'vuln.comment', 'project.summary', 'updates', 'scan.auth',
]

const member: Relation = { to: 'users', embed: [...PERSON, 'email'] }

export const account: Shapes<keyof AccountTables> = {
  users: {
    type: 'User',
    path: '/api/users',
    hidden: ['password', 'methods', 'totpSecret', 'pendingSecret', 'backupCodes', 'team', 'singleSignOn'],
    computed: { gravatarEmailHash: (user) => createHash('md5').update(user.email).digest('hex') },
  },
  grants: { type: 'Grant', path: '/oauth/v2/grants' },
  teams: { type: 'Team', path: '/api/teams', relations: { organization: named('organizations') } },
  teamMembers: {
    type: 'TeamMember',
    path: '/api/team-members',
    parent: 'team',
    relations: { team: named('teams'), member },
  },
  organizations: { type: 'Organization', path: '/api/organizations', ...under('team', 'teams'), hidden: ['team'] },
  organizationMembers: {
    type: 'OrganizationMember',
    path: '/api/organization-members',
    parent: 'organization',
    relations: { organization: named('organizations'), member, createdBy: { to: 'users' } },
  },
  alerts: { type: 'Alert', path: '/api/alerts', relations: { user: { to: 'users' } } },
  receipts: {
    type: 'Receipt',
    path: '/api/receipts',
    parent: 'subscription',
    relations: { subscription: named('subscriptions') },
  },
  plans: { type: 'Plan', path: '/api/plans' },
  subscriptions: {
    type: 'Subscription',
    path: '/api/subscriptions',
    parent: 'team',
    relations: {
      team: { to: 'teams' },
      createdBy: { to: 'users' },
      plan: { to: 'plans', embed: ['trialDays', 'internalName', 'slug', 'billingFrequency', 'product'] },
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
}
