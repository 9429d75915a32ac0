// The results of `status`: items that need attention, and diagnostics for the parts that could not be checked.
import type { MalwareFinding } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import type { Audit } from '../../api/pentest/audits'
import type { Issue } from '../../api/pentest/issues'
import type { Project } from '../../api/pentest/projects'
import type { Severity } from '../../api/vocabulary'
import { joinMessages, type Message, type NextStep } from '../../base/advice'
import type { Diagnostic } from '../../base/diagnostic'
import { AstraError, hasCode } from '../../base/errors'
import { compareNaturally } from '../../base/text'
import { parseTimestamp } from '../../base/time'
import { bySeverity } from '../pentest/issues'

/** Items of the same severity are sorted in this order. */
export const ITEM_KINDS = [
  'under_attack',
  'malware_found',
  'issue',
  'protection_off',
  'plugin_disconnected',
  'plugin_not_set_up',
  'audit_overdue',
  'assigned_issue',
  'help_requested',
  'retest_waiting',
  'protection_monitoring',
  'plugin_not_synced',
  'push_missed',
  'plugin_outdated',
  'certificate_ending',
  'audit_unassigned',
  'never_scanned',
  'scan_outdated',
  'trial_ending',
] as const
export type ItemKind = (typeof ITEM_KINDS)[number]

export type StatusSiteRef = Pick<Site, 'id' | 'domain' | 'name'>
export type StatusProjectRef = Pick<Project, 'id' | 'name'>

/** The site or project that a result is about. Both are null for a result about the whole account. */
export interface StatusTarget {
  site: StatusSiteRef | null
  project: StatusProjectRef | null
}

/** The last 15 minutes of a site that is under attack. */
export interface AttackSummary {
  count: number
  /** True if not every attack could be read. All counts are then lower bounds. */
  isLowerBound: boolean
  /** The site's usual number of attacks a day, or null if unknown. */
  usualPerDay: number | null
  /** The address with the most attacks. `lastStatus` is what the firewall did with its newest attack. */
  topSource: { ipAddress: string; country: string | null; count: number; lastStatus: string | null } | null
  stopped: number
  blocked: number
  monitored: number
  /** The time of the oldest attack that was counted. */
  firstAt: string | null
}

export interface Item extends StatusTarget {
  kind: ItemKind
  severity: Severity
  summary: string
  command: NextStep
  /** When the problem began, if known. */
  since?: string | null
  /** Set on an `under_attack` item. */
  attack?: AttackSummary
  /** The records behind the item, which the interface passes to actions. */
  records?: { issue?: Issue; audit?: Audit; site?: Site; findings?: MalwareFinding[] }
}

/** A part of the status that could not be checked, so there may be more items than are listed. */
export interface StatusDiagnostic extends Diagnostic, StatusTarget {
  level: 'inconclusive'
}

export interface StatusItems {
  items: Item[]
  diagnostics: StatusDiagnostic[]
}

/** Collects the results for one site, project or account. A failed read becomes a diagnostic, and other reads continue. */
export class Collector implements StatusItems {
  readonly items: Item[] = []
  readonly diagnostics: StatusDiagnostic[] = []
  readonly subject: StatusTarget

  constructor({ site = null, project = null }: Partial<StatusTarget> = {}) {
    this.subject = {
      site: site && { id: site.id, domain: site.domain, name: site.name },
      project: project && { id: project.id, name: project.name },
    }
  }

  add(item: Omit<Item, keyof StatusTarget> & Partial<StatusTarget>): void {
    this.items.push({ ...this.subject, ...item })
  }

  addInconclusive(message: Message): void {
    this.diagnostics.push({ ...this.subject, level: 'inconclusive', message })
  }

  /** Records a failed read. `what` starts the sentence, as in "The malware scans". */
  addFailure(what: string, error: unknown): undefined {
    if (!isPartialFailure(error)) throw error
    // The hints of these two errors suggest a correction. Other hints only say to try again.
    const hint = hasCode(error, 'no_route', 'unknown_field') ? error.hint.slice(0, 1) : []
    this.addInconclusive(joinMessages([`${what} could not be read. ${error.message}`, ...hint]))
  }

  /** Resolves to the value that was read. If the read fails, records a diagnostic and resolves to undefined. */
  attempt<T>(what: string, reading: Promise<T>): Promise<T | undefined> {
    return reading.catch((error: unknown) => this.addFailure(what, error))
  }
}

/** Whether the other parts of the status can still be read after this error. */
export function isPartialFailure(error: unknown): error is AstraError {
  const fatalCodes = ['interrupted', 'not_signed_in', 'sign_in_failed', 'code_required', 'keychain', 'bug']
  return error instanceof AstraError && !fatalCodes.includes(error.code)
}

/** Sorts items by severity, then by kind, then oldest first, then by id. */
export function worstFirst(a: Item, b: Item): number {
  const since = (item: Item): number => parseTimestamp(item.since) ?? Number.MAX_SAFE_INTEGER
  return (
    bySeverity(a, b) ||
    ITEM_KINDS.indexOf(a.kind) - ITEM_KINDS.indexOf(b.kind) ||
    since(a) - since(b) ||
    compareNaturally(a.command.args.join(), b.command.args.join())
  )
}

/** `untested` means that the project has no finished audit. */
export type Health = 'attention' | 'unknown' | 'untested' | 'ok'

export function classifyHealth({ items, diagnostics }: StatusItems, isTested: boolean = true): Health {
  return items.length > 0 ? 'attention' : diagnostics.length > 0 ? 'unknown' : isTested ? 'ok' : 'untested'
}
