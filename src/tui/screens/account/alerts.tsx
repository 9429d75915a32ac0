import type { ReactElement } from 'react'
import { setAlerts } from '../../../actions/account/account'
import { createListing } from '../../../api/listing'
import { loadAlertSettings, type AlertSetting } from '../../../core/account/profile'
import { namedAlertColumns } from '../../../present/account/account'
import type { ListQuery } from '../../data'
import { defineKeys } from '../../keys'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { createActionHandler } from '../../widgets/perform'

const KEYS = defineKeys('Account', 'Communication', {
  toggle: {
    keys: ['enter', 'space'],
    does: 'Turn the alert on or off',
    hint: 'on/off',
    command: 'toggle-alert',
    action: setAlerts,
  },
})

/** An alert type that has no stored setting has no id, so the type is used as the row's id. */
type Row = AlertSetting & { id: string }

const query: ListQuery<Row> = {
  key: ['alerts'],
  load: (ctx) =>
    createListing(loadAlertSettings(ctx).then((rows) => rows.map((setting) => ({ ...setting, id: setting.type })))),
}

export function AlertsScreen(): ReactElement {
  const ui = useUi()
  return (
    <ListScreen<Row, 'toggle'>
      title="Alerts"
      query={query}
      columns={namedAlertColumns}
      empty="There are no alerts to set."
      command={['account', 'alerts']}
      keys={KEYS}
      actions={({ row }) => ({
        toggle: row && createActionHandler(ui, setAlerts, row.enabled ? { off: [row.type] } : { on: [row.type] }),
      })}
    />
  )
}
