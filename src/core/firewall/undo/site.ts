// Plans the undo of a run's changes to one site's protection, settings and boosters. The run's writes are reversed on
// each current value, newest first. A write is skipped if the value no longer reflects it.
import { isDeepStrictEqual } from 'node:util'
import type { Site } from '../../../api/firewall/sites'
import { groupBy, isList, isOneOf } from '../../../base/json'
import type { JournalSiteStep } from '../../../store/firewall/journal'
import type { BoosterState, SiteChange } from '../../../store/firewall/site-changes'
import { isSameRule } from '../booster-logic'
import { Conflict, mergeBooster, mergeList, type SettingsChange } from '../engine/merge'
import {
  createBoosterChange,
  warnIfStateTooBroad,
  findBooster,
  findHeldAddresses,
  isSameBooster,
  stateOf,
  type SiteBooster,
} from '../file/boosters'
import type { FilePlan } from '../file/plan'
import { KEYS, storedValue } from '../file/settings'
import { warnOnSite } from '../file/site-diagnostics'
import type { SiteState } from '../file/site-state'
import { siteRef } from '../fleet'
import type { HoldCheck } from '../ip/held'
import { protectionOf, type Protection } from '../protection'
import { PAIRS, SETTINGS, type FirewallSettingName, type FirewallSettings, type SettingValue } from '../settings'

type Change<Kind> = Extract<SiteChange, { kind: Kind }>

const CHANGED = 'it has been changed since'
const NOT_RECORDED = 'the journal does not record its earlier value'

/** A site's protection. Version 2 of the journal records only the level. */
interface ProtectionState {
  level: Protection | null
  mode: string | null | undefined
  isEnabled: boolean | null | undefined
}

function isSameProtection(a: ProtectionState, b: ProtectionState): boolean {
  return (['level', 'mode', 'isEnabled'] as const).every(
    (key) => a[key] === undefined || b[key] === undefined || a[key] === b[key],
  )
}

/** Returns the value from before these writes. Returns undefined if no write had the current value before or after it. */
function rewind<T>(current: T, writes: readonly { from: T; to: T }[], isSame: (a: T, b: T) => boolean): T | undefined {
  if (!writes.some(({ from, to }) => isSame(current, from) || isSame(current, to))) return undefined
  return writes.reduceRight((value, { from, to }) => (isSame(value, to) ? from : value), current)
}

function rewindSetting(
  settings: FirewallSettings,
  name: FirewallSettingName,
  changes: readonly Change<'settings'>[],
): SettingValue | null | undefined {
  const current = storedValue(settings, name)
  const writes = changes.flatMap(({ from, to }) =>
    name in to ? { from: from[name] ?? null, to: to[name] ?? null } : [],
  )
  if (writes.length === 0) return current
  if (!isList(current)) return rewind(current, writes, isDeepStrictEqual)
  return writes.reduceRight(
    (list, { from, to }) => (isList(from) && isList(to) ? mergeList(to, from, list) : list),
    current,
  )
}

/** The writes to one booster, oldest first, and the change that they make together. */
interface BoosterHistory {
  writes: Change<'booster'>[]
  whole: Change<'booster'>
}

function groupByBooster(steps: readonly JournalSiteStep[]): BoosterHistory[] {
  // A database may reuse a deleted booster's id, so that id no longer identifies the booster.
  const gone = new Set(
    steps.flatMap(({ change, outcome }) =>
      change.kind === 'booster' && !change.to && outcome === 'done' ? [change.id] : [],
    ),
  )
  const changes = steps.flatMap(({ change }) => (change.kind === 'booster' ? change : []))
  const known = groupBy(
    changes.filter(({ id }) => id !== null),
    ({ id }) => String(id),
  )
  // An addition that got no answer has no id. It goes last, so that it cannot claim the booster of a later try.
  const unanswered = changes.filter(({ id }) => id === null).map((change) => [change])
  return [...known.values(), ...unanswered].flatMap((writes) => {
    const last = writes.at(-1)
    if (!last) return []
    const id = !last.to && gone.has(last.id) ? null : last.id
    const others = last.others.filter((other) => !gone.has(other))
    return { writes, whole: { ...last, id, others, from: writes[0]?.from ?? null } }
  })
}

/** Whether the booster has a name or a condition in common with either side of the change. */
function resembles(booster: BoosterState, { from, to }: Change<'booster'>): boolean {
  return [from, to].some(
    (side) =>
      side && (side.name === booster.name || isSameRule(side.jsonLogicFormat.rule, booster.jsonLogicFormat.rule)),
  )
}

class SiteUndo {
  constructor(
    private readonly plan: FilePlan,
    private readonly site: Site,
    private readonly check: HoldCheck,
  ) {}

