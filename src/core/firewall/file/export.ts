// Exports the sites as a firewall file. The text depends only on their state, and not on ids or the server's order.
import { Document, visit } from 'yaml'
import type { Site } from '../../../api/firewall/sites'
import { RULE_TYPES } from '../../../api/vocabulary'
import { mapInParallel } from '../../../base/async'
import { AstraError, hasCode, invalid } from '../../../base/errors'
import { entryOf, groupBy, isList, valueAt, withValueAt } from '../../../base/json'
import { LIMITS } from '../../../base/reading/limits'
import { escapeLogCommands, compareNaturally, escapeJsonText } from '../../../base/text'
import { isoSeconds, parseTimestamp } from '../../../base/time'
import type { Context } from '../../context'
import { findSites } from '../../lookup'
import { CONDITIONS, extractConditions, isSameRule } from '../booster-logic'
import { siteRef } from '../fleet'
import { isExpired, parseRuleNetwork } from '../ip/rules'
import { protectionOf } from '../protection'
import { isDefault, SETTINGS } from '../settings'
import { foldDomain } from '../site-patterns'
import { byContent, hasAllPathVariants, isFaulty, ODD_BOOSTER, type SiteBooster } from './boosters'
import type { FilePlan } from './plan'
import { warnOnSite } from './site-diagnostics'
import { parseFirewallFile } from './read'
import { countByTag, groupUntaggedRules } from './rules'
import { boosterSchema } from './schema'
import { DEFAULT, KEYS, formatMinutes, storedValue } from './settings'
import { findSkipReason, readSite, type SiteState } from './site-state'
import { requireRuleFields } from '../ip/plan'

export interface Exported extends Pick<FilePlan, 'skipped' | 'diagnostics'> {
  file: { version: 1; externalTags?: string[]; sites: unknown[] }
  text: string
}

/** One value of a site's policy. A list holds one item, or is empty to mark its key as managed. */
type Fact = [keys: string[], value: unknown]

const KEY_ORDER = ['protection', 'settings', ...Object.values(KEYS), 'trust', 'block', 'boosters']

/** Returns a booster's conditions in the short form if that parses to the same rule, and otherwise as JsonLogic. */
function exportConditions(booster: SiteBooster): object {
  const { rule } = booster.jsonLogicFormat
  const short = Object.fromEntries(
    Object.entries(extractConditions(rule) ?? {}).map(([subject, values]) => [
      entryOf(CONDITIONS, subject)?.key ?? subject,
      values,
    ]),
  )
  const { data } = boosterSchema.safeParse({ name: 'any', action: 'block', ...short })
  return data && isSameRule(data.rule, rule) && hasAllPathVariants(booster) ? short : { rule }
}

/** Whether the file's syntax can hold the booster. */
function isExportable({ name, action, priority, jsonLogicFormat: { rule } }: SiteBooster): boolean {
  return boosterSchema.safeParse({ name, action, priority: String(priority), rule }).success
}

function listBoosterFacts(boosters: readonly SiteBooster[]): Fact[] {
  const taken = new Set(boosters.map(({ name }) => name))
  const seen = new Set<string>()
  return boosters.toSorted(byContent).map((booster) => {
    const { action, status, priority } = booster
    let { name } = booster
    if (seen.has(name)) for (let number = 2; taken.has(name); number++) name = `${booster.name} (${number})`
    for (const names of [taken, seen]) names.add(name)
    return [
      ['boosters'],
      [{ name, action, ...exportConditions(booster), priority, ...(!status && { enabled: false }) }],
    ]
  })
}

