import { Client, type ClientOptions, type Target } from './client'
import type { Listing } from './listing'
import { readPages } from './paging'
import { Auditors } from './resources/auditors'
import { Audits } from './resources/audits'
import { Auth } from './resources/auth'
import { Boosters } from './resources/boosters'
import { Ci } from './resources/ci'
import { Comments } from './resources/comments'
import { Findings } from './resources/findings'
import { IpRules } from './resources/ip-rules'
import { Issues } from './resources/issues'
import { Logins } from './resources/logins'
import { Malware } from './resources/malware'
import { Notifications } from './resources/notifications'
import { Plugin } from './resources/plugin'
import { Projects } from './resources/projects'
import { Sites } from './resources/sites'
import { Threats } from './resources/threats'
import { Tickets } from './resources/tickets'
import { Users } from './resources/users'
import { WafRules } from './resources/waf-rules'

/** The service as typed calls, for one origin and one account. */
export class Api {
  readonly client: Client
  readonly auth: Auth
  readonly users: Users
  readonly notifications: Notifications
  readonly tickets: Tickets

  readonly sites: Sites
  readonly ipRules: IpRules
  readonly boosters: Boosters
  readonly wafRules: WafRules
  readonly threats: Threats
  readonly logins: Logins
  readonly malware: Malware
  readonly plugin: Plugin

  readonly projects: Projects
  readonly audits: Audits
  readonly issues: Issues
  readonly findings: Findings
  readonly comments: Comments
  readonly auditors: Auditors
  readonly ci: Ci

  constructor(options: ClientOptions) {
    const client = new Client(options, async () => (await this.users.me()).roles)
    this.client = client
    this.auth = new Auth(client)
    this.users = new Users(client)
    this.notifications = new Notifications(client)
    this.tickets = new Tickets(client)

    this.sites = new Sites(client)
    this.ipRules = new IpRules(client)
    this.boosters = new Boosters(client)
    this.wafRules = new WafRules(client)
    this.threats = new Threats(client)
    this.logins = new Logins(client)
    this.malware = new Malware(client)
    this.plugin = new Plugin(client)

    this.projects = new Projects(client)
    this.audits = new Audits(client)
    this.issues = new Issues(client)
    this.findings = new Findings(client)
    this.comments = new Comments(client)
    this.auditors = new Auditors(client)
    this.ci = new Ci(client)
  }

  /** The same service with other options: another token, say, or a signal of its own. */
  with(changes: Partial<ClientOptions>): Api {
    return new Api({ ...this.client.options, ...changes })
  }

  /** Any collection's members, untyped. */
  members(target: Target): Listing<unknown> {
    return readPages(this.client, target)
  }
}
