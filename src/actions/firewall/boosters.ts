// The actions that add a booster and edit one.
import type { Booster, BoosterFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import type { RuleType } from '../../api/vocabulary'
import { advice, astra, type Message } from '../../base/advice'
import { asWarnings } from '../../base/diagnostic'
import { applyConditionEdit, editsConditions, type ConditionEdit } from '../../core/firewall/booster-edit'
import { completeLogic, describeRule, isSameRule } from '../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../core/firewall/booster-match'
import { planAdd, planUpdate } from '../../core/firewall/booster-plan'
import {
  boosterName,
  loadBoosters,
  buildCheckedRule,
  type Conditions,
  type WantedBooster,
} from '../../core/firewall/boosters'
import { Conflict, mergeBooster } from '../../core/firewall/engine/merge'
import { toSiteBooster } from '../../core/firewall/file/boosters'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { siteName } from '../../core/names'
import { boosterChangeLines, faultText } from '../../present/firewall/boosters'
import { success } from '../../present/kit/document'
import { createNothingGivenError } from '../plans'
import { checkOwnership, createStep, findCurrent, type BoosterStep } from './booster-steps'
import { firewallAction, propose, type Proposed, type RunInput } from './run'

const ADD_WORDS = {
  add: { verb: 'Add', done: 'added' },
  repair: { verb: 'Repair', done: 'repaired' },
  enable: { verb: 'Turn on', done: 'on again' },
  move: { verb: 'Move', done: 'moved' },
}

interface AddInput extends Conditions, RunInput {
  site: Site
  action: RuleType
  name?: string | undefined
  priority?: number | undefined
  allowHeld?: readonly string[]
}

function warnOfSameName(site: Site, { id, name }: Booster): Message {
  return advice`${siteName(site)} has another booster called "${name ?? ''}", so that name will be ambiguous. To change the existing booster instead: ${astra('boosters update', id, { site: site.id })}`
}

export const addBooster = firewallAction({
  command: 'boosters add',
  writes: 'boosters.create',
  overrides: ['allowHeld'],
  sites: ({ site }: AddInput) => [site],
  async propose(ctx, input: AddInput): Promise<Proposed<CheckedBooster | undefined, BoosterFields>> {
    const { site } = input
    const sites = [site]
    const rule = buildCheckedRule(input, input.action, await loadHoldCheck(ctx, input.allowHeld))
    const all = await loadBoosters(ctx, site)
    const plan = await planAdd(ctx, site, all, { ...input, rule })
    if (plan.change === 'none') {
      const text = [`${siteName(site)} already has this booster: ${boosterName(plan.booster)}`]
      return { sites, result: { data: plan.booster, text } }
    }
    const { existing, fields } = plan
    const { verb, done } = ADD_WORDS[plan.change]
    const effect = `${input.action} requests to ${siteName(site)} whose ${describeRule(rule)}`
    const how = existing ? `${verb.toLowerCase()} "${fields.name}", to ` : ''
    const step: BoosterStep = existing
      ? createStep(site, all, existing.booster, existing.fields)
      : { kind: 'booster', site, id: null, others: all.map(({ id }) => id), from: null, to: fields }
    return propose({
      title: `${verb} a booster`,
      label: { command: 'boosters add' },
      sites,
      steps: [step],
      preview: { data: fields, text: [`This would ${how}${effect}.`] },
      question: plan.dangers.length > 0 ? `${verb} it anyway?` : undefined,
      diagnostics: [
        ...plan.diagnostics,
        ...asWarnings([...plan.dangers, plan.namesake && warnOfSameName(site, plan.namesake)]),
      ],
      name: () => fields.name,
      failures: 'thrown',
      report: ({ done: [made] }) => ({
        data: made?.result.booster,
        summary: `The booster is ${done}, to ${effect}.`,
        text: [success(`Booster ${made?.result.booster?.id} is ${done}, to ${effect}.`)],
      }),
    })
  },
})

interface UpdateInput extends ConditionEdit, RunInput {
  site: Site
  booster: CheckedBooster
  action?: RuleType | undefined
  name?: string | undefined
  priority?: number | undefined
  allowHeld?: readonly string[]
}

/** Applies an edit that was made on an earlier version of a booster to its current version. */
function rebaseEdit(input: UpdateInput, current: CheckedBooster): Partial<WantedBooster> {
  const { action, name, priority } = input
  // Values are added to, or removed from, whatever the booster has now.
  const base = input.how === 'replace' ? input.booster : current
  const rule = editsConditions(input) ? applyConditionEdit(base, input) : undefined
  if ([rule, action, name, priority].every((value) => value === undefined))
    throw createNothingGivenError(
      'country',
      'ip',
      'path',
      'method',
      'userAgent',
      'without',
      'action',
      'name',
      'priority',
    )
  const from = toSiteBooster(base)
  const to = {
    ...from,
    action: action ?? from.action,
    name: name?.trim() ?? from.name,
    priority: priority ?? from.priority,
    ...(rule !== undefined && { jsonLogicFormat: completeLogic({ ...from.jsonLogicFormat, rule }) }),
  }
  const merged = mergeBooster(from, to, toSiteBooster(current))
  if (merged instanceof Conflict) throw merged
  const isAsEdited = rule === undefined || isSameRule(merged?.jsonLogicFormat.rule, rule)
  return { rule: isAsEdited ? rule : merged?.jsonLogicFormat.rule, action, name, priority }
}

export const editBooster = firewallAction({
  command: 'boosters update',
  writes: 'boosters.update',
  overrides: ['allowHeld'],
  sites: ({ site }: UpdateInput) => [site],
  refusal: ({ site, booster }: Pick<UpdateInput, 'site' | 'booster'>) => checkOwnership({ site, boosters: [booster] }),
  async propose(ctx, input: UpdateInput): Promise<Proposed<CheckedBooster>> {
    const { site } = input
    const sites = [site]
    const all = await loadBoosters(ctx, site)
    const booster = findCurrent(all, input.booster)
    const wanted = rebaseEdit(input, booster)
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const { fields, updated, ...cautions } = await planUpdate(ctx, site, all, booster, wanted, check)
    const which = `"${boosterName(booster)}" of ${siteName(site)}`
    const idle = updated.status === false ? 'It is off, so it has no effect until it is enabled.' : faultText(updated)
    const diagnostics = [...cautions.diagnostics, ...asWarnings([...cautions.dangers, idle])]
    if (Object.keys(fields).length === 0)
      return { sites, result: { data: booster, text: [`${which} needs no change.`], diagnostics } }
    return propose({
      title: `Change ${which}`,
      label: { command: 'boosters update' },
      sites,
      steps: [createStep(site, all, booster, fields)],
      preview: {
        data: updated,
        text: [`This would change ${which}:`, ...boosterChangeLines(booster, updated)],
      },
      question: cautions.dangers.length > 0 ? 'Change it anyway?' : undefined,
      diagnostics,
      name: () => which,
      failures: 'thrown',
      report({ done }) {
        const data = done[0]?.result.booster ?? updated
        const summary = `Changed ${which}.`
        return { data, summary, text: [success(summary), ...boosterChangeLines(booster, data)] }
      },
    })
  },
})
