import { collectAll } from '../../api/listing'
import type { IpRule, IpRuleFields } from '../../api/resources/ip-rules'
import type { Site } from '../../api/resources/sites'
import type { RuleType } from '../../api/vocabulary'
import { AstraError, hasCode, invalid } from '../../base/errors'
import { isOneOf } from '../../base/json'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { orMissing } from '../lookup'
import { siteName } from '../names'
import { isoSeconds, parseDay, parseDuration, timeOf } from '../time'
import type { HoldCheck } from './held'
import { parseNetwork, readNetwork, type Network } from './network'

export function networkOf(rule: IpRule): Network | undefined {
  const network = readNetwork(rule.ipAddress?.trim() ?? '')
  return typeof network === 'string' ? undefined : network
}

export function isExpired(rule: IpRule, now: number): boolean {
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

function sameTime(a: string | null | undefined, b: string | null | undefined): boolean {
  return timeOf(a) === timeOf(b)
}

function shows(rule: IpRule, fields: Partial<IpRuleFields>): boolean {
  return (
    (fields.type === undefined || rule.type === fields.type) &&
    (fields.ipAddress === undefined || networkOf(rule)?.text === fields.ipAddress) &&
    (fields.note === undefined || (rule.note ?? '') === (fields.note ?? '')) &&
    (fields.expiresAt === undefined || sameTime(rule.expiresAt, fields.expiresAt))
  )
}

export async function createRule(ctx: Context, site: Site, fields: IpRuleFields): Promise<IpRule | undefined> {
  const { ipRules } = ctx.api
  const isIt = (rule: IpRule | undefined): boolean =>
    rule?.site?.id === site.id && shows(rule, fields) && !isExpired(rule, ctx.now())
  return writeAndConfirm({
    write: () => ipRules.create(site, fields),
    read: async () =>
      (
        await collectAll(ipRules.list({ site: site.id, type: fields.type, ipAddress: fields.ipAddress }), 'IP rules')
      ).find(isIt),
    shows: isIt,
    describe: () => `${siteName(site)} has no such rule for ${fields.ipAddress}`,
  })
}

export function updateRule(ctx: Context, rule: IpRule, fields: Partial<IpRuleFields>): Promise<IpRule> {
  const { ipRules } = ctx.api
  return writeAndConfirm({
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
  try {
    await ipRules.delete(rule.id)
  } catch (error) {
    // Someone else removed it first, or our request arrived although its answer did not.
    if (hasCode(error, 'not_found')) return
    const gone =
      error instanceof AstraError &&
      error.mayHaveArrived &&
      (await orMissing(ipRules.view(rule.id)).then(
        (left) => !left,
        () => false,
      ))
    if (!gone) throw error
  }
}

/** The rules that are exactly these addresses or ids. A rule for a range is not its members'. */
export function matchRules(rules: readonly IpRule[], typed: readonly string[], where: string): IpRule[] {
  const byKey = new Map<string, IpRule[]>()
  for (const rule of rules) {
    for (const key of new Set([rule.id, networkOf(rule)?.text ?? rule.id]))
      byKey.set(key, [...(byKey.get(key) ?? []), rule])
  }
  const matches = typed.flatMap((text) => {
    const found = byKey.get(text) ?? (/[.:]/.test(text) ? byKey.get(parseNetwork(text).text) : undefined)
    if (found) return found
    throw new AstraError('not_found', `No rule on ${where} matches "${text}" exactly.`, {
      hint: 'Nothing was changed. See: astra ip-rules list',
    })
  })
  return [...new Set(matches)]
}
