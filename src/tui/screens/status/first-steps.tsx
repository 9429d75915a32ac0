// What Home shows to an account that has no sites and no projects.
import type { ReactElement } from 'react'
import { addSite } from '../../../actions/firewall/sites'
import { PROJECTS_PATH } from '../../../core/dashboard'
import { muted, type Column } from '../../../present/kit/document'
import { explainAccountRefusal } from '../../keys'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { press } from '../../widgets/perform'
import type { PickerChoice } from '../../widgets/picker'
import { AddSite } from '../firewall/site-actions'

interface Step extends Pick<PickerChoice, 'choose'> {
  id: string
  about: string
}

const COLUMNS: Column<Step>[] = [
  { header: 'Step', value: ({ id }) => id },
  { header: 'What it does', value: ({ about }) => about, show: ({ about }) => muted(about), shrinkTo: 20 },
]

export function FirstSteps(): ReactElement {
  const ui = useUi()
  const rows: Step[] = [
    {
      id: 'Add a site',
      about: 'Protects a website with the firewall',
      choose: explainAccountRefusal(ui, addSite) ?? (() => ui.open(<AddSite />)),
    },
    { id: 'Add a project', about: 'Opens Pentest, to scan an application or API', choose: () => ui.go(PROJECTS_PATH) },
    ...(ui.ctx.demo
      ? []
      : [
          {
            id: 'Try the demo',
            about: 'Opens sample data, and leaves your account as it is',
            choose: () => ui.leave('demo'),
          },
        ]),
  ]
  return (
    <ListScreen
      title="First steps"
      notice="This account has no sites or projects yet."
      query={{
        key: ['first steps'],
        given: { rows, total: rows.length, loading: false, end: { complete: true }, error: undefined },
      }}
      columns={COLUMNS}
      empty=""
      command={['status']}
      idOf={() => undefined}
      onOpen={({ choose }) => press(ui, choose)}
    />
  )
}
