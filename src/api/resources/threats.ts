import * as z from 'zod'
import { entity, number, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const threat = entity({
  site: relation({}),
  ipAddress: text,
  country: text,
  useragent: text,
  attackedUrl: text,
  attackedParameter: text,
  /** Base64. */
  attackVector: text,
  /** May hold a visitor's password. */
  rawHttpRequest: text,
  blockingStatus: text,
  /** The reference on the block page. */
  blockRefId: text,
  createdAt: text,
})
export type Threat = z.infer<typeof threat>

const attacker = z.looseObject({ ipAddress: text, country: text, count: number })
export type Attacker = z.infer<typeof attacker>

const origin = z.looseObject({ country: text, count: number })
export type AttackOrigin = z.infer<typeof origin>

export interface ThreatFilter {
  site?: string
  blockRefId?: string
  blockingStatus?: readonly string[]
  /** These two only narrow the list on the server. `core/firewall/attacks` checks them. */
  ipAddress?: string
  after?: string
}

export class Threats extends Resource {
  list({ after, ...filter }: ThreatFilter, paging?: PagingOptions): Listing<Threat> {
    return this.many('threats.list', threat, {
      query: { ...filter, 'createdAt[after]': after, ...NEWEST_FIRST },
      keep: (row) =>
        fits(row.site?.id, filter.site) &&
        fits(row.blockingStatus, filter.blockingStatus) &&
        // An attack that was not blocked has no reference, and is not the one that is looked for.
        fits(row.blockRefId?.toLowerCase() ?? '', filter.blockRefId?.toLowerCase()),
      paging,
    })
  }

  view(id: string): Promise<Threat> {
    return this.one('threats.view', threat, { id })
  }

  topAttackers(site: string, days: number): Promise<Attacker[]> {
    return this.rows('sites.top-attackers', attacker, { id: site, query: { dateOffset: days } })
  }

  origins(site: string, days: number): Promise<AttackOrigin[]> {
    return this.rows('sites.attack-origin', origin, { id: site, query: { dateOffset: days } })
  }
}
