// What a person should know about a change: a rule can be stored and still block nobody.
import type { IpRule } from '../../api/resources/ip-rules'
import { AstraError, hasCode } from '../../base/errors'
import { mapInParallel } from '../../base/parallel'
import type { Context } from '../context'
import { siteName } from '../names'
import { protectionStatus } from '../protection'
import { plural, shellQuote } from '../text'
import { containerAmong } from './network'
import type { Misfit, Plan, Scope, Wanted } from './plan'
import { addressOf, groupBy, isExpired, networkOf, shows, tagOf, unplacedWarning } from './rules'

/** Why no block works on this site at present. */
async function siteObstacles(ctx: Context, site: Scope['site']): Promise<string[]> {
  const name = siteName(site)
  const flag = `--site ${shellQuote(site.domain ?? site.id)}`
  const obstacles: string[] = []
  try {
    const { protection } = await protectionStatus(ctx, site)
    if (protection === 'off' || protection === 'monitoring')
      obstacles.push(
        `${name} ${protection === 'off' ? 'has protection off' : 'is only monitoring'}, so blocks have no effect. To change that: astra protection set blocking ${flag}`,
      )
  } catch (error) {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted')) throw error
    obstacles.push(`Could not tell whether ${name} is blocking. ${error.message}`)
  }
  if (site.state !== null && site.state !== 'connected')
    obstacles.push(`${name} is ${site.state}, so changes may not reach its plugin. See: astra sites view ${flag}`)
  else if (site.gkSync === false)
    obstacles.push(`${name} is out of sync with its plugin, so blocks may have no effect until a sync succeeds.`)
  return obstacles
}

function trustedAnyway({ site, rules, blocks }: Scope, plan: Plan, now: number): string[] {
  const leaving = new Set(
    [...plan.remove, ...plan.update.filter(({ fields }) => fields.type)].map(({ rule }) => rule.id),
  )
  const staying = rules.filter((rule) => !leaving.has(rule.id) && !isExpired(rule, now))
  const coming = plan.add.filter((step) => step.site.id === site.id && step.fields.type === 'trust')
  const trusted = [...staying.filter((rule) => rule.type === 'trust'), ...coming.map((step) => step.fields)]
  const trustFor = containerAmong(trusted.flatMap((rule) => networkOf(rule) ?? []))
  const [first, ...others] = blocks.filter((network) => trustFor(network))
  if (!first) return []
  const more = others.length > 0 ? ` The same goes for ${plural(others.length, 'other network')}.` : ''
  return [
    `Blocking ${first.text} has no effect on ${siteName(site)}: the trust rule for ${trustFor(first)?.text} wins.${more}`,
  ]
}

const MISFITS: Record<Misfit, string> = {
  fed: 'belongs to a feed, and goes when the feed drops it',
  ends_sooner: 'expires much sooner than was asked',
  never_ends: 'never expires, and is left so',
  repeated: 'repeats another rule of this sync',
}

function misfitWarnings({ misfits }: Plan): string[] {
  return [...groupBy(misfits, ({ because }) => because).values()].flatMap(([first, ...others]) => {
    if (!first) return []
    const { site, rule, because } = first
    const more = others.length > 0 ? ` The same goes for ${plural(others.length, 'other rule')}.` : ''
    return `Rule ${rule.id} for ${addressOf(rule)} on ${siteName(site)} ${MISFITS[because]}.${more}`
  })
}

/** Where a plan falls short of what was meant: above all, why its blocks will not work. */
export async function planWarnings(ctx: Context, plan: Plan): Promise<string[]> {
  const blocking = plan.scopes.filter(({ blocks }) => blocks.length > 0)
  const idle = await mapInParallel(blocking, async (scope) => [
    ...(await siteObstacles(ctx, scope.site)),
    ...trustedAnyway(scope, plan, ctx.now()),
  ])
  const unplaced = plan.scopes.flatMap((scope) => unplacedWarning(scope.site, scope.unplaced))
  return [...idle.flat(), ...unplaced, ...misfitWarnings(plan)]
}

/** For rules that are about to be removed by hand. */
export function feedWarnings(rules: readonly IpRule[]): string[] {
  const fed = groupBy(rules, (rule) => tagOf(rule.note) ?? '')
  fed.delete('')
  return [...fed].map(([tag, [first, ...others]]) => {
    const [what, it] =
      first && others.length === 0 ? [addressOf(first), 'it'] : [plural(others.length + 1, 'rule'), 'them']
    return `${what} came from the feed [${tag}], whose next sync would put ${it} back. To stop that, add ${it} to neverBlock.`
  })
}

export function stillBlockedWarnings(plan: Plan, now: number): string[] {
  return plan.scopes.flatMap((scope) => stillBlocked(scope, plan, now))
}

/** For a change made by hand: what a feed will do about it, and what stays blocked all the same. */
export function handChangeWarnings(plan: Plan, now: number): string[] {
  const returning = feedWarnings(plan.remove.map(({ rule }) => rule))
  const disowned = plan.update.flatMap(({ rule, fields }) => {
    const tag = tagOf(rule.note)
    const leaves = (fields.note !== undefined && tagOf(fields.note) !== tag) || (fields.type ?? rule.type) !== rule.type
    return tag && leaves
      ? [`Rule ${rule.id} leaves the feed [${tag}], whose next sync would add ${addressOf(rule)} again.`]
      : []
  })
  return [...returning, ...disowned.slice(0, 3), ...stillBlockedWarnings(plan, now)]
}

function stillBlocked({ site, rules }: Scope, plan: Plan, now: number): string[] {
  const lifted = plan.remove.filter((step) => step.site.id === site.id && step.rule.type === 'block')
  if (lifted.length === 0) return []
  const leaving = new Set(lifted.map(({ rule }) => rule.id))
  const staying = rules.filter((rule) => rule.type === 'block' && !leaving.has(rule.id) && !isExpired(rule, now))
  const blockFor = containerAmong(staying.flatMap((rule) => networkOf(rule) ?? []))
  const [first, ...others] = lifted.flatMap(({ rule }) => networkOf(rule) ?? []).filter((network) => blockFor(network))
  if (!first) return []
  const more = others.length > 0 ? ` So do ${plural(others.length, 'other')}, by rules that remain.` : ''
  return [`${first.text} stays blocked on ${siteName(site)} by the rule for ${blockFor(first)?.text}.${more}`]
}

/** An address that has a rule is left as it is, though that rule may not last as long as the one that was asked for. */
export function alreadyThere(plan: Plan, wanted: Wanted, now: number): string[] {
  const asked = new Set(wanted.networks.map(({ text }) => text))
  const warnings = plan.scopes.flatMap(({ site, rules }) =>
    rules
      .filter((rule) => rule.type === wanted.type && !isExpired(rule, now) && asked.has(addressOf(rule)))
      .filter((rule) => tagOf(rule.note) ?? !shows(rule, { note: wanted.note, expiresAt: wanted.expiresAt ?? null }))
      .map((rule) => {
        const tag = tagOf(rule.note)
        const term = tag
          ? `belongs to the feed [${tag}]`
          : rule.expiresAt
            ? `expires at ${rule.expiresAt}`
            : 'never expires'
        return `${addressOf(rule)} already has a rule on ${siteName(site)}, which ${term}. To change it: astra ip-rules update ${rule.id} --site ${shellQuote(site.domain ?? site.id)}`
      }),
  )
  return warnings.slice(0, 3)
}
