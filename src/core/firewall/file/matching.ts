// Finds the entries of a firewall file that apply to each site.
import { groupBy, getOrInsert } from '../../../base/json'
import { foldDomain, isGlob, matchesSite, selectSites } from '../site-patterns'
import type { FirewallFile } from './read'
import type { FileEntry } from './schema'

export interface Matches<Site> {
  /** Each site's entries, in the order of the file. A site that no entry matches is left out. */
  entries: Map<Site, FileEntry[]>
  /** The domains and globs that match no site. */
  unmatched: string[]
  /** The sites that the file names by their whole domain. */
  namedExactly: Set<Site>
}

export function matchEntries<Site extends { domain: string | null }>(
  file: FirewallFile,
  sites: readonly Site[],
): Matches<Site> {
  // An export names every site, so plain domains use an index instead of a comparison with each site.
  const byDomain = groupBy(sites, ({ domain }) => foldDomain(domain ?? ''))
  const byTerm = new Map<string, Site[]>()
  const lookUp = (term: string): Site[] =>
    getOrInsert(byTerm, term, () =>
      isGlob(term) ? sites.filter((site) => matchesSite(term, site)) : (byDomain.get(foldDomain(term)) ?? []),
    )

  const entries = new Map<Site, FileEntry[]>()
  for (const entry of file.entries)
    for (const site of selectSites(entry.match, sites, [file], lookUp)) getOrInsert(entries, site, () => []).push(entry)
  return {
    entries,
    unmatched: [...byTerm].flatMap(([term, found]) => (found.length === 0 ? term : [])),
    namedExactly: new Set([...byTerm].flatMap(([term, found]) => (isGlob(term) ? [] : found))),
  }
}
