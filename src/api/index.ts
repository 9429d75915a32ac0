import { account } from './areas/account'
import { firewall } from './areas/firewall'
import { pentest } from './areas/pentest'
import { Client, type ClientOptions, type Target } from './client'
import type { Listing } from './listing'
import { readPages } from './paging'

const resources = { ...account, ...firewall, ...pentest }
type Resources = { readonly [Name in keyof typeof resources]: InstanceType<(typeof resources)[Name]> }

/** The service as typed calls, for one origin and one account. */
export interface Api extends Resources {
  readonly client: Client
  /** The same service with other options: another token, say, or a signal of its own. */
  with(changes: Partial<ClientOptions>): Api
  /** Any collection's members, untyped. */
  members(target: Target): Listing<unknown>
}

export function createApi(options: ClientOptions): Api {
  const client: Client = new Client(options, async () => (await calls.users.me()).roles)
  const calls = Object.fromEntries(
    Object.entries(resources).map(([name, Calls]) => [name, new Calls(client)]),
  ) as Resources
  return {
    ...calls,
    client,
    with: (changes) => createApi({ ...options, ...changes }),
    members: (target) => readPages(client, target),
  }
}
