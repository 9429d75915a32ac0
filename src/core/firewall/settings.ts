import { isDeepStrictEqual } from 'node:util'
import type { Site, SiteSettings } from '../../api/firewall/sites'
import { invalid } from '../../base/errors'
import { isOneOf, keysOf, valueAt } from '../../base/json'
import { capitalise } from '../../base/text'
import { MINUTE, parseDuration } from '../../base/time'
import type { Context } from '../context'
import { abbreviateNames } from './fleet'
import { IGNORE_LISTS, isIgnoreHash } from './malware-ignore'
import { isOlder } from './plugin'

export const SECURITY_LEVELS = ['low', 'medium', 'high'] as const

/** Where each setting lives in the server's object. */
export const SETTING_PATHS = {
  securityLevel: ['securityLevel'],
  uploadScanner: ['uploadScanner', 'enabled'],
  loginFailureThreshold: ['waf', 'customThresholds', 'loginFailureThreshold'],
  loginBlockDuration: ['waf', 'customThresholds', 'loginBlockDuration'],
  attackThreshold: ['waf', 'customThresholds', 'attackThreshold'],
  attackBlockDuration: ['waf', 'customThresholds', 'attackBlockDuration'],
  ignoredFiles: ['scanner', 'ignoredFiles'],
  ignoredPaths: ['scanner', 'ignoredPaths'],
} as const
export type FirewallSettingName = keyof typeof SETTING_PATHS
export type SettingValue = string | number | boolean | string[]
export type SettingChanges = Partial<Record<FirewallSettingName, SettingValue>>

export const SETTINGS = keysOf(SETTING_PATHS)

/** The plugin uses a custom threshold only together with its duration. */
export const PAIRS = [
  ['loginFailureThreshold', 'loginBlockDuration'],
  ['attackThreshold', 'attackBlockDuration'],
] as const
type Pair = (typeof PAIRS)[number]
type Threshold = Pair[number]

/** In this plugin version the upload scanner returns before scanning. Earlier versions are assumed to do the same. */
const LAST_WITHOUT_UPLOAD_SCANS = '2.1.47'
const UPLOADS_SKIPPED = `Uploads are not scanned: plugin ${LAST_WITHOUT_UPLOAD_SCANS} skips the upload scanner, and this site does not have a newer version. Update the plugin.`

export type FirewallSettings = SiteSettings & {
  /** The server holds a bare true or false in place of the scanner's object, which the plugin reads as off. */
  uploadScannerDamaged: boolean
  /** The site's plugin is of a version that scans no uploads, whatever the setting says. */
  uploadScannerSkipped: boolean
  /** The thresholds that the plugin applies. A value is null if the server does not provide it. */
  thresholdsInForce: Record<Threshold, number | null>
}

export interface SettingsSnapshot {
  settings: FirewallSettings
  /** The server's settings object, including keys that astra does not know. */
  raw: Record<string, unknown>
}

export async function readStoredSettings({ api }: Context, site: Site): Promise<SettingsSnapshot> {
  const { settings, raw } = await api.sites.readWholeSettings(site.id)
  const uploadScannerDamaged = typeof raw.uploadScanner === 'boolean'
  const uploadScanner = uploadScannerDamaged ? false : settings.uploadScanner
  return {
    settings: {
      ...settings,
      uploadScanner,
      uploadScannerDamaged,
      uploadScannerSkipped: isOlder(LAST_WITHOUT_UPLOAD_SCANS, site.workerVersion) === false,
      thresholdsInForce: resolveThresholds(settings),
    },
    raw,
  }
}

/** Reads a site's settings as the plugin interprets them. */
export async function loadFirewallSettings(ctx: Context, site: Site): Promise<FirewallSettings> {
  return (await readStoredSettings(ctx, site)).settings
}

function isCustom({ waf }: SiteSettings, pair: Pair): boolean {
  return pair.every((half) => waf.customThresholds[half])
}

function resolveThresholds(settings: SiteSettings): FirewallSettings['thresholdsInForce'] {
  const { customThresholds, defaultThresholds } = settings.waf
  const level = capitalise((settings.securityLevel ?? '').toLowerCase())
  const inForce = (name: Threshold): number | null =>
    isDefault(settings, name) ? Number(valueAt(defaultThresholds, [name + level])) || null : customThresholds[name]
  return {
    loginFailureThreshold: inForce('loginFailureThreshold'),
    loginBlockDuration: inForce('loginBlockDuration'),
    attackThreshold: inForce('attackThreshold'),
    attackBlockDuration: inForce('attackBlockDuration'),
  }
}

