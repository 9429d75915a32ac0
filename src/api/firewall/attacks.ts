import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { ensureRowFields } from '../records/absent'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

export type Threat = Read<'threats'>
export type Attacker = Read<'attackers'>
export type AttackOrigin = Read<'attack-origins'>

export interface ThreatFilter {
  site?: string
  blockRefId?: string
  blockingStatus?: readonly string[]
  /** The fields below are only sent to the server. `core/firewall/attacks` checks the rows against them. */
  ipAddress?: string
  after?: string
  before?: string
}

export class Threats extends Resource {
  readonly view = this.byId('threats.view')

  list({ after, before, ...rest }: ThreatFilter, paging?: PagingOptions): Listing<Threat> {
    const filter = { ...rest, 'createdAt[after]': after, 'createdAt[strictly_before]': before }
    return this.readMany('threats.list', { filter, paging, needs: ['ipAddress', 'createdAt'] })
  }

  /**
   * Counts a site's threats in a time range, and finds their highest id. The count is null if the server gives no
   * total.
   */
  async tally(site: string, from: string, until: string): Promise<{ count: number | null; top: string | undefined }> {
    const filter = { site, 'createdAt[after]': from, 'createdAt[strictly_before]': until, 'order[id]': 'desc' }
    for await (const { rows, total } of this.readMany('threats.list', { filter, paging: { pageSize: 1 } }))
      return { count: total, top: rows[0]?.id }
    return { count: null, top: undefined }
  }

  async listTopAttackers(site: string, days: number): Promise<Attacker[]> {
    const rows = await this.readRows('sites.top-attackers', { id: site, filter: { dateOffset: days } })
    return ensureRowFields(this.client, rows, ['ipAddress', 'count'])
  }

  async listOrigins(site: string, days: number): Promise<AttackOrigin[]> {
    const rows = await this.readRows('sites.attack-origin', { id: site, filter: { dateOffset: days } })
    return ensureRowFields(this.client, rows, ['country', 'count'])
  }
}

/** An attempt to sign in to a protected site, not to Astra. */
export type Login = Read<'logins'>

export interface LoginFilter {
  site?: string
  /** The fields below are only sent to the server. `core/firewall/attacks` checks the rows against them. */
  ipAddress?: string
  after?: string
  before?: string
  /** Both a boolean filter and a text filter on a boolean column read 1 as true. */
  success?: '1'
}

export class Logins extends Resource {
  list({ after, before, ...rest }: LoginFilter, paging?: PagingOptions): Listing<Login> {
    const filter = { ...rest, 'loggedAt[after]': after, 'loggedAt[strictly_before]': before }
    return this.readMany('logins.list', { filter, paging, needs: ['ipAddress', 'loggedAt', 'success'] })
  }
}