function listFacts({ settings, boosters, oddBoosters, rules }: SiteState, now: number): Fact[] {
  const facts: Fact[] = [[['protection'], settings && protectionOf(settings)]]
  for (const setting of SETTINGS) {
    const keys = ['settings', KEYS[setting]]
    const value = settings && storedValue(settings, setting)
    if (isList(value))
      facts.push(
        [keys, []],
        ...[...new Set(value)]
          .filter((path) => path.trim())
          .sort()
          .map((path): Fact => [keys, [path]]),
      )
    else if (settings && isDefault(settings, setting)) facts.push([keys, DEFAULT])
    else facts.push([keys, typeof value === 'number' && setting.endsWith('Duration') ? formatMinutes(value) : value])
  }
  for (const type of RULE_TYPES) {
    facts.push([[type], []])
    for (const [address, [rule]] of [...groupUntaggedRules(rules, type, now)].sort(([a], [b]) =>
      compareNaturally(a, b),
    )) {
      if (!rule || !parseRuleNetwork(rule)) continue
      const end = parseTimestamp(rule.expiresAt)
      const details = {
        ...(rule.note?.trim() && { note: rule.note }),
        ...(end !== null && { expires: isoSeconds(end).replace('T00:00:00Z', '') }),
      }
      facts.push([[type], [Object.keys(details).length > 0 ? { address, ...details } : address]])
    }
  }
  // If no booster could be read, an empty list would claim that the site has none.
  if (boosters.length > 0 || oddBoosters.length === 0)
    facts.push([['boosters'], []], ...listBoosterFacts(boosters.filter(isExportable)))
  return facts.filter(([, value]) => value !== null && value !== undefined)
}

/** Warns of boosters that share a priority. The plugin tries the newest first, and a file cannot record that. */
function warnOfTies(boosters: readonly SiteBooster[]): string[] {
  const inForce = boosters.filter(({ status }) => status).sort(byContent)
  return [...groupBy(inForce, ({ priority }) => String(priority)).values()]
    .filter((tied) => new Set(tied.map(({ action }) => action)).size > 1)
    .map(
      (tied) =>
        `${tied.map(({ name }) => `"${name}"`).join(' and ')} share a priority, so their order is left out. Give each its own.`,
    )
}

/** Lists what the file cannot record about a site. */
function listOmissions({ settings, boosters, oddBoosters, rules }: SiteState, now: number): string[] {
  const live = rules.filter((rule) => !isExpired(rule, now))
  const unreadable = live.filter((rule) => !parseRuleNetwork(rule) || !RULE_TYPES.some((type) => type === rule.type))
  return [
    ...(settings && protectionOf(settings) ? [] : ['Protection is left out: the server does not say what it is.']),
    ...(settings && SETTINGS.slice(0, 2).some((setting) => storedValue(settings, setting) === null)
      ? ['The security level or the upload scanner is left out: the server has no usable value for it.']
      : []),
    ...countByTag(rules, now).map(
      ({ tag }) =>
        `The rules tagged [${tag}] are left out, and the tag is listed under externalTags. To manage them, add their feed to the file.`,
    ),
    ...unreadable.map(({ id }) => `Rule ${id} is left out: its address or type is not valid.`),
    ...warnOfTies(boosters),
    ...oddBoosters.map((name) => `"${name}" is left out: ${ODD_BOOSTER}.`),
    ...boosters.flatMap((booster) => {
      const { name, status, jsonLogicFormat } = booster
      if (jsonLogicFormat.rule === null) return `"${name}" is left out: it has no condition.`
      if (!isExportable(booster))
        return `"${name}" is left out: a file cannot hold its condition or priority. A plan will list it as an extra.`
      return status && isFaulty(booster) ? `The plugin skips or misreads "${name}". Applying the file repairs it.` : []
    }),
  ]
}

/**
 * Builds one entry for each set of sites that share values, largest set first. Sites are always listed by name, because
 * with `*` restoring a backup would prune a site that was added later.
 */
function buildEntries(states: readonly SiteState[], now: number): unknown[] {
  const shared = new Map<string, { fact: Fact; domains: string[] }>()
  for (const state of states) {
    for (const fact of listFacts(state, now)) {
      const key = JSON.stringify(fact)
      const holder = shared.get(key) ?? { fact, domains: [] }
      shared.set(key, holder)
      holder.domains.push(state.site.domain ?? '')
    }
  }
  const rank = ([keys]: Fact): number => KEY_ORDER.indexOf(keys.at(-1) ?? '')
  return [...groupBy([...shared.values()], ({ domains }) => domains.join(' '))]
    .map(([names, group]) => ({ domains: names.split(' '), facts: group.map(({ fact }) => fact) }))
    .sort((a, b) => b.domains.length - a.domains.length || compareNaturally(a.domains.join(), b.domains.join()))
    .map(({ domains, facts }) => {
      let entry: unknown = { match: domains.length === 1 ? domains[0] : domains }
      for (const [keys, value] of facts.sort((a, b) => rank(a) - rank(b))) {
        const list = valueAt(entry, keys)
        if (isList(list) && isList(value)) list.push(...value)
        else entry = withValueAt(entry, keys, value)
      }
      return entry
    })
}

