// What the gate reads from the server, with every reason to think that something is missing from it.
import { collect } from '../../api/listing'
import type { Audit } from '../../api/resources/audits'
import type { Issue } from '../../api/resources/issues'
import type { Project } from '../../api/resources/projects'
import { mapInParallel } from '../../base/parallel'
import type { Context } from '../context'
import { auditName } from '../names'
import { plural } from '../text'

const AUDITS_AT_ONCE = 8

export interface AuditReading {
  audit: Audit
  issues: Issue[]
  /** Why issues may be missing, as a sentence. */
  doubt: string | null
}

export interface AuditList {
  audits: Audit[]
  /** Why audits may be missing, as a sentence. */
  doubt: string | null
}

export interface Evidence {
  /** The audits that are judged. */
  readings: AuditReading[]
  baseline?: AuditReading | undefined
  /** The project's other audits. They are read only when a grace period hangs on them. */
  history?: { readings: AuditReading[]; doubt: string | null } | undefined
  /** Slugs by id, for labels that came as bare links. */
  labelSlugs?: ReadonlyMap<string, string | null> | undefined
  /** Whatever else keeps the gate from knowing. */
  doubts: string[]
  /** What a reader should know about the choice of audits. */
  notes?: string[] | undefined
}

export async function listAudits(ctx: Context, project: Project): Promise<AuditList> {
  const { rows, problem } = await collect(ctx.api.audits.list({ project: project.id }))
  const current = project.currentAudit
  const lostCurrent =
    current && !rows.some((audit) => audit.id === current.id) ? `the current audit, ${current.id}, is not in it` : null
  const why = problem ?? lostCurrent
  return { audits: rows, doubt: why && `The list of audits is incomplete: ${why}.` }
}

/** All of an audit's issues. A status filter that failed silently on the server could hide the one that blocks. */
export async function readAudit(ctx: Context, audit: Audit): Promise<AuditReading> {
  const { rows: issues, problem } = await collect(ctx.api.issues.list({ audit: audit.id }))
  const doubt = problem
    ? `The issues of ${auditName(audit)} are incomplete: ${problem}.`
    : issues.length === 0 && audit.totalIssueCount
      ? `${auditName(audit)} counts ${plural(audit.totalIssueCount, 'issue')}, but the server listed none.`
      : null
  return { audit, issues, doubt }
}

export async function readAudits(ctx: Context, audits: readonly Audit[]): Promise<AuditReading[]> {
  return mapInParallel(audits, (audit) => readAudit(ctx, audit), AUDITS_AT_ONCE)
}
