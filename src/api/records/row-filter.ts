// Checks rows against a list's filter. A row that cannot be checked is never returned as a match or silently dropped.
// Instead the list fails, with an error that names the correction.
import { advice, astra, type Advice } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { isRecord, valueAt } from '../../base/json'
import type { HttpClient } from '../http/client'
import type { PagingOptions } from '../http/paging'
import type { Query } from '../http/paths'
import { where, type Listing } from '../listing'
import { resources, routes, type Field, type Filter, type ResourceName, type RouteName } from '../wire'
import { describeAbsence, suggestFieldCorrection, supply, type Absence } from './absent'
import { findItemRoute, resourceOf } from './replies'
import { sourceOf, wasSent } from './source'
import { isUnreadable, nounOf, refuseUnreadable, suggestValueCorrection } from './unreadable'

type Row = Record<string, unknown>
/** `unknown-word` means an enum value that is neither requested nor known. */
type Match = 'yes' | 'no' | 'unknown-word' | 'unchecked'

const MOST_WORDS = 5

/** One condition of the requested filter. */
export class Condition {
  /** The enum values that have been seen in rows. */
  private readonly met = new Set<string>()
  /** The unknown enum values that were seen in rows which match the other conditions. */
  readonly strange = new Set<string>()
  /** The field's known enum values, if any. */
  readonly words: string[]

  constructor(
    /** The filter's name. It is the same as `key` unless the route's table says otherwise. */
    readonly filter: string,
    /** The name of the field that rows are checked by. */
    readonly key: string,
    readonly field: Field,
    readonly check: Filter['check'],
    readonly wanted: readonly string[],
  ) {
    this.words = Object.keys(field.words ?? {})
  }

  /**
   * Whether to send the filter. Requesting most of a field's values saves little, and would hide rows with unknown
   * values.
   */
  get isWorthSending(): boolean {
    return this.words.length === 0 || this.field.open === true || this.wanted.length <= Math.ceil(this.words.length / 2)
  }

  /** Whether the server may have returned too few rows because it writes a requested value differently. */
  get isInDoubt(): boolean {
    const unmet = this.wanted.filter((word) => !this.met.has(word)).length
    return this.words.length > 0 && this.isWorthSending && (this.field.open ? unmet === this.wanted.length : unmet > 0)
  }

  /** The unknown values to report. An open enum is expected to have some, as long as known values were seen too. */
  get unknownWords(): string[] {
    const knowsSome = [...this.met].some((word) => this.words.includes(word) || this.wanted.includes(word))
    return this.field.open && knowsSome ? [] : [...this.strange]
  }

  /** Whether an unknown value may be the server's form of a requested value, which would make the result wrong. */
  get mayHideMatches(): boolean {
    const metNone = !this.wanted.some((word) => this.met.has(word))
    return !this.field.open && this.strange.size > 0 && (this.isInDoubt || metNone)
  }

  /** Tests a row against the condition. Returns undefined if the row has no value for the field. */
  test(row: Row): Match | undefined {
    if (isUnreadable(row, this.key)) return 'unchecked'
    const value = row[this.key]
    const text = isRecord(value) ? value.id : value
    if (typeof text !== 'string') return undefined
    if (isRecord(value)) return this.wanted.includes(text) ? 'yes' : 'no'
    if (this.words.length > 0) this.met.add(text)
    const lower = text.toLowerCase()
    const fits = (one: string): boolean =>
      this.check === 'contains' ? lower.includes(one.toLowerCase()) : lower === one.toLowerCase()
    if (this.wanted.some(fits)) return 'yes'
    return this.words.length > 0 && !this.words.includes(text) ? 'unknown-word' : 'no'
  }
}

function buildConditions(name: RouteName, filter: Query): Condition[] {
  return Object.entries(filter).flatMap(([filterName, value]) => {
    const { check = 'narrows', field: key = filterName } = routes[name].filters?.[filterName] ?? {}
    const field = resources[resourceOf(name)].fields[key]
    if (value === undefined || value === null || check === 'narrows' || !field) return []
    return [new Condition(filterName, key, field, check, typeof value === 'object' ? value : [String(value)])]
  })
}

