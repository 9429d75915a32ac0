import { collectAll } from '../../api/listing'
import type { IpRule, IpRuleFields } from '../../api/resources/ip-rules'
import type { Site } from '../../api/resources/sites'
import type { RuleType } from '../../api/vocabulary'
import { AstraError, invalid, orMissing } from '../../base/errors'
import { isOneOf } from '../../base/json'
import { wait } from '../../base/wait'
import type { RuleState } from '../../store/journal'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { siteName } from '../names'
import { isoSeconds, parseDay, parseDuration, timeOf } from '../time'
import { parseEntries } from './entry'
import type { HoldCheck } from './held'
import { contains, readNetwork, type Network } from './network'

const ATTEMPTS = 3
const SETTLE_MS = 50

export function networkOf(rule: Pick<IpRule, 'ipAddress'>): Network | undefined {
  const network = readNetwork(rule.ipAddress?.trim() ?? '')
  return typeof network === 'string' ? undefined : network
}

export function isExpired(rule: Pick<IpRule, 'expiresAt'>, now: number): boolean {
  return (timeOf(rule.expiresAt) ?? Infinity) <= now
}

/** `7d`, a day, a time with its zone, or `never` (null). */
export function parseExpiry(text: string, now: number): string | null {
  if (text.trim().toLowerCase() === 'never') return null
  if (!/^\d{4}-/.test(text)) return isoSeconds(now + parseDuration(text, 'The expiry'))
  const isZoned = /^.{10}T[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(text) && parseDay(text.slice(0, 10)) !== null
  const time = isZoned ? timeOf(text) : parseDay(text)
  if (time !== null && time > now) return isoSeconds(time)
  throw invalid(
    `The expiry "${text}" is ${time === null ? 'not a date' : 'in the past'}.`,
    'Give a duration such as 7d, a day such as 2030-01-31, or never.',
  )
}

/** Refuses a network that is held back. An import skips these instead, since feeds list them on purpose. */
export function refuseHeld(networks: readonly Network[], type: RuleType, check: HoldCheck): void {
  for (const network of networks) {
    const reason = check(network, type)
    if (reason)
      throw invalid(
        `${network.text} is held back: it ${reason.startsWith('wider') ? 'is ' : ''}${reason}.`,
        `If you are sure, pass --allow-held ${network.text}`,
      )
  }
}

/** All of a site's rules. Only those that say they are the site's: the server may have ignored the filter. */
export async function rulesOf(ctx: Context, site: Site, type?: RuleType): Promise<IpRule[]> {
  const rules = await collectAll(ctx.api.ipRules.list({ site: site.id, type }), `IP rules of ${siteName(site)}`)
  return rules.filter((rule) => rule.site?.id === site.id && (type === undefined || rule.type === type))
}

/** The tag of the sync that owns a rule with this note. */
export function tagOf(note: string | null | undefined): string | undefined {
  return /^\[([^\]]+)\]/.exec(note ?? '')?.[1]
}

/** A rule's address in canonical form, or as it stands when it cannot be read. */
export function addressOf(rule: Pick<IpRule, 'ipAddress'>): string {
  return networkOf(rule)?.text ?? rule.ipAddress ?? ''
}

/** Whether the rule has these values. A field that is left out may be anything. */
export function shows(rule: IpRule, { type, ipAddress, note, expiresAt }: Partial<RuleState>): boolean {
  return (
    (type === undefined || rule.type === type) &&
    (ipAddress === undefined || addressOf(rule) === addressOf({ ipAddress })) &&
    (note === undefined || (rule.note ?? '').trim() === (note ?? '').trim()) &&
    (expiresAt === undefined || timeOf(rule.expiresAt) === timeOf(expiresAt))
  )
}

export function stateOf({ type, ipAddress, note, expiresAt }: Partial<RuleState>): RuleState {
  return { type: type ?? null, ipAddress: ipAddress ?? null, note: note ?? null, expiresAt: expiresAt ?? null }
}

/** A site's rules for exactly this network, expired ones too. */
export async function rulesAt(ctx: Context, site: Site, { type, ipAddress }: IpRuleFields): Promise<IpRule[]> {
  const rules = await collectAll(ctx.api.ipRules.list({ site: site.id, type, ipAddress }), 'IP rules')
  return rules.filter((rule) => rule.site?.id === site.id && shows(rule, { type, ipAddress }))
}

