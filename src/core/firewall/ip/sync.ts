import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import type { RuleType } from '../../../api/vocabulary'
import { advice, option } from '../../../base/advice'
import { invalid } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { compareNaturally, plural, withCommas } from '../../../base/text'
import { isoSeconds, MINUTE, parseTimestamp } from '../../../base/time'
import type { Context } from '../../context'
import { siteName } from '../../names'
import type { HoldCheck } from './held'
import type { ListEntry } from './parse-list'
import {
  emptyPlan,
  requireRuleFields,
  partitionHeldEntries,
  findSitesNamedIn,
  snapshotSites,
  type RulePlan,
  type SiteSnapshot,
} from './plan'
import { addressOf, endOf, isExpired, parseRuleNetwork, addTagToNote, parseNoteTag } from './rules'

/** How far the clock of the machine that made a rule may be ahead of this machine's clock. */
const CLOCK_SKEW = 10 * MINUTE

export interface FeedSyncOptions {
  type: RuleType
  /** The tag whose rules the sync owns. With null, the sync owns every rule of the type. */
  tag: string | null
  note?: string | undefined
  lifetimeMs?: number | undefined
  /** The sites' rules, if the caller has already read them. */
  snapshots?: SiteSnapshot[]
  /**
   * Makes the tag's rules match in every respect, as a firewall file requires. The tag then owns its rules of any type
   * and those with an invalid address. Notes are corrected, and an expiry is also shortened, added or removed.
   */
  isExact?: boolean
}

/** A loss of more than half of a sync's rules. `source` is set when only the rules of one source are counted. */
export interface MassRemoval {
  site: Site
  removed: number
  owned: number
  source?: number
}

export interface SyncPlan extends RulePlan {
  /** The number of entries whose columns name another type or site. A sync skips them. */
  outside: number
  massRemovals: MassRemoval[]
}

export function parseTag(text: string): string {
  if (/^[^\s[\]]([^[\]\p{Cc}]{0,62}[^\s[\]])?$/u.test(text)) return text
  throw invalid(`"${text}" cannot be a tag.`, 'Use up to 64 characters without square brackets, such as spamhaus-drop.')
}

function byId(a: IpRule, b: IpRule): number {
  return compareNaturally(a.id, b.id)
}

/** Builds a rule's note. From the second source on, the note records the source, because a sync has no state file. */
function buildNote({ tag, note }: FeedSyncOptions, entry: ListEntry): string | undefined {
  const text = addTagToNote(tag, entry.note ?? note)
  return tag && entry.source ? `${text} (source ${entry.source})` : text
}

const SOURCE_SUFFIX = / \(source (\d+)\)$/

function readSourceNumber({ note }: IpRule): number {
  return Number(SOURCE_SUFFIX.exec(note ?? '')?.[1] ?? 1)
}

/**
 * Whether a rule's expiry must change. A rule with a lifetime is renewed once less than half of the lifetime is left.
 */
function needsNewEnd(rule: IpRule, entry: ListEntry, { lifetimeMs, isExact }: FeedSyncOptions, now: number): boolean {
  const end = endOf(rule)
  if (!isExact) return end < (parseTimestamp(entry.expiresAt) ?? now + (lifetimeMs ?? 0) / 2)
  const lifetime = entry.expiresAt ? entry.lifetimeMs : lifetimeMs
  if (lifetime === undefined) return end !== endOf(entry)
  return end < now + lifetime / 2 || end > now + lifetime + CLOCK_SKEW
}

/**
 * Whether a rule's note must change. Only the feed's note is enforced, because entries' notes may change with every
 * download.
 */
function needsNewNote(rule: IpRule, entry: ListEntry, { tag, note, isExact }: FeedSyncOptions): boolean {
  if (!isExact || note === undefined || entry.note !== undefined) return false
  return rule.note?.trim().replace(SOURCE_SUFFIX, '') !== addTagToNote(tag, note)
}

/** Finds a loss of more than half of the rules, or else the sources that shrank and would lose more than half of theirs. */
function findMassRemovals(
  site: Site,
  owned: readonly IpRule[],
  wanted: ReadonlySet<string>,
  bySource: ReadonlyMap<string, ListEntry[]>,
): MassRemoval[] {
  function measure(rules: readonly IpRule[]): MassRemoval {
    // Each address counts once. Otherwise duplicate rules could hide a truncated feed.
    const addresses = [...new Set(rules.map(addressOf))]
    return { site, removed: addresses.filter((address) => !wanted.has(address)).length, owned: addresses.length }
  }
  const isMass = (loss: MassRemoval): boolean => loss.removed * 2 > loss.owned
  const total = measure(owned)
  if (isMass(total)) return [total]
  if (total.removed === 0) return []
  return [...groupBy(owned, (rule) => String(readSourceNumber(rule)))]
    .map(([source, rules]) => ({ ...measure(rules), source: Number(source) }))
    .filter((loss) => isMass(loss) && (bySource.get(String(loss.source))?.length ?? 0) * 2 < loss.owned)
}

