import type { IpRule, IpRuleFields } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import type { PagingOptions } from '../../../api/http/paging'
import { collectAll, type Listing } from '../../../api/listing'
import { suggestFieldCorrection, supply } from '../../../api/records/absent'
import type { RuleType } from '../../../api/vocabulary'
import { advice, astra, option, type Message } from '../../../base/advice'
import { AstraError, invalid } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import { plural } from '../../../base/text'
import { isoSeconds, parseDuration, parseMoment, parseTimestamp } from '../../../base/time'
import type { RuleState } from '../../../store/firewall/journal'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { parseEntries } from './entry'
import type { HoldCheck } from './held'
import { contains, readNetwork, type Network } from './network'

export function parseRuleNetwork(rule: Pick<IpRule, 'ipAddress'>): Network | undefined {
  const network = readNetwork(rule.ipAddress?.trim() ?? '')
  return typeof network === 'string' ? undefined : network
}

export function endOf({ expiresAt }: { expiresAt?: string | null | undefined }): number {
  return parseTimestamp(expiresAt) ?? Infinity
}

export function isExpired(rule: Pick<IpRuleFields, 'expiresAt'>, now: number): boolean {
  return endOf(rule) <= now
}

/** Parses an expiry: a duration such as `7d`, a day, a time with its zone, or `never`, which gives null. */
export function parseExpiry(text: string, now: number): string | null {
  if (text.trim().toLowerCase() === 'never') return null
  if (!/^\d{4}-/.test(text)) return isoSeconds(now + parseDuration(text, 'The expiry'))
  const time = parseMoment(text)
  if (time !== null && time > now) return isoSeconds(time)
  throw invalid(
    `The expiry "${text}" is ${time === null ? 'not a date' : 'in the past'}.`,
    'Give a duration such as 7d, a day such as 2030-01-31, or never.',
  )
}

/** Throws if a network is held back. An import skips held networks instead, because feeds list them on purpose. */
export function refuseHeld(networks: readonly Network[], type: RuleType, check: HoldCheck): void {
  for (const network of networks) {
    const reason = check(network, type)
    if (reason)
      throw invalid(
        `${network.text} is held back: it ${reason.startsWith('wider') ? 'is ' : ''}${reason}.`,
        advice`If you are sure, pass ${option('allowHeld', [network.text])}`,
      )
  }
}

export interface SiteRules {
  rules: IpRule[]
  /**
   * The number of rules that came without a site. They are left out, because the server may have ignored the filter.
   */
  unplaced: number
}

/** Collects a list of rules. If the list omits their sites, the sites are read from the individual rules. */
async function collectWithSites(ctx: Context, listing: Listing<IpRule>, what: string): Promise<IpRule[]> {
  return (await supply(ctx.api.client, await collectAll(listing, what), ['site'])).rows
}

/**
 * Reads a site's rules. `own` holds the ids of rules that are known to be the site's, even if they come without a site.
 */
export async function loadSiteRules(
  ctx: Context,
  site: Site,
  own: ReadonlySet<string | null> = new Set(),
  paging?: PagingOptions,
): Promise<SiteRules> {
  const listed = await collectWithSites(
    ctx,
    ctx.api.ipRules.list({ site: site.id }, { ...paging, unchecked: 'keep' }),
    `IP rules of ${siteName(site)}`,
  )
  const all = listed.map((rule) => (!rule.site && own.has(rule.id) ? { ...rule, site } : rule))
  await ctx.api.notifyOfBlankFields(all, 'expiresAt')
  return { rules: all.filter((rule) => rule.site?.id === site.id), unplaced: all.filter((rule) => !rule.site).length }
}

export function warnOfRulesWithoutSite(site: Site, unplaced: number): Message[] {
  const what = `${plural(unplaced, 'rule')} listed for ${siteName(site)} came without a site`
  return unplaced > 0
    ? [
        advice`${what}, and so did not count. If the server has another name for it: ${suggestFieldCorrection('ip-rules', 'site')}`,
      ]
    : []
}

/** Returns the tag at the start of a note, which names the feed that owns the rule. */
export function parseNoteTag(note: string | null | undefined): string | undefined {
  return /^\[([^\]]+)\]/.exec(note ?? '')?.[1]
}

/** Returns the note with the tag at its start, which makes a rule belong to that tag. */
export function addTagToNote(tag: string | null | undefined, note: string | undefined): string | undefined {
  return !tag || parseNoteTag(note) === tag ? note : `[${tag}] ${note ?? ''}`.trim()
}

/** Returns a rule's address in canonical form, or unchanged if the address is invalid. */
export function addressOf(rule: Pick<IpRule, 'ipAddress'>): string {
  return parseRuleNetwork(rule)?.text ?? rule.ipAddress ?? ''
}

