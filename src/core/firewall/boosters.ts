import type { Booster, BoosterFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import { collectAll, createListing } from '../../api/listing'
import type { RuleType } from '../../api/vocabulary'
import { advice, astra } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { invalid, unlessCode } from '../../base/errors'
import { newestFirst } from '../../base/time'
import { parseChoice } from '../../base/validate'
import type { Context } from '../context'
import { findEach, fold, looksLikeId, type RecordKind } from '../find'
import { siteName } from '../names'
import { buildRule, completeLogic, describeRule, withOneSlash, type ConditionKind } from './booster-logic'
import { matchesOrdinaryVisit, withHealth, type CheckedBooster } from './booster-match'
import { parseCountry } from './countries'
import { readSites, type Fleet } from './fleet'
import type { HoldCheck } from './ip/held'
import { parseNetwork, type Network } from './ip/network'
import { refuseHeld } from './ip/rules'

export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'TRACE']
const MAX_NAME = 80

export function boosterName(booster: Pick<Booster, 'id' | 'name'>): string {
  return booster.name || `booster ${booster.id}`
}

/** Sorts boosters as the plugin does: lowest priority first, then newest first. */
export function inPluginOrder(a: Booster, b: Booster): number {
  return (a.priority ?? 0) - (b.priority ?? 0) || newestFirst(a, b)
}

/** Lists a site's boosters in the order that the plugin tries them. */
export async function loadBoosters(ctx: Context, site: Site): Promise<CheckedBooster[]> {
  return checkBoosters(ctx, site, await collectAll(ctx.api.boosters.list(site.id), `boosters of ${siteName(site)}`))
}

/** Like `loadBoosters`, for boosters that have already been listed. */
export async function checkBoosters(ctx: Context, site: Site, listed: readonly Booster[]): Promise<CheckedBooster[]> {
  const boosters = await mapInParallel(listed, (booster) => loadMissingFields(ctx, booster))
  return boosters
    .filter((booster) => (booster.site?.id ?? site.id) === site.id)
    .map(withHealth)
    .sort(inPluginOrder)
}

/** Fetches a booster by id if the list omitted its site or condition. Without a condition it would look skipped. */
async function loadMissingFields(ctx: Context, booster: Booster): Promise<Booster> {
  if (booster.site && booster.jsonLogicFormat.rule !== null) return booster
  return (await unlessCode(ctx.api.boosters.view(booster.id), 'no_route', 'not_found')) ?? booster
}

/** Whether the booster is on and has no fault. */
export function isWorking(booster: CheckedBooster): boolean {
  return booster.status === true && booster.fault === null
}

/** Returns a warning if the booster may match ordinary visitors, which needs consent. `where` names its site. */
export function warnIfTooBroad(booster: CheckedBooster, where: string): string[] {
  const isBroad = matchesOrdinaryVisit(booster)
  if (isBroad === false) return []
  const effect =
    booster.action === 'trust'
      ? `Anyone could get past the later boosters and the attack checks of ${where}.`
      : `It would block ordinary visitors from ${where}.`
  return [
    `"${boosterName(booster)}" ${isBroad ? 'matches' : 'may match'} a browser that opens the home page, from any address and country. ${effect}`,
  ]
}

function boosterKind(own: CheckedBooster[]): RecordKind<CheckedBooster> {
  return {
    noun: 'booster',
    list: () => createListing(own),
    names: (row) => (row.deletedAt ? [] : [row.name]),
    label: boosterName,
  }
}

/**
 * Returns a function that finds the named boosters on a site. A site may lack some of them, unless `everywhere` is set.
 * A name that no site has is an error, which is thrown before anything is changed.
 */
export async function findBoosters(
  ctx: Context,
  { sites, only }: Fleet,
  typed: readonly string[],
  everywhere: boolean,
): Promise<(site: Site) => Promise<CheckedBooster[]>> {
  const { done, failed } = await readSites(ctx, sites, (site) => loadBoosters(ctx, site))
  const has = (boosters: CheckedBooster[], name: string): boolean =>
    boosters.some((row) => row.id === name.trim() || (!row.deletedAt && fold(row.name ?? '') === fold(name)))
  const all = done.flatMap(({ result }) => result)
  const missing = typed.filter((name) => name.trim() === '' || (failed.length === 0 && !has(all, name)))
  await findEach(boosterKind(all), missing)
  return async (site) => {
    const failure = failed.find(({ item }) => item === site)
    if (failure) throw failure.error
    const own = done.find(({ item }) => item === site)?.result ?? []
    const isNeeded = (name: string): boolean => only !== undefined || (everywhere && !looksLikeId(name.trim()))
    return findEach(
      boosterKind(own),
      typed.filter((name) => isNeeded(name) || has(own, name)),
    )
  }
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
  throw invalid(
    `A booster compares single addresses, and ${network.text} is a network.`,
    advice`Use ${astra('ip-rules add')}.`,
  )
}

export function parsePath(text: string): string {
  if (/^\/[^\s?#]*$/.test(text)) return text
  throw invalid(`"${text}" is not a path.`, 'Give the part after the domain, without a query, such as /wp-login.php.')
}

export function parseMethod(text: string): string {
  return parseChoice(text, METHODS, 'The method')
}

export function parseUserAgent(text: string): string {
  if (text.trim() !== '') return text
  throw invalid('An empty user agent would match every visitor.', 'Give a part of its text, such as sqlmap.')
}

/** Parses the typed conditions into the values that a rule stores. */
export function parseConditions(conditions: Conditions): Record<ConditionKind, string[]> {
  const { countries, addresses, paths, methods, userAgents } = conditions
  return {
    'ip.country': countries.map(parseCountry),
    'ip.address': addresses.map((address) => parseHost(address).text),
    'request.uriPath': paths.map(parsePath).map(withOneSlash),
    'request.method': methods.map(parseMethod),
    'request.userAgent': userAgents.map(parseUserAgent),
  }
}

/** Builds a rule from typed conditions. Held-back addresses are refused, as they are for an IP rule. */
export function buildCheckedRule(conditions: Conditions, action: RuleType, check: HoldCheck): unknown {
  refuseHeld(conditions.addresses.map(parseHost), action, check)
  const rule = buildRule(parseConditions(conditions))
  if (rule !== undefined) return rule
  throw invalid('A booster needs a condition.', 'Give a country, an address, a path, a method or a user agent.')
}

export interface WantedBooster {
  rule: unknown
  action: RuleType
  name?: string
  priority?: number
}

/** Builds a new booster's fields. By default the booster goes after the site's others and is named after its rule. */
export function draftBooster(
  others: readonly Booster[],
  { rule, action, name, priority }: WantedBooster,
): BoosterFields {
  const described = `${action === 'block' ? 'Block' : 'Trust'} when ${describeRule(rule)}`
  return {
    name: name?.trim() || (described.length > MAX_NAME ? `${described.slice(0, MAX_NAME - 1)}…` : described),
    action,
    status: true,
    priority: priority ?? others.reduce((most, other) => Math.max(most, other.priority ?? 0), 0) + 1,
    jsonLogicFormat: completeLogic({ rule }),
  }
}
