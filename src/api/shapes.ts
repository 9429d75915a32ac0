// What the client expects of each reply, for `doctor`. It is learnt from the resources, so a new call is covered
// without being listed a second time.
import type * as z from 'zod'
import { account } from './areas/account'
import { firewall } from './areas/firewall'
import { pentest } from './areas/pentest'
import type { Client } from './client'
import type { RouteName } from './routes'

export interface ReplyShape {
  /** One record, a paged collection of them, or a report that may be a bare array. */
  kind: 'one' | 'many' | 'rows'
  schema: z.ZodType
}

/**
 * Runs every method of every resource with its three readers replaced by ones that note their arguments and stop.
 * These copies have no client, so nothing can be sent: a method that reaches for one fails, and is passed over.
 */
export async function replyShapes(): Promise<Map<RouteName, ReplyShape>> {
  const shapes = new Map<RouteName, ReplyShape>()
  const noting = (kind: ReplyShape['kind']) => (name: RouteName, schema: z.ZodType) => {
    if (!shapes.has(name)) shapes.set(name, { kind, schema })
    // A rejection lets a method that makes several reads at once get to the others.
    if (kind === 'one') return Promise.reject(new Error('noted'))
    throw new Error('noted')
  }
  for (const Calls of Object.values({ ...account, ...firewall, ...pentest })) {
    const copy = Object.assign(new Calls({} as Client), {
      one: noting('one'),
      many: noting('many'),
      rows: noting('rows'),
    })
    for (const name of Object.getOwnPropertyNames(Calls.prototype)) {
      try {
        const method: unknown = Reflect.get(copy, name)
        if (typeof method === 'function') await Reflect.apply(method, copy, [{}, {}, {}])
      } catch {
        // Every call ends here, noted or not.
      }
    }
  }
  return shapes
}
