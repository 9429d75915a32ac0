import type { Audit } from '../api/resources/audits'
import { orMissing } from '../base/errors'
import { mapInParallel } from '../base/parallel'
import { auditWithId, hasEnded, isFinished } from './audits'
import type { Context } from './context'
import { DAY, newestFirst, timeOf } from './time'

/** Audits of one kind test the same things, so a later one stands in for an earlier. An unknown mode has no kind. */
export function kindOf(audit: Audit): string | undefined {
  return audit.mode === null ? undefined : JSON.stringify([audit.project?.id, audit.mode, audit.automatedScanType])
}

/** A date in the future is a wrong one. It would hide every audit that is really newer. */
export function startOf(audit: Audit, now: number): number | null {
  const time = timeOf(audit.createdAt)
  return time !== null && time > now + DAY ? null : time
}

/**
 * The audits that speak for a project: all but those that a later finished audit of the same kind replaces. A clean
 * lightning scan therefore hides nothing that a pentest or a full scan found.
 */
export function chooseAudits(audits: readonly Audit[], now: number = Date.now()): Audit[] {
  const newestFinished = new Map<string, number>()
  for (const audit of audits.filter(isFinished)) {
    const [kind, time] = [kindOf(audit), startOf(audit, now)]
    if (kind && time !== null) newestFinished.set(kind, Math.max(time, newestFinished.get(kind) ?? time))
  }
  const isReplaced = (audit: Audit): boolean => {
    const [kind, time] = [kindOf(audit), timeOf(audit.createdAt)]
    return kind !== undefined && time !== null && time < (newestFinished.get(kind) ?? time)
  }
  return audits.filter((audit) => !isReplaced(audit)).sort(newestFirst)
}

/** The automated scans that there is a point in waiting for: not finished, not cancelled and not replaced. */
export function scansUnderWay(audits: readonly Audit[]): Audit[] {
  return chooseAudits(audits).filter((audit) => audit.mode === 'automated' && !hasEnded(audit))
}

/** Replacements that a reader would not expect. */
export function notesOnReplaced(audits: readonly Audit[], judged: readonly Audit[]): string[] {
  const replaced = audits.filter((audit) => !judged.some(({ id }) => id === audit.id))
  const atWork = replaced.filter((audit) => audit.mode !== 'automated' && !hasEnded(audit))
  return [
    ...atWork.map(
      (audit) => `${auditWithId(audit)} has not finished, but a later audit of its kind has, so it is not judged.`,
    ),
  ]
}

/** Whether it is a scan whose type the server does not give, so that a quick one may have replaced a full one. */
export function isUntypedScan(audit: Audit): boolean {
  return audit.mode === 'automated' && audit.automatedScanType === null
}

/**
 * The audits with what only their items may say: that one was cancelled, and the type of a scan. Where no row has such
 * a field, the items of those that `matter` are read, until that choice stays the same.
 */
export async function withCancellations(
  ctx: Context,
  listed: readonly Audit[],
  matter: (audits: readonly Audit[]) => Audit[],
): Promise<Audit[]> {
  const isListed = (field: 'cancelledAt' | 'automatedScanType'): boolean =>
    listed.some((audit) => audit[field] !== null)
  const read = new Set<string>()
  let audits = [...listed]
  for (;;) {
    const typesAreOnItems = !isListed('automatedScanType') && audits.some((audit) => audit.automatedScanType !== null)
    const due = (typesAreOnItems ? audits.filter(isUntypedScan) : []).concat(
      matter(audits).filter(
        (audit) => !isListed('cancelledAt') || (isUntypedScan(audit) && !isListed('automatedScanType')),
      ),
    )
    const ids = [...new Set(due.map(({ id }) => id))].filter((id) => !read.has(id))
    if (ids.length === 0) return audits
    for (const id of ids) read.add(id)
    const items = new Map(
      await mapInParallel(ids, async (id) => [id, await orMissing(ctx.api.audits.view(id))] as const),
    )
    audits = audits.map((audit) => {
      const item = items.get(audit.id)
      // The progress stays as it was listed, since an audit's issues may have been read before it finished.
      return item ? { ...item, ...sentFields(audit) } : audit
    })
  }
}

function sentFields(audit: Audit): Partial<Audit> {
  return {
    ...Object.fromEntries(Object.entries(audit).filter(([, value]) => value !== null)),
    progress: audit.progress,
  }
}
