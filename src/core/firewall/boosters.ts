import { isDeepStrictEqual } from 'node:util'
import { collectAll, listingOf } from '../../api/listing'
import type { Booster, BoosterFields } from '../../api/resources/boosters'
import type { Site } from '../../api/resources/sites'
import type { RuleType } from '../../api/vocabulary'
import { invalid } from '../../base/errors'
import { createAndConfirm, writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { findEach } from '../find'
import type { HoldCheck } from '../ip/held'
import { parseNetwork, type Network } from '../ip/network'
import { refuseHeld } from '../ip/rules'
import { siteName } from '../names'
import { protectionOf } from '../protection'
import { removeAndConfirm } from '../records'
import { parseChoice } from '../validate'
import { buildRule, describeRule, holdsFor, inFixedOrder, type Visitor } from './booster-logic'
import { parseCountry } from './countries'

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'TRACE']
const MAX_NAME = 80

export function boosterName(booster: Booster): string {
  return booster.name || `booster ${booster.id}`
}

/** In the order that the firewall tries them. */
export async function boostersOf(ctx: Context, site: Site): Promise<Booster[]> {
  const boosters = await collectAll(ctx.api.boosters.list(site.id), `boosters of ${siteName(site)}`)
  return boosters.sort((a, b) => (a.priority ?? Number.MAX_VALUE) - (b.priority ?? Number.MAX_VALUE))
}

/** The boosters that are on and that the address does not rule out. `certain` ones match its every request. */
export function boostersThatMayApply(
  boosters: readonly Booster[],
  visitor: Visitor,
): { booster: Booster; certain: boolean }[] {
  return boosters.flatMap((booster) => {
    const holds = booster.status !== false && holdsFor(booster.jsonLogicFormat.rule, visitor)
    return holds === false ? [] : [{ booster, certain: holds === true }]
  })
}

/** Only boosters that say they are the site's: the server may have ignored the filter. */
export async function findBoosters(ctx: Context, site: Site, typed: readonly string[]): Promise<Booster[]> {
  const own = (await boostersOf(ctx, site)).filter((booster) => booster.site?.id === site.id)
  return findEach(
    { noun: 'booster', list: () => listingOf(own), names: (row) => [row.name], label: boosterName },
    typed,
  )
}

/** A booster's conditions, as they were typed. */
export interface Conditions {
  countries: readonly string[]
  addresses: readonly string[]
  paths: readonly string[]
  methods: readonly string[]
  userAgents: readonly string[]
}

export function parseHost(text: string): Network {
  const network = parseNetwork(text)
  if (network.first === network.last) return network
  throw invalid(`A booster compares single addresses, and ${network.text} is a network.`, 'Use astra ip-rules add.')
}

export function parsePath(text: string): string {
  if (/^\/[^\s?#]*$/.test(text)) return text
  throw invalid(`"${text}" is not a path.`, 'Give the part after the domain, without a query, such as /wp-login.php.')
}

export function parseMethod(text: string): string {
  return parseChoice(text, METHODS, 'The method')
}

function parseUserAgent(text: string): string {
  if (text.trim() !== '') return text
  throw invalid('An empty user agent would match every visitor.', 'Give a part of its text, such as sqlmap.')
}

/** The addresses pass the same guard as those of an IP rule. */
export function ruleFrom(conditions: Conditions, action: RuleType, check: HoldCheck): unknown {
  const { countries, addresses, paths, methods, userAgents } = conditions
  const hosts = addresses.map(parseHost)
  refuseHeld(hosts, action, check)
  const rule = buildRule({
    'ip.country': countries.map(parseCountry),
    'ip.address': hosts.map((host) => host.text),
    'request.uriPath': paths.map(parsePath),
    'request.method': methods.map(parseMethod),
    'request.userAgent': userAgents.map(parseUserAgent),
  })
  if (rule !== undefined) return rule
  throw invalid('A booster needs a condition.', 'Give a country, an address, a path, a method or a user agent.')
}

/** A new booster goes after the site's others, and is named for what it does, unless it says otherwise. */
export function draftBooster(
  others: readonly Booster[],
  { rule, action, name, priority }: { rule: unknown; action: RuleType; name?: string; priority?: number },
): BoosterFields {
  const described = `${action === 'block' ? 'Block' : 'Trust'} when ${describeRule(rule)}`
  return {
    name: name?.trim() || (described.length > MAX_NAME ? `${described.slice(0, MAX_NAME - 1)}…` : described),
    action,
    status: true,
    priority: priority ?? others.reduce((most, other) => Math.max(most, other.priority ?? 0), 0) + 1,
    jsonLogicFormat: { rule },
  }
}

/** Says so when a booster that blocks would block nothing. */
export function idleWarning(site: Site, action: RuleType): string | undefined {
  const protection = protectionOf(site.options)
  if (action === 'trust' || (protection !== 'off' && protection !== 'monitoring')) return undefined
  return `Nothing is blocked on ${siteName(site)} while its protection is ${protection}.`
}

export function doesTheSame(booster: Booster, fields: BoosterFields): boolean {
  const [theirs, ours] = [booster, fields].map(({ jsonLogicFormat }) => inFixedOrder(jsonLogicFormat.rule))
  return booster.action === fields.action && isDeepStrictEqual(theirs, ours)
}

export function addBooster(ctx: Context, site: Site, fields: BoosterFields): Promise<Booster> {
  return createAndConfirm({
    create: () => ctx.api.boosters.create(site, fields),
    list: () => boostersOf(ctx, site),
    isIt: (booster) => doesTheSame(booster, fields) && booster.status === fields.status,
    missing: `${siteName(site)} has no such booster`,
  })
}

export function switchBooster(ctx: Context, booster: Booster, status: boolean): Promise<Booster> {
  const { boosters } = ctx.api
  return writeAndConfirm({
    write: () => boosters.update(booster.id, { status }),
    read: () => boosters.view(booster.id),
    shows: (read) => read.status === status,
    describe: () => `${boosterName(booster)} is still ${status ? 'off' : 'on'}`,
  })
}

export function deleteBooster({ api }: Context, site: Site, { id }: Booster): Promise<void> {
  return removeAndConfirm(
    'booster',
    id,
    () => api.boosters.delete(id),
    () => api.boosters.list(site.id),
  )
}
