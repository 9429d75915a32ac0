import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { RuleType } from '../vocabulary'
import type { Read, Ref } from '../wire'

/** A custom rule. Those with the lowest priority are tried first. */
export type Booster = Read<'boosters'>

export interface BoosterFields {
  name: string
  status: boolean
  action: RuleType
  priority: number
  jsonLogicFormat: { rule: unknown; data?: unknown }
}

export class Boosters extends Resource {
  list(site: string, paging?: PagingOptions): Listing<Booster> {
    return this.many('boosters.list', { filter: { site }, paging })
  }

  view(id: string): Promise<Booster> {
    return this.one('boosters.view', { id })
  }

  create(site: Ref, fields: BoosterFields): Promise<Booster> {
    return this.one('boosters.create', { body: { site, ...fields } })
  }

  update(id: string, body: Partial<BoosterFields>): Promise<Booster> {
    return this.one('boosters.update', { id, body })
  }

  async delete(id: string): Promise<void> {
    await this.send('boosters.delete', { id })
  }
}
