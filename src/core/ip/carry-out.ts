// The one way in which IP rules are changed, from a command or from the interface.
import type { Context } from '../context'
import { pushToPlugin } from '../firewall/sync'
import { siteName } from '../names'
import { plural } from '../text'
import { applyPlan, changesIn, type Applied, type ApplyOptions, type RunLabel } from './apply'
import { addressIn, type Plan } from './plan'
import { tagOf } from './rules'

export interface CarriedOut extends Applied {
  /** How many sites' plugins have the change. */
  pushed: number
  warnings: string[]
}

function duplicateWarnings({ done }: Applied): string[] {
  const [first, ...others] = done.flatMap(({ item, result }) => ('duplicateOf' in result ? [{ item, ...result }] : []))
  if (!first) return []
  const tag = tagOf(first.duplicateOf.note)
  const which = `${addressIn(first.item)} on ${siteName(first.item.site)} as a duplicate of rule ${first.duplicateOf.id}`
  const more = others.length > 0 ? `, and ${plural(others.length, 'other')} likewise` : ''
  return [
    `The server refused ${which}${tag ? ` of [${tag}]` : ''}${more}. Each lasts only as long as the other rule does.`,
  ]
}

export async function carryOut(
  ctx: Context,
  plan: Plan,
  label: RunLabel,
  options: ApplyOptions & { push: boolean },
): Promise<CarriedOut> {
  const applied = await applyPlan(ctx, plan, label, options)
  const { default: pLimit } = await import('p-limit')
  const changed = options.push ? [...new Set(changesIn(applied).map(({ step }) => step.site))] : []
  const pushes = await pLimit(4).map(changed, (site) => pushToPlugin(ctx, site))
  const unpushed = pushes.flatMap((push) => (push.outcome === 'pushed' ? [] : [push.warning]))
  return { ...applied, pushed: pushes.length - unpushed.length, warnings: [...duplicateWarnings(applied), ...unpushed] }
}
