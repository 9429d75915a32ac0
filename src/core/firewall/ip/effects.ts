// Warnings about the effect of a change to IP rules. For example, a rule can be stored and still block nobody.
import type { IpRule, IpRuleFields } from '../../../api/firewall/rules'
import type { RuleType } from '../../../api/vocabulary'
import { advice, astra, type Message, type StepOptions } from '../../../base/advice'
import { mapInParallel } from '../../../base/async'
import { throwIfFatal } from '../../../base/errors'
import { distinctBy, groupBy } from '../../../base/json'
import { humaniseCode, plural } from '../../../base/text'
import type { Site } from '../../../api/firewall/sites'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { mergeSiteMessages } from '../fleet'
import { lacksPlugin, warnOfMissingPlugins } from '../jobs'
import { protectionOf, type Protection } from '../protection'
import { indexContainingNetworks, type Network } from './network'
import type { Misfit, RulePlan, Removal, SiteSnapshot, WantedRules } from './plan'
import { addressOf, isExpired, parseRuleNetwork, ruleHasValues, parseNoteTag, warnOfRulesWithoutSite } from './rules'
import { readWhitelist, warnOfUnclearWhitelist, type Whitelist } from './verdict'

/** Reads the two site settings that can make a block ineffective: the protection mode and Astra's whitelist. */
export async function loadBlockingSettings(
  ctx: Context,
  site: Site,
): Promise<{ protection: Protection | null; whitelist: Whitelist }> {
  const settings = await ctx.api.sites.settings(site.id)
  return { protection: protectionOf(settings), whitelist: readWhitelist(settings.astraWhitelist) }
}

/** Runs a read that is needed only for warnings. A failure becomes a warning, so that it does not stop the change. */
export async function warnOnFailure<T extends Message>(
  what: string,
  warnings: () => Promise<T[]>,
): Promise<(T | string)[]> {
  try {
    return await warnings()
  } catch (error) {
    throwIfFatal(error)
    return [`Could not tell ${what}. ${error.message}`]
  }
}

/** Returns a warning if the site's plugin may not have the same rules as the service. */
export function warnIfPluginStale(site: Site): Message[] {
  const name = siteName(site)
  if (lacksPlugin(site)) return warnOfMissingPlugins([site])
  if (site.state === 'disconnected')
    return [
      advice`${name} is ${humaniseCode(String(site.state))}, so changes may not reach its plugin. See: ${astra('sites view', onSite(site))}`,
    ]
  return site.gkSync === false
    ? [`${name} is out of sync with its plugin, so blocks may have no effect until a sync succeeds.`]
    : []
}

function onSite(site: Site): StepOptions {
  return { site: site.domain ?? site.id }
}

function describeOthers({ length }: readonly unknown[], noun: string): string {
  return length > 0 ? ` The same goes for ${plural(length, `other ${noun}`)}.` : ''
}

type Rule = Pick<IpRule, 'type' | 'ipAddress'> & Pick<IpRuleFields, 'expiresAt'>

/** Returns a function that finds an unexpired rule of this type that contains a whole network. */
function indexRules(rules: readonly Rule[], type: RuleType, now: number): (network: Network) => Network | undefined {
  const inForce = rules.filter((rule) => rule.type === type && !isExpired(rule, now))
  return indexContainingNetworks(inForce.flatMap((rule) => parseRuleNetwork(rule) ?? []))
}

/**
 * Warns about wanted networks that the plugin decides differently in an earlier step. The plugin applies trust rules
 * and the whitelist first, and then block rules.
 */
export function warnIfOverruled(
  site: Site,
  wanted: Partial<Record<RuleType, readonly Network[]>>,
  { rules, whitelist }: { rules: readonly Rule[]; whitelist: Whitelist },
  now: number,
): string[] {
  const { block = [], trust = [] } = wanted
  const trustFor = indexRules(rules, 'trust', now)
  const entryFor = indexContainingNetworks(whitelist.networks)
  const loses = (
    verb: string,
    networks: readonly Network[],
    winner: string,
    winnerFor: (network: Network) => Network | undefined,
  ): string[] => {
    const [first, ...others] = distinctBy(networks.filter(winnerFor), ({ text }) => text)
    if (!first) return []
    return [
      `${verb} ${first.text} has no effect on ${siteName(site)}: ${winner} for ${winnerFor(first)?.text} wins.${describeOthers(others, 'network')}`,
    ]
  }
  const untrusted = trust.filter((network) => !trustFor(network) && !entryFor(network))
  return [
    ...loses('Blocking', block, 'the trust rule', trustFor),
    ...loses('Blocking', block, "Astra's whitelist entry", entryFor),
    ...(block.length > 0 ? warnOfUnclearWhitelist(siteName(site), whitelist) : []),
    ...(untrusted.length > 0 ? loses('Trusting', untrusted, 'the block rule', indexRules(rules, 'block', now)) : []),
  ]
}

