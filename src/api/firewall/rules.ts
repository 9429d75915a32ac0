import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { RuleType } from '../vocabulary'
import type { Read, Ref } from '../wire'

export type IpRule = Read<'ip-rules'>

export interface IpRuleFilter {
  site?: string | readonly string[]
  type?: RuleType
  /** Narrows the list on the server, which matches parts of addresses too. Callers compare networks themselves. */
  ipAddress?: string
}

export interface IpRuleFields {
  type: RuleType
  ipAddress: string
  note?: string | null
  expiresAt?: string | null
}

export class IpRules extends Resource {
  readonly view = this.byId('ip-rules.view')

  list(filter: IpRuleFilter, paging?: PagingOptions): Listing<IpRule> {
    return this.readMany('ip-rules.list', { filter, paging, needs: ['ipAddress', 'type'] })
  }

  create(site: Ref, fields: IpRuleFields): Promise<IpRule> {
    return this.readOne('ip-rules.create', { body: { site, ...fields } })
  }

  update(id: string, body: Partial<IpRuleFields>, urgent?: true): Promise<IpRule> {
    return this.readOne('ip-rules.update', { id, body, urgent })
  }

  async delete(id: string, urgent?: true): Promise<void> {
    await this.send('ip-rules.delete', { id, urgent })
  }
}

/** A site's custom rule. Boosters with a lower priority are tried first. */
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

  list(site: string | readonly string[], paging?: PagingOptions): Listing<Booster> {
    return this.readMany('boosters.list', { filter: { site }, paging })
  }

  create(site: Ref, fields: BoosterFields): Promise<Booster> {
    return this.readOne('boosters.create', { body: { site, ...fields } })
  }

  update(id: string, body: Partial<BoosterFields>, urgent?: true): Promise<Booster> {
    return this.readOne('boosters.update', { id, body, urgent })
  }

  async delete(id: string, urgent?: true): Promise<void> {
    await this.send('boosters.delete', { id, urgent })
  }
}

/** One of the firewall's own rules, which every site shares. */
export type WafRule = Read<'waf-rules'>

export class WafRules extends Resource {
  list(): Listing<WafRule> {
    return this.readMany('waf-rules.list')
  }
}
