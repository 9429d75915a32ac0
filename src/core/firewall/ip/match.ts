// Finds the rules that a person means by an address or an id.
import type { IpRule } from '../../../api/firewall/rules'
import { advice, astra } from '../../../base/advice'
import { AstraError } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { parseEntries } from './entry'
import { contains, type Network } from './network'
import { addressOf, networkOf, tagOf } from './rules'

/** The rules that are exactly these addresses or ids. A rule for a range is not its members'. */
export function matchRules(rules: readonly IpRule[], typed: readonly string[], where: string): IpRule[] {
  const byId = new Map(rules.map((rule) => [rule.id, rule]))
  const byAddress = groupBy(rules, addressOf)
  const matches = typed.flatMap((text) => {
    const exact = byId.get(text) ?? byAddress.get(text || '?')
    if (exact) return ofOneType([exact].flat())
    if (!/[.:]/.test(text)) throw noMatch(text, where, [])
    return parseEntries([text]).flatMap((network) => {
      const found = byAddress.get(network.text)
      if (found) return ofOneType(found)
      throw noMatch(network.text, where, rulesContaining(rules, network))
    })
  })
  return [...new Set(matches)]
}

/** Whoever lifts a block does not mean to remove the trust rule beside it. */
function ofOneType(found: IpRule[]): IpRule[] {
  const mixed = found.filter(({ site, type }) =>
    found.some((other) => other.site?.id === site?.id && other.type !== type),
  )
  if (!mixed[0]) return found
  throw new AstraError('ambiguous', `${addressOf(mixed[0])} has both a block rule and a trust rule.`, {
    hint: `Nothing was changed. Give the id of the one you mean: ${mixed.map(({ id, type }) => `${id} (${type})`).join(', ')}.`,
  })
}

/** Narrowest first. */
export function rulesContaining(rules: readonly IpRule[], network: Network): IpRule[] {
  return narrowestFirst(rules, (range) => contains(range, network))
}

/** The rules for parts of a network, narrowest first. */
export function rulesInside(rules: readonly IpRule[], network: Network): IpRule[] {
  return narrowestFirst(rules, (range) => range.prefix > network.prefix && contains(network, range))
}

function narrowestFirst(rules: readonly IpRule[], fits: (range: Network) => boolean): IpRule[] {
  return rules
    .flatMap((rule) => {
      const range = networkOf(rule)
      return range && fits(range) ? [{ rule, prefix: range.prefix }] : []
    })
    .sort((a, b) => b.prefix - a.prefix)
    .map(({ rule }) => rule)
}

function noMatch(text: string, where: string, ranges: readonly IpRule[]): AstraError {
  const [narrowest] = ranges
  const inside = narrowest ? ` It lies inside ${addressOf(narrowest)}.` : ''
  const lines = ranges.map((rule) => {
    const tag = tagOf(rule.note)
    const feed = tag ? `; the next sync of [${tag}] would put it back` : ''
    return `Rule ${rule.id} (${rule.type ?? 'no type'}) covers all of ${addressOf(rule)}${feed}.`
  })
  const blocking = new Set(ranges.flatMap((rule) => (rule.type === 'block' && rule.site ? rule.site.id : [])))
  const next =
    blocking.size > 0
      ? advice`Nothing was changed. Name the range, or let this address alone through: ${astra('ip-rules add', text, { type: 'trust', site: [...blocking] })}`
      : advice`Nothing was changed. See: ${astra('ip-rules list')}`
  return new AstraError('not_found', `No rule on ${where} matches "${text}" exactly.${inside}`, {
    hint: [...lines, next],
  })
}
