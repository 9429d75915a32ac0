// Pairs the boosters of a firewall file with those of a site, and finds their differences.
import { isDeepStrictEqual } from 'node:util'
import type { Booster } from '../../../api/firewall/rules'
import { RULE_TYPES, type RuleType } from '../../../api/vocabulary'
import { advice, astra } from '../../../base/advice'
import { AstraError } from '../../../base/errors'
import { groupBy, isOneOf } from '../../../base/json'
import type { BoosterState, SiteChange } from '../../../store/firewall/site-changes'
import { completeLogic, isSameRule } from '../booster-logic'
import { listRuleAddresses, buildUnsavedBooster } from '../booster-match'
import { boosterName, warnIfTooBroad } from '../boosters'
import type { Held, HoldCheck } from '../ip/held'
import type { Network } from '../ip/network'
import { assignPriorities } from './booster-order'
import type { FileBooster } from './schema'

export interface SiteBooster extends BoosterState {
  id: string
}

export type BoosterChange = Extract<SiteChange, { kind: 'booster' }> & { isPlaced?: boolean }

export const ODD_BOOSTER = 'its site, action or status is missing or unknown'

/** Whether the server says enough about the booster to compare it with a file. */
export function isComparable(booster: Booster): booster is Booster & { status: boolean; action: RuleType } {
  return Boolean(booster.site) && booster.status !== null && isOneOf(RULE_TYPES, booster.action)
}

export function toSiteBooster(booster: Booster): SiteBooster {
  const name = boosterName(booster).trim() || `booster ${booster.id}`
  if (isComparable(booster)) {
    const { id, action, status, priority, jsonLogicFormat } = booster
    return { id, name, action, status, priority: priority ?? 0, jsonLogicFormat }
  }
  throw new AstraError(
    'incomplete',
    `The server does not say which site owns "${name}", what it does, or whether it is on.`,
    {
      hint: advice`See: ${astra('doctor')}`,
    },
  )
}

export function stateOf({ name, action, status, priority, jsonLogicFormat }: BoosterState): BoosterState {
  return { name, action, status, priority, jsonLogicFormat }
}

/** Whether the plugin skips or misreads the booster. */
export function isFaulty(state: BoosterState): boolean {
  return buildUnsavedBooster(state).fault !== null
}

/** Whether each of the booster's paths is listed in every variant that the plugin may see. */
export function hasAllPathVariants({ jsonLogicFormat: logic }: BoosterState): boolean {
  return isDeepStrictEqual(completeLogic(logic).rule, logic.rule)
}

export function isSameBooster(a: BoosterState | null | undefined, b: BoosterState | null | undefined): boolean {
  if (!a || !b) return !a && !b
  const factsOf = (one: BoosterState): unknown[] => [
    one.name,
    one.action,
    one.status,
    one.priority,
    isFaulty(one),
    hasAllPathVariants(one),
  ]
  return isDeepStrictEqual(factsOf(a), factsOf(b)) && isSameRule(a.jsonLogicFormat.rule, b.jsonLogicFormat.rule)
}

/** Sorts by priority and contents, so that the order depends on neither ids nor the server. */
export function byContent(a: BoosterState, b: BoosterState): number {
  const textOf = ({ name, action, status, jsonLogicFormat }: BoosterState): string =>
    JSON.stringify([name, action, status, jsonLogicFormat.rule])
  return a.priority - b.priority || Number(textOf(a) > textOf(b)) - Number(textOf(a) < textOf(b))
}

export function warnIfStateTooBroad(state: BoosterState): string[] {
  return warnIfTooBroad(buildUnsavedBooster(state), 'the site')
}

/** Lists the held-back addresses that the change would begin to block. */
export function findHeldAddresses({ from, to }: BoosterChange, check: HoldCheck): Held[] {
  const blockedBy = (state: BoosterState | null): Network[] =>
    state?.action === 'block' && state.status && !isFaulty(state) ? listRuleAddresses(state.jsonLogicFormat.rule) : []
  const before = new Set(blockedBy(from).map(({ text }) => text))
  return blockedBy(to).flatMap((network) => {
    const ipAddress = network.text
    const reason = !before.has(ipAddress) && check(network, 'block')
    return reason ? { ipAddress, reason: `${reason}, so the booster "${to?.name}" is held back` } : []
  })
}

function logicOf({ rule }: FileBooster): BoosterState['jsonLogicFormat'] {
  return { rule, data: completeLogic({ rule }).data }
}

