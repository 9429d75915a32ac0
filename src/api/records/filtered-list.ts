// A list under a filter. The server ignores a filter that it does not know, and finds nothing for a word that it spells
// another way, so neither its rows nor their absence is taken on trust.
import { advice } from '../../base/advice'
import { entryOf, isRecord } from '../../base/json'
import type { Client } from '../http/client'
import { readCollection, type Collection } from '../http/hydra'
import { readPages, type PagingOptions } from '../http/paging'
import type { Query, QueryValue } from '../http/paths'
import type { Listing } from '../listing'
import { resources, routes, type Field, type Filter, type RouteName } from '../wire'
import { absenceNotice, supply, wordCorrectionOf, type Absence } from './absent'
import { notePage } from './read-again'
import { readerOf, resourceOf } from './replies'
import { wasSent } from './source'

type Row = Record<string, unknown>

export interface ListCall {
  id?: string | undefined
  filter?: Query
  /** The fields without which the rows tell nothing. */
  needs?: readonly string[]
  paging?: PagingOptions | undefined
}

/** One filter that was asked for, and that rows are checked against. */
class Condition {
  /** The words that rows have had. */
  readonly met = new Set<string>()
  /** The words of the field, if it has any. */
  readonly words: string[]

  constructor(
    readonly key: string,
    readonly field: Field,
    private readonly check: Filter['check'],
    readonly wanted: readonly string[],
  ) {
    this.words = Object.keys(field.words ?? {})
  }

  /** Asking for most of a field's words saves little, and would hide the rows that have one we do not know. */
  get isWorthSending(): boolean {
    return this.words.length === 0 || this.field.open === true || this.wanted.length <= Math.ceil(this.words.length / 2)
  }

  /** Whether the server may have found too little for spelling a word another way. */
  get isInDoubt(): boolean {
    const unmet = this.wanted.filter((word) => !this.met.has(word)).length
    return this.words.length > 0 && this.isWorthSending && (this.field.open ? unmet === this.wanted.length : unmet > 0)
  }

  get unknownWords(): string[] {
    const unknown = [...this.met].filter((word) => !this.words.includes(word) && !this.wanted.includes(word))
    return this.field.open && unknown.length < this.met.size ? [] : unknown
  }

  /** `isVouchedFor` when the server applies the filter itself, and its rows never show the field. */
  admits(row: Row, isVouchedFor: boolean): boolean {
    const value = row[this.key]
    const text = isRecord(value) ? value.id : value
    if (typeof text !== 'string') return this.check !== 'has' || isVouchedFor
    if (this.words.length > 0) this.met.add(text)
    if (isRecord(value)) return this.wanted.includes(text)
    const lower = text.toLowerCase()
    return this.wanted.some((one) =>
      this.check === 'contains' ? lower.includes(one.toLowerCase()) : lower === one.toLowerCase(),
    )
  }
}

function conditionsOf(name: RouteName, filter: Query): Condition[] {
  return Object.entries(filter).flatMap(([key, value]) => {
    const [{ check = 'narrows' } = {}, field] = [routes[name].filters?.[key], resources[resourceOf(name)].fields[key]]
    if (value === undefined || value === null || check === 'narrows' || !field) return []
    return [new Condition(key, field, check, typeof value === 'object' ? value : [String(value)])]
  })
}

class FilteredList {
  private readonly conditions: Condition[]
  private readonly filter: Query
  /** The fields that some row has had. */
  private readonly shown = new Set<string>()
  private absence: Absence<Row> | undefined
  private dropped = false

  constructor(
    private readonly client: Client,
    private readonly name: RouteName,
    private readonly call: ListCall,
  ) {
    this.conditions = conditionsOf(name, call.filter ?? {})
    this.filter = this.without(call.filter ?? {}, ({ isWorthSending }) => !isWorthSending)
  }

  async *read(): Listing<Row> {
    const hasWords = this.conditions.some(({ words }) => words.length > 0)
    const given = new Set<unknown>()
    try {
      for await (const page of this.pages(this.filter)) {
        if (hasWords) for (const row of page.rows) given.add(row.id)
        if (!page.end?.complete || (await this.isSpeltAsWeDo())) {
          yield page
          continue
        }
        yield { rows: page.rows, total: null }
        for await (const more of this.pages(this.without(this.filter, ({ words }) => words.length > 0)))
          yield { ...more, rows: more.rows.filter((row) => !given.has(row.id)), total: null }
      }
    } finally {
      this.speakOfDoubts()
    }
  }

