// Formats a firewall file's plan as a diff. A change to several sites takes one line.
import { option, type FormatAdvice } from '../../base/advice'
import { groupBy, isList } from '../../base/json'
import { compareNaturally, plural, withCommas } from '../../base/text'
import { isoSeconds, parseTimestamp } from '../../base/time'
import { describeRule } from '../../core/firewall/booster-logic'
import { countSkipped, type PlanRemarks } from '../../core/firewall/file/plan'
import { formatMinutes } from '../../core/firewall/file/settings'
import type { SiteText } from '../../core/firewall/file/site-diagnostics'
import type { BoosterValue, ChangeRow, RuleValue } from '../../core/firewall/file/steps'
import { abbreviateNames, type SiteRef } from '../../core/firewall/fleet'
import type { Impact } from '../../core/firewall/impact'
import { parseRuleNetwork } from '../../core/firewall/ip/rules'
import type { SettingValue } from '../../core/firewall/settings'
import { heading, line, muted, toned, type Block } from '../kit/document'
import { SIGNS } from './ip-plan'

/** A plan as `--json` prints it. */
export interface PlanData extends PlanRemarks {
  checksum: string
  /** How many sites were compared. */
  sites: number
  changes: ChangeRow[]
  warnings: SiteText[]
  /** Set if the plan would block requests that are allowed now. */
  impact?: Impact
}

/** Up to this many sites are named on a line. */
const NAMED = 3
/** A long list, such as a feed's additions or the extras of one kind, is folded after this many lines. */
const SHOWN = 10
/** On a terminal, text up to this long is padded so that the next column lines up. */
const ALIGNED = 32

function settingText(name: string, value: SettingValue | null): string {
  if (value === null) return /^(login|attack)/.test(name) ? 'default' : 'not set'
  if (typeof value === 'boolean') return value ? 'on' : 'off'
  return typeof value === 'number' && name.endsWith('Block') ? formatMinutes(value) : String(value)
}

function settingChange(name: string, from: SettingValue | null, to: SettingValue | null): string {
  if (!isList(from) || !isList(to)) return `${settingText(name, from)} → ${settingText(name, to)}`
  function listMissing(sign: string, paths: string[], others: string[]): string[] {
    const known = new Set(others)
    return paths.filter((path) => !known.has(path)).map((path) => sign + path)
  }
  return [...listMissing('+', to, from), ...listMissing('-', from, to)].join(', ')
}

function ruleFacts({ note, expiresAt }: RuleValue): string[] {
  const end = parseTimestamp(expiresAt)
  return [note ?? 'no note', end === null ? 'no end' : `until ${isoSeconds(end).replace('T00:00:00Z', '')}`]
}

function boosterFacts({ name, action, rule, enabled, priority }: BoosterValue): string[] {
  const place = priority === null ? 'after the others' : `priority ${priority}`
  return [`"${name}"`, `${action} when ${describeRule(rule)}`, enabled ? 'on' : 'off', place]
}

function listFactDifferences(from: string[], to: string[]): string[] {
  return to.flatMap((fact, at) => (fact === from[at] ? [] : `${from[at]} → ${fact}`))
}

/** Returns the subject of a row, and what happens to that subject. */
export function describeRow(row: ChangeRow): [what: string, details: string] {
  const { name } = row
  if (row.kind === 'protection') return [name, `${row.from ?? 'not set'} → ${row.to ?? 'not set'}`]
  if (row.kind === 'setting')
    return [name, row.action === 'remove' ? String(row.from) : settingChange(name, row.from, row.to)]
  if (row.kind === 'booster') {
    const [from, to] = [row.from, row.to].map((value) => (value ? boosterFacts(value) : undefined))
    // A removed booster's priority is omitted. It differs between sites, which would prevent their lines from being
    // merged.
    const facts =
      from && to
        ? listFactDifferences(from, to)
        : (to?.slice(1) ?? from?.slice(1, -1) ?? []).filter((fact) => fact !== 'on')
    if (row.repairs) facts.push('repaired: the plugin skips or misreads it now')
    return [`booster "${name}"`, facts.join('; ') || 'the same rule, stored in another form']
  }
  const { from, to, feed } = row
  const what = `${(to ?? from)?.type} ${name}`
  if (feed)
    return [what, `feed ${feed}${from && to ? `, new ${from.note === to.note ? 'expiry' : 'note and expiry'}` : ''}`]
  if (from && to) return [what, listFactDifferences(ruleFacts(from), ruleFacts(to)).join(', ')]
  const value = to ?? from
  return [what, value ? [value.note, value.expiresAt && ruleFacts(value)[1]].filter(Boolean).join(', ') : '']
}

function namesOf(sites: readonly SiteRef[]): string[] {
  const names = new Map<string, string>()
  for (const { id, domain } of sites) names.set(id, domain ?? `site ${id}`)
  return [...names.values()].sort(compareNaturally)
}

/** Names the sites that a line applies to. A list that is too long for the line becomes a footnote. */
class SiteSets {
  private readonly footnoteNumbers = new Map<string, number>()

