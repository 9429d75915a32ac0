import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import type { RuleType } from '../../../api/vocabulary'
import { advice, option } from '../../../base/advice'
import { invalid } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { naturally, plural, withCommas } from '../../../base/text'
import { isoSeconds, timeOf } from '../../../base/time'
import type { Context } from '../../context'
import { siteName } from '../../names'
import type { HoldCheck } from './held'
import type { ListEntry } from './parse-list'
import { emptyPlan, requireRuleFields, screen, sitesNamedIn, snapshotSites, type Plan, type SiteSnapshot } from './plan'
import { addressOf, endOf, isExpired, networkOf, noteFor, tagOf } from './rules'

export interface SyncOptions {
  type: RuleType
  /** Null manages every rule of the type. */
  tag: string | null
  note?: string | undefined
  lifetimeMs?: number | undefined
  /** The sites' rules, where they have been read already. */
  snapshots?: SiteSnapshot[]
}

export interface SyncPlan extends Plan {
  /** Entries whose own columns name another type or site. A sync never reaches outside its own. */
  outside: number
  /** The sites that would lose more than half of the sync's rules. */
  drained: { site: Site; removed: number; owned: number }[]
}

export function parseTag(text: string): string {
  if (/^[^\s[\]]([^[\]\p{Cc}]{0,62}[^\s[\]])?$/u.test(text)) return text
  throw invalid(`"${text}" cannot be a tag.`, 'Use up to 64 characters without square brackets, such as spamhaus-drop.')
}

function byId(a: IpRule, b: IpRule): number {
  return naturally(a.id, b.id)
}

/** Makes the tag's own rules match the entries. No other rule counts as present, and no other is touched. */
export async function planSync(
  ctx: Context,
  sites: readonly Site[],
  entries: readonly ListEntry[],
  { type, tag, note, lifetimeMs, snapshots: given }: SyncOptions,
  check: HoldCheck,
): Promise<SyncPlan> {
  const named = await sitesNamedIn(ctx, entries)
  const isFor = (entry: ListEntry, site: Site): boolean => !entry.site || named.get(entry.site)?.id === site.id
  const inside = entries.filter((entry) => (entry.type ?? type) === type && sites.some((site) => isFor(entry, site)))
  const [allowed, held] = screen(inside, type, check)
  const snapshots = given ?? (await snapshotSites(ctx, sites, { forRemoval: true }))
  if (tag !== null) await requireRuleFields(ctx, snapshots, 'note')
  const plan: SyncPlan = { ...emptyPlan(), held, snapshots, outside: entries.length - inside.length, drained: [] }
  const now = ctx.now()
  const renewed = lifetimeMs === undefined ? undefined : isoSeconds(now + lifetimeMs)
  const isOwn = (rule: IpRule): boolean => tag === null || tagOf(rule.note) === tag

  for (const { site, rules, blocks } of snapshots) {
    const ofType = rules.filter((rule) => rule.type === type && networkOf(rule))
    const byAddress = groupBy(ofType, addressOf)
    const wanted = new Set<string>()
    for (const entry of allowed) {
      const ipAddress = entry.network.text
      if (!isFor(entry, site) || wanted.has(ipAddress)) continue
      wanted.add(ipAddress)
      if (type === 'block') blocks.push(entry.network)
      const expiresAt = entry.expiresAt ?? renewed
      const there = byAddress.get(ipAddress) ?? []
      // Two machines that sync at once must agree on which copy stays.
      const [own, ...copies] = there.filter(isOwn).sort((a, b) => endOf(b) - endOf(a) || byId(a, b))
      const dueBefore = timeOf(entry.expiresAt) ?? now + (lifetimeMs ?? 0) / 2
      if (!own || isExpired(own, now)) {
        const fields = { type, ipAddress, note: noteFor(tag, entry.note ?? note), expiresAt }
        plan.add.push({ action: 'add', site, fields, revives: own, twin: there.find((rule) => !isExpired(rule, now)) })
      } else if (endOf(own) < dueBefore) plan.update.push({ action: 'update', site, rule: own, fields: { expiresAt } })
      else plan.unchanged++
      if (own && expiresAt && endOf(own) === Infinity) plan.misfits.push({ site, rule: own, because: 'never_ends' })
      // Without a tag, a second rule may be someone's, with a note of its own.
      for (const rule of copies) if (tag && !isExpired(rule, now)) plan.remove.push({ action: 'remove', site, rule })
    }

    const owned = ofType.filter((rule) => isOwn(rule) && !isExpired(rule, now))
    const dropped = owned.filter((rule) => !wanted.has(addressOf(rule)))
    for (const rule of dropped) plan.remove.push({ action: 'remove', site, rule })
    // Copies count once, or they would hide a feed that was cut short.
    const [removed, had] = [new Set(dropped.map(addressOf)).size, new Set(owned.map(addressOf)).size]
    if (removed * 2 > had) plan.drained.push({ site, removed, owned: had })
  }
  return plan
}

/** A feed that was cut short looks just like one that has shrunk. */
export function massRemovalOf({ drained }: SyncPlan): ReturnType<typeof invalid> | undefined {
  if (drained.length === 0) return undefined
  const losses = drained.map(
    ({ site, removed, owned }) => `${withCommas(removed)} of its ${plural(owned, 'rule')} on ${siteName(site)}`,
  )
  return invalid(`This sync would remove ${losses.join(', and ')}.`, [
    advice`Nothing was changed. Check that the sources are whole; ${option('dryRun')} shows the plan.`,
    advice`If it is meant, pass ${option('allowMassRemoval')}.`,
  ])
}
