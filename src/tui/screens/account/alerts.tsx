import type { ReactElement } from 'react'
import { listingOf } from '../../../api/listing'
import { alertSettings, setAlert, type AlertSetting } from '../../../core/account/alerts'
import { alertColumns } from '../../../present/account/account'
import type { ListQuery } from '../../data'
import { defineKeys } from '../../keys'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { save } from '../../widgets/task'

const KEYS = defineKeys('Account', 'Communication', {
  toggle: {
    keys: ['enter', 'space'],
    does: 'Turn the alert on or off',
    hint: 'on/off',
    command: 'toggle-alert',
    writes: 'alerts.update',
  },
})

/** A type that has no stored setting has no id of its own. */
type Row = AlertSetting & { id: string; setting: AlertSetting }

const query: ListQuery<Row> = {
  key: ['alerts'],
  load: (ctx) =>
    listingOf(alertSettings(ctx).then((rows) => rows.map((setting) => ({ ...setting, id: setting.type, setting })))),
}

export function AlertsScreen(): ReactElement {
  const ui = useUi()
  const { ctx } = ui
  const toggle = ({ setting, type, enabled }: Row): Promise<void> =>
    save(ui, () => setAlert(ctx, setting, !enabled), `${type} is now ${enabled ? 'off' : 'on'}.`)
  return (
    <ListScreen<Row, 'toggle'>
      title="Alerts"
      query={query}
      columns={alertColumns}
      empty="There are no alerts to set."
      command={['account', 'alerts']}
      keys={KEYS}
      actions={({ row }) => ({ toggle: row && (() => toggle(row)) })}
    />
  )
}
