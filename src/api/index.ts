import { Auth } from './account/auth'
import { Billing } from './account/billing'
import { Organizations, Teams } from './account/teams'
import { Alerts, TwoFactor, Users } from './account/users'
import { Logins, Threats } from './firewall/attacks'
import { Malware, Plugin } from './firewall/plugin'
import { Boosters, IpRules, WafRules } from './firewall/rules'
import { Sites } from './firewall/sites'
import { HttpClient, type HttpClientOptions, type Target } from './http/client'
import { readCollection } from './http/hydra'
import { readPages } from './http/paging'
import { News, Notifications, Tickets } from './inbox'
import type { Listing } from './listing'
import { Auditors, Audits, AuditWork, Checks } from './pentest/audits'
import { Certificates, Researchers } from './pentest/certificates'
import { Ci } from './pentest/ci'
import { Comments, Exceptions, Findings, Issues, Labels } from './pentest/issues'
import { Attachments, Integrations, Projects, ScanLogins, Verifications } from './pentest/projects'
import { notifyOfBlankFields, ensureRowFields } from './records/absent'
import { resourceOf } from './records/replies'
import { filterCheckedRows } from './records/row-filter'
import type { RouteName } from './wire'

export const resources = {
  auth: Auth,
  users: Users,
  notifications: Notifications,
  tickets: Tickets,
  news: News,
  alerts: Alerts,
  twoFactor: TwoFactor,
  teams: Teams,
  organizations: Organizations,
  billing: Billing,

  sites: Sites,
  ipRules: IpRules,
  boosters: Boosters,
  wafRules: WafRules,
  threats: Threats,
  logins: Logins,
  malware: Malware,
  plugin: Plugin,

  projects: Projects,
  audits: Audits,
  issues: Issues,
  findings: Findings,
  comments: Comments,
  auditors: Auditors,
  labels: Labels,
  auditWork: AuditWork,
  attachments: Attachments,
  certificates: Certificates,
  checks: Checks,
  exceptions: Exceptions,
  integrations: Integrations,
  researchers: Researchers,
  scanLogins: ScanLogins,
  verifications: Verifications,
  ci: Ci,
}

type Resources = { readonly [Name in keyof typeof resources]: InstanceType<(typeof resources)[Name]> }

/** The service as typed calls, for one origin and one account. */
export interface ServiceApi extends Resources {
  readonly client: HttpClient
  /** Returns a copy of the API with different options, such as another token or abort signal. */
  with(changes: Partial<HttpClientOptions>): ServiceApi
  /**
   * Sends the first request of `read` now, so that the same call made shortly afterwards does not have to wait for it.
   * Never prefetch what must be read while a lock is held.
   */
  prefetch(read: () => Promise<unknown> | Listing<unknown>): void
  /** Asks whether the server declares that a list's filter takes several values. */
  filtersByList(route: RouteName, filter: string): Promise<boolean>
  /** Lists the members of any collection, untyped. */
  members(target: Target): Listing<unknown>
  /** Returns the rows with the fields that a filter or a verdict depends on. Throws if the server has no such field. */
  ensureRowFields<T extends object>(rows: T[], ...fields: (keyof T & string)[]): Promise<T[]>
  /**
   * Filters a listing on the client. `fields` are the fields that `keep` reads. Throws if a row has an unreadable value
   * in such a field, or lacks a field that every real record has.
   */
  where<T extends object>(listing: Listing<T>, fields: (keyof T & string)[], keep: (row: T) => boolean): Listing<T>
  /**
   * Sends a notice if an empty value in these fields (by default, in any field) may be caused by a wrong field name.
   */
  notifyOfBlankFields<T extends object>(rows: readonly T[], ...fields: (keyof T & string)[]): Promise<void>
}

export function createApi(options: HttpClientOptions): ServiceApi {
  const client: HttpClient = new HttpClient(options, async () => (await calls.users.readMeIfKnown())?.roles ?? [])
  const calls = Object.fromEntries(
    Object.entries(resources).map(([name, Calls]) => [name, new Calls(client)]),
  ) as Resources
  return {
    ...calls,
    client,
    with: (changes) => createApi({ ...options, pacer: client.pacer, ...changes }),
    prefetch: (read) => client.prefetcher.start(read),
    async filtersByList(route, filter) {
      const { listFilters } = readCollection(await client.call(route, { query: { itemsPerPage: 0 } }))
      return listFilters.includes(client.translator.filterName(resourceOf(route), filter).name)
    },
    members: (target) => readPages(client, target),
    ensureRowFields: (rows, ...fields) => ensureRowFields(client, rows, fields),
    where: (listing, fields, keep) => filterCheckedRows(client, listing, fields, keep),
    notifyOfBlankFields: (rows, ...fields) => notifyOfBlankFields(client, rows, fields.length > 0 ? fields : undefined),
  }
}
