import type { ReactElement } from 'react'
import { changeSettings, type SettingsInput } from '../../../actions/firewall/settings'
import type { Site } from '../../../api/firewall/sites'
import { parseChoice, parseCount } from '../../../base/validate'
import {
  parseMinutes,
  SECURITY_LEVELS,
  SETTINGS,
  loadFirewallSettings,
  collectSettingValues,
  type FirewallSettingName,
  type FirewallSettings,
  type SettingValue,
} from '../../../core/firewall/settings'
import { siteName } from '../../../core/names'
import { SETTING_LABELS } from '../../../present/firewall/site-setup'
import { words } from '../../../present/kit/format'
import type { DataQuery } from '../../data'
import type { FormField } from '../../widgets/form'
import { ActionForm } from '../../widgets/action-form'

export function settingsQuery(site: Site): DataQuery<FirewallSettings> {
  return { key: ['settings', site.id], load: (ctx) => loadFirewallSettings(ctx, site) }
}

type PathList = 'ignoredFiles' | 'ignoredPaths'

interface Editor extends Pick<FormField, 'choices' | 'placeholder'> {
  parse: (text: string, what: string) => SettingValue
  unit?: string
}

const count: Editor = { parse: (text, what) => parseCount(text, what) }
const minutes: Editor = { parse: parseMinutes, placeholder: '30m, 2h or 1d', unit: 'm' }

const EDITORS: Record<Exclude<FirewallSettingName, PathList>, Editor> = {
  securityLevel: {
    parse: (text, what) => parseChoice(text, SECURITY_LEVELS, what),
    choices: Object.fromEntries(SECURITY_LEVELS.map((level) => [level, words(level)])),
  },
  uploadScanner: { parse: (text) => text === 'true', choices: { true: 'On', false: 'Off' } },
  loginFailureThreshold: count,
  loginBlockDuration: minutes,
  attackThreshold: count,
  attackBlockDuration: minutes,
}

/** A setting's form field, and a function that writes the edited text into the action's input. */
interface Row {
  field: FormField & { initial: string }
  change: (text: string, input: SettingsInput) => void
}

function valueRow(setting: keyof typeof EDITORS, value: SettingValue | null): Row {
  const { parse, unit = '', ...look } = EDITORS[setting]
  const label = SETTING_LABELS[setting]
  const check = (text: string): SettingValue => parse(text, label)
  return {
    field: { ...look, label, initial: value === null ? '' : String(value) + unit, check },
    change: (text, input) => (input.values[setting] = check(text)),
  }
}

/** Shows one path per line, because a path may contain a comma. Unedited lines are not trimmed. */
function pathsRow(setting: PathList, paths: string[]): Row {
  const initial = paths.join('\n')
  return {
    field: {
      label: SETTING_LABELS[setting],
      initial,
      multiline: true,
      placeholder: "None. A hash or a finding's path on each line",
    },
    change(text, input) {
      const before = initial.split('\n')
      const after = text.split('\n').map((line) => (before.includes(line) ? line : line.trim()))
      input[setting] = {
        add: after.filter((line) => line !== '' && !before.includes(line)),
        remove: paths.filter((path) => !path.split('\n').every((line) => after.includes(line))),
      }
    },
  }
}

interface Props {
  site: Site
  settings: FirewallSettings
  only?: readonly FirewallSettingName[]
}

export function EditSettings({ site, settings, only = SETTINGS }: Props): ReactElement {
  const values = collectSettingValues(settings)
  const rows = only.map((setting) => ({
    setting,
    ...(setting === 'ignoredFiles' || setting === 'ignoredPaths'
      ? pathsRow(setting, settings.scanner[setting])
      : valueRow(setting, values[setting])),
  }))
  return (
    <ActionForm
      title={`Settings of ${siteName(site)}`}
      draft={`settings ${site.id} ${only.join()}`}
      fields={Object.fromEntries(rows.map(({ setting, field }) => [setting, field]))}
      action={changeSettings}
      input={(typed) => {
        // Only edited settings are sent, so that a colleague's changes to other settings are not overwritten.
        const input: SettingsInput = { site, values: {}, shown: settings }
        for (const { setting, field, change } of rows) {
          const text = typed[setting] ?? field.initial
          if (text !== field.initial) change(text, input)
        }
        return input
      }}
    />
  )
}
