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
  readonly view = this.byId('boosters.view')
  readonly update = (id: string, body: Partial<BoosterFields>): Promise<Booster> =>
    this.one('boosters.update', { id, body })
  readonly delete = this.sendById('boosters.delete')

  list(site: string, paging?: PagingOptions): Listing<Booster> {
    return this.many('boosters.list', { filter: { site }, paging })
  }

  create(site: Ref, fields: BoosterFields): Promise<Booster> {
    return this.one('boosters.create', { body: { site, ...fields } })
  }
}
