// Plans changes to boosters: what to write, whether consent is needed, and what may stop a booster from working.
import { isDeepStrictEqual } from 'node:util'
import type { Booster, BoosterFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import { advice, astra } from '../../base/advice'
import { asWarnings, type Diagnostic } from '../../base/diagnostic'
import { AstraError, invalid } from '../../base/errors'
import { isoSeconds } from '../../base/time'
import type { Context } from '../context'
import { fold } from '../find'
import { siteName } from '../names'
import { completeLogic, isSameRule, findStarredPaths, warnOfStarredPaths } from './booster-logic'
import {
  listRuleAddresses,
  matches,
  buildUnsavedBooster,
  listNamedVisitors,
  withHealth,
  type CheckedBooster,
} from './booster-match'
import { boosterName, warnIfTooBroad, draftBooster, inPluginOrder, type WantedBooster } from './boosters'
import { loadBlockingSettings, warnOnFailure, warnIfOverruled } from './ip/effects'
import type { HoldCheck } from './ip/held'
import type { Network } from './ip/network'
import { refuseHeld, loadSiteRules } from './ip/rules'
import { lacksPlugin } from './jobs'

export interface Cautions {
  /** The reasons why the change needs consent. Empty if no consent is needed. */
  dangers: string[]
  /** The ways in which the change will not have its intended effect. */
  diagnostics: Diagnostic[]
}

export interface AddPlan extends Cautions {
  change: 'add' | 'repair' | 'enable' | 'move'
  /** The booster as it will be. */
  fields: BoosterFields
  /** The existing booster that is changed, and the fields to change. Not set for a new booster. */
  existing?: { booster: CheckedBooster; fields: Partial<BoosterFields> }
  /** Another booster with the same name as the new booster. */
  namesake?: Booster | undefined
}

/**
 * Plans the addition of a booster. If the site already has an equivalent booster, that booster is repaired, turned on
 * or moved instead.
 */
export async function planAdd(
  ctx: Context,
  site: Site,
  all: readonly CheckedBooster[],
  wanted: WantedBooster,
): Promise<AddPlan | { change: 'none'; booster: CheckedBooster }> {
  const draft = draftBooster(all, wanted)
  const twins = all.filter(
    ({ action, deletedAt, jsonLogicFormat }) =>
      action === wanted.action && deletedAt === null && isSameRule(jsonLogicFormat.rule, wanted.rule),
  )
  const twin = twins.find((one) => one.status && !needsRepair(one)) ?? twins.find((one) => one.status) ?? twins[0]
  if (!twin) {
    const cautions = await assessBoosters(ctx, site, all, [
      { ...buildUnsavedBooster(draft), createdAt: isoSeconds(ctx.now()) },
    ])
    return {
      change: 'add',
      fields: draft,
      ...cautions,
      namesake: findByName(all, draft.name),
    }
  }
  if (!twin.site) {
    const message = `${boosterName(twin)} does the same, but the server does not say whether it belongs to ${siteName(site)}.`
    throw new AstraError('incomplete', message, { hint: advice`Nothing was changed. See: ${astra('doctor')}` })
  }
  const priority = wanted.priority ?? twin.priority ?? draft.priority
  const moves = wanted.priority !== undefined && wanted.priority !== twin.priority
  const change = needsRepair(twin) ? 'repair' : !twin.status ? 'enable' : moves ? 'move' : 'none'
  if (change === 'none') return { change, booster: twin }
  const jsonLogicFormat = completeLogic(twin.jsonLogicFormat)
  const fields = { ...draft, name: boosterName(twin), priority, jsonLogicFormat }
  const update = { status: true, ...(moves && { priority }), ...(change === 'repair' && { jsonLogicFormat }) }
  const cautions = await assessBoosters(ctx, site, all, [applyFields(twin, fields)])
  return { change, fields, ...cautions, existing: { booster: twin, fields: update } }
}

function findByName(boosters: readonly Booster[], name: string): Booster | undefined {
  return boosters.find((one) => one.deletedAt === null && fold(one.name ?? '') === fold(name))
}

export interface UpdatePlan extends Cautions {
  /** The fields that differ. Empty if the booster needs no change. */
  fields: Partial<BoosterFields>
  /** The booster as it will be. */
  updated: CheckedBooster
}

/**
 * Plans an edit. A new condition is written in the form that the plugin needs, so it also repairs a skipped booster.
 */
export async function planUpdate(
  ctx: Context,
  site: Site,
  all: readonly CheckedBooster[],
  booster: CheckedBooster,
  wanted: Partial<WantedBooster>,
  check: HoldCheck,
): Promise<UpdatePlan> {
  if (booster.deletedAt !== null)
    throw invalid(`${boosterName(booster)} was deleted.`, 'Add a new booster in its place.')
  const { rule, action, priority } = wanted
  const name = wanted.name?.trim()
  const logic = booster.jsonLogicFormat
  if (name === '') throw invalid('The name is empty.', 'Is a shell variable unset?')
  const hasNewLogic = rule !== undefined && (!isSameRule(rule, logic.rule) || needsRepair(booster))
  const effects = {
    ...(action !== undefined && action !== booster.action && { action }),
    ...(priority !== undefined && priority !== booster.priority && { priority }),
    ...(hasNewLogic && { jsonLogicFormat: completeLogic({ ...logic, rule }) }),
  }
  const fields = { ...(name !== undefined && name !== booster.name && { name }), ...effects }
  const updated = applyFields(booster, fields)
  const taken =
    fields.name &&
    findByName(
      all.filter(({ id }) => id !== booster.id),
      fields.name,
    )
  if (taken)
    throw invalid(`Booster ${taken.id} of ${siteName(site)} is called "${taken.name}" already.`, 'Choose another name.')
  if (Object.keys(effects).length === 0) return { fields, updated, dangers: [], diagnostics: [] }

  // Addresses that the booster already blocks were checked when they were added.
  const passed = new Set(effects.action ? [] : listRuleAddresses(logic.rule).map(({ text }) => text))
  const added = listRuleAddresses(updated.jsonLogicFormat.rule).filter(({ text }) => !passed.has(text))
  refuseHeld(added, updated.action === 'trust' ? 'trust' : 'block', check)
  return { fields, updated, ...(await assessBoosters(ctx, site, all, [updated])) }
}

function needsRepair({ jsonLogicFormat }: Booster): boolean {
  return !isDeepStrictEqual(completeLogic(jsonLogicFormat), jsonLogicFormat)
}

function applyFields(booster: Booster, fields: Partial<BoosterFields>): CheckedBooster {
  const jsonLogicFormat = { data: null, ...(fields.jsonLogicFormat ?? booster.jsonLogicFormat) }
  return withHealth({ ...booster, ...fields, jsonLogicFormat })
}

/**
 * Returns the fields that turn a booster on. They also repair a faulty booster, which would otherwise have no effect.
 */
export function getEnablingFields(booster: CheckedBooster): Partial<BoosterFields> {
  if (booster.deletedAt !== null || booster.jsonLogicFormat.rule === null)
    throw invalid(`${boosterName(booster)} cannot be turned on: ${booster.fault}.`, 'Add a new booster in its place.')
  return { status: true, ...(booster.fault !== null && { jsonLogicFormat: completeLogic(booster.jsonLogicFormat) }) }
}

export async function assessEnabling(
  ctx: Context,
  site: Site,
  all: readonly CheckedBooster[],
  boosters: readonly CheckedBooster[],
): Promise<Cautions> {
  const enabled = boosters.map((booster) => applyFields(booster, getEnablingFields(booster)))
  return assessBoosters(ctx, site, all, enabled)
}

/** A new path with a `*` is refused, because the booster would be stored and never match what was meant. */
function refuseWildcards(existing: readonly CheckedBooster[], { id, jsonLogicFormat }: CheckedBooster): void {
  const stored = findStarredPaths(existing.find((booster) => booster.id === id)?.jsonLogicFormat.rule)
  const path = findStarredPaths(jsonLogicFormat.rule).find((starred) => !stored.includes(starred))
  if (path)
    throw invalid(`${path} would not work as a wildcard.`, 'A booster matches whole paths only. Name each path.')
}

async function assessBoosters(
  ctx: Context,
  site: Site,
  existing: readonly CheckedBooster[],
  changed: readonly CheckedBooster[],
): Promise<Cautions> {
  for (const booster of changed) refuseWildcards(existing, booster)
  const untouched = existing.filter(({ id }) => !changed.some((booster) => booster.id === id))
  const order = [...changed, ...untouched].sort(inPluginOrder)
  const shadows = changed.flatMap((booster) => warnIfShadowed(booster, order.slice(0, order.indexOf(booster))))
  return {
    dangers: changed.flatMap((booster) => warnIfTooBroad(booster, siteName(site))),
    diagnostics: asWarnings([
      ...changed.flatMap(({ jsonLogicFormat }) => warnOfStarredPaths(jsonLogicFormat.rule)),
      ...(await findObstacles(ctx, site, changed)),
      ...shadows,
    ]),
  }
}

/**
 * Warns about what the plugin checks before any booster: the protection mode, the whitelist, and trust and block rules.
 */
async function findObstacles(ctx: Context, site: Site, boosters: readonly CheckedBooster[]): Promise<string[]> {
  const addresses = (action: string): Network[] =>
    boosters
      .filter((booster) => booster.action === action)
      .flatMap((booster) => listRuleAddresses(booster.jsonLogicFormat.rule))
  const wanted = { block: addresses('block'), trust: addresses('trust') }
  const blocks = boosters.some(({ action }) => action === 'block')
  const hasAddresses = wanted.block.length + wanted.trust.length > 0
  if (lacksPlugin(site) || (!blocks && !hasAddresses)) return []
  return warnOnFailure(`what comes before the boosters of ${siteName(site)}`, async () => {
    const [{ protection, whitelist }, ip] = await Promise.all([
      loadBlockingSettings(ctx, site),
      hasAddresses ? loadSiteRules(ctx, site) : undefined,
    ])
    const isIdle = blocks && (protection === 'off' || protection === 'monitoring')
    return [
      ...(isIdle ? [`Nothing is blocked on ${siteName(site)} while its protection is ${protection}.`] : []),
      ...warnIfOverruled(site, wanted, { rules: ip?.rules ?? [], whitelist }, ctx.now()),
    ]
  })
}

/** Warns if an earlier booster with the opposite action matches the same requests, because the first match decides. */
function warnIfShadowed(booster: CheckedBooster, earlier: readonly CheckedBooster[]): string[] {
  const { rule } = booster.jsonLogicFormat
  const visitors = listNamedVisitors(rule)
  const rival = earlier.find((other) => {
    if (other.action === booster.action || matches(other, {}) === false) return false
    const results = visitors.map((visitor) => matches(other, visitor))
    // A trust booster is usually meant as an exception to blocks, so even a possible earlier match gets a warning.
    const mayWin = booster.action === 'trust' && results.includes(undefined)
    return mayWin || results.includes(true) || isSameRule(other.jsonLogicFormat.rule, rule)
  })
  if (!rival) return []
  return [
    `"${boosterName(rival)}" (priority ${rival.priority ?? 0}) is tried before "${boosterName(booster)}", and will ${rival.action ?? 'decide'} the requests that match both. The lower priority number is tried first.`,
  ]
}
