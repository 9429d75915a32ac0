// The undo of a run, planned from the sites as they are now. So it is safe to run twice, and after others' changes.
import { isDeepStrictEqual } from 'node:util'
import type { Site } from '../../../api/firewall/sites'
import { mapInParallel } from '../../../base/async'
import { unlessCode } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import type { JournalRun, JournalSiteStep, JournalStep } from '../../../store/firewall/journal'
import type { SiteChange } from '../../../store/firewall/site-changes'
import type { Context } from '../../context'
import { siteRef } from '../fleet'
import { planCopyRemovals } from '../ip/copies'
import type { HoldCheck } from '../ip/held'
import { findRun, journalOf } from '../ip/history'
import { stepsOf } from '../ip/plan'
import { addressOf } from '../ip/rules'
import { planUndo } from '../ip/undo'
import { protectionOf } from '../protection'
import { PAIRS, SETTINGS, type Setting, type Settings } from '../settings'
import { boosterChange, dangerIn, findBooster, heldBy, isSameBooster, type SiteBooster } from './boosters'
import { emptyFilePlan, type FilePlan } from './plan'
import { KEYS, storedValue, type StoredSettings } from './settings'
import { readSite, SITES_AT_ONCE } from './site-state'
import { distinct } from '../../../api/listing'

// An apply that was stopped and the run that finished it are one change to the user, and are undone as one.

export interface WholeRun extends JournalRun {
  /** The stopped runs that it holds too, oldest first. */
  parts: string[]
}

/** The steps of both, later ones first. Two that are about one thing become one, from the first state to the last. */
function joinSteps<Step extends JournalStep | JournalSiteStep>(
  earlier: readonly Step[],
  later: readonly Step[],
  keyOf: (step: Step) => string | null,
  join: (first: Step, last: Step) => Step[],
): Step[] {
  const mayBeMade = ({ outcome }: Step): boolean => outcome !== 'failed'
  const firsts = new Map(earlier.filter(mayBeMade).map((step) => [keyOf(step), step]))
  firsts.delete(null)
  const keys = new Set(later.filter(mayBeMade).map(keyOf))
  keys.delete(null)
  return [
    ...later.filter(mayBeMade).flatMap((last) => {
      const first = firsts.get(keyOf(last))
      return first ? join(first, last) : [last]
    }),
    ...earlier.filter((step) => !keys.has(keyOf(step))),
  ]
}

function joinChanges(first: SiteChange, last: SiteChange): SiteChange {
  if (first.kind === 'settings' && last.kind === 'settings')
    return { ...last, from: { ...last.from, ...first.from }, to: { ...first.to, ...last.to } }
  if (first.kind === 'booster' && last.kind === 'booster') return { ...last, from: first.from }
  return first.kind === 'protection' && last.kind === 'protection' ? { ...last, from: first.from } : last
}

function joinRuns(earlier: JournalRun, later: WholeRun): WholeRun {
  return {
    ...later,
    parts: [earlier.id, ...later.parts],
    finishes: earlier.id,
    sites: distinct([...earlier.sites, ...later.sites]),
    steps: joinSteps(
      earlier.steps,
      later.steps,
      ({ id }) => id,
      ({ before }, last) => (before || last.after ? [{ ...last, before }] : []),
    ),
    siteSteps: joinSteps(
      earlier.siteSteps,
      later.siteSteps,
      ({ site, change }) => (change.kind === 'booster' ? change.id : `${site} ${change.kind}`),
      (first, last) => [{ ...last, change: joinChanges(first.change, last.change) }],
    ),
    badLines: [...earlier.badLines, ...later.badLines],
    lost: [...earlier.lost, ...later.lost],
  }
}

/** The named run or the last apply, with the stopped runs that it finished. */
export async function findWholeRun(ctx: Context, id: string | undefined): Promise<WholeRun> {
  let whole: WholeRun = { ...(await findRun(ctx, id, 'apply')), parts: [] }
  for (let next = whole.finishes; next !== undefined && !whole.parts.includes(next);) {
    const earlier = await unlessCode(journalOf(ctx).read(next), 'damaged_file')
    if (earlier) whole = joinRuns(earlier, whole)
    next = earlier?.finishes
  }
  return whole
}

type Change<Kind> = Extract<SiteChange, { kind: Kind }>

const CHANGED = 'it has been changed since'
const UNKNOWN = 'it had no usable value before'

/** The undo of one site's changes, apart from its rules. */
class Reversal {
  /** The boosters that no change has been matched with yet. */
  private readonly free: Set<SiteBooster>

  constructor(
    private readonly plan: FilePlan,
    private readonly site: Site,
    private readonly boosters: readonly SiteBooster[],
    private readonly check: HoldCheck,
  ) {
    this.free = new Set(boosters)
  }

  private leave(what: string, why: string): void {
    this.plan.skipped.push({ site: siteRef(this.site), reason: `${what} is left alone: ${why}.` })
  }

  protection({ from, to }: Change<'protection'>, settings: Settings): void {
    const current = protectionOf(settings)
    if (current === from) return
    if (current !== to || from === null) return this.leave('Protection', current === to ? UNKNOWN : CHANGED)
    this.plan.steps.push({ kind: 'protection', site: this.site, from: to, to: from })
  }

