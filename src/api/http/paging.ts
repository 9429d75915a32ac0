import { setMaxListeners } from 'node:events'
import { awaitLater, MAX_IN_FLIGHT } from '../../base/async'
import { isRecord } from '../../base/json'
import { listEnd, collect, type Listing } from '../listing'
import type { HttpClient, Target } from './client'
import { iriOf, readCollection, type Collection } from './hydra'
import { withQuery, type Query } from './paths'

/** The requested page size. The server may cap or ignore it, so the real size is learnt from the first reply. */
export const PAGE_SIZE = 200
/** After this many consecutive pages with no new rows, the server is assumed to be looping. */
const STALLED_PAGES = 3
const READINGS_TO_SETTLE = 3

export interface PagingOptions {
  /** How many pages to have in flight. A screen that loads as the user moves asks for 1. */
  ahead?: number
  pageSize?: number
  /** How many pages an earlier read had. They are all requested at once, without waiting for the first. */
  knownPages?: number
  /**
   * Accepts a list of several pages only when two consecutive reads give the same ids. Verdicts and removals need this.
   */
  settled?: true | undefined
  /** Records each row's page, so that `readAgain` can refresh the row. */
  keepsPages?: true | undefined
  /**
   * A row that cannot be checked against the filter fails the list by default. `keep` is for a caller that checks the
   * rows itself, and `skip` for one that also reads the list without this filter.
   */
  unchecked?: 'keep' | 'skip' | undefined
  /** Fields that a table shows. If the list leaves them out or sends bare links, they are read from elsewhere. */
  shows?: readonly string[] | undefined
}

type Fetch = (url: URL) => Promise<Collection>

/** One read of a list from its first page to its last. */
interface Pass {
  keys: Set<string>
  /** Every total that a page reported. More than one total means that the list changed while it was read. */
  totals: Set<number>
  repeats: number
  /** Set before the last page is yielded. */
  finished: boolean
  broken?: string
}

/**
 * Yields each member of a collection once. Rows with equal `createdAt` can repeat or vanish between pages, so an
 * incomplete read is retried ordered by id, and then without paging.
 */
export async function* readPages(
  client: HttpClient,
  target: Target,
  options: PagingOptions = {},
  onReply?: (reply: Collection, url: URL) => void,
): Listing<unknown> {
  if (options.settled) return void (yield* readSettled(client, target, options, onReply))
  const controller = new AbortController()
  const stop = (): void => controller.abort()
  setMaxListeners(0, controller.signal)
  client.options.signal?.addEventListener('abort', stop)
  if (client.options.signal?.aborted) stop()
  let pagesLeft = 0
  const linkPages = linkBarePages()
  const fetch: Fetch = async (url) => {
    const reply = linkPages(readCollection(await client.json({ ...target, url }, { signal: controller.signal })), url)
    onReply?.(reply, url)
    pagesLeft = url.searchParams.has('page') ? pagesLeft - 1 : countPages(reply, url) - 1
    if (options.ahead === undefined && !controller.signal.aborted) client.pacer.expect(controller, pagesLeft)
    return reply
  }

  const { searchParams } = target.url
  const first = withQuery(target.url, {
    itemsPerPage: searchParams.get('itemsPerPage') ?? options.pageSize ?? PAGE_SIZE,
  })
  first.searchParams.delete('page')
  const seen = new Set<string>()
  const totals = new Set<number>()
  let problem = ''
  try {
    for (const url of [first, orderById(first, {}), orderById(first, { pagination: false })]) {
      const pass: Pass = { keys: new Set(), totals: new Set(), repeats: 0, finished: false }
      for await (const page of readPass(fetch, url, pass, url === first ? options : { ...options, knownPages: 1 })) {
        const rows = page.flatMap(([key, member]) => (seen.has(key) ? [] : (seen.add(key), [member])))
        for (const total of pass.totals) totals.add(total)
        const total = totals.size > 0 ? Math.max(...totals) : null
        // Rows from several reads are combined only if the total never changed. Otherwise a deleted row could hide a
        // missed row.
        if (pass.finished && (isWhole(pass) || (totals.size === 1 && !pass.broken && seen.size >= (total ?? 0)))) {
          yield { rows, total: seen.size, end: { complete: true } }
          return
        }
        if (rows.length > 0) yield { rows, total }
      }
      problem = pass.broken ?? describeShortfall(seen.size, totals)
    }
    yield { rows: [], total: totals.size > 0 ? Math.max(...totals) : null, end: { complete: false, problem } }
  } finally {
    client.options.signal?.removeEventListener('abort', stop)
    client.pacer.expect(controller, 0)
    stop()
  }
}

/**
 * Adds a next-page link to replies that are plain arrays. Such an array may be the whole list or only its first page,
 * so pages are requested until one is empty or repeats the previous page, as happens on a server without paging.
 */
function linkBarePages(): (reply: Collection, url: URL) => Collection {
  let previous = ''
  return (reply, url) => {
    if (!reply.isBare || reply.members.length === 0) return reply
    const page = Number(url.searchParams.get('page') ?? 1)
    const content = JSON.stringify(reply.members)
    const isRepeat = page > 1 && content === previous
    previous = content
    if (!isRepeat) return { ...reply, next: withQuery(url, { page: page + 1 }).href }
    // A repeated page of exactly the requested size was probably truncated, so its rows are counted as repeats.
    return reply.members.length === Number(url.searchParams.get('itemsPerPage')) ? reply : { ...reply, members: [] }
  }
}

/**
 * Reads a list until two reads agree. If one row is deleted and another added between two pages, the total is unchanged
 * but a third row is skipped.
 */