/** Returns the booster as the file wants it, but with its current name. A booster that stays off is not repaired. */
function asWanted(booster: BoosterState, wanted: FileBooster): BoosterState {
  const works = !isFaulty(booster) && (wanted.isVerbatim || hasAllPathVariants(booster))
  const keepsLogic = isSameRule(booster.jsonLogicFormat.rule, wanted.rule) && (works || !wanted.enabled)
  return {
    name: booster.name,
    action: wanted.action,
    status: wanted.enabled,
    priority: wanted.priority ?? booster.priority,
    jsonLogicFormat: keepsLogic ? booster.jsonLogicFormat : logicOf(wanted),
  }
}

/**
 * Pairs each wanted booster with a booster on the site, best matches first. A name such as "Embargo (2)" also matches
 * "Embargo", because an export numbers duplicate names.
 */
function pairUp(boosters: readonly SiteBooster[], wanted: readonly FileBooster[]): Map<FileBooster, SiteBooster> {
  type Test = (booster: SiteBooster, one: FileBooster) => boolean
  const byName = groupBy(boosters.toSorted(byContent), ({ name }) => name.normalize())
  const named = ({ name }: FileBooster): SiteBooster[] => byName.get(name.normalize()) ?? []
  const numbered = ({ name }: FileBooster): SiteBooster[] =>
    byName.get(/^(.*) \(\d+\)$/s.exec(name.normalize())?.[1] ?? '') ?? []
  const duplicates = (one: FileBooster): SiteBooster[] => (numbered(one).length > 1 ? numbered(one) : [])
  const needsNoChange: Test = (booster, one) => isSameBooster(booster, asWanted(booster, one))
  const hasSameRule: Test = (booster, one) => isSameRule(booster.jsonLogicFormat.rule, one.rule)
  const rounds: [candidates: typeof named, test?: Test][] = [
    [named, needsNoChange],
    [numbered, needsNoChange],
    [named, hasSameRule],
    [duplicates, hasSameRule],
    [named],
    [duplicates],
  ]
  const free = new Set(boosters)
  const pairs = new Map<FileBooster, SiteBooster>()
  for (const [candidates, test] of rounds) {
    for (const one of wanted.filter((candidate) => !pairs.has(candidate))) {
      const booster = candidates(one).find((candidate) => free.has(candidate) && (!test || test(candidate, one)))
      if (booster && free.delete(booster)) pairs.set(one, booster)
    }
  }
  return pairs
}

export function createBoosterChange(
  all: readonly SiteBooster[],
  booster: SiteBooster | undefined,
  to: BoosterState | null,
): BoosterChange {
  const others = all.filter((other) => other !== booster)
  const from = booster ? stateOf(booster) : null
  return { kind: 'booster', id: booster?.id ?? null, others: others.map(({ id }) => id), from, to }
}

/** Finds the booster that a change is about. A booster that an undo has restored has a new id. */
export function findBooster(boosters: readonly SiteBooster[], change: BoosterChange): SiteBooster | undefined {
  const { id, others, from, to } = change
  const named = boosters.filter((one) => !others.includes(one.id) && [from?.name, to?.name].includes(one.name))
  return (
    boosters.find((one) => one.id === id) ??
    named.find((one) => isSameBooster(one, to) || isSameBooster(one, from)) ??
    named[0]
  )
}

/** `extras` are the removals of the boosters that the file lacks. A booster without a condition has no effect, so it is not an extra. */
export function diffBoosters(
  boosters: readonly SiteBooster[],
  wanted: readonly FileBooster[],
): { changes: BoosterChange[]; extras: BoosterChange[] } {
  const pairs = pairUp(boosters, wanted)
  const positions = assignPriorities(
    wanted.map((one) => ({ fixed: one.priority, current: pairs.get(one)?.priority })),
    boosters.map(({ priority }) => priority),
  )
  const changes = wanted.flatMap((one, at): BoosterChange[] => {
    const { name, action, enabled: status } = one
    const { priority = 0, isAppended } = positions[at] ?? {}
    const booster = pairs.get(one)
    if (!booster) {
      const to = { name, action, status, priority, jsonLogicFormat: logicOf(one) }
      return [{ ...createBoosterChange(boosters, undefined, to), isPlaced: isAppended }]
    }
    const to = { ...asWanted(booster, one), priority }
    return isSameBooster(booster, to) ? [] : [createBoosterChange(boosters, booster, { ...to, name })]
  })
  const paired = new Set(pairs.values())
  const extras = boosters.filter((booster) => !paired.has(booster) && booster.jsonLogicFormat.rule !== null)
  return { changes, extras: extras.sort(byContent).map((booster) => createBoosterChange(boosters, booster, null)) }
}