  settings({ from, to }: Change<'settings'>, settings: Settings): void {
    const has = (values: StoredSettings, name: Setting): boolean =>
      isDeepStrictEqual(storedValue(settings, name), values[name])
    const back: Record<'from' | 'to', StoredSettings> = { from: {}, to: {} }
    for (const name of SETTINGS.filter((setting) => setting in to && !has(from, setting))) {
      // A threshold and its duration stand or fall together.
      const pair = PAIRS.find((halves) => isOneOf(halves, name))
      const isAsLeft = (pair ?? [name]).every((half) => !(half in to) || has(to, half))
      if (!isAsLeft || (from[name] === null && !pair)) this.leave(KEYS[name], isAsLeft ? UNKNOWN : CHANGED)
      else [back.from[name], back.to[name]] = [to[name], from[name]]
    }
    if (Object.keys(back.to).length > 0) this.plan.steps.push({ kind: 'settings', site: this.site, ...back })
  }

  /** Those that stand as they were go first, so that a namesake's change cannot take one for its own. */
  allBoosters(changes: readonly Change<'booster'>[]): void {
    const isBack = (change: Change<'booster'>): boolean =>
      isSameBooster(findBooster(this.boosters, change), change.from)
    for (const change of [...changes.filter(isBack), ...changes.filter((one) => !isBack(one))]) this.booster(change)
  }

  private booster(change: Change<'booster'>): void {
    const { plan, site } = this
    const { from, to } = change
    const current = findBooster([...this.free], change)
    if (current) this.free.delete(current)
    if (isSameBooster(current, from)) return
    const name = `Booster "${(to ?? from)?.name}"`
    if (!isSameBooster(current, to)) return this.leave(name, current ? CHANGED : 'it has been removed since')
    if (from?.jsonLogicFormat.rule === null) return this.leave(name, UNKNOWN)
    const back = boosterChange(this.boosters, current, from)
    const held = heldBy(back, this.check)
    for (const one of held) plan.held.push({ site: siteRef(site), ...one })
    if (held.length > 0) return
    plan.steps.push({ ...back, site })
    for (const text of from ? dangerIn(from) : []) plan.warnings.push({ site: siteRef(site), text })
  }
}

/** A database may give out a removed booster's id again, so it no longer stands for that booster. */
function boosterChangesIn(steps: JournalRun['siteSteps']): Change<'booster'>[] {
  const gone = new Set(
    steps.flatMap(({ change, outcome }) =>
      change.kind === 'booster' && !change.to && outcome === 'done' ? [change.id] : [],
    ),
  )
  return steps.flatMap(({ change }) =>
    change.kind === 'booster'
      ? {
          ...change,
          id: !change.to && gone.has(change.id) ? null : change.id,
          others: change.others.filter((id) => !gone.has(id)),
        }
      : [],
  )
}

export async function planFileUndo(ctx: Context, run: JournalRun, check: HoldCheck): Promise<FilePlan> {
  const rules = await planUndo(ctx, run, check)
  await planCopyRemovals(ctx, rules)
  const { snapshots, doubts } = rules
  const plan = { ...emptyFilePlan(), snapshots, doubts }
  for (const step of stepsOf(rules)) plan.steps.push({ ...step, kind: 'rule' })

  const sites = new Map(snapshots.map(({ site }) => [site.id, site]))
  const refOf = (id: string): FilePlan['skipped'][number]['site'] =>
    siteRef(sites.get(id) ?? { id, domain: run.sites.find((site) => site.id === id)?.name ?? null })
  for (const { site, ipAddress, reason } of rules.skipped)
    plan.skipped.push({ site: refOf(site.id), reason: `${ipAddress} is left alone: ${reason}.` })
  const held = new Map(rules.held.map((one) => [one.ipAddress, one]))
  for (const { site, before } of run.steps) {
    const one = before && held.get(addressOf(before))
    if (one) plan.held.push({ site: refOf(site), ...one })
  }

  const bySite = groupBy(
    run.siteSteps.filter(({ outcome }) => outcome !== 'failed'),
    ({ site }) => site,
  )
  const states = await mapInParallel(
    [...bySite.keys()].flatMap((id) => sites.get(id) ?? []),
    (site) => readSite(ctx, site, { settings: true, boosters: true, rules: false }),
    SITES_AT_ONCE,
  )
  for (const id of bySite.keys())
    if (!sites.has(id)) plan.skipped.push({ site: refOf(id), reason: 'The site is gone.' })
  for (const { site, settings, boosters } of states) {
    const reversal = new Reversal(plan, site, boosters, check)
    const steps = bySite.get(site.id) ?? []
    for (const { change } of steps) {
      if (settings && change.kind === 'settings') reversal.settings(change, settings)
      else if (settings && change.kind === 'protection') reversal.protection(change, settings)
    }
    reversal.allBoosters(boosterChangesIn(steps))
  }
  if (run.badLines.length > 0)
    doubts.push(`The journal is damaged from line ${run.badLines[0]}. The rest of it is used.`)
  return plan
}
