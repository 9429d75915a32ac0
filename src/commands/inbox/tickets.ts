import { createTicket, enterPortal } from '../../actions/inbox/tickets'
import { TICKET_CATEGORIES } from '../../api/vocabulary'
import { AstraError } from '../../base/errors'
import { keysOf } from '../../base/json'
import { parseEmail, refuseTogether } from '../../base/validate'
import { actionCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, parsed, text, withDefault } from '../../cli/input'
import { handToBrowser } from '../hand-over'
import { resolveProjectInput, resolveSiteInput } from '../targets'

const create = actionCommand({
  name: 'create',
  summary: 'Open a support ticket',
  details: 'On a terminal, it asks for a subject or description that is left out.',
  examples: [
    "astra tickets create --subject 'Scan is stuck' --category automated-scan --description 'No progress for a day'",
    "astra tickets create --subject 'Locked out' --site shop.example.com --description - --cc ops@example.com < notes.txt",
  ],
  inputs: {
    subject: text('--subject <text>', 'The subject of the ticket'),
    description: text('--description <text>', 'What happened; - reads it from stdin'),
    category: withDefault(choice('--category <category>', 'The topic', keysOf(TICKET_CATEGORIES)), 'other'),
    cc: parsed('--cc <email>', 'Another email address to copy in', parseEmail),
    site: text('-s, --site <site>', 'The site that the ticket concerns'),
    project: text('-p, --project <project>', 'The project that the ticket concerns'),
  },
  async run(ctx, { category, cc, ...input }, perform) {
    refuseTogether({ '--site': input.site, '--project': input.project })
    const site = input.site === undefined ? undefined : await resolveSiteInput(ctx, input.site)
    const project = input.project === undefined ? undefined : await resolveProjectInput(ctx, input.project)
    const subject = input.subject ?? (await ask(ctx, 'Subject'))
    const description = (await ctx.io.readTextArgument(input.description)) ?? (await ask(ctx, 'Description'))
    if (input.description === undefined) ctx.io.unsent = { text: description, flag: '--description - <' }
    return perform(createTicket, { subject, description, category, cc, site, project })
  },
})

async function ask({ io }: CliContext, what: 'Subject' | 'Description'): Promise<string> {
  if (io.canPrompt)
    return (await io.loadPrompts()).text(what, (answer) => (answer.trim() ? undefined : 'It cannot be empty.'))
  throw new AstraError('usage', `The ticket needs a ${what.toLowerCase()}.`, { hint: `Pass --${what.toLowerCase()}.` })
}

const portal = actionCommand({
  name: 'portal',
  summary: 'Sign in to the support portal, where your tickets and their answers are',
  examples: ['astra tickets portal'],
  run: async (ctx, input, perform) => handToBrowser(ctx, await perform(enterPortal, input)),
})

export const commands = [create, portal]
