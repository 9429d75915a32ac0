import { wordCorrectionOf } from '../../api/absent'
import type { Audit } from '../../api/resources/audits'
import type { Issue } from '../../api/resources/issues'
import { AUDIT_PROGRESS, ISSUE_STATUSES, SEVERITIES } from '../../api/vocabulary'
import { isOneOf } from '../../base/json'
import { auditWithId, isCancelled, isFinished } from '../audits'
import { ISSUE_ORDERS, mayBeOpen, severityRank } from '../issues'
import { isUntypedScan, startOf } from '../standing'
import { plural } from '../text'
import type { AuditReading, Evidence } from './evidence'
import { excusesFor, isNamedBy, type Answer, type ExcuseKind } from './excuses'
import { pairUp } from './match'
import { hasExpired, type Policy, type Waiver } from './policy'
import { dayText, durationText, thresholdText } from './wording'

export type Verdict = 'pass' | 'fail' | 'inconclusive'

/** In the order in which they are shown. An `unsure` issue might block. */
export const STANDINGS = ['blocking', 'unsure', 'excused', 'below_threshold'] as const
export type Standing = (typeof STANDINGS)[number]

/** What the gate made of one issue that is open, or might be. */
export interface Ruling {
  issue: Issue
  audit: Audit
  standing: Standing
  /** The excuse that held, or that could not be checked. */
  by: ExcuseKind | null
  why: string
}

export interface WaiverUse extends Waiver {
  state: 'used' | 'unused' | 'expired'
  /** Issue ids. */
  excused: string[]
}

export interface Judgement {
  verdict: Verdict
  reason: string
  audits: Audit[]
  rulings: Ruling[]
  waivers: WaiverUse[]
  /** Everything that kept the gate from knowing. */
  doubts: string[]
  /** What a reader should know, though it changes no verdict. */
  notes: string[]
}

/** The verdict on what was read. It is `pass` only when nothing blocks and nothing is in doubt. */
export function judge(evidence: Evidence, policy: Policy, now: number): Judgement {
  const audits = evidence.readings.map((reading) => reading.audit)
  const rulings = ruleOnAll(evidence, policy, now)
  const waivers = policy.waivers.map((waiver) => useOf(waiver, rulings, now))
  const doubts = [
    ...evidence.doubts,
    ...doubtsAboutAudits(audits, policy, now),
    ...[...evidence.readings, ...(evidence.untyped ?? []), evidence.baseline].flatMap(
      (reading) => reading?.doubt ?? [],
    ),
    ...withStanding(rulings, 'unsure').map(({ issue, why }) => `Issue ${issue.id} might block. ${why}`),
  ]
  const notes = [
    ...(evidence.notes ?? []),
    ...evidence.readings.flatMap((reading) => notesOn(reading, evidence.baseline?.audit)),
    ...waivers.flatMap(noteOnWaiver),
    ...notesOnWords(withStanding(rulings, 'unsure'), audits),
  ]
  const common = { audits, rulings, waivers, doubts: [...new Set(doubts)], notes }

  const level = thresholdText(policy.failOn)
  const [blocking, excused] = [withStanding(rulings, 'blocking').length, withStanding(rulings, 'excused').length]
  const aside = excused > 0 ? `, apart from ${excused} excused` : ''
  if (blocking > 0) {
    const reason = `${plural(blocking, 'open issue is', 'open issues are')} ${level}${aside}.`
    return { ...common, verdict: 'fail', reason }
  }
  if (doubts[0]) return { ...common, verdict: 'inconclusive', reason: doubts[0] }
  return { ...common, verdict: 'pass', reason: `No open issue is ${level}${aside}.` }
}

export function withStanding<T extends Ruling>(rulings: readonly T[], standing: Standing): T[] {
  return rulings.filter((ruling) => ruling.standing === standing)
}

function ruleOnAll(evidence: Evidence, policy: Policy, now: number): Ruling[] {
  const askExcuses = excusesFor(evidence, policy, now)
  const rulings = evidence.readings
    .flatMap(({ audit, issues }) =>
      issues.filter(mayBeOpen).map((issue) => ({ issue, audit, ...ruleOn(issue, policy, () => askExcuses(issue)) })),
    )
    .concat(
      leftBehind(evidence).flatMap(({ issue, audit }) => {
        const ruling = ruleOn(issue, policy, () => askExcuses(issue))
        if (ruling.standing === 'below_threshold') return []
        return {
          issue,
          audit,
          ...(ruling.standing === 'blocking'
            ? { standing: 'unsure' as const, by: null, why: leftBehindText(audit) }
            : ruling),
        }
      }),
    )
    .sort(
      (a, b) =>
        STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing) || ISSUE_ORDERS.severity(a.issue, b.issue),
    )
  // An issue can be listed under two audits. It counts once, by its strictest ruling.
  const seen = new Set<string>()
  return rulings.filter(({ issue }) => !seen.has(issue.id) && seen.add(issue.id))
}

/** Among scans of unknown type, an issue's newest copy decides. These are open there, and no later scan lists them. */
function leftBehind({ readings, untyped = [] }: Evidence): { issue: Issue; audit: Audit }[] {
  const newest = readings.filter(({ audit }) => isUntypedScan(audit)).flatMap(({ issues }) => issues)
  return untyped.flatMap(({ audit, issues }) => {
    const listedLater = pairUp(newest, issues)
    const last = issues.filter((issue) => !listedLater.has(issue))
    for (const issue of last) newest.push(issue)
    return last.filter(mayBeOpen).map((issue) => ({ issue, audit }))
  })
}

