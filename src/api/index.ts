import { account } from './account'
import { firewall } from './firewall'
import { Client, type ClientOptions, type Target } from './http/client'
import { readPages } from './http/paging'
import type { Listing } from './listing'
import { pentest } from './pentest'
import { mention, need } from './records/absent'

const resources = { ...account, ...firewall, ...pentest }
type Resources = { readonly [Name in keyof typeof resources]: InstanceType<(typeof resources)[Name]> }

/** The service as typed calls, for one origin and one account. */
export interface Api extends Resources {
  readonly client: Client
  /** The same service with other options: another token, say, or a signal of its own. */
  with(changes: Partial<ClientOptions>): Api
  /** Any collection's members, untyped. */
  members(target: Target): Listing<unknown>
  /** The rows with the fields that a filter or a verdict hangs on. It throws if the server has no such field. */
  need<T extends object>(rows: T[], ...fields: (keyof T & string)[]): Promise<T[]>
  /** Like `need`, for each page of a list. */
  needInEach<T extends object>(listing: Listing<T>, ...fields: (keyof T & string)[]): Listing<T>
  /** Gives a notice if a blank in these fields, by default in any, may be no fact. */
  mention<T extends object>(rows: readonly T[], ...fields: (keyof T & string)[]): Promise<void>
}

export function createApi(options: ClientOptions): Api {
  const client: Client = new Client(options, async () => (await calls.users.meIfKnown())?.roles ?? [])
  const calls = Object.fromEntries(
    Object.entries(resources).map(([name, Calls]) => [name, new Calls(client)]),
  ) as Resources
  return {
    ...calls,
    client,
    with: (changes) => createApi({ ...options, pacer: client.pacer, ...changes }),
    members: (target) => readPages(client, target),
    need: (rows, ...fields) => need(client, rows, fields),
    async *needInEach(listing, ...fields) {
      for await (const page of listing) yield { ...page, rows: await need(client, page.rows, fields) }
    },
    mention: (rows, ...fields) => mention(client, rows, fields.length > 0 ? fields : undefined),
  }
}
