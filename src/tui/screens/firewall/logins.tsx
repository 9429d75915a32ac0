// Login attempts. Any visitor can be blocked or trusted from the row.
import type { ReactElement } from 'react'
import { changeSettings } from '../../../actions/firewall/settings'
import type { Site } from '../../../api/firewall/sites'
import { DAY } from '../../../base/time'
import { listLogins } from '../../../core/firewall/attacks'
import { loginColumns, loginDetail } from '../../../present/firewall/attacks'
import { lockoutRule } from '../../../present/firewall/site-setup'
import { muted } from '../../../present/kit/document'
import { useData } from '../../data'
import { actionKey, defineKeys } from '../../keys'
import { useRememberedChoice, useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { ADDRESS_KEYS, createAddressHandlers } from './rule-form'
import { EditSettings, settingsQuery } from './settings-form'

const PERIODS = [7, 30, 90]

const LOGIN_KEYS = defineKeys('Firewall', 'Login protection', {
  ...ADDRESS_KEYS,
  period: { keys: ['d'], does: 'Show the last 7, 30 or 90 days', hint: 'days', command: 'period' },
  thresholds: actionKey(
    changeSettings,
    'e',
    'Change how many failed logins lead to a block, and for how long',
    'limits',
    'thresholds',
  ),
})

export function LoginsScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const [days, nextPeriod] = useRememberedChoice('attack period', PERIODS, 7)
  const { data: settings, error } = useData(settingsQuery(site))
  const filter = { site: site.id, sinceMs: days * DAY }
  const only = ['loginFailureThreshold', 'loginBlockDuration'] as const
  return (
    <ListScreen
      title="Logins"
      facts={[muted(`last ${days} days`), settings && lockoutRule(settings)]}
      query={{ key: ['logins', filter], load: (ctx, paging) => listLogins(ctx, filter, paging), isLog: true }}
      columns={loginColumns}
      preview={loginDetail}
      empty="Nobody tried to sign in to the site in this time. Press d to change it."
      command={['logins', 'list', '--site', site.id, '--since', `${days}d`]}
      bulk
      keys={LOGIN_KEYS}
      actions={({ rows }) => ({
        ...createAddressHandlers(ui, site, rows),
        period: nextPeriod,
        thresholds: settings
          ? () => ui.open(<EditSettings site={site} settings={settings} only={only} />)
          : (error?.message ?? 'The settings have not loaded yet.'),
      })}
    />
  )
}
