import { advice } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { isList, isRecord } from '../../base/json'
import type { CallOptions, HttpClient, Target } from '../http/client'
import { Rejection } from '../http/failures'
import { readCollection } from '../http/hydra'
import type { QueryValue } from '../http/paths'
import type { Listing } from '../listing'
import {
  resources,
  routes,
  type BodyName,
  type FilterName,
  type ReplyOf,
  type ResourceName,
  type RouteName,
} from '../wire'
import { findSimilarNames } from '../wire/similar-names'
import type { Translator } from '../wire/translate'
import { notifyOfBlankFields } from './absent'
import { createFilteredList, type ListCall } from './filtered-list'
import { linkNestedWords } from './nested-words'
import { completeRows } from './related'
import { createReplyReader, readReplyRecord, resourceOf } from './replies'
import { suggestRename, suggestValueCorrection } from './unreadable'

// A 422 names either the field that the server expected or the field whose value it refused. Both can reveal a wrong
// guess.

/** Adds to a rejection the corrections that might fix it. `body` uses astra's field names. */
function withCorrections(
  error: unknown,
  translator: Translator,
  resource: ResourceName,
  body: Readonly<Record<string, unknown>>,
): unknown {
  if (!(error instanceof Rejection)) return error
  const fields = translator.fieldsOf(resource)
  const sent = fields.filter(({ name }) => body[name] !== undefined && body[name] !== null)
  const wanted = error.fields.filter(
    (path) => /^[\w.-]+$/.test(path) && !sent.some((one) => path.split('.')[0] === one.path[0]),
  )
  const renamed = wanted.flatMap((path) => {
    const alike = sent.filter(({ name, theirs }) =>
      [name, theirs].some((one) => findSimilarNames(one, [path]).length > 0),
    )
    const [only, rival] = alike.length > 0 ? alike : sent.filter(({ field }) => field.evidence === 'guess')
    const name = only && !rival ? only.name : 'FIELD'
    return advice`If "${path}" is the server's name for ${only && !rival ? name : `one of ${sent.map((one) => one.name).join(', ')}`}: ${suggestRename(resource, name, path)}`
  })
  const reworded = sent.flatMap(({ name, theirs, field }) => {
    const word = body[name]
    if (typeof word !== 'string' || !field.words?.[word]) return []
    if (!error.fields.includes(theirs) && !error.message.includes(word)) return []
    return advice`If the server has another word for ${word}: ${suggestValueCorrection(resource, name, word, 'WORD')}`
  })
  if (renamed.length + reworded.length === 0) return error
  const hint = [...(renamed.length > 0 ? [] : error.hint), ...renamed, ...reworded]
  return new AstraError(error.code, error.message, { hint, status: error.status })
}

export type FilterOf<N extends RouteName> = Partial<Record<FilterName<N>, QueryValue>>
/** A route's request body. The value of a link field is the linked record. */
export type BodyOf<N extends RouteName> = Partial<Record<BodyName<N>, unknown>>

/** A request in astra's field names. The wire table says which filters and body fields each route accepts. */
export interface Request<N extends RouteName> extends Omit<CallOptions, 'query' | 'body'> {
  filter?: FilterOf<N>
  body?: BodyOf<N>
}

/**
 * The base class for each group of API calls. It translates requests to the server's names and replies to typed
 * records.
 */
export abstract class Resource {
  constructor(protected readonly client: HttpClient) {}

  /** Makes a call and returns its JSON untranslated. */
  protected async send<N extends RouteName>(name: N, request: Request<N> = {}): Promise<unknown> {
    const { body } = request
    const sent = body && (await linkNestedWords(this.client, resourceOf(name), body, this.buildBody(name, body)))
    try {
      return await this.client.json(this.target(name, request), { ...request, body: sent })
    } catch (error) {
      throw body ? withCorrections(error, this.client.translator, resourceOf(name), body) : error
    }
  }

  protected async readOne<N extends RouteName>(name: N, request: Request<N> = {}): Promise<ReplyOf<N>> {
    return readReplyRecord(this.client, name, await this.send(name, request))
  }

  /** Creates a function that reads a record by its id. */
  protected byId<N extends RouteName>(name: N): (id: string) => Promise<ReplyOf<N>> {
    return async (id) => {
      const record = await this.readOne(name, { id })
      await completeRows(this.client, [record as object])
      return record
    }
  }

  /** Creates a function for a write that takes only an id and whose reply is ignored. */
  protected sendById(name: RouteName): (id: string) => Promise<void> {
    return async (id) => void (await this.send(name, { id }))
  }

  protected readMany<N extends RouteName>(
    name: N,
    call: Pick<ListCall, 'id' | 'paging'> & { filter?: FilterOf<N>; needs?: (keyof ReplyOf<N> & string)[] } = {},
  ): Listing<ReplyOf<N>> {
    // The cast is safe, because the rows were read by this route's reader.
    return createFilteredList(this.client, name, call) as Listing<ReplyOf<N>>
  }

  /** Reads the rows of a report that has no pages. The reply may be a bare array or a collection. */
  protected async readRows<N extends RouteName>(name: N, request: Request<N> = {}): Promise<ReplyOf<N>[]> {
    const body = await this.send(name, request)
    return readCollection(body)
      .members.filter((member) => member !== null)
      .map(createReplyReader(this.client, name, undefined))
  }

  /** Reads a reply that holds only numbers, and sends a notice if a number is missing, since its name may be wrong. */
  protected async readFigures<N extends RouteName>(name: N, id: string): Promise<ReplyOf<N>> {
    const reply = await this.readOne(name, { id })
    await notifyOfBlankFields(this.client, [reply as object])
    return reply
  }

  protected target<N extends RouteName>(name: N, { id, filter }: Request<N>): Target {
    return this.client.target(name, { id, query: filter && this.client.buildQuery(name, filter) })
  }

  /** Translates a body to the server's names, with an IRI for each link. */
  protected buildBody<N extends RouteName>(name: N, body: BodyOf<N>): Record<string, unknown> {
    const resource = resourceOf(name)
    const linked = Object.entries(body).map(([key, value]): [string, unknown] => {
      const to = resources[resource].fields[key]?.to
      const iri = (link: unknown): unknown => (to && isRecord(link) ? this.client.iri(link, to) : link)
      return [key, isList(value) ? value.map(iri) : iri(value)]
    })
    if (!routes[name].body) throw new Error(`the table names no body for ${name}`)
    return this.client.translator.outward(resource, Object.fromEntries(linked))
  }
}
