import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type Integration = Read<'integrations'>

export interface IntegrationFields {
  type: string
  name: string
  url?: string | undefined
  token?: string | undefined
}

export class Integrations extends Resource {
  list(team: string): Listing<Integration> {
    return this.many('integrations.list', { filter: { team } })
  }

  /** How many the team may have. Null when the server does not say. */
  async limit(id: string): Promise<number | null> {
    return (await this.one('integrations.team', { id })).limits.integrationLimit
  }

  create(project: Ref, fields: IntegrationFields): Promise<Integration> {
    return this.one('integrations.create', { body: { project, ...fields }, secrets: [fields.token] })
  }

  async delete(id: string): Promise<void> {
    await this.send('integrations.delete', { id })
  }
}
