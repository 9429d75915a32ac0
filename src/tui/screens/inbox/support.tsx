import type { ReactElement } from 'react'
import { TICKET_CATEGORIES } from '../../../api/vocabulary'
import { keysOf } from '../../../base/json'
import { parseChoice, parseEmail } from '../../../base/validate'
import { writeRefusal } from '../../../core/account/guards'
import { supportPortalUrl } from '../../../core/account/profile'
import { createTicket, ticketPayload } from '../../../core/inbox/tickets'
import { projectName, siteName } from '../../../core/names'
import type { PageRecords } from '../../pages'
import { useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { Picker } from '../../widgets/picker'

const HELP_ARTICLES = 'https://help.getastra.com'
const SUPPORT_EMAIL = 'help@getastra.com'

export function SupportMenu({ records }: { records: PageRecords }): ReactElement {
  const { ctx, user, open, browse, busy } = useUi()
  const ticket = writeRefusal(ctx, user, 'tickets.create') ?? (() => open(<TicketForm records={records} />))
  const portal = async (): Promise<void> => browse(await busy('Signing in', () => supportPortalUrl(ctx, user)))
  const choices = [
    { label: 'Write a ticket', choose: ticket },
    {
      label: 'Support portal',
      about: 'signs you in',
      choose: writeRefusal(ctx, user, 'users.support-portal') ?? portal,
    },
    { label: 'Help articles', about: HELP_ARTICLES, choose: () => browse(HELP_ARTICLES) },
    { label: 'Ask about open tickets', about: SUPPORT_EMAIL, choose: () => browse(`mailto:${SUPPORT_EMAIL}`) },
  ]
  return <Picker title="Need help?" choices={choices} />
}

export function TicketForm({ records: { site, project } }: { records: PageRecords }): ReactElement {
  const { ctx } = useUi()
  const here = site ? siteName(site) : project && projectName(project)
  return (
    <Form
      title="Support ticket"
      draft="ticket"
      fields={{
        subject: { label: 'Subject', required: true },
        description: { label: 'Description', required: true, multiline: true },
        category: { label: 'Category', choices: TICKET_CATEGORIES, initial: 'other' },
        about: { label: 'About', choices: { ...(here && { here }), account: 'My account' } },
        cc: { label: 'CC', placeholder: 'One email address, if any', lowerCase: true, check: parseEmail },
      }}
      onSubmit={async ({ about, cc, ...draft }) => {
        const category = parseChoice(draft.category, keysOf(TICKET_CATEGORIES), 'The category')
        const subject = about === 'here' ? { site, project } : {}
        await createTicket(ctx, ticketPayload(ctx, { ...draft, ...subject, category, cc: cc.trim() || undefined }))
        return 'The ticket was created. Support will answer by email.'
      }}
    />
  )
}
