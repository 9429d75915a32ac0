import type { Site } from '../../api/firewall/sites'
import type { TicketPayload } from '../../api/inbox'
import type { Project } from '../../api/pentest/projects'
import { TICKET_CATEGORIES, type TicketCategory } from '../../api/vocabulary'
import { asInfo } from '../../base/diagnostic'
import { AstraError, hasCode, invalid } from '../../base/errors'
import { escapeHtml } from '../../base/text'
import { parseEmail } from '../../base/validate'
import { requireWebUrl } from '../../core/account/profile'
import type { Context } from '../../core/context'
import { projectName, siteName } from '../../core/names'
import { fields, success } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { oneChange } from '../plans'

interface TicketDraft {
  subject: string
  description: string
  category: TicketCategory
  cc?: string | undefined
  site?: Site | undefined
  project?: Project | undefined
}

function buildTicketPayload(
  ctx: Context,
  { subject, description, category, cc, site, project }: TicketDraft,
): TicketPayload {
  if (!subject.trim()) throw invalid('The ticket needs a subject.', 'Give a one-line summary.')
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

/** Sends the ticket, and returns the server's reply. */
async function send(ctx: Context, payload: TicketPayload): Promise<unknown> {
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

type Ticket = Omit<TicketPayload, 'resource'> & { resource: string | null; reply: unknown }

export const createTicket = action({
  command: 'tickets create',
  writes: 'tickets.create',
  plan(ctx, draft: TicketDraft): ActionPlan<Ticket> {
    const { site, project, cc, description } = draft
    const payload = buildTicketPayload(ctx, draft)
    const ticket = { ...payload, resource: payload.resource ?? null, reply: null }
    const about = site ? siteName(site) : project && projectName(project)
    return oneChange({
      title: 'Open a support ticket',
      planned: ticket,
      would: [
        fields(['Subject', ticket.subject], ['Category', ticket.type], ['About', about], ['CC', cc]),
        '',
        ...description.trim().split(/\r?\n/),
      ],
      repeatable: false,
      make: async (): Promise<Ticket> => ({ ...ticket, reply: await send(ctx, payload) }),
      done: (data) => ({
        data,
        text: [success(`Created the ticket "${ticket.subject}".`)],
        summary: 'The ticket was created. Support will answer by email.',
      }),
    })
  },
})

export const enterPortal = action({
  command: 'tickets portal',
  writes: 'users.support-portal',
  async plan({ api: { users } }): Promise<ActionPlan<{ url: string }, { url: null }>> {
    const user = await users.me()
    return oneChange({
      title: 'Sign in to the support portal',
      planned: { url: null },
      would: 'A sign-in link for the support portal would be made.',
      repeatable: true,
      make: async () => requireWebUrl(await users.createSupportLink(user.id), 'the support portal'),
      done: (url) => ({
        data: { url },
        raw: url,
        summary: 'Made a sign-in link.',
        diagnostics: asInfo(['The link signs in as you, so do not share it.']),
      }),
    })
  },
})
