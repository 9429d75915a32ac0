// Maps settings to their names in a firewall file, and compares them with a site's settings.
import { isList } from '../../../base/json'
import { isIgnoreHash } from '../malware-ignore'
import {
  listSettingChanges,
  isDefault,
  PAIRS,
  SETTINGS,
  collectSettingValues,
  type FirewallSettingName,
  type SettingChanges,
  type FirewallSettings,
  type SettingValue,
} from '../settings'

/** Each setting's key in the file, which is named after its flag. */
export const KEYS = {
  securityLevel: 'securityLevel',
  uploadScanner: 'uploadScanner',
  loginFailureThreshold: 'loginFailures',
  loginBlockDuration: 'loginBlock',
  attackThreshold: 'attacks',
  attackBlockDuration: 'attackBlock',
  ignoredFiles: 'ignoreFile',
  ignoredPaths: 'ignorePath',
} as const satisfies Record<FirewallSettingName, string>

/** The file's value for a threshold that follows the security level. It is parsed as null. */
export const DEFAULT = 'default'

type Given = Partial<Record<(typeof KEYS)[FirewallSettingName], SettingValue | null | undefined>>
export type StoredSettings = Partial<Record<FirewallSettingName, SettingValue | null>>

export function formatMinutes(minutes: number): string {
  return minutes % 1440 === 0 ? `${minutes / 1440}d` : minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`
}

/** Merges an entry's settings into earlier settings. Later values override earlier values, and lists are combined. */
export function withSettings(earlier: StoredSettings, given: Given = {}): StoredSettings {
  const joined = { ...earlier }
  for (const setting of SETTINGS) {
    const had = earlier[setting]
    const value = given[KEYS[setting]]
    if (value !== undefined)
      joined[setting] = isList(value) ? [...new Set([...(isList(had) ? had : []), ...value])] : value
  }
  // A threshold and its duration follow the security level together.
  for (const pair of PAIRS) {
    const values = pair.map((half) => given[KEYS[half]]).filter((value) => value !== undefined)
    for (const half of values.length > 0 ? pair : [])
      if (values.includes(null)) joined[half] = null
      else if (joined[half] === null) joined[half] = undefined
  }
  return joined
}

/** Returns the settings that have an explicit value, leaving out thresholds that follow the security level. */
export function pickExplicitValues(settings: StoredSettings): SettingChanges {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null))
}

/** Returns the value stored for the site, or null if the setting follows the security level or is damaged. */
export function storedValue(settings: FirewallSettings, setting: FirewallSettingName): SettingValue | null {
  const isDamaged = setting === 'uploadScanner' && settings.uploadScannerDamaged
  return isDamaged || isDefault(settings, setting) ? null : collectSettingValues(settings)[setting]
}

interface SettingsDiff {
  from: StoredSettings
  to: StoredSettings
  /** Ignored paths that the file lacks. */
  extras: { name: string; path: string }[]
}

export function diffSettings(settings: FirewallSettings, wanted: StoredSettings, prune: boolean): SettingsDiff {
  const diff: SettingsDiff = { from: {}, to: {}, extras: [] }
  for (const setting of SETTINGS.filter((name) => wanted[name] === null && !isDefault(settings, name))) {
    diff.from[setting] = storedValue(settings, setting)
    diff.to[setting] = null
  }
  const whole = pickExplicitValues(wanted)
  for (const setting of ['ignoredFiles', 'ignoredPaths'] as const) {
    const stored = settings.scanner[setting]
    const paths = wanted[setting]
    if (!isList(paths)) continue
    const inFile = new Set(paths)
    const onSite = new Set(stored)
    const isExtra = (path: string): boolean => path.trim() !== '' && !inFile.has(path)
    for (const path of prune ? [] : stored.filter(isExtra)) diff.extras.push({ name: KEYS[setting], path })
    const remaining = prune ? stored.filter((path) => !isExtra(path)) : stored
    whole[setting] = [...remaining, ...paths.filter((path) => !onSite.has(path) && isIgnoreHash(path))]
  }
  for (const { setting, to } of listSettingChanges(settings, whole)) {
    diff.from[setting] = storedValue(settings, setting)
    diff.to[setting] = to
  }
  return diff
}
