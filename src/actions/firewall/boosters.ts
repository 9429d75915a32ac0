import type { Booster, BoosterFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import type { RuleType } from '../../api/vocabulary'
import { advice, astra, type Message } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { editedRule, editsConditions, type ConditionEdit } from '../../core/firewall/booster-edit'
import { describeRule } from '../../core/firewall/booster-logic'
import type { CheckedBooster } from '../../core/firewall/booster-match'
import { enableCautions, planAdd, planUpdate, switchBooster } from '../../core/firewall/booster-plan'
import {
  boosterName,
  deleteBooster,
  isWorking,
  ruleFrom,
  updateBooster,
  type Conditions,
} from '../../core/firewall/boosters'
import { loadHoldCheck } from '../../core/firewall/ip/held'
import { siteName } from '../../core/names'
import { boosterChangeLines, faultText } from '../../present/firewall/boosters'
import { muted, success, warning } from '../../present/kit/document'
import type { Plan } from '../action'
import { changeEach, deleteEach, nothingToChange, oneChange, type Changes, type EachChange } from '../plans'
import { pushingAction, type Pushing } from './push'

const ADD_WORDS = {
  add: { verb: 'Add', done: 'added' },
  repair: { verb: 'Repair', done: 'repaired' },
  enable: { verb: 'Turn on', done: 'on again' },
  move: { verb: 'Move', done: 'moved' },
}

interface AddInput extends Conditions, Pushing {
  site: Site
  action: RuleType
  name?: string | undefined
  priority?: number | undefined
  allowHeld?: readonly string[]
}

function namesakeWarning(site: Site, { id, name }: Booster): Message {
  return advice`${siteName(site)} has another booster called "${name ?? ''}", so that name will fit two. To change one in place: ${astra('boosters update', id, { site: site.id })}`
}

export const addBooster = pushingAction({
  command: 'boosters add',
  writes: 'boosters.create',
  overrides: ['allowHeld'],
  sites: ({ site }: AddInput) => [site],
  async plan(ctx, input: AddInput): Promise<Plan<CheckedBooster, BoosterFields>> {
    const { site } = input
    const rule = ruleFrom(input, input.action, await loadHoldCheck(ctx, input.allowHeld))
    const plan = await planAdd(ctx, site, { ...input, rule })
    if (plan.change === 'none')
      return { data: plan.booster, text: [`${siteName(site)} already has this booster: ${boosterName(plan.booster)}`] }
    const { verb, done } = ADD_WORDS[plan.change]
    const effect = `${input.action} requests to ${siteName(site)} whose ${describeRule(rule)}`
    const how = plan.change === 'add' ? '' : `${verb.toLowerCase()} "${plan.fields.name}", to `
    return oneChange({
      title: `${verb} a booster`,
      writes: plan.change === 'add' ? 'boosters.create' : 'boosters.update',
      planned: plan.fields,
      would: [`This would ${how}${effect}.`, ...plan.dangers.map(warning)],
      question: plan.dangers.length > 0 ? `${verb} it anyway?` : undefined,
      warnings: [...plan.warnings, ...(plan.namesake ? [namesakeWarning(site, plan.namesake)] : [])],
      repeatable: true,
      make: plan.apply,
      done: (data) => ({
        data,
        summary: `The booster is ${done}, to ${effect}.`,
        text: [success(`Booster ${data.id} is ${done}, to ${effect}.`)],
      }),
    })
  },
})

interface BoostersInput extends Pushing {
  site: Site
  boosters: readonly CheckedBooster[]
}

/** The server may have ignored the filter, and listed another site's boosters. */
function strayRefusal({ site, boosters }: BoostersInput): AstraError | undefined {
  const stray = boosters.find((booster) => booster.site?.id !== site.id)
  if (!stray) return undefined
  const message = `The server does not say that ${boosterName(stray)} belongs to ${siteName(site)}, so it is left alone.`
  return new AstraError('not_found', message, { hint: advice`See: ${astra('doctor')}` })
}

interface UpdateInput extends ConditionEdit, Pushing {
  site: Site
  booster: CheckedBooster
  action?: RuleType | undefined
  name?: string | undefined
  priority?: number | undefined
  allowHeld?: readonly string[]
}

export const editBooster = pushingAction({
  command: 'boosters update',
  writes: 'boosters.update',
  overrides: ['allowHeld'],
  sites: ({ site }: UpdateInput) => [site],
  refusal: ({ site, booster }: Pick<UpdateInput, 'site' | 'booster'>) => strayRefusal({ site, boosters: [booster] }),
  async plan(ctx, input: UpdateInput): Promise<Plan<CheckedBooster>> {
    const { site, booster, action, name, priority } = input
    const rule = editsConditions(input) ? editedRule(booster, input) : undefined
    if ([rule, action, name, priority].every((value) => value === undefined))
      throw nothingToChange('country', 'ip', 'path', 'method', 'userAgent', 'without', 'action', 'name', 'priority')
    const check = await loadHoldCheck(ctx, input.allowHeld)
    const { fields, updated, ...cautions } = await planUpdate(
      ctx,
      site,
      booster,
      { rule, action, name, priority },
      check,
    )
    const which = `"${boosterName(booster)}" of ${siteName(site)}`
    const idle = updated.status === false ? 'It is off, so it has no effect until it is enabled.' : faultText(updated)
    const warnings = [...cautions.warnings, ...(idle ? [idle] : [])]
    if (Object.keys(fields).length === 0) return { data: booster, text: [`${which} is already so.`], warnings }
    const lines = boosterChangeLines(booster, updated)
    return oneChange({
      title: `Change ${which}`,
      planned: updated,
      would: [`This would change ${which}:`, ...lines, ...cautions.dangers.map(warning)],
      question: cautions.dangers.length > 0 ? 'Change it anyway?' : undefined,
      warnings,
      repeatable: true,
      make: () => updateBooster(ctx, booster, fields),
      done: (data) => ({ data, text: [success(`Changed ${which}.`), ...lines] }),
    })
  },
})

const each = {
  noun: 'booster',
  name: boosterName,
  withoutIds: true,
  about: ({ jsonLogicFormat }) => [muted(`  ${describeRule(jsonLogicFormat.rule)}`)],
  brief: ({ id, name }) => ({ id, name }),
} satisfies Partial<EachChange<CheckedBooster>>

export const enableBoosters = pushingAction({
  command: 'boosters enable',
  writes: 'boosters.update',
  refusal: strayRefusal,
  sites: ({ site }: BoostersInput) => [site],
  async plan(ctx, input: BoostersInput): Promise<Plan<Changes<CheckedBooster>>> {
    const { site, boosters } = input
    const { dangers, warnings } = await enableCautions(
      ctx,
      site,
      boosters.filter((booster) => !isWorking(booster)),
    )
    return changeEach(boosters, {
      ...each,
      title: `Turn on $ of ${siteName(site)}`,
      done: 'on',
      isDone: isWorking,
      asks: dangers.length > 0,
      effects: dangers.map(warning),
      warnings,
      make: (booster) => switchBooster(ctx, booster, true),
    })
  },
})

export const disableBoosters = pushingAction({
  command: 'boosters disable',
  writes: 'boosters.update',
  refusal: strayRefusal,
  sites: ({ site }: BoostersInput) => [site],
  plan: (ctx, input: BoostersInput): Plan<Changes<CheckedBooster>> =>
    changeEach(input.boosters, {
      ...each,
      title: `Turn off $ of ${siteName(input.site)}`,
      done: 'off',
      isDone: ({ status }) => status === false,
      asks: false,
      make: (booster) => switchBooster(ctx, booster, false),
    }),
})

export const deleteBoosters = pushingAction({
  command: 'boosters delete',
  writes: 'boosters.delete',
  refusal: strayRefusal,
  sites: ({ site }: BoostersInput) => [site],
  plan: (ctx, input: BoostersInput): Plan<Changes<CheckedBooster>> =>
    deleteEach(input.boosters, {
      ...each,
      title: `Delete $ of ${siteName(input.site)}`,
      isDone: ({ deletedAt }) => deletedAt !== null,
      make: (booster) => deleteBooster(ctx, input.site, booster),
    }),
})
