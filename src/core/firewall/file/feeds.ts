// Reads the sources of a firewall file's feeds. A pull request can edit the file, so the paths and hosts are
// restricted, and no message here quotes a source's contents.
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { advice, astra, option } from '../../../base/advice'
import { hasCode, invalid } from '../../../base/errors'
import { groupBy, getOrInsert } from '../../../base/json'
import { isWithin, readLimited } from '../../../base/reading/input'
import { plural } from '../../../base/text'
import type { Context } from '../../context'
import { findPullRequest } from '../../pentest/ci/pull-request'
import { download, feedName, isWebAddress, parseFeedUrl } from '../ip/download'
import { SCAN_WARNING } from '../ip/formats/scan'
import { describeEmptyList, parseList, type ListEntry, type ParsedList } from '../ip/parse-list'
import { MAX_RULES_PER_RUN } from '../ip/safeguards'
import type { FirewallFile } from './read'
import type { Feed } from './schema'
import type { SiteDiagnostic } from './site-diagnostics'

export interface FeedContents {
  entries: ListEntry[]
  diagnostics: Omit<SiteDiagnostic, 'site'>[]
}

const FORMAT_HINT = 'A feed takes "column" and "inputFormat", which work like the flags of those names.'

/** The hosts that feeds may come from. Undefined allows every host. */
type Hosts = readonly string[] | undefined

function isAllowed({ host, hostname }: URL, hosts: Hosts): boolean {
  return !hosts || hosts.some((allowed) => [host, hostname].includes(allowed.trim().toLowerCase()))
}

/** Resolves a local source. A path outside the file's folder gets the same error whether or not it exists. */
async function resolveLocalPath({ name, folder }: FirewallFile, source: string): Promise<string> {
  const [root, path] = await Promise.all([realpath(folder), realpath(resolve(folder, source)).catch(() => undefined)])
  if (path !== undefined && isWithin(root, path)) return path
  throw invalid(`There is no ${source} in the folder of ${name}.`, [
    'A local source must lie in that folder or below it, once links are resolved.',
  ])
}

function parseSource(bytes: Buffer, source: string, feed: Feed, now: number): FeedContents {
  const { type, inputFormat, column } = feed
  const name = isWebAddress(source) ? feedName(source) : source
  const hint = advice`To see why: ${astra('ip-rules parse', name, { explain: true, inputFormat, column })}`
  let list: ParsedList
  try {
    list = parseList(bytes, name, { type, format: inputFormat, column, now, maxEntries: MAX_RULES_PER_RUN })
  } catch (error) {
    // A message about a limit quotes nothing from the source. Any other message might.
    if (!hasCode(error, 'invalid_input') || error.message.startsWith(`${name} has more than the limit`)) throw error
    throw invalid(`${name} cannot be read as a list of addresses.`, [hint, FORMAT_HINT])
  }
  const { entries, rejected, diagnostics } = list
  if (entries.length === 0) throw invalid(describeEmptyList(name, list), [hint, FORMAT_HINT])
  const bad =
    rejected[0] && `${name} has ${plural(rejected.length, 'line')} that cannot be read, from line ${rejected[0].line}.`
  if (bad && !feed.skipInvalid) throw invalid(bad, [hint, 'To skip them, give the feed "skipInvalid: true".'])
  const isScan = inputFormat === 'scan'
  const warnings = [
    ...(bad ? [`${bad} A skipped line counts as removed from the list.`] : []),
    ...(isScan ? [`${name}: ${SCAN_WARNING}.`] : []),
    // The first diagnostic of a scan is the warning above.
    ...(diagnostics.length > Number(isScan)
      ? [`Parts of ${name} were skipped or reinterpreted. Parse the source separately to see which.`]
      : []),
  ]
  return { entries, diagnostics: warnings.map((message) => ({ level: 'warning', message })) }
}

export function listFeeds(file: FirewallFile): Feed[] {
  return file.entries.flatMap((entry) => Object.values(entry.feeds ?? {}))
}

/** Checks every source, and reads the local ones. It fetches nothing. */
export async function checkSources(file: FirewallFile, hosts: Hosts, now: number): Promise<string[]> {
  const warnings: string[] = []
  for (const feed of listFeeds(file)) {
    for (const source of feed.sources) {
      if (isWebAddress(source)) refuseForeign(source, hosts)
      else {
        const { diagnostics } = parseSource(await readLimited(await resolveLocalPath(file, source)), source, feed, now)
        warnings.push(...diagnostics.map(({ message }) => message))
      }
    }
  }
  return [...new Set(warnings)]
}

function refuseForeign(source: string, hosts: Hosts): void {
  const url = parseFeedUrl(source)
  if (!isAllowed(url, hosts))
    throw invalid(`${url.host} is not among the hosts that feeds may come from.`, [
      advice`Nothing was fetched. If you trust it, add it to ${option('feedHosts')}.`,
    ])
}

/**
 * Reads every source or fails, because skipping a source would remove that source's rules. `onRead` gets each source's
 * size as soon as it is read, so that it can stop an oversized run before memory runs out.
 */
export async function readFeeds(
  ctx: Context,
  file: FirewallFile,
  feeds: readonly Feed[],
  hosts: Hosts,
  onRead: (feed: Feed, entries: number) => void,
): Promise<Map<Feed, FeedContents>> {
  const uses = feeds.flatMap((feed) => [...new Set(feed.sources)].map((source, at) => ({ feed, source, at })))
  for (const { source } of uses.filter((use) => isWebAddress(use.source))) {
    if (!hosts && findPullRequest(ctx.env))
      throw invalid(
        `This is a pull-request job, so the feed host ${parseFeedUrl(source).host} must be allowed first.`,
        [advice`Nothing was fetched, because a pull request can edit ${file.name}. Pass ${option('feedHosts')}.`],
      )
    refuseForeign(source, hosts)
  }

  const lists = new Map<Feed, FeedContents[]>(feeds.map((feed) => [feed, []]))
  // Each source is fetched once, and its bytes are released before the next is fetched.
  for (const [source, readers] of groupBy(uses, (use) => use.source)) {
    const bytes = isWebAddress(source)
      ? await download(ctx, source, (url) => isAllowed(url, hosts))
      : await readLimited(await resolveLocalPath(file, source))
    for (const { feed, at } of readers) {
      const list = parseSource(bytes, source, feed, ctx.now())
      onRead(feed, list.entries.length)
      if (at > 0) for (const entry of list.entries) entry.source = at + 1
      getOrInsert(lists, feed, () => [])[at] = list
    }
  }
  return new Map(
    [...lists].map(([feed, parts]) => [
      feed,
      { entries: parts.flatMap((part) => part.entries), diagnostics: parts.flatMap((part) => part.diagnostics) },
    ]),
  )
}
