import { TICKET_CATEGORIES } from '../../api/vocabulary'
import { AstraError, invalid } from '../../base/errors'
import { keysOf } from '../../base/json'
import { parseEmail } from '../../base/validate'
import { writeCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, parsed, text, withDefault } from '../../cli/input'
import { supportPortalUrl } from '../../core/account/profile'
import { createTicket, ticketPayload } from '../../core/inbox/tickets'
import { projectName, siteName } from '../../core/names'
import { fields, success } from '../../present/kit/document'
import { handToBrowser } from '../hand-over'
import { projectOf, siteOf } from '../targets'

const create = writeCommand({
  name: 'create',
  summary: 'Open a support ticket',
  details: 'On a terminal, it asks for a subject or description that is left out.',
  examples: [
    "astra tickets create --subject 'Scan is stuck' --category automated-scan --description 'No progress for a day'",
    "astra tickets create --subject 'Locked out' --site shop.example.com --description - --cc ops@example.com < notes.txt",
  ],
  inputs: {
    subject: text('--subject <text>', 'One line on what it is about'),
    description: text('--description <text>', 'What happened; - reads it from stdin'),
    category: withDefault(choice('--category <category>', 'The topic', keysOf(TICKET_CATEGORIES)), 'other'),
    cc: parsed('--cc <email>', 'One more address to keep informed', parseEmail),
    site: text('-s, --site <site>', 'The site that it is about'),
    project: text('-p, --project <project>', 'The project that it is about'),
  },
  async plan(ctx, { category, cc, ...input }) {
    if (input.site !== undefined && input.project !== undefined)
      throw invalid('A ticket can be about a site or a project, not both.', 'Leave one of them out.')
    const site = input.site === undefined ? undefined : await siteOf(ctx, input.site)
    const project = input.project === undefined ? undefined : await projectOf(ctx, input.project)
    const subject = input.subject ?? (await ask(ctx, 'Subject'))
    const description = (await ctx.io.textOf(input.description)) ?? (await ask(ctx, 'Description'))
    if (input.description === undefined) ctx.io.unsent = { text: description, flag: '--description - <' }
    const ticket = ticketPayload(ctx, { subject, description, category, cc, site, project })
    const about = site ? siteName(site) : project && projectName(project)
    const draft = [
      fields(['Subject', ticket.subject], ['Category', ticket.type], ['About', about], ['CC', cc]),
      '',
      ...description.trim().split(/\r?\n/),
    ]
    const data = { ...ticket, resource: ticket.resource ?? null }
    return {
      route: 'tickets.create',
      preview: { data: { ...data, reply: null }, text: draft },
      apply: async () => ({
        data: { ...data, reply: await createTicket(ctx, ticket) },
        text: [success(`Created the ticket "${ticket.subject}".`)],
      }),
    }
  },
})

async function ask({ io }: CliContext, what: 'Subject' | 'Description'): Promise<string> {
  if (io.canPrompt)
    return (await io.prompts()).text(what, (answer) => (answer.trim() ? undefined : 'It cannot be empty.'))
  throw new AstraError('usage', `The ticket needs a ${what.toLowerCase()}.`, { hint: `Pass --${what.toLowerCase()}.` })
}

const portal = writeCommand({
  name: 'portal',
  summary: 'Sign in to the support portal, where your tickets and their answers are',
  examples: ['astra tickets portal'],
  async plan(ctx) {
    const user = await ctx.api.users.me()
    return {
      route: 'users.support-portal',
      preview: { data: { url: null }, text: ['A sign-in link for the support portal would be made.'] },
      apply: async () =>
        handToBrowser(ctx, await supportPortalUrl(ctx, user), 'The link signs in as you, so do not share it.'),
    }
  },
})

export const commands = [create, portal]
