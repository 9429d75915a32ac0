import type { Site } from '../../api/firewall/sites'
import { advice, astra, type Message, type FormatAdvice } from '../../base/advice'
import { REDACTED } from '../../base/secrets'
import { plural } from '../../base/text'
import { sitePath } from '../../core/dashboard'
import { isIgnoreHash } from '../../core/firewall/malware-ignore'
import {
  isDefault,
  SETTINGS,
  collectSettingValues,
  type FirewallSettingName,
  type SettingChange,
  type FirewallSettings,
  type SettingValue,
} from '../../core/firewall/settings'
import { cmsLabel, installStep } from '../../core/firewall/sites'
import { siteName } from '../../core/names'
import { fields, heading, indented, muted, type Block, type Column } from '../kit/document'
import { words } from '../kit/format'

export const SETTING_LABELS: Record<FirewallSettingName, string> = {
  securityLevel: 'Security level',
  uploadScanner: 'Upload scanner',
  loginFailureThreshold: 'Failed logins before a block',
  loginBlockDuration: 'Login block lasts',
  attackThreshold: 'Attacks before a block',
  attackBlockDuration: 'Attack block lasts',
  ignoredFiles: 'Ignored by contents',
  ignoredPaths: 'Ignored by path',
}

function settingText(setting: FirewallSettingName, value: SettingValue | null): string {
  if (value === null) return 'Not set'
  if (typeof value === 'boolean') return value ? 'On' : 'Off'
  if (typeof value === 'number') return setting.endsWith('Duration') ? plural(value, 'minute') : String(value)
  if (typeof value === 'string') return words(value)
  return value.map((entry) => (isIgnoreHash(entry) ? entry : `"${entry}" (no effect)`)).join(', ') || 'None'
}

/** Shows the effective value of each setting. */
export function settingsBlock(settings: FirewallSettings): Block {
  const values = collectSettingValues(settings)
  const shown = (key: FirewallSettingName): string => {
    if (key === 'uploadScanner' && values[key] && settings.uploadScannerSkipped) return 'On, but this plugin skips it'
    if (!isDefault(settings, key)) return settingText(key, values[key])
    return values[key] === null ? "The security level's default" : `${settingText(key, values[key])} (default)`
  }
  return fields(...SETTINGS.map((key): [string, string] => [SETTING_LABELS[key], shown(key)]))
}

export function settingChangeLine({ setting, from, to }: SettingChange): Block {
  const before = `${SETTING_LABELS[setting]}: ${settingText(setting, from)}`
  return from === to
    ? indented(before, muted(" (saved as the site's own)"))
    : indented(before, muted(' → '), settingText(setting, to))
}

export function setupPath(site: Site, reinstall: boolean): string {
  return sitePath(site.id, `getting-started${reinstall ? '?step=re-install' : ''}`)
}

export function setupSteps(site: Site, dashboardUrl: string, reinstall: boolean): Message[] {
  const on = { site: site.id }
  const check =
    reinstall && site.state === 'disconnected' ? astra('sites reconnect', site.id) : astra('plugin status', on)
  return [
    `Download the plugin for this site from ${dashboardUrl}${setupPath(site, reinstall)}`,
    ...(reinstall ? ['Remove the old plugin. The site is unprotected until the new one connects.'] : []),
    installStep(site.cms),
    advice`If the plugin asks for credentials: ${astra('sites credentials', site.id, { showSecrets: true })}`,
    advice`Check that it has connected: ${check}`,
    ...(reinstall ? [] : [advice`Turn protection on: ${astra('protection set', 'blocking', on)}`]),
  ]
}

export function setupBlocks(site: Site, dashboardUrl: string, reinstall: boolean, formatAdvice: FormatAdvice): Block[] {
  const platform = site.cms ? ` (${cmsLabel(site.cms)})` : ''
  return [
    heading(`${reinstall ? 'Re-install' : 'Install'} the plugin on ${siteName(site)}${platform}`),
    ...setupSteps(site, dashboardUrl, reinstall).map((step, index): Block => ({
      kind: 'text',
      spans: [muted(`${index + 1}. `), formatAdvice(step)],
      hanging: 3,
    })),
  ]
}

/** Lists a site's credentials. The reply's fields are unknown, so every field except an id is treated as a secret. */
export function credentialRows(credentials: Record<string, unknown>, showSecrets: boolean): [string, string][] {
  return Object.entries(credentials)
    .filter(([key, value]) => !key.startsWith('@') && value !== null)
    .map(([key, value]) => {
      if (!showSecrets && !/^(site|client)?_?id$/i.test(key)) return [key, REDACTED]
      return [key, typeof value === 'string' ? value : JSON.stringify(value)]
    })
}

/** Summarises the login thresholds, as in "3 failures: 30m block". */
export function lockoutRule({ thresholdsInForce }: FirewallSettings): string | undefined {
  const { loginFailureThreshold: failures, loginBlockDuration: minutes } = thresholdsInForce
  return failures === null || minutes === null ? undefined : `${plural(failures, 'failure')}: ${minutes}m block`
}

function thresholdColumn(
  header: string,
  name: keyof FirewallSettings['thresholdsInForce'],
  unit: string = '',
): Column<FirewallSettings> {
  return {
    header,
    value: ({ thresholdsInForce }) => thresholdsInForce[name],
    show: ({ thresholdsInForce }) => (thresholdsInForce[name] === null ? '' : `${thresholdsInForce[name]}${unit}`),
    align: 'right',
  }
}

/** Columns for a table with one row per site. */
export const settingsColumns: Column<FirewallSettings>[] = [
  { header: 'Level', value: (settings) => settings.securityLevel },
  {
    header: 'Uploads',
    value: ({ uploadScanner: isOn, uploadScannerSkipped }) =>
      isOn === null ? null : !isOn ? 'off' : uploadScannerSkipped ? 'skipped' : 'on',
  },
  thresholdColumn('Logins', 'loginFailureThreshold'),
  thresholdColumn('Login block', 'loginBlockDuration', 'm'),
  thresholdColumn('Attacks', 'attackThreshold'),
  thresholdColumn('Attack block', 'attackBlockDuration', 'm'),
]
