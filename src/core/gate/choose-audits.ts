import type { Audit } from '../../api/resources/audits'
import { auditWithId, hasEnded, isFinished } from '../audits'
import { DAY, newestFirst, timeOf } from '../time'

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
    ...(replaced.some((audit) => audit.mode === 'automated' && audit.automatedScanType === null)
      ? ['The server does not give the type of some scans, so a quick one may have replaced a full one.']
      : []),
  ]
}
