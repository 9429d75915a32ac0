// Follows each issue through a project's audits, and finds when it was fixed. The service has no field for that date.
import type { Notification } from '../../api/inbox'
import { collectAll } from '../../api/listing'
import type { Audit } from '../../api/pentest/audits'
import type { Issue } from '../../api/pentest/issues'
import { extractIdFromIri } from '../../api/records/source'
import { groupBy } from '../../base/json'
import { newestFirst, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { listNotifications } from '../inbox/notifications'
import { isDismissed } from '../pentest/issues'
import type { IssueInAudit } from '../pentest/standing/carry-over'
import { isFullRetest, kindOf } from '../pentest/standing/choose'
import { pairIssueCopies } from '../pentest/standing/match'
import type { AuditSnapshot } from '../pentest/standing/snapshots'

/** One issue, with its copy in each audit that lists it. */
export interface TrackedIssue {
  /** The copies, oldest first. */
  copies: IssueInAudit[]
  newest: Issue
}

export function trackIssues(snapshots: readonly AuditSnapshot[]): TrackedIssue[] {
  const byNewest = new Map<Issue, IssueInAudit[]>()
  for (const { audit, issues } of snapshots.toSorted((a, b) => newestFirst(b.audit, a.audit))) {
    const published = issues.filter(({ status }) => status !== 'draft')
    const pairs = pairIssueCopies([...byNewest.keys()], published)
    for (const issue of published) {
      const earlier = pairs.get(issue) ?? issue
      const copies = byNewest.get(earlier) ?? []
      copies.push({ issue, audit })
      byNewest.delete(earlier)
      byNewest.set(issue, copies)
    }
  }
  return [...byNewest].map(([newest, copies]) => ({ copies, newest }))
}

/** The newest state-change notification of each issue, by issue id. */
export type StateChanges = ReadonlyMap<string, Notification>

export async function readStateChanges(ctx: Context): Promise<StateChanges> {
  const rows = await collectAll(listNotifications(ctx, { event: ['vapt_issue_state_changed'] }), 'notifications')
  await ctx.api.notifyOfBlankFields(rows, 'targetIri', 'note')
  const changes = new Map<string, Notification>()
  for (const row of rows.sort(newestFirst).reverse())
    if (row.targetIri?.split('/').at(-2) === 'issues') changes.set(extractIdFromIri(row.targetIri), row)
  return changes
}

const STATE_WORDS = /\b(?:(?:not |un)?(?:solved|resolved|fixed)|review|help|reopened|rejected|accept\w*|false)\b/gi

/**
 * Returns when a notification says that the issue was solved. The user may not be notified of every change, so the note
 * must name the state: the newest notification could be about an earlier step, such as a request for review.
 */
function findSolvedTime(issue: Issue, changes: StateChanges): number | null {
  const { note, createdAt } = changes.get(issue.id) ?? {}
  // The title may contain a state's name, so the title is removed, along with any bold text of more than one word.
  const text = (note ?? '').replace(issue.title ?? '', '').replace(/<b>[^<\s]*\s[^<]*<\/b>/g, '')
  const state = text.match(STATE_WORDS)?.at(-1) ?? ''
  return /^(solved|resolved|fixed)$/i.test(state) ? parseTimestamp(createdAt) : null
}

/** `notification` gives the time of the change. `audit` gives an upper bound: the first audit that shows the fix. */
export type FixEvidence =
  | { basis: 'notification'; time: number; audit?: undefined }
  | { basis: 'audit'; time: number; audit: Audit }
  | { basis: 'unknown'; time: null; audit?: undefined }

export const UNKNOWN_FIX: FixEvidence = { basis: 'unknown', time: null }

/** Returns a function that dates the fix of an issue that is no longer open, or returns undefined if it was not fixed. */
export function createFixFinder(
  audits: readonly Audit[],
  changes: StateChanges,
): (issue: TrackedIssue) => FixEvidence | undefined {
  const oldestFirst = audits.filter(isFullRetest).sort(newestFirst).reverse()
  const retests = groupBy(oldestFirst, (audit) => kindOf(audit) ?? '')

  function findInKind(kind: string, copies: IssueInAudit[]): FixEvidence | undefined {
    const last = copies.at(-1)
    if (!last || isDismissed(last.issue)) return undefined
    const solved = copies.slice(copies.findLastIndex(({ issue }) => issue.status !== 'solved') + 1)
    const [notified] = solved.flatMap(({ issue }) => findSolvedTime(issue, changes) ?? [])
    if (notified !== undefined) return { basis: 'notification', time: notified }

    // The first copy was open when it was filed, so its own audit says nothing about when it was solved.
    const laterCopy = solved.find((copy) => copy !== copies[0])
    const listedAt = parseTimestamp(last.audit.createdAt) ?? Infinity
    const audit =
      laterCopy?.audit ?? retests.get(kind)?.find(({ createdAt }) => (parseTimestamp(createdAt) ?? 0) > listedAt)
    const time = parseTimestamp(audit?.createdAt)
    if (audit && time !== null) return { basis: 'audit', time, audit }
    return solved.length > 0 ? UNKNOWN_FIX : undefined
  }

  // An audit clears only what audits of its own kind found, so the issue is fixed once every kind shows the fix.
  return ({ copies }) =>
    [...groupBy(copies, ({ audit }) => kindOf(audit) ?? '')]
      .map(([kind, ofKind]) => findInKind(kind, ofKind))
      .reduce((a, b) => a && b && ((a.time ?? Infinity) >= (b.time ?? Infinity) ? a : b))
}
