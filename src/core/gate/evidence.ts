// What the gate reads from the server, with every reason to think that something is missing from it.
import { absenceIn, correctionOf } from '../../api/absent'
import { isRuledOut, NO_SUCH_FIELD } from '../../api/corrections'
import { collect } from '../../api/listing'
import type { Audit } from '../../api/resources/audits'
import type { Issue } from '../../api/resources/issues'
import type { Project } from '../../api/resources/projects'
import { hasCode } from '../../base/errors'
import { groupBy } from '../../base/json'
import { mapInParallel } from '../../base/parallel'
import { auditWithId, isFinished } from '../audits'
import type { Context } from '../context'
import { auditName } from '../names'
import { plural, shellQuote } from '../text'

const AUDITS_AT_ONCE = 8
/** With ids as long as UUIDs, this keeps the URL under 4 kB. */
const AUDITS_IN_A_REQUEST = 75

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
  /** The scans of unknown type that a later one seems to replace, newest first. */
  untyped?: AuditReading[] | undefined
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

/** The rows with these fields, from their items if need be. A field that the server lacks is a doubt, not a failure. */
async function supplied<T extends object>(
  ctx: Context,
  rows: T[],
  fields: (keyof T & string)[],
): Promise<{ rows: T[]; doubt: string | null }> {
  try {
    return { rows: await ctx.api.need(rows, ...fields), doubt: null }
  } catch (error) {
    if (!hasCode(error, 'unknown_field')) throw error
    return { rows, doubt: `${error.message} ${error.hint[0] ?? ''}` }
  }
}

export async function listAudits(ctx: Context, project: Project): Promise<AuditList> {
  const listed = await collect(ctx.api.audits.list({ project: project.id }))
  const { rows, doubt } = await supplied(ctx, listed.rows, ['progress', 'mode'])
  const current = project.currentAudit
  const lostCurrent =
    current && !rows.some((audit) => audit.id === current.id) ? `the current audit, ${current.id}, is not in it` : null
  const why = listed.problem ?? lostCurrent
  return { audits: rows, doubt: why ? `The list of audits is incomplete: ${why}.` : doubt }
}

/** Why an audit that seems to have finished may have been cancelled. */
export async function doubtsAboutCancelling(
  ctx: Context,
  all: readonly Audit[],
  judged: readonly Audit[],
): Promise<string[]> {
  const finished = judged.filter(isFinished)
  if (finished.length === 0) return []
  const { client } = ctx.api
  const absence = await absenceIn(client, all, ['cancelledAt'])
  const isUnknown = absence?.missing.length === 1 && !isRuledOut(client.options.corrections, 'audits.cancelledAt')
  if (absence && !absence.described && !isUnknown) await ctx.api.mention(all, 'cancelledAt')
  const saidOtherwise = finished.flatMap((audit) => {
    const [field] =
      Object.entries(audit).find(([name, value]) => name !== 'name' && /^cancell?ed$/i.test(String(value))) ?? []
    return field === undefined
      ? []
      : `${auditWithId(audit)} may have been cancelled: its ${field} says so. If that is its delivery status: ${correctionOf('audits', 'deliveryStatus').replace(/NAME$/, shellQuote(field))}`
  })
  return [
    ...(isUnknown
      ? [
          `The server has no cancelledAt for audits, so a cancelled one would seem finished. Give its name for that, or ${NO_SUCH_FIELD}: ${correctionOf('audits', 'cancelledAt', absence.unclaimed)}`,
        ]
      : []),
    ...saidOtherwise,
  ]
}

function readingOf(audit: Audit, issues: Issue[], problem: string | null): AuditReading {
  const doubt = problem
    ? `The issues of ${auditName(audit)} are incomplete: ${problem}.`
    : issues.length === 0 && audit.totalIssueCount
      ? `${auditName(audit)} counts ${plural(audit.totalIssueCount, 'issue')}, but the server listed none.`
      : null
  return { audit, issues, doubt }
}

/** All of an audit's issues. A status filter that failed silently on the server could hide the one that blocks. */
export async function readAudit(ctx: Context, audit: Audit): Promise<AuditReading> {
  const { rows, problem } = await collect(ctx.api.issues.list({ audit: audit.id }))
  const { rows: issues, doubt } = await supplied(ctx, rows, ['status', 'severity'])
  const reading = readingOf(audit, issues, problem)
  return { ...reading, doubt: reading.doubt ?? doubt }
}

export async function readAudits(ctx: Context, audits: readonly Audit[]): Promise<AuditReading[]> {
  return mapInParallel(audits, (audit) => readAudit(ctx, audit), AUDITS_AT_ONCE)
}

/** Like `readAudits`, with many audits to a request: a project may have thousands of old scans. */
export async function readManyAudits(ctx: Context, audits: readonly Audit[]): Promise<AuditReading[]> {
  const batches = Array.from({ length: Math.ceil(audits.length / AUDITS_IN_A_REQUEST) }, (_, at) =>
    audits.slice(at * AUDITS_IN_A_REQUEST, (at + 1) * AUDITS_IN_A_REQUEST),
  )
  const read = async (batch: Audit[]): Promise<AuditReading[]> => {
    const { rows, problem } = await collect(ctx.api.issues.list({ audit: batch.map(({ id }) => id) }))
    const { rows: issues } = await supplied(ctx, rows, ['status', 'severity'])
    // Issues that do not name their audit cannot be sorted out.
    if (issues.some((issue) => !issue.audit)) return readAudits(ctx, batch)
    const byAudit = groupBy(issues, (issue) => issue.audit?.id ?? '')
    return batch.map((audit) => readingOf(audit, byAudit.get(audit.id) ?? [], problem))
  }
  return (await mapInParallel(batches, read, AUDITS_AT_ONCE)).flat()
}
