import { isList, isRecord } from '../../base/json'
import type { Call, Client, Target } from '../http/client'
import { asList, readCollection } from '../http/hydra'
import type { QueryValue } from '../http/paths'
import type { Listing } from '../listing'
import { resources, routes, type BodyName, type FilterName, type ReplyOf, type RouteName } from '../wire'
import { mention } from './absent'
import { filteredList, type ListCall } from './filtered-list'
import { withCorrections } from './refusals'
import { readerOf, recordIn, resourceOf } from './replies'

export type FilterOf<N extends RouteName> = Partial<Record<FilterName<N>, QueryValue>>
/** A link's value is the record that it leads to. */
export type BodyOf<N extends RouteName> = Partial<Record<BodyName<N>, unknown>>

/** A call in our names. The table of the wire says which filters and which body each route takes. */
export interface Request<N extends RouteName> extends Omit<Call, 'query' | 'body'> {
  filter?: FilterOf<N>
  body?: BodyOf<N>
}

/** The base of each group of calls: speaks the server's names, and gives typed records in ours. */
export abstract class Resource {
  constructor(protected readonly client: Client) {}

  /** Makes a call, and gives its JSON as it came. */
  protected async send<N extends RouteName>(name: N, request: Request<N> = {}): Promise<unknown> {
    const { body } = request
    try {
      return await this.client.json(this.target(name, request), { ...request, body: body && this.bodyOf(name, body) })
    } catch (error) {
      throw body ? withCorrections(error, this.client.translator, resourceOf(name), body) : error
    }
  }

  protected async one<N extends RouteName>(name: N, request: Request<N> = {}): Promise<ReplyOf<N>> {
    return recordIn(this.client, name, await this.send(name, request))
  }

  /** The call that reads a record by its id. */
  protected byId<N extends RouteName>(name: N): (id: string) => Promise<ReplyOf<N>> {
    return (id) => this.one(name, { id })
  }

  /** A write that takes an id alone, and whose reply says nothing. */
  protected sendById(name: RouteName): (id: string) => Promise<void> {
    return async (id) => void (await this.send(name, { id }))
  }

  protected many<N extends RouteName>(
    name: N,
    call: Pick<ListCall, 'id' | 'paging'> & { filter?: FilterOf<N>; needs?: (keyof ReplyOf<N> & string)[] } = {},
  ): Listing<ReplyOf<N>> {
    // Its rows were read by this route's own reader.
    return filteredList(this.client, name, call) as Listing<ReplyOf<N>>
  }

  /** The rows of a report that has no pages. It may come as a bare array or as a collection. */
  protected async rows<N extends RouteName>(name: N, request: Request<N> = {}): Promise<ReplyOf<N>[]> {
    const body = await this.send(name, request)
    const members = (isRecord(body) ? undefined : asList(body)) ?? readCollection(body).members
    return members.filter((member) => member !== null).map(readerOf(this.client, name, undefined))
  }

  /** A reply that is nothing but figures, so that a blank in it may be a name that we have wrong. */
  protected async figures<N extends RouteName>(name: N, id: string): Promise<ReplyOf<N>> {
    const reply = await this.one(name, { id })
    await mention(this.client, [reply as object])
    return reply
  }

  protected target<N extends RouteName>(name: N, { id, filter }: Request<N>): Target {
    return this.client.target(name, { id, query: filter && this.client.queryOf(name, filter) })
  }

  /** A body in the server's names, with an IRI for each link. */
  protected bodyOf<N extends RouteName>(name: N, body: BodyOf<N>): Record<string, unknown> {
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