/** Whether the setting is a threshold that currently follows the security level. */
export function isDefault(settings: SiteSettings, setting: FirewallSettingName): boolean {
  return PAIRS.some((pair) => isOneOf(pair, setting) && !isCustom(settings, pair))
}

/** Returns the effective value of each setting. */
export function collectSettingValues(settings: FirewallSettings): Record<FirewallSettingName, SettingValue | null> {
  const { securityLevel, uploadScanner, scanner } = settings
  return {
    securityLevel: securityLevel?.toLowerCase() ?? null,
    uploadScanner,
    ...settings.thresholdsInForce,
    ignoredFiles: scanner.ignoredFiles,
    ignoredPaths: scanner.ignoredPaths,
  }
}

/** Warns about stored settings that the plugin ignores. */
export function listSettingWarnings(settings: FirewallSettings): string[] {
  const halves = PAIRS.filter(
    (pair) => !isCustom(settings, pair) && pair.some((half) => settings.waf.customThresholds[half]),
  )
  const plain = IGNORE_LISTS.flatMap((list) => settings.scanner[list]).filter((entry) => !isIgnoreHash(entry))
  return [
    ...(settings.uploadScanner && settings.uploadScannerSkipped ? [UPLOADS_SKIPPED] : []),
    ...(plain.length > 0
      ? [
          `Malware scans do not skip ${abbreviateNames(plain)}: the plugin matches only hashes, so a plain path has no effect.`,
        ]
      : []),
    ...(settings.uploadScannerDamaged
      ? [
          "The upload scanner's settings were overwritten by a bare value, which the plugin reads as off. Turning it on repairs that.",
        ]
      : []),
    ...halves.map(
      ([threshold]) =>
        `Only half of the custom ${threshold === 'attackThreshold' ? 'attack' : 'login'} limit is stored, so the plugin ignores it. Set it again to put it in force.`,
    ),
  ]
}

/** Warns about problems that will remain after the changes are applied. */
export function listChangeWarnings(settings: FirewallSettings, changes: SettingChanges): string[] {
  return [
    ...(changes.uploadScanner === true && settings.uploadScannerSkipped ? [UPLOADS_SKIPPED] : []),
    ...(settings.uploadScannerDamaged && changes.uploadScanner !== undefined
      ? [
          "The upload scanner's size limit and lists of extensions were lost when it was overwritten. Set them again in the dashboard.",
        ]
      : []),
  ]
}

/** Parses a block duration into whole minutes, which is the unit that the server stores. */
export function parseMinutes(text: string, what: string): number {
  const minutes = parseDuration(text, what) / MINUTE
  if (Number.isInteger(minutes)) return minutes
  throw invalid(`${what} cannot be "${text}".`, 'Give a whole number of minutes, such as 30m, 2h or 1d.')
}

export interface SettingChange {
  setting: FirewallSettingName
  from: SettingValue | null
  to: SettingValue
}

/**
 * Completes each changed threshold pair. The missing half gets its effective value at the site's new security level.
 */
function completePairs(settings: FirewallSettings, changes: SettingChanges): SettingChanges {
  const securityLevel = typeof changes.securityLevel === 'string' ? changes.securityLevel : settings.securityLevel
  const inForce = resolveThresholds({ ...settings, securityLevel })
  const whole = { ...changes }
  for (const half of PAIRS.filter((pair) => pair.some((name) => changes[name] !== undefined)).flat()) {
    const value = changes[half] ?? inForce[half]
    if (value === null) {
      throw invalid(
        `The plugin uses a threshold only together with its duration, and the server does not say which ${half} is in force.`,
        'Give both the number and how long the block lasts.',
      )
    }
    whole[half] = value
  }
  return whole
}

/**
 * Lists the settings to write. `from` equals `to` when a default becomes an explicit value or a damaged value is
 * repaired.
 */
export function listSettingChanges(settings: FirewallSettings, changes: SettingChanges): SettingChange[] {
  const values = collectSettingValues(settings)
  const wanted = completePairs(settings, changes)
  return SETTINGS.flatMap((setting) => {
    const from = values[setting]
    const to = wanted[setting]
    const isStored = setting === 'uploadScanner' ? !settings.uploadScannerDamaged : !isDefault(settings, setting)
    return to === undefined || (isStored && isDeepStrictEqual(from, to)) ? [] : [{ setting, from, to }]
  })
}
