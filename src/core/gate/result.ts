// A judgement with all that its readers need: links, next steps, and the JSON that scripts rely on.
import type { Corrections } from '../../api/corrections'
import type { Project } from '../../api/resources/projects'
import { SEVERITIES } from '../../api/vocabulary'
import { auditWithId } from '../audits'
import type { Context } from '../context'
import { issuePath } from '../dashboard'
import { auditName, projectName } from '../names'
import { scansUnderWay } from '../standing'
import { shellQuote } from '../text'
import { withStanding, type Judgement, type Ruling } from './judge'
import type { GatePlan } from './policy'
import type { Subject } from './subject'
import { durationText, thresholdText } from './wording'

export interface LinkedRuling extends Ruling {
  url: string
  /** The command to run next. */
  next: string
}

export interface GateResult extends Judgement {
  /** Null in the result of a gate that stopped on an error. */
  project: Project | null
  /** One named audit was judged, in place of the project. */
  isOneAudit: boolean
  rulings: LinkedRuling[]
  /** The rules that were applied, in words. */
  rules: string[]
  /** The corrections to the wire that were in force. They can change what an issue's status means. */
  corrections: Corrections
  /** The command to run next, unless the gate passed. */
  next: string | null
}

export function resultOf(
  { api, settings, accountFlags }: Context,
  judgement: Judgement,
  about: Subject & { plan: GatePlan; file: string | undefined },
): GateResult {
  const { project } = about
  const { corrections } = api.client.options
  const astra = `astra ${accountFlags}`.trim()
  const rulings = judgement.rulings.map((ruling) => ({
    ...ruling,
    url: settings.dashboardUrl + issuePath(project.id, ruling.issue.id, ruling.audit.id),
    next: `${astra} issues view ${shellQuote(ruling.issue.id)}`,
  }))
  const next = judgement.verdict === 'pass' ? null : `${astra} ${nextStep(judgement, project)}`
  const reason = about.audit ? `${judgement.reason} Only ${auditWithId(about.audit)} was judged.` : judgement.reason
  const doubts = judgement.doubts.map((doubt) => (doubt === judgement.reason ? reason : doubt))
  return {
    ...judgement,
    reason,
    doubts,
    project,
    isOneAudit: about.audit !== undefined,
    rulings,
    rules: rulesOf(about, corrections),
    corrections,
    next,
  }
}

function nextStep({ rulings, audits }: Judgement, project: Project): string {
  const culprit = rulings.find(({ standing }) => standing === 'blocking' || standing === 'unsure')
  if (culprit) return `issues view ${shellQuote(culprit.issue.id)}`
  const [scan] = scansUnderWay(audits)
  return scan ? `audits watch ${shellQuote(scan.id)}` : `audits list --project ${shellQuote(project.id)}`
}

function rulesOf({ plan, baseline, file }: Parameters<typeof resultOf>[2], corrections: Corrections): string[] {
  const corrected = Object.entries(corrections).map(([key, value]) => `${key}=${value}`)
  const graces = Object.entries(plan.grace).map(([severity, period]) => `${severity} ${durationText(period)}`)
  return [
    `fail on ${thresholdText(plan.failOn)}`,
    plan.allowUnderReview && 'allow fixes under review',
    plan.allowUntypedScans && 'allow scans of unknown type',
    plan.compliance.length > 0 && `only ${plan.compliance.join(', ')}`,
    baseline && `baseline ${auditName(baseline.audit)}`,
    graces.length > 0 && `grace ${graces.join(', ')}`,
    plan.maxAuditAge !== undefined && `an audit within ${durationText(plan.maxAuditAge)}`,
    file && `settings read from ${file}`,
    corrected.length > 0 && `corrections ${corrected.join(', ')}`,
  ].filter((rule) => typeof rule === 'string')
}

/** For the reports of a gate that could not run, so that an earlier run's files do not speak for it. */
export function resultOfNoRun(cause: string): GateResult {
  const reason = `The gate reached no verdict. ${cause}`
  const nothing = {
    project: null,
    isOneAudit: false,
    audits: [],
    rulings: [],
    waivers: [],
    notes: [],
    rules: [],
    corrections: {},
    next: null,
  }
  return { ...nothing, verdict: 'inconclusive', reason, doubts: [reason] }
}

export function subjectName({ project }: GateResult): string {
  return project ? projectName(project) : 'the project'
}

/** What `--json` prints, and what the json report holds. */
export function gateJson(result: GateResult): Record<string, unknown> {
  const { verdict, reason, project, audits, rulings, waivers, doubts, notes, corrections } = result
  const [blocking, excused] = [withStanding(rulings, 'blocking'), withStanding(rulings, 'excused')]
  const bySeverity = (some: Ruling[]): Record<string, number> =>
    Object.fromEntries(SEVERITIES.map((name) => [name, some.filter(({ issue }) => issue.severity === name).length]))
  return {
    verdict,
    reason,
    project,
    audits,
    counts: {
      blocking: blocking.length,
      excused: excused.length,
      open: rulings.length,
      bySeverity: bySeverity(rulings),
    },
    blocking: blocking.map(({ issue }) => issue),
    excused: excused.map(({ issue, why, by }) => ({ issue, why, by })),
    open: rulings.map(({ issue, standing, why, url }) => ({ issue, standing, why, url })),
    waivers,
    doubts,
    notes,
    corrections,
  }
}
