// Resolves a firewall file against the account: which sites it manages, each site's policy, and its feeds' contents.
import type { Site } from '../../../api/firewall/sites'
import { advice, option } from '../../../base/advice'
import { AstraError, invalid, type ErrorCode } from '../../../base/errors'
import { compareNaturally, withCommas } from '../../../base/text'
import type { Context } from '../../context'
import { findSites } from '../../lookup'
import { siteName } from '../../names'
import { siteRef, type SiteRef } from '../fleet'
import { loadHoldCheck, type HoldCheck } from '../ip/held'
import { MAX_RULES_PER_RUN } from '../ip/safeguards'
import { resemblesSite } from '../site-patterns'
import { readFeeds, type FeedContents } from './feeds'
import { matchEntries } from './matching'
import { buildSitePolicy, countEntryItems, type SitePolicy } from './policy'
import type { FirewallFile } from './read'
import type { Feed } from './schema'
import { findSkipReason } from './site-state'

export interface PlanOptions {
  /** Ids, domains, globs, groups or exclusions. The default is every site that the file matches. */
  sites?: readonly string[] | undefined
  /** Removes the rules, boosters and ignore entries that the file lacks. */
  prune?: boolean | undefined
  /** The only hosts that feeds may come from. */
  feedHosts?: readonly string[] | undefined
  allowHeld?: readonly string[] | undefined
}

/** Everything that a plan needs except the sites' state, so that sites can be compared again without fetching feeds. */
export interface ResolvedFile {
  policies: Map<Site, SitePolicy>
  feeds: Map<Feed, FeedContents>
  externalTags: Set<string>
  skipped: { site: SiteRef; reason: string; code?: ErrorCode }[]
  unmatched: string[]
  check: HoldCheck
  prune: boolean
}

export async function resolveFirewallFile(
  ctx: Context,
  file: FirewallFile,
  options: PlanOptions,
): Promise<ResolvedFile> {
  const { sites: named = [], prune = false } = options
  const [all, chosen] = await Promise.all([
    findSites(ctx, 'all'),
    named.length > 0 ? findSites(ctx, named, [file]) : undefined,
  ])
  await ctx.api.ensureRowFields(all, 'domain')
  const { entries: entriesBySite, unmatched, namedExactly } = matchEntries(file, all)
  const chosenIds = new Set((chosen ?? [...entriesBySite.keys()]).map(({ id }) => id))
  const sites = all.filter(({ id }) => chosenIds.has(id)).sort((a, b) => compareNaturally(siteName(a), siteName(b)))
  if (!sites.some((site) => entriesBySite.has(site)))
    throw new AstraError('not_found', `No entry of ${file.name} matches ${named.join(' or ') || 'a site'}.`, {
      hint: 'Add the site to a match, or name another.',
    })

  let size = 0
  function countRules(more: number): void {
    size += more
    if (size > MAX_RULES_PER_RUN)
      throw invalid(
        `${file.name} asks for more than the ${withCommas(MAX_RULES_PER_RUN)} rules and boosters that one run takes, counted over all its sites.`,
        advice`Nothing was changed. Select fewer sites at a time with ${option('site')}.`,
      )
  }

  // A site whose name is mistyped in one entry would get the wrong policy from the others, unless the user chose it.
  function findMisspelling(site: Site): { reason: string } | undefined {
    const term = chosen || namedExactly.has(site) ? undefined : unmatched.find((typed) => resemblesSite(typed, site))
    return term === undefined ? undefined : { reason: `It is left alone, because "${term}" may be meant for it.` }
  }

  const policies = new Map<Site, SitePolicy>()
  const skipped: ResolvedFile['skipped'] = []
  const siteCounts = new Map<Feed, number>()
  for (const site of sites) {
    const entries = entriesBySite.get(site) ?? []
    const skip =
      entries.length > 0 ? (findSkipReason(site) ?? findMisspelling(site)) : { reason: 'No entry matches it.' }
    if (skip) {
      skipped.push({ site: siteRef(site), ...skip })
      continue
    }
    countRules(countEntryItems(entries))
    const policy = buildSitePolicy(entries)
    policies.set(site, policy)
    for (const feed of policy.feeds?.values() ?? []) siteCounts.set(feed, (siteCounts.get(feed) ?? 0) + 1)
  }
  const check = await loadHoldCheck(ctx, options.allowHeld)
  const feeds = await readFeeds(ctx, file, [...siteCounts.keys()], options.feedHosts, (feed, entries) =>
    countRules(entries * (siteCounts.get(feed) ?? 0)),
  )
  const externalTags = new Set(file.externalTags.map((tag) => tag.trim()))
  return { policies, feeds, externalTags, skipped, unmatched, check, prune }
}