/** Whether fields that no row has are real but null: the server describes them, and their items have been read too. */
function isKnownToExist({ described, resource }: Pick<Absence<Row>, 'described' | 'resource'>): boolean {
  return described && findItemRoute(resource) !== undefined
}

/** The error for a row that has no value in a field that a filter needs. */
export function createBlankFieldError(
  resource: ResourceName,
  row: object,
  field: string,
  unclaimed?: string[],
): AstraError {
  const message = `The server gave no ${field} for record ${String(valueAt(row, ['id']))} of ${nounOf(resource)}, so it cannot be checked against the filter.`
  const hint = [
    advice`If the field has another name: ${suggestFieldCorrection(resource, field, unclaimed)}`,
    advice`To look for such names: ${astra('doctor', { fix: true })}`,
  ]
  return new AstraError('unknown_field', message, { hint })
}

export interface FilterOptions extends Pick<PagingOptions, 'unchecked'> {
  /** The fields that the caller cannot work without. */
  needs?: readonly string[] | undefined
}

/** Filters the pages of one list, and remembers what they revealed about the server's fields and enum values. */
export class RowFilter {
  readonly conditions: Condition[]
  private readonly resource: ResourceName
  /** The fields that at least one row had a value for. */
  private readonly shown = new Set<string>()
  /** The filters that the server offers but has been seen to ignore. */
  private readonly ignored = new Set<string>()
  private absence: Absence<Row> | undefined

  constructor(
    private readonly client: HttpClient,
    name: RouteName,
    filter: Query,
    private readonly options: FilterOptions = {},
  ) {
    this.resource = resourceOf(name)
    this.conditions = buildConditions(name, filter)
  }

  /**
   * Returns the matching rows. `applied` holds the conditions that were sent and that the server claims to support. That
   * claim is trusted only for a relation: API Platform ignores a declared filter when it cannot use the value, such as a
   * word where it expects an id.
   */
  async select(listed: Row[], applied: readonly Condition[] = []): Promise<Row[]> {
    const { conditions, options } = this
    const trusted = applied.filter(({ field }) => field.kind === 'link').map(({ key }) => key)
    const rows = await this.supplyFields(listed, trusted)
    if (conditions.length === 0) return rows
    const tested = rows.map((row) => ({ row, matches: conditions.map((one) => one.test(row)) }))
    for (const [at, { key }] of conditions.entries())
      if (tested.some(({ matches }) => matches[at] === 'no')) this.ignored.add(key)
    const blanks = conditions.map((one) => this.judgeBlank(one, trusted.includes(one.key)))
    return tested.flatMap(({ row, matches: found }) => {
      const matches = found.map((match, at) => match ?? blanks[at])
      if (matches.includes('no')) return []
      const unchecked = conditions[matches.indexOf('unchecked')]
      if (unchecked && !options.unchecked) this.refuse(row, unchecked.key)
      const strange = conditions.filter((_, at) => matches[at] === 'unknown-word')
      for (const one of strange) one.strange.add(String(row[one.key]))
      return strange.length > 0 || (unchecked && options.unchecked === 'skip') ? [] : [row]
    })
  }

  /**
   * Throws if rows were dropped for an unknown enum value that may mean a requested value. Call it after the last row.
   */
  refuseUnknownWords(): void {
    const doubted = this.options.unchecked ? undefined : this.conditions.find((one) => one.mayHideMatches)
    if (!doubted) return
    const { what, hint } = this.describeWords(doubted)
    doubted.strange.clear()
    throw new AstraError('unknown_field', `${what} cannot be checked against the filter.`, {
      hint: [hint, advice`To be asked about each word: ${astra('doctor', { fix: true })}`],
    })
  }

  /** Sends a notice for each field that no row had, and for rows that were dropped for an unknown enum value. */
  notifyOfUncheckedRows(): void {
    const { client, absence } = this
    const absent = absence?.absent.filter((key) => !this.shown.has(key)) ?? []
    if (absence && absent.length > 0 && !isKnownToExist(absence)) client.notify(describeAbsence(absence, absent))
    for (const one of this.conditions.filter(({ unknownWords }) => unknownWords.length > 0)) {
      const { what, hint } = this.describeWords(one)
      client.notify(advice`${what} were left out. ${hint}`)
    }
  }

