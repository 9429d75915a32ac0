import { collect, distinct, createIncompleteListError } from '../../api/listing'
import type { Audit } from '../../api/pentest/audits'
import type { Certificate } from '../../api/pentest/certificates'
import type { Issue } from '../../api/pentest/issues'
import type { Project } from '../../api/pentest/projects'
import { OPEN_STATUSES, SEVERITIES, type Severity } from '../../api/vocabulary'
import { advice, astra } from '../../base/advice'
import { asInconclusive, listMessages } from '../../base/diagnostic'
import { entryOf, isOneOf, keysOf } from '../../base/json'
import { plural } from '../../base/text'
import { DAY, newestFirst, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import { issueName } from '../names'
import { getLapseReason } from '../pentest/certificates'
import type { Verdict } from '../pentest/gate/judge'
import { countOpenBySeverity, mayBeOpen, severityRank } from '../pentest/issues'
import { createProjectHistory, hasTested, readStanding, type StandingAudits } from '../pentest/standing'
import { listAudits } from '../pentest/standing/snapshots'
import { isInScope, listScopeIssues, readLongScope, readOpenCounts } from '../pentest/worklist'
import { formatDaysLeft, type AccountReading } from './account'
import {
  Collector,
  classifyHealth,
  worstFirst,
  type StatusItems,
  type Health,
  type ItemKind,
  type StatusProjectRef,
} from './items'

/** The statuses in which an issue waits for an analyst. */
const WAITING = {
  under_review: { kind: 'retest_waiting', remark: 'the fix awaits a retest' },
  help_wanted: { kind: 'help_requested', remark: 'help was requested' },
} as const

/**
 * The standing issues of a very large project, read through the server's filters and counts. A screen may show them,
 * marked as provisional, but they must never decide an exit code.
 */
interface QuickStanding extends StandingAudits {
  /** The server's counts of open issues. When set, `issues` holds only the issues that become items. */
  counts?: ReadonlyMap<string | null, number | null>
}

async function readStandingQuickly(
  ctx: Context,
  project: Project,
  lowest: Severity,
  accountReading: Promise<AccountReading>,
): Promise<QuickStanding> {
  const list = await listAudits(ctx, project)
  const scope = await readLongScope(ctx, project, list)
  if (!scope) return readStanding(ctx, project, { list })
  const severity = SEVERITIES.slice(0, severityRank(lowest) + 1)
  const [{ rows, problem }, counts, account, waiting] = await Promise.all([
    collect(listScopeIssues(ctx, scope, { status: OPEN_STATUSES, severity })),
    readOpenCounts(ctx, scope),
    accountReading,
    accountReading.then(({ isAnalyst }) =>
      isAnalyst ? collect(listScopeIssues(ctx, scope, { status: keysOf(WAITING) })) : undefined,
    ),
  ])
  const own = [...account.assigned.values()].filter((issue) => issue.audit && isInScope(scope, issue))
  const unlisted = severity.find((one) => (counts.get(one) ?? 0) > rows.filter((row) => row.severity === one).length)
  const diagnostics = asInconclusive([
    scope.diagnostics[0]?.message,
    problem && createIncompleteListError('issues', problem).message,
    waiting?.problem && createIncompleteListError('issues', waiting.problem).message,
    unlisted && `The server counts more open ${unlisted} issues than it lists.`,
    [...counts.values()].includes(null) && 'The server does not give its counts of open issues.',
  ])
  const issues = distinct([...own, ...rows, ...(waiting?.rows ?? [])])
  const carriedOver = new Set(scope.carried.map(({ issue }) => issue.id))
  return { audits: list.audits, standing: scope.audits, issues, carriedOver, diagnostics, snapshots: [], counts }
}

const CERTIFICATE_NOTICE_DAYS = 30

export interface ProjectStatus extends StatusProjectRef, StatusItems, Pick<Project, 'state'> {
  health: Health
  /** Counts of the open standing issues that were read. Null if the issues could not be read at all. */
  open: Record<Severity, number> | null
  /** The start time of the newest finished audit. */
  auditedAt: string | null
  /** Set when the project's issues were read through the server's filters and counts. */
  provisional?: true
  /** The ids of open issues that a later audit does not list and may not have retested. */
  carriedOver?: string[]
}

function isOpen<T extends Issue>(issue: T): issue is T & { severity: Severity } {
  return isOneOf(OPEN_STATUSES, issue.status) && isOneOf(SEVERITIES, issue.severity)
}

/** An open issue becomes an item if its severity is `lowest` or higher, or if it waits for the user. */
export async function readProject(
  ctx: Context,
  project: Project,
  accountReading: Promise<AccountReading>,
  { lowest, quick }: { lowest: Severity; quick?: true | undefined },
): Promise<ProjectStatus> {
  const found = new Collector({ project })
  const reading: Promise<QuickStanding> = quick
    ? readStandingQuickly(ctx, project, lowest, accountReading)
    : readStanding(ctx, project)
  const [standing, account] = await Promise.all([found.attempt('The audits and issues', reading), accountReading])
  if (standing) {
    const isSerious = (issue: Issue): boolean => severityRank(issue.severity) <= severityRank(lowest)
    const { issues, audits, carriedOver } = standing
    const gaps = listMessages(standing.diagnostics, 'inconclusive')
    const findWait = ({ status }: Issue): (typeof WAITING)[keyof typeof WAITING] | undefined =>
      account.isAnalyst ? entryOf(WAITING, status) : undefined
    const chooseKind = (issue: Issue): ItemKind | undefined =>
      isSerious(issue) ? 'issue' : account.assigned.has(issue.id) ? 'assigned_issue' : findWait(issue)?.kind
    const wanted = issues.filter((issue) => isOpen(issue) && chooseKind(issue))
    const history = createProjectHistory(ctx, standing)
    const dated = standing.counts
      ? wanted.map((issue) => ({ ...issue, firstSeenAt: null }))
      : await history.addFirstSeen(wanted)
    // The gate is also inconclusive when nothing has been tested. That is not a failed read, so it shows as `untested`.
    for (const gap of gaps) found.addInconclusive(gap)
    if (history.incompleteReason && !gaps.includes(history.incompleteReason))
      found.addInconclusive(advice`The issues' ages are unknown. ${history.incompleteReason}`)
    for (const issue of dated.filter(isOpen)) {
      const remarks = [
        issue.firstSeenAt
          ? `first seen ${formatAge(issue.firstSeenAt, ctx.now())}`
          : `filed ${formatAge(issue.createdAt, ctx.now())}`,
        carriedOver.has(issue.id) && 'not retested',
        account.assigned.has(issue.id) && 'assigned to you',
        findWait(issue)?.remark,
      ]
      found.add({
        kind: chooseKind(issue) ?? 'issue',
        severity: issue.severity,
        summary: `${issueName(issue)} (${remarks.filter(Boolean).join(', ')})`,
        command: astra('issues view', issue.id),
        since: issue.firstSeenAt ?? issue.createdAt,
        records: { issue },
      })
    }
    checkUnknownValues(issues, found)
    checkCertificates(account.certificates, audits, ctx.now(), found)
  }
  for (const item of account.items) if (item.project?.id === project.id) found.add({ ...item, ...found.subject })
  const findings = { items: found.items.sort(worstFirst), diagnostics: [...found.diagnostics, ...account.diagnostics] }
  const [audited] = standing?.standing.filter(hasTested).sort(newestFirst) ?? []
  return {
    id: project.id,
    name: project.name,
    health: classifyHealth(findings, audited !== undefined),
    state: project.state,
    open: standing ? countBySeverity(standing) : null,
    auditedAt: audited?.createdAt ?? null,
    ...(standing?.counts && { provisional: true }),
    ...(standing?.carriedOver.size && { carriedOver: [...standing.carriedOver] }),
    ...findings,
  }
}

/** The gate settings that make the gate stricter and can be applied to a status without further requests. */
export interface Strictness {
  failOn?: Severity | undefined
  /** The greatest allowed age of the newest audit, in milliseconds. */
  maxAuditAge?: number | undefined
}

/**
 * Estimates the gate's verdict without waivers or a baseline. Only the gate itself may say "pass". `policy` is undefined
 * if it could not be read.
 */
export function estimateVerdict(
  { open, diagnostics, auditedAt, items, carriedOver = [] }: ProjectStatus,
  policy: Strictness | undefined,
  now: number,
): Verdict {
  if (!open || !policy) return 'inconclusive'
  const { failOn = 'critical', maxAuditAge = Infinity } = policy
  const counted = SEVERITIES.slice(0, severityRank(failOn) + 1)
  const total = counted.reduce((sum, severity) => sum + open[severity], 0)
  const unsure = items.filter(
    ({ severity, records }) => counted.includes(severity) && carriedOver.includes(records?.issue?.id ?? ''),
  )
  if (total > unsure.length) return 'fail'
  const audited = parseTimestamp(auditedAt)
  return total > 0 || diagnostics.length > 0 || audited === null || now - audited > maxAuditAge
    ? 'inconclusive'
    : 'pass'
}

function formatAge(since: string | null, now: number): string {
  const time = parseTimestamp(since)
  if (time === null) return 'at an unknown time'
  return now - time < DAY ? 'under a day ago' : `${plural(Math.floor((now - time) / DAY), 'day')} ago`
}

function countBySeverity({ issues, counts: given }: QuickStanding): Record<Severity, number> {
  const counts = countOpenBySeverity(issues.filter(isOpen))
  for (const severity of SEVERITIES) counts[severity] = Math.max(counts[severity], given?.get(severity) ?? 0)
  return counts
}

/** An issue with an unknown status or severity appears in no item or count, so it makes the status inconclusive. */
function checkUnknownValues(issues: readonly Issue[], found: Collector): void {
  const unknown = issues.filter((issue) => mayBeOpen(issue) && !isOpen(issue))
  const [first] = unknown
  if (first)
    found.addInconclusive(
      advice`${plural(unknown.length, 'issue has', 'issues have')} a status or a severity that astra does not know. See: ${astra('issues view', first.id)}`,
    )
}

/** Checks only the certificate that expires last, because a renewed certificate needs no attention. */
function checkCertificates(all: readonly Certificate[], audits: readonly Audit[], now: number, found: Collector): void {
  const endOf = ({ expiresAt }: Certificate): number => parseTimestamp(expiresAt) ?? Number.MAX_SAFE_INTEGER
  const [longest] = all
    .filter((one) => !getLapseReason(one, now))
    .filter((one) => audits.some(({ id, certificate }) => id === one.audit?.id || certificate?.id === one.id))
    .sort((a, b) => endOf(b) - endOf(a))
  if (!longest) return
  const days = Math.round((endOf(longest) - now) / DAY)
  if (days <= CERTIFICATE_NOTICE_DAYS)
    found.add({
      kind: 'certificate_ending',
      severity: 'medium',
      summary: `Its certificate expires ${formatDaysLeft(days)}.`,
      command: astra('certificates view', longest.id),
    })
}
