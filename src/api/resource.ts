import type * as z from 'zod'
import { AstraError } from '../base/errors'
import { isRecord } from '../base/json'
import type { Call, Client } from './client'
import { unconfirmed } from './failures'
import { asList, readCollection } from './hydra'
import { where, type Listing } from './listing'
import { readPages, type PagingOptions } from './paging'
import { routes, type RouteName } from './routes'

export const NEWEST_FIRST = { 'order[createdAt]': 'desc' }

/**
 * Whether a row's field fits a filter. The server silently ignores filters that it does not know, so rows are checked
 * again here. A row that lacks the field is kept: hiding it could hide a blocking issue.
 */
export function fits(value: string | null | undefined, wanted: string | readonly string[] | undefined): boolean {
  if (wanted === undefined || value === null || value === undefined) return true
  return typeof wanted === 'string' ? value === wanted : wanted.includes(value)
}

/** Like `fits`, for a filter that matches any part of a text in any letter case. */
export function contains(value: string | null, part: string | undefined): boolean {
  return part === undefined || value === null || value.toLowerCase().includes(part.toLowerCase())
}

/** The base of each group of calls: turns replies into typed records. */
export abstract class Resource {
  constructor(protected readonly client: Client) {}

  protected async one<T>(name: RouteName, schema: z.ZodType<T>, call: Call = {}): Promise<T> {
    const body = await this.client.call(name, call)
    // In a list a bare id stands for a record, but a whole reply that is one tells us nothing.
    return parse(name, schema, typeof body === 'object' ? body : null)
  }

  protected many<T>(
    name: RouteName,
    schema: z.ZodType<T>,
    call: Pick<Call, 'id' | 'query'> & { keep?: (row: T) => boolean; paging?: PagingOptions },
  ): Listing<T> {
    const { client } = this
    async function* typed(): Listing<T> {
      for await (const page of readPages(client, client.target(name, call), call.paging)) {
        yield { ...page, rows: page.rows.map((member) => parse(name, schema, member)) }
      }
    }
    return call.keep ? where(typed(), call.keep) : typed()
  }

  /** The rows of a report that has no pages. It may come as a bare array or as a collection. */
  protected async rows<T>(name: RouteName, schema: z.ZodType<T>, call: Call): Promise<T[]> {
    const body = await this.client.call(name, call)
    const members = (isRecord(body) ? undefined : asList(body)) ?? readCollection(body).members
    return members.map((member) => parse(name, schema, member))
  }
}

function parse<T>(name: RouteName, schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const field = result.error.issues[0]?.path.join('.')
  const why = field ? `its "${field}" is missing or malformed` : 'it is not a record'
  const error = new AstraError('bad_reply', `The reply to ${name} makes no sense: ${why}.`, {
    hint: 'astra api PATH shows the reply as it came; --verbose shows the path.',
  })
  throw routes[name].writes ? unconfirmed(error) : error
}
