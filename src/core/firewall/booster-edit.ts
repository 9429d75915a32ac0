// Edits some of a booster's conditions and preserves the rest.
import type { Booster } from '../../api/firewall/rules'
import { advice, option } from '../../base/advice'
import { invalid } from '../../base/errors'
import { keysOf } from '../../base/json'
import { buildRule, CONDITIONS, extractConditions, describeRule } from './booster-logic'
import { boosterName, parseConditions, type Conditions } from './boosters'

export const CONDITION_KINDS = Object.values(CONDITIONS).map(({ flag }) => flag)

export interface ConditionEdit extends Conditions {
  /**
   * Whether the given values replace the booster's values of the same kind, are added to them or are removed from them.
   */
  how: 'replace' | 'add' | 'remove'
  /** The kinds of condition to remove entirely. */
  without?: readonly (typeof CONDITION_KINDS)[number][] | undefined
}

export function editsConditions(edit: ConditionEdit): boolean {
  return Object.values(parseConditions(edit)).flat().length > 0 || (edit.without ?? []).length > 0
}

export function applyConditionEdit(booster: Booster, edit: ConditionEdit): unknown {
  const { how, without = [] } = edit
  const name = boosterName(booster)
  const { rule } = booster.jsonLogicFormat
  const conditions = rule === null ? {} : extractConditions(rule)
  if (!conditions)
    throw invalid(`The condition of "${name}" cannot be expressed with flags: ${describeRule(rule)}.`, [
      'Its name, action and priority can be changed here. For its condition, use the dashboard or add a new booster.',
    ])
  const given = parseConditions(edit)
  for (const subject of keysOf(CONDITIONS)) {
    const kind = CONDITIONS[subject].flag
    const now = conditions[subject] ?? []
    const values = given[subject]
    if (without.includes(kind)) {
      if (values.length > 0) throw invalid(`The ${kind} cannot be both set and dropped.`, 'Leave one of them out.')
      conditions[subject] = []
    } else if (values.length > 0) {
      // Adding a country to a booster with no country condition would narrow it from every country to that one.
      if (how !== 'replace' && now.length === 0)
        throw invalid(
          `"${name}" has no ${kind} condition, so it matches any ${kind} already.`,
          advice`To give it one, leave out ${option(how)}.`,
        )
      const remaining = now.filter((value) => !values.includes(value))
      const next = how === 'replace' ? values : how === 'add' ? [...new Set([...now, ...values])] : remaining
      if (next.length === 0)
        throw invalid(
          `That would leave "${name}" with no ${kind}, and it would then match any.`,
          advice`If that is intended, pass ${option('without', kind)}. Otherwise disable or delete the booster.`,
        )
      conditions[subject] = next
    }
  }
  const edited = buildRule(conditions)
  if (edited !== undefined) return edited
  throw invalid(`That would leave "${name}" with no condition.`, 'Disable or delete the booster instead.')
}
