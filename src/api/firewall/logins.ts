import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

/** An attempt to sign in to a protected site, not to Astra. */
export type Login = Read<'logins'>

export interface LoginFilter {
  site?: string
  /** These two only narrow the list on the server. `core/firewall/attacks` checks them. */
  ipAddress?: string
  after?: string
}

export class Logins extends Resource {
  list({ after, ...rest }: LoginFilter, paging?: PagingOptions): Listing<Login> {
    const filter = { ...rest, 'loggedAt[after]': after }
    return this.many('logins.list', { filter, paging, needs: ['ipAddress', 'loggedAt', 'success'] })
  }
}
