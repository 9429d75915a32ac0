import type * as z from 'zod'
import { entity, person, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { NotificationState } from '../vocabulary'

const notification = entity({
  event: text,
  state: text,
  notificationType: text,
  /** HTML, of which only bold is meant to be shown. */
  note: text,
  targetIri: text,
  project: relation({ name: text }),
  sender: relation(person),
  recipient: relation(person),
  createdAt: text,
})
export type Notification = z.infer<typeof notification>

export interface NotificationFilter {
  recipient: string
  state?: readonly NotificationState[]
  notificationType?: 'todo'
  event?: readonly string[]
}

export class Notifications extends Resource {
  list(filter: NotificationFilter, paging?: PagingOptions): Listing<Notification> {
    return this.many('notifications.list', notification, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) =>
        fits(row.recipient?.id, filter.recipient) &&
        fits(row.state, filter.state) &&
        fits(row.notificationType, filter.notificationType) &&
        fits(row.event, filter.event),
      paging,
    })
  }

  view(id: string): Promise<Notification> {
    return this.one('notifications.view', notification, { id })
  }

  setState(id: string, state: NotificationState): Promise<Notification> {
    return this.one('notifications.update', notification, { id, body: { state } })
  }

  async readAll(): Promise<void> {
    await this.client.call('notifications.read-all')
  }
}
