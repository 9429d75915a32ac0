// The last look before a rule is changed or removed. A plan may be minutes old by then.
import type { IpRule } from '../../../api/firewall/ip-rules'
import type { Site } from '../../../api/firewall/sites'
import { mapInParallel } from '../../../base/async'
import { AstraError, orMissing } from '../../../base/errors'
import { groupBy } from '../../../base/json'
import { NotTried, type BulkOutcome } from '../../bulk'
import type { Context } from '../../context'
import { overlaps } from './network'
import type { Removal, Step, Update } from './plan'
import { networkOf, rulesOf, shows, stateOf } from './rules'

/** Up to this many rules are read one by one, which is quicker than a list that may hold thousands. */
const FEW = 8

interface Sorted<S> {
  due: S[]
  left: { item: S; error: AstraError }[]
}

function sortOut<S>(steps: readonly S[], objection: (step: S) => AstraError | undefined): Sorted<S> {
  const sorted: Sorted<S> = { due: [], left: [] }
  for (const item of steps) {
    const error = objection(item)
    if (error) sorted.left.push({ item, error })
    else sorted.due.push(item)
  }
  return sorted
}

async function readAgain(ctx: Context, site: Site, ids: string[]): Promise<Map<string, IpRule> | AstraError> {
  try {
    const rules =
      ids.length > FEW
        ? (await rulesOf(ctx, site)).rules
        : await mapInParallel(ids, (id) => orMissing(ctx.api.ipRules.view(id)))
    return new Map(rules.flatMap((rule) => (rule ? [[rule.id, rule]] : [])))
  } catch (error) {
    if (error instanceof AstraError) return new NotTried(error)
    throw error
  }
}

/** Leaves out the steps whose rule someone has changed since it was planned, or that cannot be read again. */
export async function stillAsPlanned<S extends Update | Removal>(ctx: Context, steps: S[]): Promise<Sorted<S>> {
  const bySite = new Map<string, Map<string, IpRule> | AstraError>()
  for (const [id, own] of groupBy(steps, ({ site }) => site.id)) {
    const ids = own.map(({ rule }) => rule.id)
    if (own[0]) bySite.set(id, await readAgain(ctx, own[0].site, ids))
  }
  return sortOut(steps, ({ site, rule }) => {
    const rules = bySite.get(site.id)
    if (rules instanceof AstraError) return rules
    const current = rules?.get(rule.id)
    if (!current || shows(current, stateOf(rule))) return undefined
    return new AstraError(
      'incomplete',
      `Rule ${rule.id} has been changed since the plan was made, and is left alone.`,
      {
        hint: 'Try again for a new plan.',
      },
    )
  })
}

/** Whether the server refused this entry for what it is, and would refuse it every time. A quota refuses any. */
function isBadEntry({ code, message }: AstraError): boolean {
  return code === 'rejected' && /address|valid|cidr/i.test(message) && !/limit|quota|maximum|too many/i.test(message)
}

/** Holds a removal back when the rule that was to take over from it may be among those that failed. */
export function alreadyReplaced(removals: Removal[], earlier: BulkOutcome<Step, unknown>): Sorted<Removal> {
  const failedAdds = earlier.failed.flatMap(({ item, error }) =>
    item.action === 'add'
      ? [{ site: item.site, network: networkOf(item.fields), error, isBad: isBadEntry(error) }]
      : [],
  )
  const untried = earlier.stoppedBy && new NotTried(earlier.stoppedBy)
  return sortOut(removals, ({ site, rule }) => {
    if (untried) return untried
    const range = networkOf(rule)
    // An entry that the server will never take must not hold up every removal for ever.
    const cause = failedAdds.find(
      ({ site: { id }, network, isBad }) =>
        id === site.id && (!isBad || (range && network && overlaps(range, network))),
    )
    return cause && new AstraError(cause.error.code, 'Kept for now, since a rule that was to be added first was not.')
  })
}
