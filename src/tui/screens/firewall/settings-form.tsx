import type { ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { parseChoice, parseCount } from '../../../base/validate'
import {
  changeSettings,
  changeWarnings,
  parseMinutes,
  SECURITY_LEVELS,
  SETTINGS,
  settingsOf,
  settingValues,
  type Setting,
  type SettingChanges,
  type Settings,
  type SettingValue,
} from '../../../core/firewall/settings'
import { siteName } from '../../../core/names'
import { SETTING_LABELS } from '../../../present/firewall/site-setup'
import { words } from '../../../present/kit/format'
import type { Query } from '../../data'
import { useUi } from '../../ui'
import { Form, type Field } from '../../widgets/form'
import { pushAndTell } from './push'

export function settingsQuery(site: Site): Query<Settings> {
  return { key: ['settings', site.id], load: (ctx) => settingsOf(ctx, site) }
}

interface Editor extends Pick<Field, 'choices' | 'placeholder'> {
  parse: (text: string, what: string) => SettingValue
  unit?: string
}

const count: Editor = { parse: (text, what) => parseCount(text, what) }
const minutes: Editor = { parse: parseMinutes, placeholder: '30m, 2h or 1d', unit: 'm' }
const paths: Editor = {
  parse: (text) =>
    text
      .split(',')
      .map((path) => path.trim())
      .filter(Boolean),
  placeholder: 'None. Put commas between them',
}

const EDITORS: Record<Setting, Editor> = {
  securityLevel: {
    parse: (text, what) => parseChoice(text, SECURITY_LEVELS, what),
    choices: Object.fromEntries(SECURITY_LEVELS.map((level) => [level, words(level)])),
  },
  uploadScanner: { parse: (text) => text === 'true', choices: { true: 'On', false: 'Off' } },
  loginFailureThreshold: count,
  loginBlockDuration: minutes,
  attackThreshold: count,
  attackBlockDuration: minutes,
  ignoredFiles: paths,
  ignoredPaths: paths,
}

interface Props {
  site: Site
  settings: Settings
  only?: readonly Setting[]
}

export function EditSettings({ site, settings, only = SETTINGS }: Props): ReactElement {
  const ui = useUi()
  const values = settingValues(settings)
  const rows = only.map((setting) => {
    const [{ parse, unit = '', ...look }, value, label] = [EDITORS[setting], values[setting], SETTING_LABELS[setting]]
    const initial = value === null ? '' : [value].flat().join(', ') + unit
    const read = (text: string): SettingValue => parse(text, label)
    return { setting, initial, read, field: { ...look, label, initial, check: read } }
  })
  return (
    <Form
      title={`Settings of ${siteName(site)}`}
      draft={`settings ${site.id} ${only.join()}`}
      fields={Object.fromEntries(rows.map(({ setting, field }) => [setting, field]))}
      onSubmit={async (typed) => {
        // Only what was changed is sent, so that someone else's change to the rest stands.
        const changes: SettingChanges = {}
        for (const { setting, initial, read } of rows) {
          const text = typed[setting] ?? initial
          if (text !== initial) changes[setting] = read(text)
        }
        if (Object.keys(changes).length === 0) return ui.warn('Nothing was changed.')
        await changeSettings(ui.ctx, site, changes)
        await pushAndTell(
          ui,
          site,
          `The settings of ${siteName(site)} were changed.`,
          changeWarnings(settings, changes),
        )
      }}
    />
  )
}
