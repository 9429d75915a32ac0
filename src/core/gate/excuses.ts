// The reasons for which an issue that would block is let through. An excuse needs proof: a gap in it is never one.
import type { Issue } from '../../api/resources/issues'
import { wasSent } from '../../api/source'
import { OPEN_STATUSES, SEVERITIES } from '../../api/vocabulary'
import { entryOf, isOneOf } from '../../base/json'
import { severityRank } from '../issues'
import { auditName } from '../names'
import { DAY, timeOf } from '../time'
import type { AuditReading, Evidence } from './evidence'
import { copiesAmong, pairUp } from './match'
import { hasExpired, type Policy, type Waiver } from './policy'
import { dayText, durationText } from './wording'

export type ExcuseKind = 'waiver' | 'under_review' | 'compliance' | 'baseline' | 'grace'

export interface Answer {
  by: ExcuseKind
  /** `unknown` when the excuse might hold, but the server did not give us what it takes to tell. */
  holds: boolean | 'unknown'
  why: string
}

/** Gives nothing when the excuse was not asked for, or has no bearing on the issue. */
type Excuse = (issue: Issue) => Omit<Answer, 'by'> | undefined

/** Gives a function that puts an issue to each excuse that the policy allows. */
export function excusesFor(evidence: Evidence, policy: Policy, now: number): (issue: Issue) => Answer[] {
  const excuses: [ExcuseKind, Excuse][] = [
    ['waiver', byWaiver(policy.waivers, now)],
    ['under_review', byReview(policy)],
    ['compliance', byCompliance(policy, evidence)],
    ['baseline', byBaseline(evidence)],
    ['grace', byGrace(policy, evidence, now)],
  ]
  return (issue) =>
    excuses.flatMap(([by, excuse]) => {
      const answer = excuse(issue)
      return answer ? [{ by, ...answer }] : []
    })
}

export function isNamedBy(waiver: Waiver, issue: Issue): boolean {
  return [issue.id, issue.slug, issue.alertReference].includes(waiver.issue)
}

function byWaiver(waivers: readonly Waiver[], now: number): Excuse {
  return (issue) => {
    const naming = waivers.filter((waiver) => isNamedBy(waiver, issue))
    const valid = naming.find((waiver) => !hasExpired(waiver, now))
    if (valid) return { holds: true, why: `Waived until ${valid.until}: ${valid.reason}` }
    return naming[0] && { holds: false, why: `Its waiver ended on ${naming[0].until}.` }
  }
}

function byReview({ allowUnderReview }: Policy): Excuse {
  return ({ status }) => {
    if (status !== 'under_review') return undefined
    return allowUnderReview
      ? { holds: true, why: 'Its fix is under review, which this gate allows.' }
      : { holds: false, why: 'A fix counts only once it has been verified.' }
  }
}

function byCompliance({ compliance }: Policy, { labelSlugs }: Evidence): Excuse {
  return (issue) => {
    const { labels } = issue
    if (compliance.length === 0) return undefined
    const slugs = labels.map((label) => (label.slug ?? labelSlugs?.get(label.id))?.toLowerCase())
    const under = compliance.filter((standard) => slugs.includes(`compliance_${standard}`))
    if (under.length > 0) return { holds: false, why: `It falls under ${under.join(' and ')}.` }
    return wasSent(issue, 'labels') && slugs.every(Boolean)
      ? {
          holds: true,
          why: `It ${labels.length === 0 ? 'has no labels, so it ' : ''}does not fall under ${compliance.join(' or ')}.`,
        }
      : { holds: 'unknown', why: 'The server did not say which standards it falls under.' }
  }
}

function byBaseline({ baseline, readings }: Evidence): Excuse {
  if (!baseline) return () => undefined
  const stillOpen = ({ issues }: AuditReading): Issue[] =>
    issues.filter((issue) => isOneOf(OPEN_STATUSES, issue.status))
  const known = stillOpen(baseline)
  const before = new Map(readings.flatMap((reading) => [...pairUp(known, stillOpen(reading))]))
  const where = `the baseline, ${auditName(baseline.audit)}`
  return (issue) => {
    const old = before.get(issue)
    if (!old) return { holds: false, why: `It was not open in ${where}.` }
    // Had the server ignored the filter, every issue would be listed in the baseline, and would excuse itself.
    if (!old.audit) return { holds: 'unknown', why: `The server did not say that it belongs to ${where}.` }
    if (!isOneOf(SEVERITIES, old.severity) || !isOneOf(SEVERITIES, issue.severity))
      return { holds: 'unknown', why: `Its severity cannot be compared with that in ${where}.` }
    return severityRank(issue.severity) < severityRank(old.severity)
      ? { holds: false, why: `Its severity has risen from ${old.severity} in ${where}.` }
      : { holds: true, why: `It was already open in ${where}.` }
  }
}

function byGrace({ grace }: Policy, { readings, history, baseline }: Evidence, now: number): Excuse {
  if (Object.keys(grace).length === 0) return () => undefined
  const all = [...readings, ...(history?.readings ?? []), ...(baseline ? [baseline] : [])]
  const foundAt = new Map(
    all.flatMap(({ audit, issues }) =>
      issues.map((issue) => [issue, timeOf(issue.createdAt) ?? timeOf(audit.createdAt)] as const),
    ),
  )
  const copiesOf = copiesAmong([...foundAt.keys()])
  const gap = history ? (history.doubt ?? all.find((reading) => reading.doubt)?.doubt) : 'Earlier audits were not read.'

  return (issue) => {
    const period = entryOf(grace, issue.severity)
    if (period === undefined) return undefined
    const times = copiesOf(issue).map((copy) => foundAt.get(copy) ?? null)
    const first = times.reduce<number>((least, time) => Math.min(least, time ?? Infinity), Infinity)
    const name = `${durationText(period)} grace period`
    if (first + period <= now)
      return { holds: false, why: `First seen on ${dayText(first)}, so its ${name} has ended.` }
    // A date in the future would stretch the period.
    if (gap || times.includes(null) || first > now + DAY)
      return { holds: 'unknown', why: `When its ${name} began is unknown. ${gap ?? 'A date is missing or wrong.'}` }
    return { holds: true, why: `First seen on ${dayText(first)}; its ${name} ends on ${dayText(first + period)}.` }
  }
}
