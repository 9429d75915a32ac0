import { AstraError } from '../../base/errors'
import { parseJson } from '../../base/json'
import { createUnconfirmedWriteError } from '../http/failures'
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
    return this.readMany('notifications.list', { filter, paging })
  }

  setState(id: string, state: NotificationState): Promise<Notification> {
    return this.readOne('notifications.update', { id, body: { state } })
  }

  async readAll(): Promise<void> {
    await this.send('notifications.read-all')
  }
}

export interface TicketPayload {
  /** The IRI of the site or project that the ticket is about. */
  resource?: string
  subject: string
  type: string
  ticketStatus: 2
  priority: 2
  /** The ticket's text, as HTML. */
  description: string
  sendAsEmail: false
  tags: []
  cc: string[]
}

export class Tickets extends Resource {
  /**
   * Creates a ticket. Only a 200 confirms it, and a 200 with a web page comes from a proxy and not from the service.
   */
  async create(user: string, body: TicketPayload): Promise<unknown> {
    const reply = await this.client.send(this.target('tickets.create', { id: user }), {
      body: this.buildBody('tickets.create', body),
    })
    const text = reply.body.toString().trim()
    const json = text === '' ? null : parseJson(text)
    if (reply.status === 200 && json !== undefined) return json
    const answer = reply.status === 200 ? 'something that is not JSON' : `${reply.status} instead of 200`
    throw createUnconfirmedWriteError(new AstraError('bad_reply', `The server answered with ${answer}.`))
  }
}

export interface Post {
  id: string | null
  title: string
  /** The post's text, as HTML. */
  content: string
  postUrl: string | null
}

export class News extends Resource {
  /** As on the dashboard, a post counts only when it has a title, a text and a picture. */
  async listPosts(): Promise<Post[]> {
    return (await this.readRows('news.posts')).flatMap(({ id, translations: [first] }) =>
      first?.title && first.content && first.images.length > 0
        ? [{ id, title: first.title, content: first.content, postUrl: first.postUrl }]
        : [],
    )
  }
}
