import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { Read, Ref } from '../wire'

export type Alert = Read<'alerts'>

export class Alerts extends Resource {
  list(user: string): Listing<Alert> {
    return this.many('alerts.list', { filter: { user }, needs: ['type', 'enabled'] })
  }

  async create(user: Ref, type: string, enabled: boolean): Promise<void> {
    await this.send('alerts.create', { body: { user, type, enabled } })
  }

  async update(id: string, enabled: boolean): Promise<void> {
    await this.send('alerts.update', { id, body: { enabled } })
  }
}