/** Returns a function that gives a site's rules as they will be after the plan is applied. */
function predictRules(plan: RulePlan): (snapshot: SiteSnapshot) => Rule[] {
  const removed = new Set(plan.remove.map(({ rule }) => rule.id))
  const updates = new Map(plan.update.map(({ rule, fields }) => [rule.id, fields]))
  const additions = groupBy(plan.add, ({ site }) => site.id)
  return ({ site, rules }) => [
    ...rules.filter(({ id }) => !removed.has(id)).map((rule) => ({ ...rule, ...updates.get(rule.id) })),
    ...(additions.get(site.id) ?? []).map(({ fields }) => fields),
  ]
}

/** Returns the reasons why the plan's blocks will have no effect on this site. */
async function findObstacles(ctx: Context, snapshot: SiteSnapshot, rules: readonly Rule[]): Promise<Message[]> {
  const { site, blocks } = snapshot
  const name = siteName(site)
  let whitelist = readWhitelist(null)
  const mode = await warnOnFailure(`whether ${name} is blocking`, async () => {
    const blocking = await loadBlockingSettings(ctx, site)
    whitelist = blocking.whitelist
    if (blocking.protection !== 'off' && blocking.protection !== 'monitoring') return []
    return [
      advice`${name} ${blocking.protection === 'off' ? 'has protection off' : 'is only monitoring'}, so blocks have no effect. To change that: ${astra('protection set', 'blocking', onSite(site))}`,
    ]
  })
  return [
    ...mode,
    ...warnIfPluginStale(site),
    ...warnIfOverruled(site, { block: blocks }, { rules, whitelist }, ctx.now()),
  ]
}

const MISFITS: Record<Misfit, string> = {
  fed: 'belongs to a feed, and will be removed when the feed drops it',
  ends_sooner: 'expires much sooner than was asked',
  never_ends: 'never expires, and was not changed',
}

function warnOfMisfits({ misfits }: RulePlan): string[] {
  return [...groupBy(misfits, ({ because }) => because).values()].flatMap(([first, ...others]) => {
    if (!first) return []
    const { site, rule, because } = first
    return `Rule ${rule.id} for ${addressOf(rule)} on ${siteName(site)} ${MISFITS[because]}.${describeOthers(others, 'rule')}`
  })
}

/**
 * Returns warnings for the ways in which a plan falls short of the user's intent, such as blocks that have no effect.
 */
export async function listRulePlanWarnings(ctx: Context, plan: RulePlan): Promise<Message[]> {
  const blocking = plan.snapshots.filter(({ site, blocks }) => blocks.length > 0 && !lacksPlugin(site))
  const after = predictRules(plan)
  const idle = await mapInParallel(blocking, async (snapshot) => ({
    site: snapshot.site,
    messages: await findObstacles(ctx, snapshot, after(snapshot)),
  }))
  const unplaced = plan.snapshots.flatMap((snapshot) => warnOfRulesWithoutSite(snapshot.site, snapshot.unplaced))
  return [
    ...warnOfMissingPlugins(plan.snapshots.map(({ site }) => site)),
    ...mergeSiteMessages(idle),
    ...unplaced,
    ...warnOfMisfits(plan),
  ]
}

/** Warns that the next sync of a feed will restore those of its rules that are being removed by hand. */
function warnOfFeedRules(rules: readonly IpRule[]): string[] {
  const fed = groupBy(rules, (rule) => parseNoteTag(rule.note) ?? '')
  fed.delete('')
  return [...fed].map(([tag, [first, ...others]]) => {
    const what = first && others.length === 0 ? addressOf(first) : plural(others.length + 1, 'rule')
    const it = others.length === 0 ? 'it' : 'them'
    return `${what} came from the feed [${tag}], whose next sync would put ${it} back. To stop that, add ${it} to neverBlock.`
  })
}

/**
 * Warns about a manual change that a feed will reverse, and about unblocked addresses that another rule still blocks.
 */
