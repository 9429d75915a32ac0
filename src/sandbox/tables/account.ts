import { createHash } from 'node:crypto'
import { DAY } from '../world'
import { named, person, type Shapes } from './shape'

export interface AccountTables {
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
  grants: {
    kind: 'access' | 'refresh' | 'progress' | 'device'
    token: string
    user: string
    expiresAt: number
    /** The access token that came with a refresh token. */
    access?: string
    emailCode?: string
  }
  teams: { name: string }
  plans: { slug: string }
  subscriptions: { status: string; trialEndsAt?: string }
  notifications: { recipient: string; state: string }
  tickets: { subject: string }
}

export const account: Shapes<keyof AccountTables> = {
  users: {
    type: 'User',
    path: '/api/users',
    hidden: ['password', 'methods', 'totpSecret', 'backupCodes', 'team', 'singleSignOn'],
    computed: { gravatarEmailHash: (user) => createHash('md5').update(user.email).digest('hex') },
  },
  grants: { type: 'Grant', path: '/oauth/v2/grants' },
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
}
