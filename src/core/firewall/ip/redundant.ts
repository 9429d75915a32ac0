// Finds the IP rules that can be removed without changing what is blocked or trusted, now or later.
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { supply } from '../../../api/records/absent'
import { groupBy } from '../../../base/json'
import { compareNaturally } from '../../../base/text'
import { parseTimestamp } from '../../../base/time'
import type { Context } from '../../context'
import { compareNetworks, contains, type Network } from './network'
import { addressOf, endOf, parseRuleNetwork, loadSiteRules, parseNoteTag } from './rules'

export interface RedundantRule extends IpRule {
  /** The rule that makes this rule redundant. The covering rule is never redundant itself. */
  coveredBy: { id: string; ipAddress: string }
}

interface ParsedRule {
  rule: IpRule
  network: Network
  end: number
  tag: string | undefined
}

/** Leaves out the rules whose effect is unknown because their type, address or expiry cannot be read. */
function parseRules(rules: readonly IpRule[]): ParsedRule[] {
  return rules.flatMap((rule) => {
    const network = parseRuleNetwork(rule)
    const isKnown =
      (rule.type === 'block' || rule.type === 'trust') && (!rule.expiresAt || parseTimestamp(rule.expiresAt) !== null)
    return network && isKnown ? { rule, network, end: endOf(rule), tag: parseNoteTag(rule.note) } : []
  })
}

/** Puts each rule after every rule that can cover it. Of two equal rules, the untagged or else the older comes first. */
function compareCoverFirst(a: ParsedRule, b: ParsedRule): number {
  return (
    compareNetworks(a.network, b.network) ||
    Number(a.end < b.end) - Number(a.end > b.end) ||
    Number(a.tag !== undefined) - Number(b.tag !== undefined) ||
    compareNaturally(a.rule.id, b.rule.id)
  )
}

/**
 * Finds the rules of one site that an unexpired rule of the same type contains and lasts at least as long as. A feed may
 * drop its rule at any time, so a tagged rule covers only a duplicate of itself with the same tag.
 */
export function findRedundantRules(rules: readonly IpRule[], now: number): RedundantRule[] {
  const covers = new Map<IpRule, IpRule>()
  for (const ofType of groupBy(parseRules(rules), ({ rule }) => rule.type ?? '').values()) {
    // The untagged rules that contain the current address, widest first. There is at most one for each prefix length.
    let containing: ParsedRule[] = []
    const tagged = new Map<string, ParsedRule>()
    for (const current of ofType.sort(compareCoverFirst)) {
      const { rule, network, end, tag } = current
      const key = `${network.text} ${tag}`
      containing = containing.filter((outer) => contains(outer.network, network))
      const cover = containing.find((outer) => outer.end >= end) ?? (tag === undefined ? undefined : tagged.get(key))
      if (cover) covers.set(rule, cover.rule)
      else if (end > now && tag === undefined) containing.push(current)
      else if (end > now) tagged.set(key, current)
    }
  }
  return rules.flatMap((rule) => {
    const cover = covers.get(rule)
    return cover ? { ...rule, coveredBy: { id: cover.id, ipAddress: addressOf(cover) } } : []
  })
}

/** Reads all of a site's rules, and returns the redundant rules. */
export async function loadRedundantRules(ctx: Context, site: Site): Promise<RedundantRule[]> {
  const { rules } = await loadSiteRules(ctx, site, undefined, { settled: true })
  // Without notes a feed's rule would look hand-made, and without expiries a temporary rule would look permanent.
  const { rows } = await supply(ctx.api.client, rules, ['note', 'expiresAt'])
  return findRedundantRules(rows, ctx.now())
}
