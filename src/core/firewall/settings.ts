import { isDeepStrictEqual } from 'node:util'
import type { Site, SiteSettings } from '../../api/resources/sites'
import { invalid } from '../../base/errors'
import { isRecord, keysOf } from '../../base/json'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { siteName } from '../names'
import { MINUTE, parseDuration } from '../time'

export const SECURITY_LEVELS = ['low', 'medium', 'high'] as const

/** Where each setting lives in the server's object. */
const PATHS = {
  securityLevel: ['securityLevel'],
  uploadScanner: ['uploadScanner'],
  loginFailureThreshold: ['waf', 'customThresholds', 'loginFailureThreshold'],
  loginBlockDuration: ['waf', 'customThresholds', 'loginBlockDuration'],
  attackThreshold: ['waf', 'customThresholds', 'attackThreshold'],
  attackBlockDuration: ['waf', 'customThresholds', 'attackBlockDuration'],
  ignoredFiles: ['scanner', 'ignoredFiles'],
  ignoredPaths: ['scanner', 'ignoredPaths'],
} as const
export type Setting = keyof typeof PATHS
export type SettingValue = string | number | boolean | string[]
export type SettingChanges = Partial<Record<Setting, SettingValue>>

export const SETTINGS = keysOf(PATHS)

export function settingValues(settings: SiteSettings): Record<Setting, SettingValue | null> {
  const { securityLevel, uploadScanner, scanner, waf } = settings
  const { loginFailureThreshold, loginBlockDuration, attackThreshold, attackBlockDuration } = waf.customThresholds
  const thresholds = { loginFailureThreshold, loginBlockDuration, attackThreshold, attackBlockDuration }
  return {
    securityLevel,
    uploadScanner,
    ...thresholds,
    ignoredFiles: scanner.ignoredFiles,
    ignoredPaths: scanner.ignoredPaths,
  }
}

/** A block's length in the whole minutes that the server keeps. */
export function parseMinutes(text: string, what: string): number {
  const minutes = parseDuration(text, what) / MINUTE
  if (Number.isInteger(minutes)) return minutes
  throw invalid(`${what} cannot be "${text}".`, 'Give a whole number of minutes, such as 30m, 2h or 1d.')
}

export interface SettingChange {
  setting: Setting
  from: SettingValue | null
  to: SettingValue
}

export function differingSettings(settings: SiteSettings, changes: SettingChanges): SettingChange[] {
  const values = settingValues(settings)
  return SETTINGS.flatMap((setting) => {
    const [from, to] = [values[setting], changes[setting]]
    return to === undefined || isDeepStrictEqual(from, to) ? [] : [{ setting, from, to }]
  })
}

function withValue(holder: unknown, [key, ...rest]: readonly string[], value: SettingValue): unknown {
  if (key === undefined) return value
  const fields = isRecord(holder) ? holder : {}
  return { ...fields, [key]: withValue(fields[key], rest, value) }
}

export function changeSettings(ctx: Context, site: Site, changes: SettingChanges): Promise<SiteSettings> {
  const { sites } = ctx.api
  return writeAndConfirm({
    async write() {
      // The server replaces a nested value whole, so it goes back with everything else that it held.
      const current = await sites.rawSettings(site.id)
      const outgoing = new Map<string, unknown>()
      for (const setting of SETTINGS) {
        const [[key, ...rest], value] = [PATHS[setting], changes[setting]]
        if (value !== undefined) outgoing.set(key, withValue(outgoing.get(key) ?? current[key], rest, value))
      }
      for (const [key, value] of outgoing) await sites.setSetting(site.id, key, value)
    },
    read: () => sites.settings(site.id),
    shows: (read) => differingSettings(read, changes).length === 0,
    describe: (read) => {
      const left = differingSettings(read, changes).map(({ setting }) => setting)
      return `${siteName(site)} still has its old ${left.join(', ')}`
    },
  })
}