function leftBehindText(audit: Audit): string {
  return [
    `It is open in ${auditWithId(audit)}. Later scans do not list it, but the server gives no scan type, so they may not have looked.`,
    'Close it, waive it, pass --allow-untyped-scans, or correct the field: astra config set fields.audits.automatedScanType NAME',
  ].join(' ')
}

function ruleOn(issue: Issue, { failOn }: Policy, askExcuses: () => Answer[]): Pick<Ruling, 'standing' | 'by' | 'why'> {
  const { status, severity } = issue
  if (isOneOf(SEVERITIES, severity) && severityRank(severity) > severityRank(failOn))
    return {
      standing: 'below_threshold',
      by: null,
      why: `It is ${severity}, and the gate fails on ${thresholdText(failOn)}.`,
    }

  const answers = askExcuses()
  const excuse = answers.find((answer) => answer.holds === true)
  if (excuse) return { standing: 'excused', by: excuse.by, why: excuse.why }
  const unreadable = unknownWord('status', ISSUE_STATUSES, status) ?? unknownWord('severity', SEVERITIES, severity)
  if (unreadable) return { standing: 'unsure', by: null, why: unreadable }
  const unchecked = answers.find((answer) => answer.holds === 'unknown')
  if (unchecked) return { standing: 'unsure', by: unchecked.by, why: unchecked.why }

  const state = status === 'help_wanted' ? 'waiting for help' : status?.replace('_', ' ')
  const cause = `It is ${severity} and ${state}, and the gate fails on ${thresholdText(failOn)}.`
  return { standing: 'blocking', by: null, why: [cause, ...answers.map((answer) => answer.why)].join(' ') }
}

function unknownWord(field: string, known: readonly string[], value: string | null): string | undefined {
  if (value === null) return `It has no ${field}.`
  return known.includes(value) ? undefined : `Its ${field} "${value}" is unknown.`
}

function doubtsAboutAudits(audits: Audit[], { maxAuditAge }: Policy, now: number): string[] {
  // A crawl maps the site, and tests nothing.
  const finished = audits.filter((audit) => isFinished(audit) && audit.mode !== 'web_crawl')
  if (finished.length === 0)
    return [audits.length === 0 ? 'The project has no audit yet.' : 'No judged audit has finished.']
  if (maxAuditAge === undefined) return []
  const newest = Math.max(...finished.map((audit) => startOf(audit, now) ?? -Infinity))
  if (newest === -Infinity) return ['No finished audit has a credible date, so its age is unknown.']
  return now - newest > maxAuditAge
    ? [`The newest finished audit, of ${dayText(newest)}, is more than ${durationText(maxAuditAge)} old.`]
    : []
}

function useOf(waiver: Waiver, rulings: Ruling[], now: number): WaiverUse {
  if (hasExpired(waiver, now)) return { ...waiver, state: 'expired', excused: [] }
  const excused = rulings.filter(({ by, issue }) => by === 'waiver' && isNamedBy(waiver, issue))
  return { ...waiver, state: excused.length > 0 ? 'used' : 'unused', excused: excused.map(({ issue }) => issue.id) }
}

function notesOn({ audit, issues, doubt }: AuditReading, baseline: Audit | undefined): string[] {
  const [name, counted] = [auditWithId(audit), audit.totalIssueCount ?? 0]
  return [
    !isFinished(audit) &&
      `${name} ${isCancelled(audit) ? 'was cancelled' : 'has not finished'}; only what it has found so far is counted.`,
    // No doubt, since the count may take in drafts that this account cannot see.
    !doubt &&
      issues.length < counted &&
      `${name} counts ${plural(counted, 'issue')}, but the server listed ${issues.length}.`,
    audit.id === baseline?.id &&
      audit.mode !== 'automated' &&
      `${name} is the baseline too, so an issue that is added to it later is excused as well.`,
  ].filter((note) => typeof note === 'string')
}

/** The corrections for the words that kept the gate from knowing. */
function notesOnWords(unsure: readonly Ruling[], audits: readonly Audit[]): string[] {
  const words = [
    ...unsure.flatMap(({ issue }) => [
      ['issues', 'status', issue.status, ISSUE_STATUSES] as const,
      ['issues', 'severity', issue.severity, SEVERITIES] as const,
    ]),
    ...audits.map((audit) => ['audits', 'progress', audit.progress, AUDIT_PROGRESS] as const),
  ]
  const notes = words.flatMap(([resource, field, word, known]) =>
    word === null || isOneOf<string>(known, word)
      ? []
      : `To say what the ${field} "${String(word)}" means: ${wordCorrectionOf(resource, field, 'WORD', word)}`,
  )
  return [...new Set(notes)]
}

function noteOnWaiver({ issue, state, until }: WaiverUse): string[] {
  if (state === 'expired') return [`The waiver for ${issue} expired after ${until}, and excuses nothing.`]
  return state === 'unused' ? [`The waiver for ${issue} is unused: it names no issue that would block.`] : []
}
