import type { Site } from '../../api/firewall/sites'
import type { TicketPayload } from '../../api/inbox/tickets'
import type { Project } from '../../api/pentest/projects'
import { TICKET_CATEGORIES, type TicketCategory } from '../../api/vocabulary'
import { AstraError, hasCode, invalid } from '../../base/errors'
import { escapeHtml } from '../../base/text'
import { parseEmail } from '../../base/validate'
import type { Context } from '../context'

export interface TicketDraft {
  subject: string
  description: string
  category: TicketCategory
  cc?: string | undefined
  site?: Site | undefined
  project?: Project | undefined
}

export function ticketPayload(
  ctx: Context,
  { subject, description, category, cc, site, project }: TicketDraft,
): TicketPayload {
  if (!subject.trim()) throw invalid('The ticket needs a subject.', 'Say in a line what it is about.')
  if (!description.trim()) throw invalid('The ticket needs a description.', 'Say what happened and what you expected.')
  const { client } = ctx.api
  return {
    resource: site ? client.iri(site, 'sites') : project && client.iri(project, 'projects'),
    subject: subject.trim(),
    type: TICKET_CATEGORIES[category],
    ticketStatus: 2,
    priority: 2,
    description: escapeHtml(description.trim()).replace(/\r\n|\r|\n/g, '<br>'),
    sendAsEmail: false,
    tags: [],
    cc: cc === undefined ? [] : [parseEmail(cc)],
  }
}

/** Gives the server's reply. */
export async function createTicket(ctx: Context, payload: TicketPayload): Promise<unknown> {
  const me = await ctx.api.users.me()
  try {
    return await ctx.api.tickets.create(me.id, payload)
  } catch (error) {
    if (!hasCode(error, 'server', 'network', 'timeout', 'unconfirmed')) throw error
    throw new AstraError(
      error.code,
      `The ticket could not be confirmed as created. ${error.message.replace('The change could not be confirmed. ', '')}`,
      {
        hint: `${error.mayHaveArrived ? 'Look for its confirmation email first. If none comes, try' : 'Try'} again later, or email Astra's support.`,
      },
    )
  }
}
