// The orders in which IP rules can be listed.
import type { IpRule } from '../../../api/firewall/rules'
import { getOrInsert } from '../../../base/json'
import { newestFirst } from '../../../base/time'
import { compareNetworks, type Network } from './network'
import { endOf, parseRuleNetwork } from './rules'

export const RULE_ORDERS = ['newest', 'oldest', 'address', 'expires'] as const
export type RuleOrder = (typeof RULE_ORDERS)[number]

/** Returns the comparison for an order. Rules that lack the sorted value, or never expire, come last. */
export function createRuleComparison(order: RuleOrder): (a: IpRule, b: IpRule) => number {
  if (order === 'newest') return newestFirst
  if (order === 'oldest') return (a, b) => Number(!a.createdAt) - Number(!b.createdAt) || newestFirst(b, a)
  if (order === 'expires') return (a, b) => endOf(a) - endOf(b) || 0
  // Each address is parsed once, and not in every comparison.
  const networks = new Map<IpRule, Network | undefined>()
  const parse = (rule: IpRule): Network | undefined => getOrInsert(networks, rule, () => parseRuleNetwork(rule))
  return (a, b) => {
    const left = parse(a)
    const right = parse(b)
    return left && right ? compareNetworks(left, right) : Number(!left) - Number(!right)
  }
}
