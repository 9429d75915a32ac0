// Makes one attempt at a protection or settings step. The server accepts one top-level key per request and replaces
// that key's whole value, so each request is built from a fresh read.
import { isDeepStrictEqual } from 'node:util'
import type { Site } from '../../../api/firewall/sites'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode } from '../../../base/errors'
import { isRecord, valueAt, withValueAt } from '../../../base/json'
import { humaniseCode } from '../../../base/text'
import type { SiteChange } from '../../../store/firewall/site-changes'
import { createNotConfirmedError, writeAndConfirm } from '../../confirm-write'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { storedValue } from '../file/settings'
import { protectionOf } from '../protection'
import { readStoredSettings, SETTING_PATHS, SETTINGS, type FirewallSettings, type SettingsSnapshot } from '../settings'
import type { Ledger } from './ledger'
import { Conflict, mergeSettings } from './merge'
import type { StepOf, StepResult } from './steps'

type SettingsStep = StepOf<'protection' | 'settings'>

const NOT_SET = 'not set'

/** One request, and the change that the journal records for it. */
interface KeyWrite {
  key: string
  value: unknown
  change: SiteChange
  isShown: (settings: FirewallSettings) => boolean
  /** Says what the site has instead of the new value. */
  describe: (settings: FirewallSettings) => string
}

function planProtectionWrite(step: StepOf<'protection'>, settings: FirewallSettings): KeyWrite | undefined {
  const { protectionEnabled, protectionMode } = settings
  const level = protectionOf(settings)
  const { toEnabled = step.to !== 'off', toMode = step.to === 'off' ? protectionMode : step.to } = step
  if (protectionEnabled === toEnabled && protectionMode === toMode) return undefined
  if (level !== step.from && level !== step.to) throw new Conflict('Protection', level ?? NOT_SET, step.to ?? NOT_SET)
  if (step.fromMode !== undefined && protectionMode !== step.fromMode && protectionMode !== toMode)
    throw new Conflict('The protection mode', protectionMode ?? NOT_SET, toMode ?? NOT_SET)

  // The mode is set before protection goes on and after it goes off, so that a site never blocks by accident.
  const setsMode = toEnabled ? protectionMode !== toMode : protectionEnabled === toEnabled
  const key = setsMode ? 'protectionMode' : 'protectionEnabled'
  const value = setsMode ? toMode : toEnabled
  const after = { ...settings, [key]: value }
  return {
    key,
    value,
    change: {
      kind: 'protection',
      from: level,
      to: protectionOf(after),
      fromMode: protectionMode,
      toMode: after.protectionMode,
      fromEnabled: protectionEnabled,
      toEnabled: after.protectionEnabled,
    },
    isShown: (read) => read[key] === value,
    describe: (read) => `is ${protectionOf(read) ?? 'in an unknown mode'}`,
  }
}

/** Sets a nested value. Null removes a nested key, which makes a threshold follow the security level again. */
function setValue(holder: unknown, path: readonly string[], value: unknown): unknown {
  if (path.length === 0) return value
  if (value !== null) return withValueAt(holder, path, value)
  const parent = valueAt(holder, path.slice(0, -1))
  const others = Object.entries(isRecord(parent) ? parent : {}).filter(([name]) => name !== path.at(-1))
  return withValueAt(holder, path.slice(0, -1), Object.fromEntries(others))
}

