// Starting, following and cancelling an audit.
import { readBackHints } from '../api/absent'
import { isRuledOut, NO_SUCH_FIELD } from '../api/corrections'
import { collectAll } from '../api/listing'
import type { Audit, AuditKind } from '../api/resources/audits'
import type { Project } from '../api/resources/projects'
import { AstraError, invalid } from '../base/errors'
import { auditWithId, hasEnded, isCancelled, isFinished } from './audits'
import { createAndConfirm, notConfirmed, writeAndConfirm } from './confirm-write'
import type { Context } from './context'
import { auditName, projectName } from './names'
import { pollUntil, type OnProgress } from './poll'
import { scansUnderWay, withCancellations } from './standing'
import { plural, shellQuote } from './text'

export async function auditsOf(ctx: Context, project: Project): Promise<Audit[]> {
  const listed = await collectAll(ctx.api.audits.list({ project: project.id }), 'audits')
  return withCancellations(ctx, listed, scansUnderWay)
}

/** "Nightly scan (audit 17): scanning, 3 issues". */
export function progressText(audit: Audit): string {
  const stage = isCancelled(audit) ? 'cancelled' : audit.progress === 'automated' ? 'scanning' : audit.progress
  const found = audit.totalIssueCount === null ? '' : `, ${plural(audit.totalIssueCount, 'issue')}`
  return `${auditWithId(audit)}: ${stage ?? 'progress unknown'}${found}`
}

export const COSTS_PLAN = 'It may count against your plan.'

/** "an automated full scan of Storefront". */
export function scanText(project: Project, { mode, automatedScanType }: AuditKind): string {
  const kind = mode === 'manual' ? 'manual pentest' : `${mode} ${automatedScanType ? `${automatedScanType} ` : ''}scan`
  return `${mode === 'automated' ? 'an' : 'a'} ${kind} of ${projectName(project)}`
}

export function refuseIfInactive(project: Project): void {
  const [name, id] = [projectName(project), shellQuote(project.id)]
  if (project.state === 'paused') throw invalid(`${name} is paused.`, `Resume it first: astra projects resume ${id}`)
  if (project.state === 'pending_setup')
    throw invalid(`${name} has not been set up yet.`, `Do that first: astra projects setup ${id}`)
}

export function refuseIfScanning(project: Project, audits: readonly Audit[]): void {
  const [running] = scansUnderWay(audits)
  if (!running) return
  const id = shellQuote(running.id)
  throw invalid(`${projectName(project)} already has a scan running: ${auditName(running)}.`, [
    `Wait for it with: astra audits watch ${id}`,
    `Or stop it with: astra audits cancel ${id}`,
  ])
}

/** `before` is the project's audits, by which a new one is known when the server's answer gets lost. */
export async function startAudit(
  ctx: Context,
  project: Project,
  kind: AuditKind,
  before: readonly Audit[],
): Promise<Audit> {
  refuseIfInactive(project)
  const isOurs = (audit: Audit): boolean =>
    !before.some(({ id }) => id === audit.id) &&
    (audit.mode ?? kind.mode) === kind.mode &&
    (!kind.automatedScanType || (audit.automatedScanType ?? kind.automatedScanType) === kind.automatedScanType)
  const hasTypes = !isRuledOut(ctx.api.client.options.corrections, 'audits.automatedScanType')
  const started = await createAndConfirm({
    create: () => ctx.api.audits.create(project, hasTypes ? kind : { mode: kind.mode }),
    list: () => auditsOf(ctx, project),
    isIt: isOurs,
    missing: `${projectName(project)} has no new audit of that kind`,
  })
  if (!kind.automatedScanType || started.automatedScanType !== null) return started
  if (!hasTypes) {
    ctx.api.client.notify(`The server has no scan types, so this may not be a ${kind.automatedScanType} scan.`)
    return started
  }
  const item = await ctx.api.audits.view(started.id).catch(() => started)
  if (item.automatedScanType === kind.automatedScanType) return item
  throw notConfirmed(
    `Audit ${started.id} has started, but the server does not show that it is a ${kind.automatedScanType} scan.`,
    [
      ...readBackHints(item, kind),
      `If it has no scan types: astra config set fields.audits.automatedScanType ${NO_SUCH_FIELD}`,
    ],
  )
}

/** Gives the audit once it has ended, or as it stands at the deadline. */
export function watchAudit(ctx: Context, audit: Audit, deadline: number, onProgress: OnProgress): Promise<Audit> {
  const isDone = (seen: Audit): boolean => {
    if (!hasEnded(seen)) onProgress(progressText(seen))
    return hasEnded(seen)
  }
  return pollUntil(ctx, { first: audit, look: () => ctx.api.audits.view(audit.id), isDone, deadline, onProgress })
}

/** Why a wait for this audit came to nothing, if it did. */
export function unfinishedError(audit: Audit): AstraError | undefined {
  if (isFinished(audit)) return undefined
  return isCancelled(audit)
    ? new AstraError('incomplete', `${auditWithId(audit)} was cancelled before it finished.`, {
        hint: 'Start another with: astra audits start',
      })
    : new AstraError('incomplete', `${auditWithId(audit)} did not finish in time.`, {
        hint: `It is still running. Go on waiting with: astra audits watch ${shellQuote(audit.id)}`,
      })
}

export function refuseIfFinished(audit: Audit): void {
  if (isFinished(audit))
    throw invalid(
      `${auditName(audit)} has finished, so it cannot be cancelled.`,
      'astra audits list shows which are running.',
    )
}

export function cancelAudit(ctx: Context, audit: Audit): Promise<Audit> {
  return writeAndConfirm({
    write: () => ctx.api.auditWork.setDelivery(audit.id, 'cancelled'),
    read: () => ctx.api.audits.view(audit.id),
    shows: isCancelled,
    wanted: { deliveryStatus: 'cancelled' },
    describe: () => `${auditName(audit)} is not cancelled`,
  })
}
