import type { Audit } from '../api/resources/audits'
import { FINISHED_PROGRESS, RUNNING_PROGRESS } from '../api/vocabulary'
import { isOneOf } from '../base/json'

export function isCancelled(audit: Audit): boolean {
  return Boolean(audit.cancelledAt) || audit.deliveryStatus === 'cancelled'
}

export function isFinished(audit: Audit): boolean {
  return isOneOf(FINISHED_PROGRESS, audit.progress) && !isCancelled(audit)
}

export function isRunning(audit: Audit): boolean {
  return isOneOf(RUNNING_PROGRESS, audit.progress) && !isCancelled(audit)
}

/** Nothing more will come of it. An audit in review is neither running nor ended. */
export function hasEnded(audit: Audit): boolean {
  return isFinished(audit) || isCancelled(audit)
}

/** For text that speaks of several audits: every nightly scan has the same name. */
export function auditWithId({ id, name }: Audit): string {
  return name ? `${name} (audit ${id})` : `Audit ${id}`
}

export function needsAuditor(audit: Audit): boolean {
  return audit.mode !== 'automated' && audit.auditors.length === 0 && !isCancelled(audit)
}
