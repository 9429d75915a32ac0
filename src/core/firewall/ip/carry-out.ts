// The one way in which IP rules are changed, from a command or from the interface.
import type { Site } from '../../../api/firewall/sites'
import type { Message } from '../../../base/advice'
import { mapInParallel } from '../../../base/async'
import { plural } from '../../../base/text'
import { isoSeconds } from '../../../base/time'
import type { RunHeader } from '../../../store/journal'
import type { Context } from '../../context'
import { siteName } from '../../names'
import { pushToPlugin } from '../sync'
import { applyPlan, changesIn, type Applied, type ApplyOptions, type RunLabel } from './apply'
import { journalOf, sitesOwedAPush } from './history'
import { addressIn, stepsOf, type Plan } from './plan'
import { tagOf } from './rules'

export interface CarriedOut extends Applied {
  /** The run's number in the journal. */
  run: string
  /** How many sites' plugins have the change. */
  pushed: number
  warnings: Message[]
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

function headerOf(ctx: Context, label: RunLabel, sites: readonly Site[], planned: number): RunHeader {
  return {
    command: label.command,
    startedAt: isoSeconds(ctx.now()),
    sites: [...new Set(sites)].map((site) => ({ id: site.id, name: siteName(site) })),
    sources: label.sources ?? [],
    tag: label.tag ?? null,
    undoes: label.undoes ?? null,
    planned,
  }
}

export async function carryOut(
  ctx: Context,
  plan: Plan,
  label: RunLabel,
  options: ApplyOptions & { push: boolean },
): Promise<CarriedOut> {
  const steps = stepsOf(plan)
  const owed = options.push ? await sitesOwedAPush(ctx, plan) : []
  const log = await journalOf(ctx).begin(
    headerOf(ctx, label, [...steps.map(({ site }) => site), ...owed], steps.length),
  )
  const applied = await applyPlan(ctx, plan, { log, tag: label.tag }, options)

  const changed = new Set([...changesIn(applied).map(({ step }) => step.site), ...owed])
  const pushes =
    options.push && !ctx.signal.aborted ? await mapInParallel(changed, (site) => pushToPlugin(ctx, site), 4) : []
  const unpushed = pushes.flatMap((push) => (push.outcome === 'pushed' ? [] : [push.warning]))
  const ended = applied.failed.length === 0 ? 'done' : applied.done.length > 0 ? 'partial' : 'failed'
  log.finish({ finishedAt: isoSeconds(ctx.now()), status: options.signal.aborted ? 'interrupted' : ended })
  const warnings = [...duplicateWarnings(applied), ...unpushed]
  if (options.push && pushes.length < changed.size)
    warnings.push('Not pushed to the plugin yet. The next run does that.')
  return { ...applied, run: log.id, pushed: pushes.length - unpushed.length, warnings }
}
