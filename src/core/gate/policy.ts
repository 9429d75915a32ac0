// What a gate can be asked for, by flag or in `.astra.yml`. Help loads this file, so it stays light.
import { SEVERITIES, type ScanType, type Severity, type Standard } from '../../api/vocabulary'
import { invalid } from '../../base/errors'
import { DAY, MINUTE, parseDuration } from '../time'
import { parseChoice } from '../validate'

export const REPORT_KINDS = ['sarif', 'junit', 'markdown', 'json'] as const
export type ReportKind = (typeof REPORT_KINDS)[number]

export interface ReportRequest {
  kind: ReportKind
  file: string
}

/** How old an issue of each severity may get, in milliseconds. */
export type Grace = Partial<Record<Severity, number>>

export interface Waiver {
  /** An id, a slug or an alertReference. */
  issue: string
  reason: string
  /** The last day on which it holds, in UTC. */
  until: string
}

/** Decides which open issues block. */
export interface Policy {
  failOn: Severity
  allowUnderReview: boolean
  /** A scan of unknown type replaces every earlier one. */
  allowUntypedScans: boolean
  /** When there are any, only issues under one of these standards count. */
  compliance: readonly Standard[]
  grace: Grace
  maxAuditAge: number | undefined
  waivers: readonly Waiver[]
}

/** The policy, and what to read and wait for before applying it. */
export interface GatePlan extends Policy {
  project: string | undefined
  audit: string | undefined
  baseline: string | undefined
  scan: ScanType | undefined
  wait: number | undefined
}

export type GateOptions = { [K in keyof GatePlan]?: GatePlan[K] | undefined }

const WAIT_FOR_SCAN = 20 * MINUTE

/** Each flag replaces its key in the file whole, so that the file cannot loosen what a pipeline asks for. */
export function planGate(flags: GateOptions, file: GateOptions = {}): GatePlan {
  const { audit, scan } = flags.audit === undefined && flags.scan === undefined ? file : flags
  if (audit !== undefined && scan !== undefined) {
    throw invalid('The gate cannot both start a scan and judge one named audit.', 'Leave out --scan or --audit.')
  }
  return {
    project: flags.project,
    audit,
    scan,
    wait: flags.wait ?? file.wait ?? (scan && WAIT_FOR_SCAN),
    baseline: flags.baseline ?? file.baseline,
    failOn: flags.failOn ?? file.failOn ?? 'critical',
    allowUnderReview: flags.allowUnderReview ?? file.allowUnderReview ?? false,
    allowUntypedScans: flags.allowUntypedScans ?? file.allowUntypedScans ?? false,
    compliance: flags.compliance ?? file.compliance ?? [],
    grace: flags.grace ?? file.grace ?? {},
    maxAuditAge: flags.maxAuditAge ?? file.maxAuditAge,
    waivers: file.waivers ?? [],
  }
}

export function hasExpired(waiver: Waiver, now: number): boolean {
  return !(now < Date.parse(waiver.until) + DAY)
}

function splitPair(text: string, what: string, example: string): [string, string] {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text.trim()) ?? []
  if (key && value) return [key, value]
  throw invalid(`${what} cannot be "${text}".`, `Write it as ${example}.`)
}

/** `high=30d` and its like. */
export function parseGrace(pairs: readonly string[], what: string): Grace {
  const grace: Grace = {}
  for (const pair of pairs) {
    const [name, duration] = splitPair(pair, what, 'SEVERITY=DURATION, such as high=30d')
    const severity = parseChoice(name, SEVERITIES, `The severity in ${what}`)
    if (severity in grace) throw invalid(`${what} names ${severity} twice.`, 'Give each severity one duration.')
    grace[severity] = parseDuration(duration, `The duration in ${what}`)
  }
  return grace
}

/** `sarif=astra.sarif` and its like. */
export function parseReport(pair: string, what: string): ReportRequest {
  const [kind, file] = splitPair(pair, what, 'KIND=FILE, such as sarif=astra.sarif')
  if (file === '-') throw invalid(`${what} needs a file, not "-".`, 'For JSON on stdout, use --json.')
  return { kind: parseChoice(kind, REPORT_KINDS, `The kind in ${what}`), file }
}
