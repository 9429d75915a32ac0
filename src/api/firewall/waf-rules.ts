import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

/** One of the firewall's own rules, which every site shares. */
export type WafRule = Read<'waf-rules'>

export class WafRules extends Resource {
  list(): Listing<WafRule> {
    return this.many('waf-rules.list')
  }
}
