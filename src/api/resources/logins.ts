import type * as z from 'zod'
import { entity, flag, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, Resource } from '../resource'

/** An attempt to sign in to a protected site, not to Astra. */
const login = entity({
  site: relation({}),
  ipAddress: text,
  country: text,
  username: text,
  success: flag,
  blocked: flag,
  userAgent: text,
  loggedAt: text,
})
export type Login = z.infer<typeof login>

export interface LoginFilter {
  site?: string
  /** These two only narrow the list on the server. `core/firewall/attacks` checks them. */
  ipAddress?: string
  after?: string
}

export class Logins extends Resource {
  list({ after, ...filter }: LoginFilter, paging?: PagingOptions): Listing<Login> {
    return this.many('logins.list', login, {
      query: { ...filter, 'loggedAt[after]': after, 'order[loggedAt]': 'desc' },
      keep: (row) => fits(row.site?.id, filter.site),
      paging,
    })
  }
}
