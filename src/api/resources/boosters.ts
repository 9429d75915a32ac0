import * as z from 'zod'
import { entity, flag, map, number, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { RuleType } from '../vocabulary'

/** A custom rule. Those with the lowest priority are tried first. */
const booster = entity({
  name: text,
  site: relation({}),
  /** Whether it is on. */
  status: flag,
  action: text,
  priority: number,
  jsonLogicFormat: map({ rule: z.unknown().default(null), data: z.unknown().default(null) }),
  deletedAt: text,
  createdAt: text,
})
export type Booster = z.infer<typeof booster>

export interface BoosterFields {
  name: string
  status: boolean
  action: RuleType
  priority: number
  jsonLogicFormat: { rule: unknown; data?: unknown }
}

export class Boosters extends Resource {
  list(site: string, paging?: PagingOptions): Listing<Booster> {
    return this.many('boosters.list', booster, {
      query: { site, ...NEWEST_FIRST },
      keep: (row) => fits(row.site?.id, site),
      paging,
    })
  }

  view(id: string): Promise<Booster> {
    return this.one('boosters.view', booster, { id })
  }

  create(site: Ref, fields: BoosterFields): Promise<Booster> {
    return this.one('boosters.create', booster, { body: { site: this.client.iri(site, 'sites.view'), ...fields } })
  }

  update(id: string, fields: Partial<BoosterFields>): Promise<Booster> {
    return this.one('boosters.update', booster, { id, body: fields })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('boosters.delete', { id })
  }
}
