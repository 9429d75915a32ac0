import type * as z from 'zod'
import { entity, flag, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'

const alert = entity({ user: relation({}), type: text, enabled: flag })
export type Alert = z.infer<typeof alert>

export class Alerts extends Resource {
  list(user: string): Listing<Alert> {
    return this.many('alerts.list', alert, { query: { user }, keep: (row) => fits(row.user?.id, user) })
  }

  async create(user: Ref, type: string, enabled: boolean): Promise<void> {
    await this.client.call('alerts.create', { body: { user: this.client.iri(user, 'users.view'), type, enabled } })
  }

  async update(id: string, enabled: boolean): Promise<void> {
    await this.client.call('alerts.update', { id, body: { enabled } })
  }
}