/** Makes the tag's rules match the entries. No other rule counts as present, and no other rule is changed. */
export async function planSync(
  ctx: Context,
  sites: readonly Site[],
  entries: readonly ListEntry[],
  options: FeedSyncOptions,
  check: HoldCheck,
): Promise<SyncPlan> {
  const { type, tag, isExact = false } = options
  const named = await findSitesNamedIn(ctx, entries)
  const isFor = (entry: ListEntry, site: Site): boolean => !entry.site || named.get(entry.site)?.id === site.id
  const inside = entries.filter((entry) => (entry.type ?? type) === type && sites.some((site) => isFor(entry, site)))
  const [allowed, held] = partitionHeldEntries(inside, type, check)
  const snapshots = options.snapshots ?? (await snapshotSites(ctx, sites, { forRemoval: true }))
  if (tag !== null) await requireRuleFields(ctx, snapshots, 'note')
  const plan: SyncPlan = { ...emptyPlan(), held, snapshots, outside: entries.length - inside.length, massRemovals: [] }
  const now = ctx.now()
  const renewed = options.lifetimeMs === undefined ? undefined : isoSeconds(now + options.lifetimeMs)
  const isOwn = (rule: IpRule): boolean => tag === null || parseNoteTag(rule.note) === tag
  const bySource = groupBy(entries, ({ source = 1 }) => String(source))

  for (const { site, rules, blocks } of snapshots) {
    const ofType = rules.filter((rule) => rule.type === type && parseRuleNetwork(rule))
    const byAddress = groupBy(ofType, addressOf)
    const wanted = new Set<string>()
    for (const entry of allowed) {
      const ipAddress = entry.network.text
      if (!isFor(entry, site) || wanted.has(ipAddress)) continue
      wanted.add(ipAddress)
      if (type === 'block') blocks.push(entry.network)
      const expiresAt = entry.expiresAt ?? renewed
      const lifetimeMs = entry.expiresAt ? entry.lifetimeMs : options.lifetimeMs
      const there = byAddress.get(ipAddress) ?? []
      // The order is deterministic, so that two machines that sync at the same time keep the same duplicate.
      const [own, ...copies] = there.filter(isOwn).sort((a, b) => endOf(b) - endOf(a) || byId(a, b))
      if (!own || isExpired(own, now)) {
        const fields = { type, ipAddress, note: buildNote(options, entry), expiresAt }
        const twin = there.find((rule) => !isExpired(rule, now))
        plan.add.push({ action: 'add', site, fields, revives: own, twin, lifetimeMs })
      } else if (needsNewEnd(own, entry, options, now) || needsNewNote(own, entry, options)) {
        const hasMoved = tag !== null && readSourceNumber(own) !== (entry.source ?? 1)
        const note = hasMoved || needsNewNote(own, entry, options) ? buildNote(options, entry) : undefined
        const fields = { expiresAt: expiresAt ?? null, ...(note && { note }) }
        plan.update.push({ action: 'update', site, rule: own, fields, lifetimeMs })
      } else plan.unchanged++
      if (!isExact && own && expiresAt && endOf(own) === Infinity)
        plan.misfits.push({ site, rule: own, because: 'never_ends' })
      // Duplicates are removed only with a tag. Without a tag, a second rule may have been added by hand.
      for (const rule of copies) if (tag && !isExpired(rule, now)) plan.remove.push({ action: 'remove', site, rule })
    }

    const owned = (isExact ? rules : ofType).filter((rule) => isOwn(rule) && !isExpired(rule, now))
    for (const rule of owned)
      if (rule.type !== type || !wanted.has(addressOf(rule))) plan.remove.push({ action: 'remove', site, rule })
    plan.massRemovals.push(...findMassRemovals(site, owned, wanted, bySource))
  }
  return plan
}

/**
 * Returns an error if the sync would remove too many rules, because a truncated feed looks like a feed that has shrunk.
 */
export function findMassRemovalError({ massRemovals }: SyncPlan): ReturnType<typeof invalid> | undefined {
  if (massRemovals.length === 0) return undefined
  const losses = massRemovals.map(
    ({ site, removed, owned, source }) =>
      `${withCommas(removed)} of its ${plural(owned, 'rule')}${source ? ` from source ${source}` : ''} on ${siteName(site)}`,
  )
  return invalid(`This sync would remove ${losses.join(', and ')}.`, [
    advice`Nothing was changed. Check that the sources are complete; ${option('dryRun')} shows the plan.`,
    advice`If the removal is intended, pass ${option('allowMassRemoval')}.`,
  ])
}