export async function warnOfManualChange(ctx: Context, plan: RulePlan, ownTag?: string): Promise<string[]> {
  const returning = ownTag ? [] : warnOfFeedRules(plan.remove.map(({ rule }) => rule))
  const disowned = plan.update.flatMap(({ rule, fields }) => {
    const tag = parseNoteTag(rule.note)
    const leaves =
      (fields.note !== undefined && parseNoteTag(fields.note) !== tag) || (fields.type ?? rule.type) !== rule.type
    return tag && leaves
      ? [`Rule ${rule.id} leaves the feed [${tag}], whose next sync would add ${addressOf(rule)} again.`]
      : []
  })
  const after = predictRules(plan)
  const removals = groupBy(plan.remove, ({ site }) => site.id)
  const blocked = await mapInParallel(plan.snapshots, (snapshot) =>
    warnIfStillBlocked(ctx, snapshot, removals.get(snapshot.site.id) ?? [], after(snapshot)),
  )
  return [...returning, ...disowned.slice(0, 3), ...blocked.flat()]
}

async function warnIfStillBlocked(
  ctx: Context,
  { site }: SiteSnapshot,
  removals: readonly Removal[],
  rules: readonly Rule[],
): Promise<string[]> {
  const lifted = removals.filter(({ rule }) => rule.type === 'block')
  if (lifted.length === 0) return []
  const trustFor = indexRules(rules, 'trust', ctx.now())
  const blockFor = indexRules(rules, 'block', ctx.now())
  const covered = lifted
    .flatMap(({ rule }) => parseRuleNetwork(rule) ?? [])
    .filter((one) => blockFor(one) && !trustFor(one))
  if (covered.length === 0) return []
  return warnOnFailure(
    `whether the rules that remain on ${siteName(site)} still block ${covered[0]?.text}`,
    async () => {
      const { protection, whitelist } = await loadBlockingSettings(ctx, site)
      const entryFor = indexContainingNetworks(whitelist.networks)
      const [first, ...others] = covered.filter((network) => !entryFor(network))
      if (!first) return []
      const state = protection === 'blocking' && whitelist.unclear === undefined ? 'stays blocked' : 'is still covered'
      return [
        `${first.text} ${state} on ${siteName(site)} by the rule for ${blockFor(first)?.text}.${describeOthers(others, 'network')}`,
      ]
    },
  )
}

/**
 * Warns about wanted addresses that already have a rule, when that rule belongs to a feed or has another note or
 * expiry. The existing rule is not changed.
 */
export function warnOfExistingRules(plan: RulePlan, wanted: WantedRules, now: number): Message[] {
  const feedOf = (rule: IpRule): string | undefined => (wanted.tag ? undefined : parseNoteTag(rule.note))
  const asked = new Set(wanted.networks.map(({ text }) => text))
  const warnings = plan.snapshots.flatMap(({ site, rules }) =>
    rules
      .filter((rule) => rule.type === wanted.type && !isExpired(rule, now) && asked.has(addressOf(rule)))
      .filter((rule) => !wanted.tag || parseNoteTag(rule.note) === wanted.tag)
      .filter(
        (rule) => feedOf(rule) ?? !ruleHasValues(rule, { note: wanted.note, expiresAt: wanted.expiresAt ?? null }),
      )
      .map((rule) => {
        const tag = feedOf(rule)
        const term = tag
          ? `belongs to the feed [${tag}]`
          : rule.expiresAt
            ? `expires at ${rule.expiresAt}`
            : 'never expires'
        return advice`${addressOf(rule)} already has a rule on ${siteName(site)}, which ${term}. To change it: ${astra('ip-rules update', rule.id, onSite(site))}`
      }),
  )
  return warnings.slice(0, 3)
}

/** Reports the new rules whose addresses a wider, unexpired rule of the same type already covers. */
export function describeCoveredAdditions(plan: RulePlan, type: RuleType, now: number): Message[] {
  const additions = groupBy(plan.add, ({ site }) => site.id)
  const bySite = plan.snapshots.map(({ site, rules }) => {
    const findContainer = indexRules(rules, type, now)
    const [first, ...others] = (additions.get(site.id) ?? []).flatMap(({ fields }) => {
      const network = parseRuleNetwork(fields)
      const container = network && findContainer(network)
      return container && container.text !== network.text ? { address: network.text, container } : []
    })
    if (!first) return { site, messages: [] }
    const covered = `${first.address} is already covered on ${siteName(site)} by the ${type} rule for ${first.container.text}.`
    return { site, messages: [covered + describeOthers(others, 'network')] }
  })
  return mergeSiteMessages(bySite)
}