  constructor(private readonly compared: readonly SiteRef[]) {}

  name(sites: readonly SiteRef[]): string {
    const names = namesOf(sites)
    if (names.length <= NAMED) return names.join(', ')
    const count = plural(names.length, 'site')
    const ids = new Set(sites.map(({ id }) => id))
    const others = this.compared.filter(({ id }) => !ids.has(id))
    if (others.length <= NAMED && others.length + ids.size === this.compared.length)
      return others[0] ? `${count}: all but ${namesOf(others).join(', ')}` : `all ${count}`
    const list = names.join(', ')
    if (!this.footnoteNumbers.has(list)) this.footnoteNumbers.set(list, this.footnoteNumbers.size + 1)
    return `${count} [${this.footnoteNumbers.get(list)}]`
  }

  footnotes(): string[] {
    return [...this.footnoteNumbers].map(([list, number]) => `[${number}] ${list}`)
  }
}

interface Line {
  action?: ChangeRow['action']
  what: string
  details: string
  where: string
}

interface Section {
  title: string
  lines: Line[]
}

/** Merges the items that have the same key, and lists their sites. */
function mergeByKey<T extends { site: SiteRef }>(items: readonly T[], keyOf: (item: T) => string): [T, SiteRef[]][] {
  return [...groupBy(items, keyOf).values()].flatMap((group) =>
    group.slice(0, 1).map((first): [T, SiteRef[]] => [first, group.map(({ site }) => site)]),
  )
}

function rankOf(row: ChangeRow): number {
  if (row.kind !== 'rule') return ['protection', 'setting', 'booster'].indexOf(row.kind)
  if (row.feed) return 5
  return ((row.to ?? row.from)?.type === 'trust' ? 3 : 4) + (row.to ? 0 : 3)
}

/** Returns the prefix length of a rule's network, and -1 for any other row. */
function prefixOf(row: ChangeRow): number {
  return (row.kind === 'rule' ? parseRuleNetwork({ ipAddress: row.name })?.prefix : undefined) ?? -1
}

/** Returns the key of the list that a row is folded into, if any. Only extras and feed rules are folded. */
function foldKey(row: ChangeRow, areExtras: boolean): string | undefined {
  if (row.kind === 'rule' && row.feed) return `${row.action} ${(row.to ?? row.from)?.type} ${row.feed}`
  if (!areExtras) return undefined
  return row.kind === 'rule' ? `${row.from?.type} rule` : row.kind
}

/** Splits a list into the rows of its first lines and the rest, without building a line for each of a feed's rules. */
function fold(rows: readonly ChangeRow[], shown: number): { first: ChangeRow[]; rest: ChangeRow[]; more: number } {
  const keyOf = (row: ChangeRow): string => (row.kind === 'setting' ? describeRow(row).join(' ') : row.name)
  const keys = new Set<string>()
  for (const row of rows) if (keys.size < shown) keys.add(keyOf(row))
  const rest = rows.filter((row) => !keys.has(keyOf(row)))
  return { first: rows.filter((row) => keys.has(keyOf(row))), rest, more: new Set(rest.map(keyOf)).size }
}

/** Puts invalid addresses and the widest networks first, so that folding does not hide them. */
function sortByWidth(rows: readonly ChangeRow[]): ChangeRow[] {
  return [...groupBy(rows, (row) => String(prefixOf(row)))]
    .sort(([a], [b]) => Number(a) - Number(b))
    .flatMap(([, same]) => same)
}

function buildLines(rows: readonly ChangeRow[], sets: SiteSets, shown: number, areExtras: boolean = false): Line[] {
  const ordered = (areExtras ? sortByWidth(rows) : rows).toSorted((a, b) => rankOf(a) - rankOf(b))
  const parts = groupBy(ordered, (row) => foldKey(row, areExtras) ?? String(rankOf(row)))
  return [...parts].flatMap(([key, part]) => {
    const isFolded = part[0] !== undefined && foldKey(part[0], areExtras) !== undefined
    const { first, rest, more } = fold(part, isFolded ? shown : Infinity)
    const lines = mergeByKey(first, (row) => [row.action, ...describeRow(row)].join('\0'))
      .sort(([, sitesOfA], [, sitesOfB]) => sitesOfB.length - sitesOfA.length)
      .map(([row, sites]): Line => {
        const [what, details] = describeRow(row)
        return { action: areExtras ? undefined : row.action, what, details, where: sets.name(sites) }
      })
    const last = lines.at(-1)
    if (!last || more === 0) return lines
    const where = sets.name(rest.map(({ site }) => site))
    const details = areExtras ? `${key}s` : last.details
    return [...lines, { ...last, what: `and ${withCommas(more)} more`, details, where }]
  })
}

function unknownTagLines({ unknownTags }: PlanData, sets: SiteSets): Line[] {
  return [...groupBy(unknownTags, ({ tag }) => tag)].map(([tag, uses]) => ({
    what: `[${tag}]`,
    details: plural(
      uses.reduce((sum, { count }) => sum + count, 0),
      'rule',
    ),
    where: sets.name(uses.map(({ site }) => site)),
  }))
}

