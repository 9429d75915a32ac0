// Checks that stop a run from doing harm that the user did not ask for.
import { invalid, type AstraError } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { plural, withCommas } from '../../../base/text'
import { LeftAlone, type BulkResult } from '../../bulk'
import { overlaps } from './network'
import type { ListEntry } from './parse-list'
import type { Removal, RuleStep } from './plan'
import { parseRuleNetwork } from './rules'

/** The most rules that one run may plan. The limit exists because the whole plan is held in memory. */
export const MAX_RULES_PER_RUN = 500_000

/** Throws if the entries would make too many rules. An entry that names no site counts once for each of `sites`. */
export function refuseOversized(entries: readonly Pick<ListEntry, 'site'>[], sites: number): void {
  const rules = entries.reduce((sum, { site }) => sum + (site === undefined ? sites : 1), 0)
  if (rules > MAX_RULES_PER_RUN)
    throw invalid(
      `${plural(entries.length, 'entry', 'entries')} on ${plural(sites || 1, 'site')} make ${withCommas(rules)} rules, and one run takes at most ${withCommas(MAX_RULES_PER_RUN)}.`,
      `Nothing was changed. ${sites > 1 ? 'Name fewer sites in each run, or use' : 'Use'} a shorter list.`,
    )
}

/** Whether the server refused the entry as invalid, and so would always refuse it. A quota error does not count. */
function isBadEntry({ code, message }: AstraError): boolean {
  return code === 'rejected' && /address|valid|cidr/i.test(message) && !/limit|quota|maximum|too many/i.test(message)
}

/** Splits removals into those that can go ahead and those that must wait, because a replacement rule was not added. */
export function partitionRemovals(
  removals: readonly Removal[],
  earlier: BulkResult<RuleStep, unknown>,
): { due: Removal[]; left: { item: Removal; error: AstraError }[] } {
  const failedAdds = groupBy(
    earlier.failed.flatMap(({ item, error }) =>
      item.action === 'add'
        ? { site: item.site, network: parseRuleNetwork(item.fields), error, isBad: isBadEntry(error) }
        : [],
    ),
    ({ site }) => site.id,
  )
  const sorted: ReturnType<typeof partitionRemovals> = { due: [], left: [] }
  for (const item of removals) {
    const range = parseRuleNetwork(item.rule)
    // An invalid entry delays only the removals that overlap it. Otherwise it would delay every removal forever.
    const cause = failedAdds
      .get(item.site.id)
      ?.find(({ network, isBad }) => !isBad || (range && network && overlaps(range, network)))
    const reason = 'Not removed, because a rule that had to be added first was not added.'
    if (cause) sorted.left.push({ item, error: new LeftAlone(cause.error.code, reason) })
    else sorted.due.push(item)
  }
  return sorted
}
