// The sources of a file's feeds. A pull request can edit the file, so it must not get to read whatever it names, and
// no message here quotes a source.
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { advice, astra, option } from '../../../base/advice'
import { hasCode, invalid } from '../../../base/errors'
import { isWithin, readLimited } from '../../../base/reading/input'
import { plural } from '../../../base/text'
import type { Context } from '../../context'
import { download, feedName, isWebAddress, parseFeedUrl } from '../ip/download'
import { parseList, type ListEntry, type ParsedList } from '../ip/parse-list'
import type { FirewallFile } from './read'
import type { Feed } from './schema'

export interface FeedContents {
  entries: ListEntry[]
  warnings: string[]
}

/** With no list, any host will do. */
type Hosts = readonly string[] | undefined

function isAllowed({ host, hostname }: URL, hosts: Hosts): boolean {
  return !hosts || hosts.some((allowed) => [host, hostname].includes(allowed.trim().toLowerCase()))
}

/** What lies outside gets the same answer whether or not it exists. */
async function localPath({ name, folder }: FirewallFile, source: string): Promise<string> {
  const [root, path] = await Promise.all([realpath(folder), realpath(resolve(folder, source)).catch(() => undefined)])
  if (path !== undefined && isWithin(root, path)) return path
  throw invalid(`There is no ${source} in the folder of ${name}.`, [
    'A local source must lie in that folder or below it, once links are resolved.',
  ])
}

function listIn(bytes: Buffer, source: string, feed: Feed, now: number): FeedContents {
  const name = isWebAddress(source) ? feedName(source) : source
  const hint = advice`To see why: ${astra('ip-rules parse', name, { explain: true })}`
  let list: ParsedList
  try {
    list = parseList(bytes, name, { type: feed.type, now })
  } catch (error) {
    throw hasCode(error, 'invalid_input') ? invalid(`${name} cannot be read as a list of addresses.`, hint) : error
  }
  const { entries, rejected, notices } = list
  if (entries.length === 0) throw invalid(`${name} holds no IP address to use.`, hint)
  const bad =
    rejected[0] && `${name} has ${plural(rejected.length, 'line')} that cannot be read, from line ${rejected[0].line}.`
  if (bad && !feed.skipInvalid) throw invalid(bad, [hint, 'To skip them, give the feed "skipInvalid: true".'])
  const warnings = [
    ...(bad ? [`${bad} A skipped line counts as gone from the list.`] : []),
    ...(notices.length > 0
      ? [`Parts of ${name} were passed over or reinterpreted. Parsing it alone shows which.`]
      : []),
  ]
  return { entries, warnings }
}

/** Checks every source, and reads the local ones. It fetches nothing. */
export async function checkSources(file: FirewallFile, hosts: Hosts, now: number): Promise<string[]> {
  const warnings: string[] = []
  for (const feed of file.entries.flatMap((entry) => Object.values(entry.feeds ?? {}))) {
    for (const source of feed.sources) {
      if (isWebAddress(source)) refuseForeign(source, hosts)
      else warnings.push(...listIn(await readLimited(await localPath(file, source)), source, feed, now).warnings)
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

/** All of them or none: a feed that went on without one source would lose that source's rules. */
export async function readFeeds(
  ctx: Context,
  file: FirewallFile,
  feeds: readonly Feed[],
  hosts: Hosts,
): Promise<Map<Feed, FeedContents>> {
  for (const source of feeds.flatMap(({ sources }) => sources).filter(isWebAddress)) refuseForeign(source, hosts)
  const fetched = new Map<string, Buffer>()
  const contents = new Map<Feed, FeedContents>()
  for (const feed of feeds) {
    const lists: FeedContents[] = []
    for (const source of new Set(feed.sources)) {
      const bytes =
        fetched.get(source) ??
        (isWebAddress(source)
          ? await download(ctx, source, (url) => isAllowed(url, hosts))
          : await readLimited(await localPath(file, source)))
      fetched.set(source, bytes)
      lists.push(listIn(bytes, source, feed, ctx.now()))
    }
    contents.set(feed, {
      entries: lists.flatMap((list) => list.entries),
      warnings: lists.flatMap((list) => list.warnings),
    })
  }
  return contents
}
