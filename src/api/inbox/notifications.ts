import type { PagingOptions } from '../http/paging'
import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { NotificationState } from '../vocabulary'
import type { Read } from '../wire'

export type Notification = Read<'notifications'>

export interface NotificationFilter {
  recipient: string
  state?: readonly NotificationState[]
  notificationType?: 'todo'
  event?: readonly string[]
}

export class Notifications extends Resource {
  readonly view = this.byId('notifications.view')

  list(filter: NotificationFilter, paging?: PagingOptions): Listing<Notification> {
    return this.many('notifications.list', { filter, paging })
  }

  setState(id: string, state: NotificationState): Promise<Notification> {
    return this.one('notifications.update', { id, body: { state } })
  }

  async readAll(): Promise<void> {
    await this.send('notifications.read-all')
  }
}
