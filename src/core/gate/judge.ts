import type { Audit } from '../../api/resources/audits'
import type { Issue } from '../../api/resources/issues'
import { ISSUE_STATUSES, OPEN_STATUSES, SEVERITIES, type Severity } from '../../api/vocabulary'
import { isOneOf } from '../../base/json'
import { isFinished } from '../audits'
import { ISSUE_ORDERS, severityRank } from '../issues'
import { auditName } from '../names'
import { plural } from '../text'

export type Verdict = 'pass' | 'fail' | 'inconclusive'

export interface AuditReading {
  audit: Audit
  issues: Issue[]
  /** Why issues may be missing. */
  problem: string | null
}

export interface Evidence {
  readings: AuditReading[]
  /** Why audits may be missing. */
  problem: string | null
}

export interface Judgement {
  verdict: Verdict
  reason: string
  failOn: Severity
  audits: Audit[]
  /** Every open issue, most severe first. */
  open: Issue[]
  blocking: Issue[]
  /** Everything that kept the gate from knowing. */
  doubts: string[]
}

/** The verdict on what was read. It is `pass` only when nothing blocks and nothing is in doubt. */
export function judge(evidence: Evidence, failOn: Severity): Judgement {
  const issues = evidence.readings.flatMap((reading) => reading.issues)
  const open = distinct(issues.filter((issue) => isOneOf(OPEN_STATUSES, issue.status))).sort(ISSUE_ORDERS.severity)
  const blocking = open.filter((issue) => severityRank(issue.severity) <= severityRank(failOn))
  const doubts = [
    ...doubtsAboutLists(evidence),
    ...distinct(issues).flatMap((issue) => doubtAbout(issue, failOn) ?? []),
  ]
  const common = { failOn, audits: evidence.readings.map((reading) => reading.audit), open, blocking, doubts }

  const level = failOn === 'critical' ? 'critical' : `${failOn} or above`
  if (blocking.length > 0)
    return {
      ...common,
      verdict: 'fail',
      reason: `${plural(blocking.length, 'open issue is', 'open issues are')} ${level}.`,
    }
  if (doubts[0]) return { ...common, verdict: 'inconclusive', reason: doubts[0] }
  return { ...common, verdict: 'pass', reason: `No open issue is ${level}.` }
}

function distinct(issues: Issue[]): Issue[] {
  return [...new Map(issues.map((issue) => [issue.id, issue])).values()]
}

function doubtsAboutLists({ readings, problem }: Evidence): string[] {
  const doubts = problem ? [`The list of audits is incomplete: ${problem}.`] : []
  if (!readings.some(({ audit }) => isFinished(audit))) {
    doubts.push(readings.length === 0 ? 'The project has no audit yet.' : 'No judged audit has finished.')
  }
  for (const { audit, issues, problem } of readings) {
    if (problem) doubts.push(`The issues of ${auditName(audit)} are incomplete: ${problem}.`)
    else if (issues.length === 0 && audit.totalIssueCount) {
      doubts.push(`${auditName(audit)} counts ${plural(audit.totalIssueCount, 'issue')}, but the server listed none.`)
    }
  }
  return doubts
}

/** An issue that we cannot read matters, unless the part that we can read rules it out. */
function doubtAbout({ id, status, severity }: Issue, failOn: Severity): string | undefined {
  const knownStatus = isOneOf(ISSUE_STATUSES, status)
  const knownSeverity = isOneOf(SEVERITIES, severity)
  if (knownStatus && (knownSeverity || !isOneOf(OPEN_STATUSES, status))) return undefined
  if (knownSeverity && severityRank(severity) > severityRank(failOn)) return undefined
  const [field, value] = knownStatus ? ['severity', severity] : ['status', status]
  return `Issue ${id} might block, but ${value === null ? `it has no ${field}` : `its ${field} "${value}" is unknown`}.`
}
