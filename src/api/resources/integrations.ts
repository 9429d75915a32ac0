import type * as z from 'zod'
import { entity, map, number, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const integration = entity({
  type: text,
  name: text,
  url: text,
  team: relation({}),
  project: relation({ name: text }),
  createdAt: text,
})
export type Integration = z.infer<typeof integration>

const team = plain({ limits: map({ integrationLimit: number }) })

export interface IntegrationFields {
  type: string
  name: string
  url?: string | undefined
  token?: string | undefined
}

export class Integrations extends Resource {
  list(team: string): Listing<Integration> {
    return this.many('integrations.list', integration, {
      query: { team, ...NEWEST_FIRST },
      keep: (row) => fits(row.team?.id, team),
    })
  }

  /** How many the team may have. Null when the server does not say. */
  async limit(id: string): Promise<number | null> {
    return (await this.one('integrations.team', team, { id })).limits.integrationLimit
  }

  create(project: Ref, fields: IntegrationFields): Promise<Integration> {
    const body = { project: this.client.iri(project, 'projects.view'), ...fields }
    return this.one('integrations.create', integration, { body, secrets: [fields.token] })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('integrations.delete', { id })
  }
}