  private leave(what: string, why: string): void {
    this.plan.skipped.push({ site: siteRef(this.site), reason: `${what} is left alone: ${why}.` })
  }

  reverseProtection(changes: readonly Change<'protection'>[], settings: FirewallSettings): void {
    if (changes.length === 0) return
    const current = {
      level: protectionOf(settings),
      mode: settings.protectionMode,
      isEnabled: settings.protectionEnabled,
    }
    const writes = changes.map(({ from, to, fromMode, toMode, fromEnabled, toEnabled }) => ({
      from: { level: from, mode: fromMode, isEnabled: fromEnabled },
      to: { level: to, mode: toMode, isEnabled: toEnabled },
    }))
    const target = rewind<ProtectionState>(current, writes, isSameProtection)
    if (!target) return this.leave('Protection', CHANGED)
    if (isSameProtection(current, target)) return
    if (target.level === null && target.isEnabled === undefined) return this.leave('Protection', NOT_RECORDED)
    this.plan.steps.push({
      kind: 'protection',
      site: this.site,
      from: current.level,
      to: target.level,
      fromMode: current.mode,
      toMode: target.mode,
      toEnabled: target.isEnabled,
    })
  }

  reverseSettings(changes: readonly Change<'settings'>[], settings: FirewallSettings): void {
    const back: SettingsChange = { from: {}, to: {} }
    // The server may refuse to unset the security level, so that gets a step of its own.
    const unset: SettingsChange = { from: {}, to: {} }
    for (const name of SETTINGS) {
      const current = storedValue(settings, name)
      const target = rewindSetting(settings, name, changes)
      if (isDeepStrictEqual(current, target)) continue
      // A threshold and its duration are reversed together or not at all.
      const pair = PAIRS.find((halves) => isOneOf(halves, name))
      if ((pair ?? [name]).some((half) => rewindSetting(settings, half, changes) === undefined)) {
        this.leave(KEYS[name], CHANGED)
        continue
      }
      const change = name === 'securityLevel' && target === null ? unset : back
      change.from[name] = current
      change.to[name] = target
    }
    for (const change of [back, unset])
      if (Object.keys(change.to).length > 0) this.plan.steps.push({ kind: 'settings', site: this.site, ...change })
  }

  reverseBoosters(histories: readonly BoosterHistory[], boosters: readonly SiteBooster[]): void {
    const free = new Set(boosters)
    const find = ({ whole }: BoosterHistory): SiteBooster | undefined =>
      findBooster(
        [...free].filter((booster) => booster.id !== whole.id || resembles(booster, whole)),
        whole,
      )
    // Boosters that are already restored are matched first, so that the undo of a booster with the same name cannot
    // match them.
    const restored = new Set(histories.filter((history) => isSameBooster(find(history), history.whole.from)))
    for (const history of [...restored, ...histories.filter((one) => !restored.has(one))]) {
      const booster = find(history)
      if (booster) free.delete(booster)
      this.reverseBooster(history, booster, boosters)
    }
  }

  private reverseBooster(
    { writes, whole }: BoosterHistory,
    booster: SiteBooster | undefined,
    all: readonly SiteBooster[],
  ): void {
    const { plan, site } = this
    const current = booster ? stateOf(booster) : null
    const name = `Booster "${(whole.to ?? whole.from)?.name}"`
    let target = current
    let hasConflict = false
    for (const { from, to } of writes.toReversed()) {
      const merged = mergeBooster(to, from, target)
      if (merged instanceof Conflict) hasConflict = true
      else target = merged
    }
    if (isSameBooster(current, target)) {
      const isRestored = !hasConflict || writes.some(({ from }) => isSameBooster(current, from))
      return isRestored ? undefined : this.leave(name, current ? CHANGED : 'it has been removed since')
    }
    const back = createBoosterChange(all, booster, target)
    const held = findHeldAddresses(back, this.check)
    for (const one of held) plan.held.push({ site: siteRef(site), ...one })
    if (held.length > 0) return
    plan.steps.push({ ...back, site })
    if (target) plan.diagnostics.push(...warnOnSite(site, warnIfStateTooBroad(target)))
  }
}

/** Adds to the plan the steps that reverse `steps`, which are given oldest first. */
export function planSiteUndo(
  plan: FilePlan,
  { site, settings, boosters }: SiteState,
  steps: readonly JournalSiteStep[],
  check: HoldCheck,
): void {
  const undo = new SiteUndo(plan, site, check)
  const changes = steps.map(({ change }) => change)
  if (settings) {
    undo.reverseSettings(
      changes.filter((change) => change.kind === 'settings'),
      settings,
    )
    undo.reverseProtection(
      changes.filter((change) => change.kind === 'protection'),
      settings,
    )
  }
  undo.reverseBoosters(groupByBooster(steps), boosters)
}
