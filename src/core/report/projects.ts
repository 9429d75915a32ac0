// A project's figures. Issues are reduced to the few fields below, so that no description or evidence reaches a report.
import type { Audit } from '../../api/pentest/audits'
import type { Issue } from '../../api/pentest/issues'
import type { Project } from '../../api/pentest/projects'
import { SEVERITIES, type Severity } from '../../api/vocabulary'
import { mapInParallel } from '../../base/async'
import { listMessages } from '../../base/diagnostic'
import { entryOf, isOneOf } from '../../base/json'
import { DAY, isoSeconds, newestFirst, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import type { Grace } from '../pentest/gate/options'
import { bySeverity, mayBeOpen } from '../pentest/issues'
import { hasTested, readAllAudits, readStanding, type StandingAudits } from '../pentest/standing'
import { indexFirstAppearances } from '../pentest/standing/match'
import { completeAudits } from '../pentest/standing/reader'
import { explainUnlistedIssues, type AuditSnapshot } from '../pentest/standing/snapshots'
import {
  createFixFinder,
  trackIssues,
  UNKNOWN_FIX,
  type FixEvidence,
  type StateChanges,
  type TrackedIssue,
} from './fixes'
import { PartReader, type ReportPart } from './parts'
import { isInPeriod, type ReportPeriod } from './period'
import { readReason } from './reasons'

const AUDITS_IN_TREND = 10

export type SeverityTally = Record<Severity | 'unknown', number>

export interface ReportedIssue extends Pick<Issue, 'id' | 'title' | 'severity' | 'status'> {
  /** When the issue first appeared in any audit of the project. */
  firstSeenAt: string | null
  /** Whole days from `firstSeenAt` until the report was made. */
  ageDays: number | null
  /** The deadline under the SLA, or null if the severity has no deadline. */
  dueAt: string | null
}

export interface ReportedFix extends ReportedIssue {
  fixedAt: string | null
  /** Where `fixedAt` comes from. With `audit`, it and `daysToFix` are upper bounds. */
  basis: FixEvidence['basis']
  audit: Pick<Audit, 'id' | 'name'> | null
  daysToFix: number | null
  /** Null when the issue has no deadline, or when the dates cannot tell. */
  metDeadline: boolean | null
}

/** A null figure is unknown, and `unread` says why. */
export interface ProjectFigures extends Pick<Project, 'id' | 'name' | 'state'> {
  /** Whether a finished audit has tested the whole target. Otherwise having no issues means nothing. */
  tested: boolean | null
  /** The issues that are open when the report is made, most severe and oldest first. */
  open: ReportedIssue[] | null
  openBySeverity: SeverityTally | null
  overdue: ReportedIssue[] | null
  new: ReportedIssue[] | null
  fixed: ReportedFix[] | null
  /** Fixed issues with no known date, which may or may not have been fixed in the period. */
  fixedUndated: ReportedFix[] | null
  /** The median over `issues` fixes, of which `upperBounds` were dated by an audit. `unknown` fixes have no date. */
  timeToFix: { medianDays: number | null; issues: number; upperBounds: number; unknown: number } | null
  accepted: (ReportedIssue & { reason: string | null })[] | null
  /** What the latest full audits up to the end of the period found, oldest first. */
  trend: (Pick<Audit, 'id' | 'name' | 'createdAt'> & { found: SeverityTally })[] | null
  unread: ReportPart[]
}

export interface ProjectReportOptions {
  period: ReportPeriod
  sla: Grace
  now: number
  readChanges: () => Promise<StateChanges>
}

const NO_HISTORY = { overdue: null, new: null, fixed: null, fixedUndated: null, timeToFix: null, trend: null }

export async function readProjectFigures(
  ctx: Context,
  project: Project,
  options: ProjectReportOptions,
): Promise<ProjectFigures> {
  const parts = new PartReader(ctx)
  const identity = { id: project.id, name: project.name, state: project.state }
  const standing = await parts.attempt('issues', readStanding(ctx, project))
  if (!standing) {
    const nothing = { tested: null, open: null, openBySeverity: null, accepted: null }
    return { ...identity, ...nothing, ...NO_HISTORY, unread: parts.unread }
  }
  const [gap] = listMessages(standing.diagnostics, 'inconclusive')
  if (gap) parts.markUnread('issues', gap)
  // A missing issue would look like a fix, so the history is used only when it is complete.
  const history = gap ? parts.markUnread('history') : await readHistory(ctx, standing, parts)
  const tracked = trackIssues(history ?? [])
  const describe = createDescriber(history, options)
  const open = standing.issues.filter(mayBeOpen).map(describe).sort(worstFirst)
  if (history && open.some(({ firstSeenAt }) => !firstSeenAt)) parts.markUnread('ages')

  const copiesById = new Map(tracked.flatMap(({ copies }) => copies.map(({ issue }) => [issue.id, copies] as const)))
  const [fixes, accepted] = await Promise.all([
    history && parts.attempt('history', readFixes(ctx, project, standing, tracked, options, parts)),
    mapInParallel(standing.issues.filter(({ status }) => status === 'wont_fix').sort(bySeverity), async (issue) => {
      // The reason may be on the copy on which the risk was first accepted.
      const first = copiesById.get(issue.id)?.find((copy) => copy.issue.status === 'wont_fix')?.issue ?? issue
      const reason = await parts.attempt('reasons', readReason(ctx, [...new Set([issue, first])]))
      return { ...describe(issue), reason }
    }),
  ])
  const { period, now } = options
  return {
    ...identity,
    tested: standing.standing.some(hasTested),
    open,
    openBySeverity: tallySeverities(open),
    ...(history && fixes
      ? {
          overdue: open.filter(({ dueAt }) => (parseTimestamp(dueAt) ?? Infinity) <= now),
          new: tracked
            .filter(({ newest }) => newest.status !== 'false_positive')
            .map(({ newest }) => describe(newest))
            .filter(({ firstSeenAt }) => isInPeriod(period, parseTimestamp(firstSeenAt)))
            .sort(worstFirst),
          ...summarizeFixes(
            fixes.map(({ issue, evidence }) => describeFix(describe(issue), evidence)),
            period,
          ),
          trend: buildTrend(history, period),
        }
      : NO_HISTORY),
    accepted,
    unread: parts.unread,
  }
}

async function readHistory(ctx: Context, standing: StandingAudits, parts: PartReader): Promise<AuditSnapshot[] | null> {
  const snapshots = await parts.attempt('history', readAllAudits(ctx, standing))
  const [problem] =
    snapshots?.flatMap((snapshot) => snapshot.incompleteReason ?? explainUnlistedIssues(snapshot, 'critical') ?? []) ??
    []
  return problem ? parts.markUnread('history', problem) : snapshots
}

function createDescriber(
  history: AuditSnapshot[] | null,
  { sla, now }: ProjectReportOptions,
): (issue: Issue) => ReportedIssue {
  const findFirst = history && indexFirstAppearances(history)
  return (issue) => {
    const { id, title, severity, status } = issue
    const first = findFirst?.(issue)
    const time = first && !first.isUncertain && first.time <= now + DAY ? first.time : null
    const allowed = entryOf(sla, severity)
    return {
      ...{ id, title, severity, status },
      firstSeenAt: time === null ? null : isoSeconds(time),
      ageDays: time === null ? null : Math.max(0, Math.floor((now - time) / DAY)),
      dueAt: time === null || allowed === undefined ? null : isoSeconds(time + allowed),
    }
  }
}

async function readFixes(
  ctx: Context,
  project: Project,
  standing: StandingAudits,
  tracked: readonly TrackedIssue[],
  { readChanges }: ProjectReportOptions,
  parts: PartReader,
): Promise<{ issue: Issue; evidence: FixEvidence }[]> {
  const openIds = new Set(standing.issues.filter(mayBeOpen).map(({ id }) => id))
  const closed = tracked.filter(({ copies }) => !copies.some(({ issue }) => openIds.has(issue.id)))
  const hasSolved = closed.some(({ copies }) => copies.some(({ issue }) => issue.status === 'solved'))
  const changes = (hasSolved && (await parts.attempt('fixDates', readChanges()))) || new Map<string, never>()
  const findAll = (audits: readonly Audit[]): { issue: Issue; evidence: FixEvidence }[] => {
    const findFix = createFixFinder(audits, changes)
    return closed.flatMap((issue) => {
      const evidence = findFix(issue)
      return evidence ? [{ issue: issue.newest, evidence }] : []
    })
  }
  // The audit list may not show that a scan was cancelled or partial, so each audit that dates a fix is checked.
  const listEvidence = (audits: readonly Audit[]): Audit[] =>
    findAll(audits).flatMap(({ evidence }) => evidence.audit ?? [])
  return findAll(await completeAudits(ctx, project, standing.audits, listEvidence))
}

function describeFix(issue: ReportedIssue, evidence: FixEvidence): ReportedFix {
  const start = parseTimestamp(issue.firstSeenAt)
  // A date before the issue was first seen cannot be the date of its fix.
  const { time, basis, audit } = (evidence.time ?? 0) < (start ?? 0) ? UNKNOWN_FIX : evidence
  const due = parseTimestamp(issue.dueAt)
  const isLate = due === null || time === null ? null : time > due
  return {
    ...issue,
    fixedAt: time === null ? null : isoSeconds(time),
    basis,
    audit: audit ? { id: audit.id, name: audit.name } : null,
    daysToFix: time === null || start === null ? null : Math.ceil(((time - start) / DAY) * 10) / 10,
    // An upper bound that is past the deadline does not show that the fix was late.
    metDeadline: isLate === null || (isLate && basis === 'audit') ? null : !isLate,
  }
}

function summarizeFixes(
  all: ReportedFix[],
  period: ReportPeriod,
): Pick<ProjectFigures, 'fixed' | 'fixedUndated' | 'timeToFix'> {
  // An undated fix is known to be in the period if the issue appeared in the period and the period has not ended.
  const isInside = ({ fixedAt, firstSeenAt }: ReportedFix): boolean =>
    isInPeriod(period, parseTimestamp(fixedAt ?? (period.isOngoing ? firstSeenAt : null)))
  const fixed = all.filter(isInside).sort(worstFirst)
  const fixedUndated = all
    .filter((fix) => !fix.fixedAt && !isInside(fix) && (parseTimestamp(fix.firstSeenAt) ?? 0) < period.to)
    .sort(worstFirst)
  const timed = fixed.filter(({ daysToFix }) => daysToFix !== null)
  const days = timed.map(({ daysToFix }) => daysToFix ?? 0).sort((a, b) => a - b)
  const lower = days[Math.ceil(days.length / 2) - 1]
  const upper = days[Math.floor(days.length / 2)]
  const timeToFix = {
    medianDays: lower === undefined || upper === undefined ? null : Math.round((lower + upper) * 5) / 10,
    issues: timed.length,
    upperBounds: timed.filter(({ basis }) => basis === 'audit').length,
    unknown: fixed.length - timed.length,
  }
  return { fixed, fixedUndated, timeToFix }
}

function buildTrend(history: readonly AuditSnapshot[], { to }: ReportPeriod): ProjectFigures['trend'] {
  return history
    .filter(({ audit }) => hasTested(audit) && (parseTimestamp(audit.createdAt) ?? Infinity) < to)
    .sort((a, b) => newestFirst(b.audit, a.audit))
    .slice(-AUDITS_IN_TREND)
    .map(({ audit: { id, name, createdAt }, issues }) => ({
      ...{ id, name, createdAt },
      found: tallySeverities(issues.filter(({ status }) => status !== 'draft' && status !== 'false_positive')),
    }))
}

export function tallySeverities(issues: readonly { severity: string | null }[]): SeverityTally {
  const tally = { critical: 0, high: 0, medium: 0, low: 0, info: 0, unknown: 0 }
  for (const { severity } of issues) tally[isOneOf(SEVERITIES, severity) ? severity : 'unknown']++
  return tally
}

function worstFirst(a: ReportedIssue, b: ReportedIssue): number {
  return bySeverity(a, b) || (b.ageDays ?? 0) - (a.ageDays ?? 0)
}