  /** Reads the rows' items if the list lacks a field that is needed, or that a filter must be checked by. */
  private async supplyFields(listed: Row[], trusted: readonly string[]): Promise<Row[]> {
    const { shown } = this
    const { needs = [] } = this.options
    const keys = this.conditions.map(({ key }) => key)
    const noteShown = (rows: Row[]): void => {
      for (const key of [...needs, ...keys]) if (rows.some((row) => wasSent(row, key))) shown.add(key)
    }
    noteShown(listed)
    const isUnreadableHere = (key: string): boolean => listed.some((row) => isUnreadable(row, key))
    const unfiltered = keys.filter((key) => !trusted.includes(key) && !isUnreadableHere(key))
    const needed = [...new Set([...needs, ...unfiltered])].filter((key) => !shown.has(key))
    if (needed.length === 0 || listed.length === 0) return listed
    const { rows, absence } = await supply(this.client, listed, needed)
    this.absence = absence
    return rows
  }

  /** Decides whether a row matches when it has no value for a condition's field. */
  private judgeBlank({ key, field, check }: Condition, isTrusted: boolean): Match {
    const isShown = this.shown.has(key) || (this.absence !== undefined && !this.absence.absent.includes(key))
    if (check === 'has' && !field.always) return isTrusted && !isShown ? 'yes' : 'no'
    if (isTrusted && !this.ignored.has(key)) return 'yes'
    const isKnownToBeNull = isShown || (this.absence !== undefined && isKnownToExist(this.absence))
    return !field.always && isKnownToBeNull ? 'no' : 'unchecked'
  }

  private refuse(row: Row, key: string): never {
    const unclaimed = this.absence?.unclaimed
    // The error includes everything that the notice would say, so the notice is dropped.
    this.absence = undefined
    refuseUnreadable(this.client.translator, [row], [key])
    throw createBlankFieldError(this.resource, row, key, unclaimed)
  }

  private describeWords({ key, strange, words, wanted }: Condition): { what: string; hint: Advice } {
    const [word = ''] = strange
    const quoted = [...strange].slice(0, MOST_WORDS).map((one) => `"${one}"`)
    const ours = wanted.length === 1 && strange.size === 1 ? wanted.join() : 'WORD'
    return {
      what: `Rows whose ${key} is ${quoted.join(', ')}`,
      hint: advice`astra knows ${words.join(', ')}. If "${word}" means ${ours === 'WORD' ? 'one of those' : ours}: ${suggestValueCorrection(this.resource, key, ours, word)}`,
    }
  }
}

/** Applies a list's filter to rows that are already at hand, by the same rules as the list. */
export async function filterRows<T extends object>(
  client: HttpClient,
  name: RouteName,
  rows: T[],
  filter: Query,
): Promise<T[]> {
  const rowFilter = new RowFilter(client, name, filter)
  const matching = await rowFilter.select(rows as Row[])
  rowFilter.refuseUnknownWords()
  rowFilter.notifyOfUncheckedRows()
  return matching as T[]
}

/** Applies a filter that only the caller can test. `fields` are the fields that `keep` reads. */
export function filterCheckedRows<T extends object>(
  client: HttpClient,
  listing: Listing<T>,
  fields: readonly (keyof T & string)[],
  keep: (row: T) => boolean,
): Listing<T> {
  async function* checkPages(): Listing<T> {
    for await (const page of listing) {
      const { rows, absence } = await supply(client, page.rows, fields)
      const resource = sourceOf(rows[0])?.resource
      for (const name of fields) {
        const { always, list } = (resource && resources[resource].fields[name]) ?? {}
        // A list field is never null, so if no row has it, the server omitted it.
        const isRequired = always ?? (list && absence?.absent.includes(name))
        const blank = isRequired && rows.find((row) => !wasSent(row, name))
        if (resource && blank) throw createBlankFieldError(resource, blank, name, absence?.unclaimed)
      }
      if (absence && !isKnownToExist(absence)) client.notify(describeAbsence(absence, absence.absent))
      yield { ...page, rows }
    }
  }
  return where(checkPages(), keep)
}