/**
 * Formats the file as YAML with one rule or booster per line. Unusual text is quoted, so that escaping it for a
 * terminal or a log does not change its value.
 */
function formatYaml(file: Exported['file']): string {
  const document = new Document(file, { aliasDuplicateObjects: false })
  visit(document, {
    Map(at, node) {
      // A blank line separates the entries.
      if (node.has('match')) node.spaceBefore = at !== 0
      if (node.has('address') || node.has('action')) node.flow = true
    },
    Scalar(_, node) {
      if (typeof node.value === 'string' && !/^(?!::)[\p{L}\p{N} _.,:/()'-]*$/u.test(node.value))
        node.type = 'QUOTE_DOUBLE'
    },
  })
  const lines = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).split('\n')
  return escapeLogCommands(lines.map(escapeJsonText).join('\n'))
}

/** Parses the exported text, because a backup that cannot be applied is useless. */
function refuseUnreadable(text: string): void {
  const hint = 'Export fewer sites at a time.'
  if (Buffer.byteLength(text) > LIMITS.firewallFileBytes)
    throw invalid('The export is larger than a firewall file may be.', hint)
  try {
    parseFirewallFile(text, 'The export', '.')
  } catch (error) {
    throw hasCode(error, 'invalid_input') ? invalid(`It could not be applied. ${error.message}`, hint) : error
  }
}

/** Exports the named sites, or all of them. It fails if any site cannot be read. */
export async function exportFile(ctx: Context, named: readonly string[] = []): Promise<Exported> {
  const [all, chosen] = await Promise.all([findSites(ctx, 'all'), named.length > 0 ? findSites(ctx, named) : undefined])
  await ctx.api.ensureRowFields(all, 'domain')
  const byDomain = groupBy(all, ({ domain }) => foldDomain(domain ?? ''))
  const skipped: FilePlan['skipped'] = []
  const sites: Site[] = []
  for (const site of (chosen ?? all).toSorted((a, b) => compareNaturally(a.domain ?? '', b.domain ?? ''))) {
    const skip = findSkipReason(site)
    if (skip) skipped.push({ site: siteRef(site), ...skip })
    else if (/^(?![!@])[^\s*]+$/.test(site.domain ?? '') && byDomain.get(foldDomain(site.domain ?? ''))?.length === 1)
      sites.push(site)
    else
      skipped.push({
        site: siteRef(site),
        reason: 'It has no unique domain that "match" could name.',
        code: 'ambiguous',
      })
  }
  if (sites.length === 0)
    throw new AstraError(
      skipped.some(({ code }) => code === 'incomplete') ? 'incomplete' : 'not_found',
      'There is no site to export.',
      {
        hint: skipped.map(({ site, reason }) => `${site.domain ?? site.id}: ${reason}`),
      },
    )

  const parts = { settings: true, boosters: true, rules: true }
  const states = await mapInParallel(sites, (site) => readSite(ctx, site, parts))
  await requireRuleFields(ctx, states, 'note', 'expiresAt')
  const now = ctx.now()
  const externalTags = countByTag(
    states.flatMap(({ rules }) => rules),
    now,
  ).map(({ tag }) => tag)
  const file = { version: 1 as const, ...(externalTags[0] && { externalTags }), sites: buildEntries(states, now) }
  const text = formatYaml(file)
  refuseUnreadable(text)
  const diagnostics = states.flatMap((state) => warnOnSite(state.site, listOmissions(state, now)))
  return { file, text, skipped, diagnostics }
}
