// Translates field names and enum values between the server's form and astra's, for replies and for requests.
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { entryOf, isList, isRecord, getOrInsert, valueAt, withValueAt } from '../../base/json'
import { asList } from '../http/hydra'
import type { Query } from '../http/paths'
import { fieldsUnder, resources, type Fields, type ResourceName } from '.'
import { foldWord, isNumeral, isRuledOut, wireName, wireWord, type Corrections, type PlacedField } from './corrections'

interface Translated extends PlacedField {
  theirs: string
  /** The parts of `theirs`. There are several when the value lies inside an object. */
  path: [string, ...string[]]
  /** Maps each of the server's enum values, normalised, to astra's value. */
  ourWords: Map<string, string>
  /** True if the field has no enum values, items or inner fields to translate. */
  isPlain: boolean
  under?: Translated[]
}

/** What a reply holds under one of the server's names, which may be a dotted path. */
export function valueUnder(reply: unknown, theirs: string): unknown {
  return valueAt(reply, [theirs]) ?? valueAt(reply, theirs.split('.'))
}

export class Translator {
  private readonly known = new Map<string, Translated[]>()

  constructor(readonly corrections: Corrections) {}

  /** A resource's fields, each with the server's name for it. */
  fieldsOf(resource: ResourceName): Translated[] {
    return this.translateFields(resource, resources[resource].fields)
  }

  /**
   * Translates a reply to astra's names. Known enum values match in any letter case, and unknown data passes through.
   */
  inward(resource: ResourceName, reply: unknown): unknown {
    return this.recordIn(this.fieldsOf(resource), reply)
  }

  /** Translates a request body to the server's names. */
  outward(resource: ResourceName, body: Readonly<Record<string, unknown>>): Record<string, unknown> {
    return this.recordOut(this.fieldsOf(resource), body)
  }

  /**
   * Translates a query to the server's names. A key may be a path through links, such as `labels.slug`, and may end in
   * `[after]`.
   */
  query(resource: ResourceName, query: Query): Query {
    const entries = Object.entries(query).flatMap(([key, value]): [string, Query[string]][] => {
      const { name, last } = this.filterName(resource, key)
      if (last && isRuledOut(this.corrections, `${last.owner}.${last.name}`)) return []
      const word = (ours: string): string => (last ? wireWord(this.corrections, last, ours) : ours)
      return [[name, typeof value === 'string' ? word(value) : typeof value === 'object' ? value?.map(word) : value]]
    })
    return Object.fromEntries(entries)
  }

  filterName(resource: ResourceName, key: string): { name: string; last: PlacedField | undefined } {
    const [, way = '', suffix = ''] = /^([^[]*)(.*)$/.exec(key) ?? []
    let fields = this.fieldsOf(resource)
    let last: Translated | undefined
    const names = way.split('.').map((part) => {
      last = fields.find(({ name }) => name === part)
      fields = last ? this.translateNestedFields(last) : []
      return last?.theirs ?? part
    })
    return { name: names.join('.') + suffix, last }
  }

  private translateFields(owner: string, fields: Fields): Translated[] {
    return getOrInsert(this.known, owner, () =>
      Object.entries(fields).map(([name, field]) => {
        const placed = { owner, name, field }
        const pairs = Object.keys(field.words ?? {}).map((word) => ({
          word,
          theirs: wireWord(this.corrections, placed, word),
        }))
        // If two enum values have the same server form, the uncorrected value wins.
        pairs.sort((a, b) => Number(a.word === a.theirs) - Number(b.word === b.theirs))
        const ourWords = new Map(pairs.map(({ word, theirs }) => [foldWord(theirs), word]))
        const isPlain = ourWords.size === 0 && !field.list && !field.fields && !field.to
        const theirs = wireName(this.corrections, placed)
        // A dotted name in the wire table is a filter's name, and is treated as a single key.
        const [root = theirs, ...inner] = theirs === field.as ? [theirs] : theirs.split('.')
        return { ...placed, theirs, path: [root, ...inner], ourWords, isPlain }
      }),
    )
  }

  private translateNestedFields(one: Translated): Translated[] {
    return (one.under ??= this.translateFields(one.field.to ?? `${one.owner}.${one.name}`, fieldsUnder(one.field)))
  }

  /** Translates one record. A record that needs no change is returned without copying. */
  private recordIn(fields: Translated[], sent: unknown): unknown {
    if (!isRecord(sent)) return sent
    let record: Record<string, unknown> | undefined
    for (const { name, theirs, field } of fields)
      if (theirs !== name && !field.sentOnly) delete (record ??= { ...sent })[theirs]
    const isRenamed = record !== undefined
    for (const one of fields) {
      if (one.field.sentOnly || (one.isPlain && !isRenamed)) continue
      const value = one.path.length > 1 ? valueUnder(sent, one.theirs) : entryOf(sent, one.theirs)
      const ours = value === undefined ? value : this.translateValueIn(one, value)
      if (ours === value && !isRenamed) continue
      record ??= { ...sent }
      if (ours === undefined) delete record[one.name]
      else record[one.name] = ours
    }
    return record ?? sent
  }

  private translateValueIn(one: Translated, value: unknown): unknown {
    if (typeof value === 'object' && one.field.kind === 'any') return value
    return (
      (one.field.list && asList(value)?.map((item) => this.translateItemIn(one, item))) ??
      this.translateItemIn(one, value)
    )
  }

  private translateItemIn(one: Translated, sent: unknown): unknown {
    if (typeof sent === 'number') return one.ourWords.get(String(sent)) ?? sent
    if (typeof sent !== 'string') return this.recordIn(this.translateNestedFields(one), sent)
    return one.ourWords.size > 0 ? (one.ourWords.get(sent) ?? one.ourWords.get(foldWord(sent)) ?? sent) : sent
  }

  private recordOut(fields: Translated[], body: Readonly<Record<string, unknown>>): Record<string, unknown> {
    const entries = Object.entries(body).flatMap(([key, value]): [string[], unknown][] => {
      const one = fields.find(({ name }) => name === key)
      if (value === undefined) return []
      if (!one) return [[[key], value]]
      const path = `${one.owner}.${one.name}`
      if (!isRuledOut(this.corrections, path)) return [[one.path, this.translateValueOut(one, value)]]
      if (value === null) return []
      throw new AstraError('unknown_field', `The server has no field for ${path}, so that cannot be saved.`, {
        hint: advice`It was not sent. If the server does have one: ${astra('config set', `fields.${path}`, 'NAME')}`,
      })
    })
    return entries.reduce((record, [path, value]) => withValueAt(record, path, value) as typeof record, {})
  }

  private translateValueOut(one: Translated, value: unknown): unknown {
    if (isList(value)) return value.map((item) => this.translateValueOut(one, item))
    if (typeof value === 'string') {
      const word = wireWord(this.corrections, one, value)
      return word !== value && isNumeral(word) ? Number(word) : word
    }
    return isRecord(value) && one.field.fields ? this.recordOut(this.translateNestedFields(one), value) : value
  }
}