async function* readSettled(...[client, target, options, onReply]: Parameters<typeof readPages>): Listing<unknown> {
  let earlier = new Set<unknown>()
  let knownPages = 1
  for (let reading = 1; ; reading++) {
    const newest = new Map<string | undefined, unknown>()
    let replies = 0
    let bareProblem: string | undefined
    const pages = readPages(client, target, { ...options, settled: undefined, knownPages }, (reply, url) => {
      replies++
      if (!url.searchParams.has('page')) knownPages = countPages(reply, url)
      if (reply.isBare) bareProblem = 'the server sent a plain array, which does not say whether rows are missing'
      for (const member of reply.members) newest.set(findRowIdentity(member), member)
      onReply?.(reply, url)
    })
    const { rows: firstCopies, total, problem: shortList } = await collect(pages)
    const problem = shortList ?? bareProblem
    const rows = firstCopies.map((row) => (findRowIdentity(row) === undefined ? row : newest.get(findRowIdentity(row))))
    const ids = new Set(rows.map((row) => findRowIdentity(row) ?? JSON.stringify(row)))
    const agrees = replies === 1 || (ids.size === earlier.size && [...ids].every((id) => earlier.has(id)))
    const doubt = problem ?? (agrees ? null : 'it kept changing while it was read')
    if (problem || agrees || reading === READINGS_TO_SETTLE) return void (yield { rows, total, end: listEnd(doubt) })
    earlier = ids
  }
}

function isWhole(pass: Pass): boolean {
  if (pass.broken) return false
  // Without a total, a repeated row is the only sign that another was lost.
  return pass.totals.size > 0 ? pass.keys.size >= Math.max(...pass.totals) : pass.repeats === 0
}

function describeShortfall(count: number, totals: Set<number>): string {
  if (totals.size === 0) return 'the server repeated rows between pages, so it may have left others out'
  if (totals.size > 1) return 'it kept changing while it was read'
  return `the server sent ${count} of ${Math.max(...totals)} rows`
}

function orderById(url: URL, extra: Query): URL {
  const result = new URL(url)
  for (const key of [...result.searchParams.keys()]) if (key.startsWith('order[')) result.searchParams.delete(key)
  return withQuery(result, { 'order[id]': 'desc', ...extra })
}

async function* readPass(
  fetch: Fetch,
  url: URL,
  pass: Pass,
  { ahead = MAX_IN_FLIGHT.read, knownPages = 1 }: PagingOptions,
): AsyncIterable<[string, unknown][]> {
  const visited = new Set<string>([url.href])
  const inFlight: Promise<Collection>[] = []
  let nextPage = 2
  const requestUpTo = (last: number): void => {
    while (nextPage <= last && inFlight.length < ahead)
      inFlight.push(awaitLater(fetch(withQuery(url, { page: nextPage++ }))))
  }
  const firstPage = fetch(url)
  requestUpTo(Math.min(knownPages, ahead))
  let page = await firstPage
  const lastPage = countPages(page, url)
  let stalled = 0

  for (;;) {
    const added = take(page, pass)
    stalled = added.length === 0 ? stalled + 1 : 0
    const numbered = inFlight.length > 0 || nextPage <= lastPage
    const link = numbered || !page.next ? undefined : follow(page.next, url, visited, pass)
    const hasMore = numbered || link !== undefined
    if (hasMore && stalled >= STALLED_PAGES && page.total === null) pass.broken = 'its next-page links form a loop'
    pass.finished = !hasMore || stalled >= STALLED_PAGES
    yield added
    if (pass.finished) return

    requestUpTo(lastPage)
    // Yield to the event loop, so that the new request is sent before time is spent on a page that has already arrived.
    if (inFlight.length > 1) await new Promise(setImmediate)
    page = await (inFlight.shift() ?? fetch(link ?? url))
  }
}

/**
 * Counts the pages that can be requested by number. Returns 1 if there is no total or the links do not use page
 * numbers.
 */
function countPages({ members, total, next }: Collection, url: URL): number {
  const byNumber = !next || (URL.canParse(next, url.href) && new URL(next, url).searchParams.get('page') === '2')
  return total === null || members.length === 0 || !byNumber ? 1 : Math.ceil(total / members.length)
}

function follow(next: string, base: URL, visited: Set<string>, pass: Pass): URL | undefined {
  if (pass.totals.size > 0 && isWhole(pass)) return undefined
  const link = URL.canParse(next, base.href) ? new URL(next, base) : undefined
  if (link?.origin !== base.origin) pass.broken = 'its next page is on another origin'
  else if (visited.has(link.href)) pass.broken = 'its next-page links form a loop'
  else return (visited.add(link.href), link)
  return undefined
}

/** Records a page in its pass, and returns the members that the pass has not seen before. */
function take(page: Collection, pass: Pass): [string, unknown][] {
  if (page.total !== null) pass.totals.add(page.total)
  const twins = new Map<string, number>()
  return page.members.flatMap((member): [string, unknown][] => {
    let key = findRowIdentity(member)
    if (key === undefined) {
      // A row without an id is identified by its content. Identical rows on the same page count as different rows.
      const content = JSON.stringify(member)
      twins.set(content, (twins.get(content) ?? 0) + 1)
      key = `${content}#${twins.get(content)}`
    }
    if (pass.keys.has(key)) return (pass.repeats++, [])
    pass.keys.add(key)
    return [[key, member]]
  })
}

function findRowIdentity(member: unknown): string | undefined {
  if (!isRecord(member)) return typeof member === 'string' ? member : undefined
  return (
    iriOf(member) ?? (typeof member.id === 'string' || typeof member.id === 'number' ? String(member.id) : undefined)
  )
}