/** `writeAndConfirm`, with the write sent again once a read has shown that it did not arrive. */
async function writeUntilConfirmed<T>(ctx: Context, steps: Parameters<typeof writeAndConfirm<T>>[0]): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    let wasRead = false
    const read = async (): Promise<T> => {
      // A server that has failed to answer may still be at work on the write.
      await wait(SETTLE_MS * 2 ** attempt, ctx.signal)
      const record = await steps.read()
      wasRead = true
      return record
    }
    try {
      return await writeAndConfirm({ ...steps, read })
    } catch (error) {
      if (!(wasRead && error instanceof AstraError && error.mayHaveArrived) || attempt >= ATTEMPTS) throw error
    }
  }
}

export async function createRule(ctx: Context, site: Site, fields: IpRuleFields): Promise<IpRule | undefined> {
  const isIt = (rule: IpRule | undefined): boolean =>
    rule?.site?.id === site.id && shows(rule, fields) && !isExpired(rule, ctx.now())
  const copies = async (): Promise<IpRule[]> => (await rulesAt(ctx, site, fields)).filter(isIt)
  let sent = 0
  const rule = await writeUntilConfirmed(ctx, {
    write: () => (sent++, ctx.api.ipRules.create(site, fields)),
    read: async () => (await copies())[0],
    shows: isIt,
    describe: () => `${siteName(site)} has no such rule for ${fields.ipAddress}`,
  })
  if (sent === 1 || !rule) return rule
  // A write that timed out can land after we looked for it, and so stand beside its repeat.
  try {
    for (const copy of await copies())
      if (copy.id !== rule.id && shows(copy, stateOf(rule))) await removeRule(ctx, copy)
  } catch (error) {
    if (!(error instanceof AstraError)) throw error
  }
  return rule
}

export function updateRule(ctx: Context, rule: IpRule, fields: Partial<IpRuleFields>): Promise<IpRule> {
  const { ipRules } = ctx.api
  return writeUntilConfirmed(ctx, {
    write: () => ipRules.update(rule.id, fields),
    read: () => ipRules.view(rule.id),
    shows: (read) => shows(read, fields),
    describe: () => `rule ${rule.id} does not show it`,
  })
}

/** A change of type must pass the same guard as a new rule of that type. */
export function checkUpdate(rule: IpRule, fields: Partial<IpRuleFields>, check: HoldCheck): void {
  const type = fields.type ?? rule.type
  const network = networkOf(rule)
  if (fields.type !== undefined && fields.type !== rule.type && network && isOneOf(['block', 'trust'], type))
    refuseHeld([network], type, check)
}

export async function removeRule(ctx: Context, rule: IpRule): Promise<void> {
  const { ipRules } = ctx.api
  await writeUntilConfirmed<IpRule | null>(ctx, {
    // A rule that is not found is as good as removed: someone else was first.
    write: () => orMissing(ipRules.delete(rule.id)).then(() => null),
    read: async () => (await orMissing(ipRules.view(rule.id))) ?? null,
    shows: (left) => left === null,
    describe: () => `rule ${rule.id} is still there`,
  })
}

/** The rules that are exactly these addresses or ids. A rule for a range is not its members'. */
export function matchRules(rules: readonly IpRule[], typed: readonly string[], where: string): IpRule[] {
  const byId = new Map(rules.map((rule) => [rule.id, rule]))
  const byAddress = groupBy(rules, addressOf)
  const matches = typed.flatMap((text) => {
    const exact = byId.get(text) ?? byAddress.get(text || '?')
    if (exact) return exact
    if (!/[.:]/.test(text)) throw noMatch(text, where, [])
    return parseEntries([text]).flatMap((network) => {
      const found = byAddress.get(network.text)
      if (found) return found
      throw noMatch(network.text, where, rulesContaining(rules, network))
    })
  })
  return [...new Set(matches)]
}

/** Narrowest first. */
export function rulesContaining(rules: readonly IpRule[], network: Network): IpRule[] {
  return rules
    .flatMap((rule) => {
      const range = networkOf(rule)
      return range && contains(range, network) ? [{ rule, prefix: range.prefix }] : []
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
  const blocking = new Set(ranges.flatMap((rule) => (rule.type === 'block' ? `--site ${rule.site?.id}` : [])))
  const next =
    blocking.size > 0
      ? `Nothing was changed. Name the range, or let this address alone through: astra ip-rules add ${text} --type trust ${[...blocking].join(' ')}`
      : 'Nothing was changed. See: astra ip-rules list'
  return new AstraError('not_found', `No rule on ${where} matches "${text}" exactly.${inside}`, {
    hint: [...lines, next],
  })
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}
