import type * as z from 'zod'
import { entity, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { RuleType } from '../vocabulary'

const ipRule = entity({ ipAddress: text, type: text, note: text, expiresAt: text, site: relation({}), createdAt: text })
export type IpRule = z.infer<typeof ipRule>

export interface IpRuleFilter {
  site?: string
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
  list(filter: IpRuleFilter, paging?: PagingOptions): Listing<IpRule> {
    return this.many('ip-rules.list', ipRule, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (rule) => fits(rule.site?.id, filter.site) && fits(rule.type, filter.type),
      paging,
    })
  }

  view(id: string): Promise<IpRule> {
    return this.one('ip-rules.view', ipRule, { id })
  }

  create(site: Ref, fields: IpRuleFields): Promise<IpRule> {
    return this.one('ip-rules.create', ipRule, { body: { site: this.client.iri(site, 'sites.view'), ...fields } })
  }

  update(id: string, fields: Partial<IpRuleFields>): Promise<IpRule> {
    return this.one('ip-rules.update', ipRule, { id, body: fields })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('ip-rules.delete', { id })
  }
}
