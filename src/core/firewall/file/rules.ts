// Compares a firewall file's `trust` and `block` lists with a site's untagged, unexpired rules.
import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import type { RuleType } from '../../../api/vocabulary'
import { groupBy } from '../../../base/json'
import { compareNaturally } from '../../../base/text'
import type { Held, HoldCheck } from '../ip/held'
import type { Addition, Removal, Update } from '../ip/plan'
import { addressOf, endOf, isExpired, ruleHasValues, parseNoteTag } from '../ip/rules'
import type { WantedRule } from './schema'

/** Groups rules by address, with the rule that lasts longest first. An address that cannot be parsed is kept as text. */
export function groupUntaggedRules(rules: readonly IpRule[], type: RuleType, now: number): Map<string, IpRule[]> {
  const own = rules.filter((rule) => rule.type === type && !parseNoteTag(rule.note) && !isExpired(rule, now))
  const byAddress = groupBy(own, addressOf)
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

/**
 * Compares one list with the site. An entry without `expires` is permanent. An entry without a note keeps the rule's
 * note.
 */
export function diffRules(
  { site, rules }: { site: Site; rules: readonly IpRule[] },
  type: RuleType,
  wanted: readonly WantedRule[],
  check: HoldCheck,
  now: number,
): RulesDiff {
  const left = groupUntaggedRules(rules, type, now)
  const diff: RulesDiff = { changes: [], extras: [], held: [], had: left.size }
  for (const { address, note, expires: expiresAt = null } of wanted) {
    const copies = left.get(address.text) ?? []
    left.delete(address.text)
    // A copy that outlasts the entry would keep the address blocked, or trusted, past its end.
    const late = copies.filter((rule) => endOf(rule) > endOf({ expiresAt }))
    if (late.length === 0 && copies.some((rule) => ruleHasValues(rule, { note, expiresAt }))) continue
    const ipAddress = address.text
    // A held-back range only prevents adding or extending a rule. Existing rules in the range are still compared.
    const isCovered = copies.some((rule) => endOf(rule) >= endOf({ expiresAt }))
    const reason = isCovered ? undefined : check(address, type)
    if (reason) diff.held.push({ ipAddress, reason })
    else if (copies.length === 0)
      diff.changes.push({ action: 'add', site, fields: { type, ipAddress, note, expiresAt: expiresAt ?? undefined } })
    else
      for (const rule of late.length > 0 ? late : copies.slice(0, 1))
        diff.changes.push({ action: 'update', site, rule, fields: { note, expiresAt } })
  }
  for (const rule of [...left.values()].flat()) diff.extras.push({ action: 'remove', site, rule })
  diff.extras.sort((a, b) => compareNaturally(addressOf(a.rule), addressOf(b.rule)))
  return diff
}

/** Counts the rules in force for each tag, in the order of the tags. */
export function countByTag(rules: readonly IpRule[], now: number): { tag: string; count: number }[] {
  const tagged = rules.filter((rule) => parseNoteTag(rule.note) !== undefined && !isExpired(rule, now))
  return [...groupBy(tagged, ({ note }) => parseNoteTag(note) ?? '')]
    .map(([tag, { length }]) => ({ tag, count: length }))
    .sort((a, b) => compareNaturally(a.tag, b.tag))
}
