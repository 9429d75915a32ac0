// The types and helpers for writing the wire tables.

/**
 * The evidence for a name. `seen`: it is in Astra's public plugin or CI script. `named`: the dashboard is known to use
 * it, and a path follows the seen conventions. `guess`: anything weaker.
 */
export type WireEvidence = 'seen' | 'named' | 'guess'

export interface Field {
  kind: 'text' | 'number' | 'flag' | 'any' | 'link' | 'map'
  evidence: WireEvidence
  list?: true
  /** Every real record has a value for this field, so a missing value suggests a wrong name. */
  always?: true
  /** The field is sent in a body or a query, and never appears in a reply. */
  sentOnly?: true
  /** The field's name on the wire, if that differs from its name here. */
  as?: string
  /** The field's enum values, each with its evidence. */
  words?: Readonly<Record<string, WireEvidence>>
  /** The server is known to use more enum values than are listed. */
  open?: true
  /** A link's resource, and which of that resource's fields come along with it. */
  to?: string
  embeds?: readonly string[]
  /** A map's own fields. */
  fields?: Fields
  /** For a flag that the server may wrap in an object, the key that holds the flag. */
  within?: string
}

export type Fields = Readonly<Record<string, Field>>

export interface ResourceSpec {
  /** Whether the resource's records have an id. */
  hasId: boolean
  fields: Fields
}

/**
 * The server ignores a filter that it does not know, so its rows are checked again. With `has`, a row that lacks the
 * field does not match. With `equals` and `contains`, such a row fails the list unless the field is known to be null.
 * With `narrows`, the caller checks.
 */
export interface Filter {
  check: 'equals' | 'has' | 'contains' | 'narrows'
  /** The field that rows are checked by, if its name is not the filter's. */
  field?: string
  evidence: WireEvidence
}

type Of<Kind extends Field['kind']> = { kind: Kind; evidence: WireEvidence }

interface Parts extends Record<Filter['check'], Filter> {
  text: Of<'text'>
  number: Of<'number'>
  flag: Of<'flag'>
  any: Of<'any'>
  /** Declares an enum field. `otherwise` lists the values whose evidence differs from the field's. */
  word(words: readonly string[], otherwise?: Partial<Record<WireEvidence, readonly string[]>>): Of<'text'>
  link<const To extends string, const Embeds extends readonly string[]>(
    to: To,
    ...embeds: Embeds
  ): Of<'link'> & { to: To; embeds: Embeds }
  map<F extends Fields>(fields: F): Of<'map'> & { fields: F }
}

const EVIDENCE: readonly WireEvidence[] = ['seen', 'named', 'guess']

function createFieldBuilders(evidence: WireEvidence): Parts {
  return {
    text: { kind: 'text', evidence },
    number: { kind: 'number', evidence },
    flag: { kind: 'flag', evidence },
    any: { kind: 'any', evidence },
    word(words, otherwise = {}) {
      const evidenceOf = (word: string): WireEvidence =>
        EVIDENCE.find((one) => otherwise[one]?.includes(word)) ?? evidence
      return { kind: 'text', evidence, words: Object.fromEntries(words.map((word) => [word, evidenceOf(word)])) }
    },
    link: (to, ...embeds) => ({ kind: 'link', evidence, to, embeds }),
    map: (fields) => ({ kind: 'map', evidence, fields }),
    equals: { check: 'equals', evidence },
    has: { check: 'has', evidence },
    contains: { check: 'contains', evidence },
    narrows: { check: 'narrows', evidence },
  }
}

export const seen = createFieldBuilders('seen')
export const named = createFieldBuilders('named')
export const guess = createFieldBuilders('guess')

export const always = <F extends Field>(field: F): F => ({ ...field, always: true })
export const open = <F extends Field>(field: F): F => ({ ...field, open: true })
export const listOf = <F extends Field>(field: F): F & { list: true } => ({ ...field, list: true })
export const sent = <F extends Field>(field: F, as?: string): F & { sentOnly: true } => ({
  ...field,
  sentOnly: true,
  as,
})

export const record = <F extends Fields>(fields: F): { hasId: true; fields: F } => ({ hasId: true, fields })
export const plain = <F extends Fields>(fields: F): { hasId: false; fields: F } => ({ hasId: false, fields })

export const PERSON = ['firstName', 'lastName', 'gravatarEmailHash'] as const

export const METHODS = ['GET', 'POST', 'PATCH', 'PUT', 'DELETE'] as const
export type Method = (typeof METHODS)[number]

export interface Route {
  method: Method
  path: string
  evidence: WireEvidence
  /**
   * Whether the route changes anything. Retries, `--dry-run` and read-only guards use this and not the method, as some
   * GETs write.
   */
  writes: boolean
  /** The resource whose field names the route's filters, body and reply use. */
  of?: string
  /** A paged collection, or a report that may be a bare array. Without either, the reply is one record. */
  gives?: 'pages' | 'rows'
  /** The reply has only these of the resource's fields. */
  only?: readonly string[]
  filters?: Readonly<Record<string, Filter>>
  order?: Readonly<Record<string, 'asc' | 'desc'>>
  /** The fields that the request body may contain. */
  body?: readonly string[]
  /** Sent without a bearer token. */
  public?: true
  /** Part of signing in, which read-only mode always allows. */
  signIn?: true
  /** The route makes the server render a document or call a customer's site, so `doctor` does not try it. */
  costly?: true
  note?: string
}

type Details = Partial<Omit<Route, 'method' | 'path' | 'evidence'>>
type Maker = <const D extends Details = Record<never, never>>(
  path: string,
  evidence: WireEvidence,
  details?: D,
) => Pick<Route, 'method' | 'path' | 'evidence' | 'writes'> & D

function route(method: Method, usual: Details = {}): Maker {
  return ((path, evidence, details) => ({
    method,
    path,
    evidence,
    writes: method !== 'GET',
    ...usual,
    ...details,
  })) as Maker
}

export const get = route('GET')
export const post = route('POST')
export const patch = route('PATCH')
export const del = route('DELETE')
/** Declares a collection route, which is sorted newest first by default. */
export const list = route('GET', { gives: 'pages', order: { createdAt: 'desc' } })

export const SIGN_IN = { public: true, signIn: true, writes: true } as const
export const UNORDERED = { order: {} } as const
