import type { Audit } from '../../api/resources/audits'
import { hasEnded, isFinished } from '../audits'
import { newestFirst, timeOf } from '../time'

/** Audits of one kind test the same things, so a later one stands in for an earlier. An unknown mode has no kind. */
export function kindOf(audit: Audit): string | undefined {
  return audit.mode === null ? undefined : JSON.stringify([audit.project?.id, audit.mode, audit.automatedScanType])
}

/**
 * The audits that speak for a project: all but those that a later finished audit of the same kind replaces. A clean
 * lightning scan therefore hides nothing that a pentest or a full scan found.
 */
export function chooseAudits(audits: readonly Audit[]): Audit[] {
  const newestFinished = new Map<string, number>()
  for (const audit of audits.filter(isFinished)) {
    const [kind, time] = [kindOf(audit), timeOf(audit.createdAt)]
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