function planSettingsWrite(step: StepOf<'settings'>, { settings, raw }: SettingsSnapshot): KeyWrite | undefined {
  const due = mergeSettings(step, settings)
  if (due instanceof Conflict) throw due
  const all = SETTINGS.filter((name) => name in due.to)
  if (!all[0]) return undefined
  const [key] = SETTING_PATHS[all[0]]
  const names = all.filter((name) => SETTING_PATHS[name][0] === key)
  const pick = (side: 'from' | 'to'): StepOf<'settings'>['to'] =>
    Object.fromEntries(names.map((name) => [name, due[side][name] ?? null]))
  const change = { kind: 'settings', from: pick('from'), to: pick('to') } as const
  function findMissing(read: FirewallSettings): string[] {
    // Someone may have added to a list between the write and this reading.
    const left = mergeSettings(change, read)
    const differs = (name: (typeof names)[number]): boolean =>
      !isDeepStrictEqual(storedValue(read, name), change.to[name])
    return names.filter((name) => (left instanceof Conflict ? differs(name) : name in left.to))
  }
  return {
    key,
    value: names.reduce((whole, name) => setValue(whole, SETTING_PATHS[name].slice(1), change.to[name]), raw[key]),
    change,
    isShown: (read) => findMissing(read).length === 0,
    describe: (read) => `still has its old ${findMissing(read).map(humaniseCode).join(', ')}`,
  }
}

function describePart(step: SettingsStep): string {
  const name = siteName(step.site)
  if (step.kind === 'settings') return `Only some of the settings of ${name} were changed.`
  if (step.to === null) return `Only one of the two protection settings of ${name} was put back.`
  if (step.to === 'off') return `Protection of ${name} is now off, but its mode was not put back.`
  return `The mode of ${name} is now ${step.to}, but protection is still off.`
}

/** Explains a server's refusal to unset a value. The service is not known to accept null, which only an undo sends. */
function explainRefusedUnset(site: Site, { key }: KeyWrite, settings: FirewallSettings, error: AstraError): AstraError {
  const stays = `${siteName(site)} had no ${key} before, and the server refuses to unset it, so it stays ${String(valueAt(settings, [key]))}.`
  const command = key.startsWith('protection')
    ? astra('protection set', 'off', { site: site.id })
    : astra('sites settings', site.id, { securityLevel: 'medium' })
  return new AstraError('rejected', `${stays} ${error.message}`, { hint: advice`Choose a value, as in: ${command}` })
}

export class SettingsWriter {
  /** The keys that each step has written, across all of its attempts. */
  private readonly writtenKeys = new Map<SettingsStep, Set<string>>()

  constructor(
    private readonly ctx: Context,
    private readonly ledger: Ledger,
  ) {}

  async take(step: SettingsStep): Promise<StepResult> {
    const keys = this.writtenKeys.get(step) ?? new Set()
    this.writtenKeys.set(step, keys)
    try {
      return await this.writeKeys(step, keys)
    } catch (error) {
      const isRefused = error instanceof Conflict || hasCode(error, 'rejected', 'forbidden')
      if (keys.size === 0 || !isRefused) throw error
      throw new AstraError('partial', `${describePart(step)} ${error.message}`, { hint: error.hint })
    }
  }

  private async writeKeys(step: SettingsStep, keys: Set<string>): Promise<StepResult> {
    const { ctx, ledger } = this
    const { site } = step
    const read = (): Promise<SettingsSnapshot> => readStoredSettings(ctx, site)
    for (let current = await read(); ;) {
      const { settings } = current
      const write = step.kind === 'protection' ? planProtectionWrite(step, settings) : planSettingsWrite(step, current)
      if (!write) return { changed: ledger.confirmEarlierSend(step) || keys.size > 0, settings }
      if (keys.has(write.key))
        throw createNotConfirmedError(
          `The server accepted the change, but ${siteName(site)} ${write.describe(settings)}.`,
        )
      await ledger.change(step, { change: write.change }, async () => {
        current = await writeAndConfirm({
          write: () =>
            ctx.api.sites.setSetting(site.id, write.key, write.value).catch((error: unknown) => {
              throw write.value === null && hasCode(error, 'rejected')
                ? explainRefusedUnset(site, write, settings, error)
                : error
            }),
          read,
          shows: (after) => write.isShown(after.settings),
          describe: (after) => `${siteName(site)} ${write.describe(after.settings)}`,
        })
        return { result: { changed: true }, answer: { outcome: 'done' } }
      })
      keys.add(write.key)
    }
  }
}