function buildSections(data: PlanData, sets: SiteSets, formatAdvice: FormatAdvice, shown: number): Section[] {
  const held = mergeByKey(data.held, ({ ipAddress, reason }) => `${ipAddress} ${reason}`)
  const heldLines = held
    .slice(0, 2 * shown)
    .map(([{ ipAddress, reason }, sites]) => ({ what: ipAddress, details: reason, where: sets.name(sites) }))
  if (held.length > heldLines.length)
    heldLines.push({ what: `and ${withCommas(held.length - heldLines.length)} more`, details: '', where: '' })
  const skipped = mergeByKey(data.skipped, ({ reason }) => reason)
  return [
    { title: 'Changes', lines: buildLines(data.changes, sets, shown) },
    {
      title: `Not in the file, and removed only with ${formatAdvice(option('prune'))}`,
      lines: buildLines(data.extras, sets, shown, true),
    },
    {
      title: 'Unknown tags: list each under externalTags, or remove its rules with a feed that has "sources: []"',
      lines: unknownTagLines(data, sets),
    },
    { title: `Held back, unless named in ${formatAdvice(option('allowHeld'))}`, lines: heldLines },
    {
      title: 'Skipped',
      lines: [
        ...skipped.map(([{ reason }, sites]) => ({ what: sets.name(sites), details: reason, where: '' })),
        ...data.unmatched.map((what) => ({
          what,
          details: 'The file names it, but it fits no site.',
          where: '',
        })),
      ],
    },
  ].filter(({ lines }) => lines.length > 0)
}

/** Counts the changes and their sites, as in "3 to add, 1 to change on 2 sites". */
export function tallyChanges(changes: readonly ChangeRow[], words: Record<ChangeRow['action'], string>): string {
  const byAction = groupBy(changes, ({ action }) => action)
  const counts = Object.entries(words).flatMap(([action, word]) => {
    const count = byAction.get(action)?.length
    return count ? `${withCommas(count)} ${word}` : []
  })
  return `${counts.join(', ')} on ${plural(new Set(changes.map(({ site }) => site.id)).size, 'site')}`
}

export function planSummary({ changes, extras, unknownTags, held, skipped, sites }: PlanData): string {
  const { unread, conflicts } = countSkipped(skipped)
  const rest = [
    extras.length > 0 && plural(extras.length, 'extra'),
    unknownTags.length > 0 && plural(new Set(unknownTags.map(({ tag }) => tag)).size, 'unknown tag'),
    held.length > 0 && `${withCommas(new Set(held.map(({ ipAddress }) => ipAddress)).size)} held back`,
    conflicts > 0 && `${plural(conflicts, 'site')} refused`,
    unread > 0 && `${plural(unread, 'site')} could not be read`,
  ]
  const main = changes[0]
    ? `Plan: ${tallyChanges(changes, { add: 'to add', update: 'to change', remove: 'to remove' })}`
    : sites === 0 && skipped.some(({ code }) => code)
      ? 'There is no plan for any site'
      : `Nothing to change on ${plural(sites, 'site')}`
  return `${[main, ...rest].filter(Boolean).join('; ')}.`
}

/** Returns each warning once, with its sites. */
export function mergeSiteWarnings(warnings: readonly SiteText[]): string[] {
  return mergeByKey(warnings, ({ text }) => text).map(
    ([{ text }, sites]) => `${abbreviateNames(namesOf(sites), NAMED)}: ${text}`,
  )
}

/** Arranges a plan into sections of lines. The footnotes hold the lists of sites that are too long for a line. */
export function outlinePlan(
  data: PlanData,
  compared: readonly SiteRef[],
  formatAdvice: FormatAdvice,
  shown: number = SHOWN,
): { sections: Section[]; footnotes: string[] } {
  const sets = new SiteSets(compared)
  const sections = buildSections(data, sets, formatAdvice, shown)
  return { sections, footnotes: sets.footnotes() }
}

export function formatPlanSections(...args: Parameters<typeof outlinePlan>): Block[] {
  const { sections, footnotes } = outlinePlan(...args)
  const blocks = sections.flatMap(({ title, lines }) => {
    const width = lines.reduce((most, { what: { length } }) => (length > ALIGNED ? most : Math.max(most, length)), 0)
    const show = ({ action, what, details, where }: Line): Block => {
      const [sign, tone] = action ? SIGNS[action] : [' ', undefined]
      const spans = [
        toned(`${sign} ${what.padEnd(width)}`, tone),
        details && `  ${details}`,
        muted(where && `  on ${where}`),
      ]
      return { kind: 'text', spans, indent: 2, hanging: 4 }
    }
    return [heading(title), ...lines.map(show), '']
  })
  return [...blocks, ...footnotes.map((note) => line(muted(note))), ...(footnotes[0] ? [''] : [])]
}
