// `trust` and `block` in a firewall file. They are about the rules in force that have no tag.
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import type { RuleType } from '../../../api/vocabulary'
import { groupBy } from '../../../base/json'
import { naturally } from '../../../base/text'
import type { Held, HoldCheck } from '../ip/held'
import type { Addition, Removal, Update } from '../ip/plan'
import { addressOf, endOf, isExpired, networkOf, shows, tagOf } from '../ip/rules'
import type { WantedRule } from './schema'

/** By address, and for each the one that lasts longest first. */
export function untaggedRules(rules: readonly IpRule[], type: RuleType, now: number): Map<string, IpRule[]> {
  const own = rules.filter((rule) => rule.type === type && !tagOf(rule.note) && !isExpired(rule, now))
  const byAddress = groupBy(own, (rule) => networkOf(rule)?.text ?? '')
  byAddress.delete('')
  for (const copies of byAddress.values())
    copies.sort((a, b) => endOf(b) - endOf(a) || (b.note ?? '').localeCompare(a.note ?? '', 'en'))
  return byAddress
}

interface RulesDiff {
  changes: (Addition | Update)[]
  /** The removals of the rules that the file lacks. */
  extras: Removal[]
  held: Held[]
  /** How many addresses have a rule now. */
  had: number
}

/** An entry without `expires` is for good. One without a note leaves the rule's own. */
export function diffRules(
  { site, rules }: { site: Site; rules: readonly IpRule[] },
  type: RuleType,
  wanted: readonly WantedRule[],
  check: HoldCheck,
  now: number,
): RulesDiff {
  const left = untaggedRules(rules, type, now)
  const diff: RulesDiff = { changes: [], extras: [], held: [], had: left.size }
  for (const { address, note, expires: expiresAt = null } of wanted) {
    const copies = left.get(address.text) ?? []
    left.delete(address.text)
    // A copy that outlasts the entry would keep the address blocked, or trusted, past its end.
    const late = copies.filter((rule) => endOf(rule) > endOf({ expiresAt }))
    if (late.length === 0 && copies.some((rule) => shows(rule, { note, expiresAt }))) continue
    const [reason, ipAddress] = [check(address, type), address.text]
    if (reason && copies.length === 0) diff.held.push({ ipAddress, reason })
    if (reason) continue
    if (copies.length === 0)
      diff.changes.push({ action: 'add', site, fields: { type, ipAddress, note, expiresAt: expiresAt ?? undefined } })
    for (const rule of late.length > 0 ? late : copies.slice(0, 1))
      diff.changes.push({ action: 'update', site, rule, fields: { note, expiresAt } })
  }
  for (const rule of [...left.values()].flat()) {
    const network = networkOf(rule)
    if (network && !check(network, type)) diff.extras.push({ action: 'remove', site, rule })
  }
  diff.extras.sort((a, b) => naturally(addressOf(a.rule), addressOf(b.rule)))
  return diff
}