  private without(filter: Query, leavesOut: (condition: Condition) => boolean): Query {
    const keys = this.conditions.filter(leavesOut).map(({ key }) => key)
    return Object.fromEntries(Object.entries(filter).filter(([key]) => !keys.includes(key)))
  }

  private async *pages(filter: Query): Listing<Row> {
    const { client, name, call, conditions, shown } = this
    const { needs = [] } = call
    let about: Collection | undefined
    const target = client.target(name, { id: call.id, query: client.queryOf(name, filter) })
    const urls = new Map<unknown, URL>()
    const onReply = (reply: Collection, url: URL): void => {
      about = reply
      if (call.paging?.keepsPages) for (const member of reply.members) urls.set(member, url)
    }
    for await (const page of readPages(client, target, call.paging, onReply)) {
      const isApplied = ({ key }: Condition): boolean =>
        entryOf(filter, key) !== undefined &&
        about?.filters.includes(client.translator.filterName(resourceOf(name), key).name) === true
      let rows = page.rows.map<Row>(readerOf(client, name, about?.context))
      for (const [at, row] of urls.size > 0 ? rows.entries() : []) {
        notePage(row, name, urls.get(page.rows[at]))
        urls.delete(page.rows[at])
      }
      for (const key of [...needs, ...conditions.map((one) => one.key)])
        if (rows.some((row) => wasSent(row, key))) shown.add(key)
      const unvouched = conditions.filter((one) => !isApplied(one)).map(({ key }) => key)
      const needed = [...new Set([...needs, ...unvouched])].filter((key) => !shown.has(key))
      if (needed.length > 0 && rows.length > 0) ({ rows, absence: this.absence } = await supply(client, rows, needed))
      const vouched = conditions.map((one) => isApplied(one) && !shown.has(one.key))
      // Every condition sees every row, so that each knows all the words that its field has had.
      const kept = rows.filter((row) =>
        conditions.map((one, at) => one.admits(row, vouched[at] === true)).every(Boolean),
      )
      this.dropped ||= kept.length < rows.length
      yield { ...page, rows: kept, total: this.dropped ? null : page.total }
    }
  }

  /** It is, if the server counts as many rows with any of our words as it does with no word filter at all. */
  private async isSpeltAsWeDo(): Promise<boolean> {
    const doubted = this.conditions.filter(({ isInDoubt }) => isInDoubt)
    if (doubted.length === 0) return true
    const { client, name, call } = this
    const count = async (filter: Query): Promise<number | null> => {
      const query = { ...client.queryOf(name, filter), itemsPerPage: 0 }
      return readCollection(await client.call(name, { id: call.id, query })).total
    }
    const unfiltered = this.without(this.filter, ({ words }) => words.length > 0)
    const everyWord = Object.fromEntries(doubted.map(({ key, words }): [string, QueryValue] => [key, words]))
    const [all, known] = await Promise.all([count(unfiltered), count({ ...unfiltered, ...everyWord })])
    return all !== null && all === known
  }

  private speakOfDoubts(): void {
    const { client, absence, conditions } = this
    const absent = absence?.absent.filter((key) => !this.shown.has(key)) ?? []
    if (absence && absent.length > 0) client.notify(absenceNotice(absence, absent))
    for (const { key, unknownWords, words, wanted } of conditions) {
      const [word] = unknownWords
      if (word === undefined) continue
      const correction = wordCorrectionOf(
        resourceOf(this.name),
        key,
        wanted.length === 1 ? wanted.join() : 'WORD',
        word,
      )
      client.notify(
        advice`Rows whose ${key} is ${unknownWords
          .slice(0, 5)
          .map((one) => `"${one}"`)
          .join(', ')} were left out: astra knows ${words.join(', ')}. If it is one of those: ${correction}`,
      )
    }
  }
}

/** The rows that fit a filter, in our names. */
export function filteredList(client: Client, name: RouteName, call: ListCall): Listing<Row> {
  return new FilteredList(client, name, call).read()
}
