// Reads a filtered list. The server ignores unknown filters, and returns nothing for an enum value that it writes
// differently, so both the rows and their absence are verified.
import { entryOf } from '../../base/json'
import type { HttpClient } from '../http/client'
import { readCollection, type Collection } from '../http/hydra'
import { readPages, type PagingOptions } from '../http/paging'
import type { Query, QueryValue } from '../http/paths'
import type { Listing } from '../listing'
import type { RouteName } from '../wire'
import { notePage } from './read-again'
import { completeRows } from './related'
import { createReplyReader, resourceOf } from './replies'
import { RowFilter, type Condition } from './row-filter'

type Row = Record<string, unknown>

export interface ListCall {
  id?: string | undefined
  filter?: Query
  /** The fields that the caller cannot work without. */
  needs?: readonly string[]
  paging?: PagingOptions | undefined
}

const hasWords = ({ words }: Condition): boolean => words.length > 0

class FilteredList {
  private readonly rowFilter: RowFilter
  /** The filter that is sent. */
  private readonly filter: Query
  private hasDroppedRows = false

  constructor(
    private readonly client: HttpClient,
    private readonly name: RouteName,
    private readonly call: ListCall,
  ) {
    const { filter = {}, needs, paging } = call
    this.rowFilter = new RowFilter(client, name, filter, { needs, unchecked: paging?.unchecked })
    this.filter = this.without(filter, ({ isWorthSending }) => !isWorthSending)
  }

  async *read(): Listing<Row> {
    try {
      for await (const page of this.readWithEnumFallback()) {
        if (page.end) this.rowFilter.refuseUnknownWords()
        yield page
      }
    } finally {
      this.rowFilter.notifyOfUncheckedRows()
    }
  }

  /**
   * Reads the list, and reads it again without its enum filters if the server turns out to use different enum values.
   */
  private async *readWithEnumFallback(): Listing<Row> {
    const mayReadAgain = this.rowFilter.conditions.some(hasWords)
    const given = new Set<unknown>()
    for await (const page of this.readPages(this.filter)) {
      if (mayReadAgain) for (const row of page.rows) given.add(row.id)
      if (!page.end?.complete || (await this.serverUsesOurWords())) {
        yield page
        continue
      }
      yield { rows: page.rows, total: null }
      for await (const more of this.readPages(this.without(this.filter, hasWords)))
        yield { ...more, rows: more.rows.filter((row) => !given.has(row.id)), total: null }
    }
  }

  private without(filter: Query, leavesOut: (condition: Condition) => boolean): Query {
    const keys = this.rowFilter.conditions.filter(leavesOut).map((condition) => condition.filter)
    return Object.fromEntries(Object.entries(filter).filter(([key]) => !keys.includes(key)))
  }

  private async *readPages(filter: Query): Listing<Row> {
    const { client, name, call, rowFilter } = this
    let about: Collection | undefined
    const target = client.target(name, { id: call.id, query: client.buildQuery(name, filter) })
    const urls = new Map<unknown, URL>()
    const onReply = (reply: Collection, url: URL): void => {
      about = reply
      if (call.paging?.keepsPages) for (const member of reply.members) urls.set(member, url)
    }
    const isApplied = ({ filter: key }: Condition): boolean =>
      entryOf(filter, key) !== undefined &&
      about?.filters.includes(client.translator.filterName(resourceOf(name), key).name) === true
    for await (const page of readPages(client, target, call.paging, onReply)) {
      const rows = page.rows.map<Row>(createReplyReader(client, name, about?.context))
      for (const [at, row] of urls.size > 0 ? rows.entries() : []) {
        notePage(row, name, urls.get(page.rows[at]))
        urls.delete(page.rows[at])
      }
      const matching = await rowFilter.select(rows, rowFilter.conditions.filter(isApplied))
      this.hasDroppedRows ||= matching.length < rows.length
      const completed = await completeRows(client, matching, call.paging?.shows)
      yield { ...page, rows: completed, total: this.hasDroppedRows ? null : page.total }
    }
  }

  /** True if the server counts as many rows for all known enum values together as it does with no enum filter. */
  private async serverUsesOurWords(): Promise<boolean> {
    const doubted = this.rowFilter.conditions.filter(({ isInDoubt }) => isInDoubt)
    if (doubted.length === 0) return true
    const { client, name, call } = this
    const count = async (filter: Query): Promise<number | null> => {
      const query = { ...client.buildQuery(name, filter), itemsPerPage: 0 }
      return readCollection(await client.call(name, { id: call.id, query })).total
    }
    const unfiltered = this.without(this.filter, hasWords)
    const everyWord = Object.fromEntries(doubted.map(({ filter, words }): [string, QueryValue] => [filter, words]))
    const [all, known] = await Promise.all([count(unfiltered), count({ ...unfiltered, ...everyWord })])
    return all !== null && all === known
  }
}

/** Lists the rows that match a filter, translated to astra's field names. */
export function createFilteredList(client: HttpClient, name: RouteName, call: ListCall): Listing<Row> {
  return new FilteredList(client, name, call).read()
}
