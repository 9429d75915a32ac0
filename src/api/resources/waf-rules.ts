import type * as z from 'zod'
import { entity, flag, text } from '../fields'
import type { Listing } from '../listing'
import { Resource } from '../resource'

/** One of the firewall's own rules, which every site shares. */
const wafRule = entity({ rule: text, evaluator: text, logOnly: flag, severity: text })
export type WafRule = z.infer<typeof wafRule>

export class WafRules extends Resource {
  list(): Listing<WafRule> {
    return this.many('waf-rules.list', wafRule, {})
  }
}
