import type { Audit } from '../../api/resources/audits'
import type { Issue } from '../../api/resources/issues'
import { AstraError } from '../../base/errors'
import { isFinished } from '../audits'
import type { Context } from '../context'
import { ISSUE_ORDERS, mayBeOpen } from '../issues'
import { auditName } from '../names'
import { kindOf } from '../standing'
import { newestFirst } from '../time'
import { readAudits } from './evidence'
import { pairUp } from './match'

export interface AuditDiff {
  from: Audit
  to: Audit
  /** Open in `to`, and not in `from` at all. */
  new: Issue[]
  /** Open in `from`, and solved in `to` or gone from it. */
  fixed: Issue[]
  /** Closed in `from`, and open in `to`. */
  returned: Issue[]
  /** Open in `to`, with another severity than in `from`. */
  changed: { issue: Issue; from: string | null; to: string | null }[]
  /** Open in `from`, and an accepted risk or a false positive in `to`. */
  dismissed: Issue[]
  /** Open in both, with the same severity. */
  unchanged: number
  /** Reasons not to take the comparison at face value. */
  notes: string[]
}

export async function diffAudits(ctx: Context, from: Audit, to: Audit): Promise<AuditDiff> {
  const readings = await readAudits(ctx, [from, to])
  // A lost row would read as a fix.
  const doubt = readings.find((reading) => reading.doubt)?.doubt
  if (doubt)
    throw new AstraError('incomplete', doubt, { hint: 'Try again. The list may have been changing while it was read.' })
  const [earlier = [], later = []] = readings.map(({ issues }) =>
    issues.filter((issue) => issue.status !== 'draft').sort(ISSUE_ORDERS.severity),
  )

  const pairs = [...pairUp(earlier, later)].map(([issue, old]) => ({ issue, old }))
  const paired = new Set(pairs.flatMap(({ issue, old }) => [issue, old]))
  const open = pairs.filter(({ issue }) => mayBeOpen(issue))
  const closed = pairs.filter(({ issue, old }) => mayBeOpen(old) && !mayBeOpen(issue)).map(({ issue }) => issue)
  const onlyIn = (issues: Issue[]): Issue[] => issues.filter((issue) => mayBeOpen(issue) && !paired.has(issue))
  return {
    from,
    to,
    new: onlyIn(later),
    fixed: [...onlyIn(earlier), ...closed.filter((issue) => issue.status === 'solved')].sort(ISSUE_ORDERS.severity),
    returned: open.filter(({ old }) => !mayBeOpen(old)).map(({ issue }) => issue),
    changed: open
      .filter(({ issue, old }) => issue.severity !== old.severity)
      .map(({ issue, old }) => ({ issue, from: old.severity, to: issue.severity })),
    dismissed: closed.filter((issue) => issue.status !== 'solved'),
    unchanged: open.filter(({ issue, old }) => mayBeOpen(old) && issue.severity === old.severity).length,
    notes: notesOn(from, to),
  }
}

function notesOn(from: Audit, to: Audit): string[] {
  const untested = 'so an issue that it lacks may be untested rather than fixed'
  return [
    !isFinished(to) && `${auditName(to)} has not finished, ${untested}.`,
    kindOf(from) !== kindOf(to) && `${auditName(to)} is another kind of audit or of another project, ${untested}.`,
    newestFirst(from, to) < 0 && `${auditName(to)} is the older of the two. Name the older audit first.`,
  ].filter((note) => typeof note === 'string')
}
