import type { ReactElement } from 'react'
import { createTicket, enterPortal } from '../../../actions/inbox/tickets'
import { TICKET_CATEGORIES } from '../../../api/vocabulary'
import { keysOf } from '../../../base/json'
import { parseChoice, parseEmail } from '../../../base/validate'
import { projectName, siteName } from '../../../core/names'
import { explainAccountRefusal } from '../../keys'
import type { PageRecords } from '../../pages'
import { useUi } from '../../ui'
import { createActionHandler } from '../../widgets/perform'
import { Picker } from '../../widgets/picker'
import { ActionForm } from '../../widgets/action-form'

const HELP_ARTICLES = 'https://help.getastra.com'
const SUPPORT_EMAIL = 'help@getastra.com'

export function SupportMenu({ records }: { records: PageRecords }): ReactElement {
  const ui = useUi()
  const { open, browse } = ui
  const ticket = explainAccountRefusal(ui, createTicket) ?? (() => open(<TicketForm records={records} />))
  const portal = createActionHandler(ui, enterPortal, {}, { onDone: ({ url }) => void browse(url) })
  const choices = [
    { label: 'Write a ticket', choose: ticket },
    { label: 'Support portal', about: 'signs you in', choose: portal },
    { label: 'Help articles', about: HELP_ARTICLES, choose: () => browse(HELP_ARTICLES) },
    { label: 'Ask about open tickets', about: SUPPORT_EMAIL, choose: () => browse(`mailto:${SUPPORT_EMAIL}`) },
  ]
  return <Picker title="Need help?" choices={choices} />
}

export function TicketForm({ records: { site, project } }: { records: PageRecords }): ReactElement {
  const here = site ? siteName(site) : project && projectName(project)
  return (
    <ActionForm
      title="Support ticket"
      draft="ticket"
      fields={{
        subject: { label: 'Subject', required: true },
        description: { label: 'Description', required: true, multiline: true },
        category: { label: 'Category', choices: TICKET_CATEGORIES, initial: 'other' },
        about: { label: 'About', choices: { ...(here && { here }), account: 'My account' } },
        cc: { label: 'CC', placeholder: 'One email address, if any', lowerCase: true, check: parseEmail },
      }}
      action={createTicket}
      input={({ about, ...draft }, { cc }) => ({
        ...draft,
        ...(about === 'here' && { site, project }),
        category: parseChoice(draft.category, keysOf(TICKET_CATEGORIES), 'The category'),
        cc,
      })}
    />
  )
}
