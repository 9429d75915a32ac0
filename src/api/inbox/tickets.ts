import { AstraError } from '../../base/errors'
import { parseJson } from '../../base/json'
import { unconfirmed } from '../http/failures'
import { Resource } from '../records/resource'

export interface TicketPayload {
  /** The IRI of the site or project that the ticket is about. */
  resource?: string
  subject: string
  type: string
  ticketStatus: 2
  priority: 2
  /** HTML. */
  description: string
  sendAsEmail: false
  tags: []
  cc: string[]
}

export class Tickets extends Resource {
  /** Only a 200 means that the ticket exists, and a web page with that status is a proxy's, not the service's. */
  async create(user: string, body: TicketPayload): Promise<unknown> {
    const reply = await this.client.send(this.target('tickets.create', { id: user }), {
      body: this.bodyOf('tickets.create', body),
    })
    const text = reply.body.toString().trim()
    const json = text === '' ? null : parseJson(text)
    if (reply.status === 200 && json !== undefined) return json
    const answer = reply.status === 200 ? 'something that is not JSON' : `${reply.status} instead of 200`
    throw unconfirmed(new AstraError('bad_reply', `The server answered with ${answer}.`))
  }
}