/** Whether the rule has these values. A field that is left out is not compared. */
export function ruleHasValues(rule: IpRule, { type, ipAddress, note, expiresAt }: Partial<RuleState>): boolean {
  return (
    (type === undefined || rule.type === type) &&
    (ipAddress === undefined || addressOf(rule) === addressOf({ ipAddress })) &&
    (note === undefined || (rule.note ?? '').trim() === (note ?? '').trim()) &&
    (expiresAt === undefined || parseTimestamp(rule.expiresAt) === parseTimestamp(expiresAt))
  )
}

export function stateOf({ type, ipAddress, note, expiresAt }: Partial<RuleState>): RuleState {
  return { type: type ?? null, ipAddress: ipAddress ?? null, note: note ?? null, expiresAt: expiresAt ?? null }
}

/** Reads a site's rules for exactly this network and type, including expired rules. */
export async function loadRulesForNetwork(
  ctx: Context,
  site: Site,
  { type, ipAddress }: IpRuleFields,
): Promise<IpRule[]> {
  const rules = await collectWithSites(ctx, ctx.api.ipRules.list({ site: site.id, type, ipAddress }), 'IP rules')
  return rules.filter((rule) => rule.site?.id === site.id && ruleHasValues(rule, { type, ipAddress }))
}

/** Checks a change of type against the held-back networks, in the same way as a new rule of that type. */
export function checkUpdate(rule: IpRule, fields: Partial<IpRuleFields>, check: HoldCheck): void {
  const type = fields.type ?? rule.type
  const network = parseRuleNetwork(rule)
  if (fields.type !== undefined && fields.type !== rule.type && network && isOneOf(['block', 'trust'], type))
    refuseHeld([network], type, check)
}

/** Finds the rules that exactly match these addresses or ids. An address does not match a range that contains it. */
export function matchRules(rules: readonly IpRule[], typed: readonly string[], where: string): IpRule[] {
  const byId = new Map(rules.map((rule) => [rule.id, rule]))
  const byAddress = groupBy(rules, addressOf)
  const matches = typed.flatMap((text) => {
    const exact = byId.get(text) ?? byAddress.get(text || '?')
    if (exact) return requireOneType([exact].flat())
    if (!/[.:]/.test(text)) throw createNoMatchError(text, where, [])
    return parseEntries([text]).flatMap((network) => {
      const found = byAddress.get(network.text)
      if (found) return requireOneType(found)
      throw createNoMatchError(network.text, where, findRulesContaining(rules, network))
    })
  })
  return [...new Set(matches)]
}

/**
 * Throws if a site has both a block and a trust rule among the matches, so that lifting a block never removes a trust
 * rule.
 */
function requireOneType(found: IpRule[]): IpRule[] {
  const mixed = found.filter(({ site, type }) =>
    found.some((other) => other.site?.id === site?.id && other.type !== type),
  )
  if (!mixed[0]) return found
  throw new AstraError('ambiguous', `${addressOf(mixed[0])} has both a block rule and a trust rule.`, {
    hint: `Nothing was changed. Give the id of the one you mean: ${mixed.map(({ id, type }) => `${id} (${type})`).join(', ')}.`,
  })
}

/** Returns the rules that contain the whole network, narrowest first. */
export function findRulesContaining(rules: readonly IpRule[], network: Network): IpRule[] {
  return filterNarrowestFirst(rules, (range) => contains(range, network))
}

/** Returns the rules that cover only a part of the network, narrowest first. */
export function findRulesInside(rules: readonly IpRule[], network: Network): IpRule[] {
  return filterNarrowestFirst(rules, (range) => range.prefix > network.prefix && contains(network, range))
}

function filterNarrowestFirst(rules: readonly IpRule[], fits: (range: Network) => boolean): IpRule[] {
  return rules
    .flatMap((rule) => {
      const range = parseRuleNetwork(rule)
      return range && fits(range) ? [{ rule, prefix: range.prefix }] : []
    })
    .sort((a, b) => b.prefix - a.prefix)
    .map(({ rule }) => rule)
}

function createNoMatchError(text: string, where: string, ranges: readonly IpRule[]): AstraError {
  const [narrowest] = ranges
  const inside = narrowest ? ` It lies inside ${addressOf(narrowest)}.` : ''
  const lines = ranges.map((rule) => {
    const tag = parseNoteTag(rule.note)
    const feed = tag ? `; the next sync of [${tag}] would put it back` : ''
    return `Rule ${rule.id} (${rule.type ?? 'no type'}) covers all of ${addressOf(rule)}${feed}.`
  })
  const blocking = new Set(ranges.flatMap((rule) => (rule.type === 'block' && rule.site ? rule.site.id : [])))
  const next =
    blocking.size > 0
      ? advice`Nothing was changed. Name the range, or trust only this address: ${astra('ip-rules add', text, { type: 'trust', expires: '1d', site: blocking.size === 1 ? [...blocking] : 'SITE' })}`
      : advice`Nothing was changed. See: ${astra('ip-rules list')}`
  return new AstraError('not_found', `No rule on ${where} matches "${text}" exactly.${inside}`, {
    hint: [...lines, next],
  })
}
