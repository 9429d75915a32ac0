// The guard against removing most of a site's rules or boosters, as a truncated file or feed would.
import { groupBy } from '../../../base/json'
import { plural, withCommas } from '../../../base/text'
import { addressOf, isExpired, parseNoteTag } from '../ip/rules'
import type { SiteState } from './site-state'
import type { FileStep } from './steps'

/** Describes a loss of more than half of a total. `qualifier` follows the noun, as in "of the feed drop". */
export function describeMassRemoval(removed: number, total: number, noun: string, qualifier: string = ''): string[] {
  if (removed * 2 <= total) return []
  return [`${withCommas(removed)} of the ${`${plural(total, noun)} ${qualifier}`.trim()} would be removed.`]
}

/** Finds mass removals from the steps alone. A saved plan needs this, because its file and feeds are not available. */
export function findMassRemovals({ rules, boosters }: SiteState, steps: readonly FileStep[], now: number): string[] {
  const deleted = steps.filter((step) => step.kind === 'booster' && !step.to).length
  const ruleSteps = steps.filter((step) => step.kind === 'rule')
  const removed = new Set(ruleSteps.flatMap((step) => (step.action === 'remove' ? step.rule : [])))
  const added = groupBy(
    ruleSteps.flatMap((step) => (step.action === 'add' ? step.fields : [])),
    ({ note }) => parseNoteTag(note) ?? '',
  )
  const byTag = groupBy(
    rules.filter((rule) => removed.size > 0 && !isExpired(rule, now)),
    ({ note }) => parseNoteTag(note) ?? '',
  )
  return [
    ...describeMassRemoval(deleted, boosters.length, 'booster'),
    ...[...byTag].flatMap(([tag, own]) => {
      // An address is lost only if it is left with no rule of this tag.
      const remaining = new Set([...own.filter((rule) => !removed.has(rule)), ...(added.get(tag) ?? [])].map(addressOf))
      const addresses = [...new Set(own.map(addressOf))]
      const lost = addresses.filter((address) => !remaining.has(address)).length
      return describeMassRemoval(lost, addresses.length, 'rule', tag ? `of the feed ${tag}` : 'without a tag')
    }),
  ]
}
