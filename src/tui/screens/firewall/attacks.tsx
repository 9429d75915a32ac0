// Threats and login attempts: lists of visitors, any of whom can be blocked or trusted from the row.
import type { ReactElement } from 'react'
import { changeSettings } from '../../../actions/firewall/settings'
import type { Site } from '../../../api/firewall/sites'
import { advice, astra } from '../../../base/advice'
import { DAY } from '../../../base/time'
import { loginsOf, threatsOf } from '../../../core/firewall/attacks'
import { loginColumns, loginDetail, threatColumns, threatDetail } from '../../../present/firewall/attacks'
import { lockoutRule } from '../../../present/firewall/site-setup'
import { muted, toned } from '../../../present/kit/document'
import { useData } from '../../data'
import { defineKeys, type KeySpec } from '../../keys'
import { useKept, useUi } from '../../ui'
import { Form } from '../../widgets/form'
import { ListScreen } from '../../widgets/list-screen'
import { showReference } from './reference'
import { ADDRESS_KEYS, addressActions } from './rule-form'
import { EditSettings, settingsQuery } from './settings-form'

const PERIOD_KEY: KeySpec = { keys: ['d'], does: 'Show the last 7, 30 or 90 days', hint: 'days', command: 'period' }
const PERIODS = [7, 30, 90]

const THREAT_KEYS = defineKeys('Firewall', 'Threats', {
  ...ADDRESS_KEYS,
  period: PERIOD_KEY,
  reference: {
    keys: ['r'],
    does: "Find the attack behind a block page's reference",
    hint: 'ref',
    command: 'reference',
  },
})

const LOGIN_KEYS = defineKeys('Firewall', 'Login protection', {
  ...ADDRESS_KEYS,
  period: PERIOD_KEY,
  thresholds: {
    keys: ['e'],
    does: 'Change how many failed logins lead to a block, and for how long',
    hint: 'limits',
    command: 'thresholds',
    action: changeSettings,
  },
})

function usePeriod(): [days: number, next: () => void] {
  const [days, setDays] = useKept('attack period', 7)
  return [days, () => setDays((now) => PERIODS[(PERIODS.indexOf(now) + 1) % PERIODS.length] ?? now)]
}

export function ThreatsScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const [days, nextPeriod] = usePeriod()
  const [ref, setRef] = useKept(`reference ${site.id}`, '')
  const filter = ref ? { site: site.id, ref } : { site: site.id, sinceMs: days * DAY }
  const askReference = (): void =>
    ui.open(
      <Form
        title="Find by reference"
        fields={{ ref: { label: 'Reference', placeholder: 'As the block page shows it', required: true } }}
        onSubmit={async (values) => {
          if (!(await showReference(ui, values.ref))) setRef(() => values.ref.trim())
        }}
      />,
    )
  return (
    <ListScreen
      title="Threats"
      facts={[ref ? toned(`reference ${ref}, d for all`, 'accent') : muted(`last ${days} days`)]}
      query={{ key: ['threats', filter], load: (ctx, paging) => threatsOf(ctx, filter, paging) }}
      columns={threatColumns}
      preview={(threat, format) => threatDetail(threat, format)}
      empty={
        ref
          ? ui.spell(
              advice`No attack on this site has that reference. To look at every site: ${astra('threats list', { ref })}`,
            )
          : 'No attacks in this time. Press d to change it.'
      }
      command={['threats', 'list', '--site', site.id, ...(ref ? ['--ref', ref] : ['--since', `${days}d`])]}
      bulk
      keys={THREAT_KEYS}
      actions={({ rows }) => ({
        ...addressActions(
          ui,
          site,
          rows.map((row) => row.ipAddress),
        ),
        period: ref ? () => setRef(() => '') : nextPeriod,
        reference: askReference,
      })}
    />
  )
}

export function LoginsScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const [days, nextPeriod] = usePeriod()
  const { data: settings, error } = useData(settingsQuery(site))
  const filter = { site: site.id, sinceMs: days * DAY }
  const only = ['loginFailureThreshold', 'loginBlockDuration'] as const
  return (
    <ListScreen
      title="Logins"
      facts={[muted(`last ${days} days`), settings && lockoutRule(settings)]}
      query={{ key: ['logins', filter], load: (ctx, paging) => loginsOf(ctx, filter, paging) }}
      columns={loginColumns}
      preview={loginDetail}
      empty="Nobody tried to sign in to the site in this time. Press d to change it."
      command={['logins', 'list', '--site', site.id, '--since', `${days}d`]}
      bulk
      keys={LOGIN_KEYS}
      actions={({ rows }) => ({
        ...addressActions(
          ui,
          site,
          rows.map((row) => row.ipAddress),
        ),
        period: nextPeriod,
        thresholds: settings
          ? () => ui.open(<EditSettings site={site} settings={settings} only={only} />)
          : (error?.message ?? 'The settings have not loaded yet.'),
      })}
    />
  )
}
