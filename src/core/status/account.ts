// The parts of the status that are read once for the whole account: assignments, certificates, audits and trials.
import type { User } from '../../api/account/users'
import { collectAll } from '../../api/listing'
import type { Certificate } from '../../api/pentest/certificates'
import type { Issue } from '../../api/pentest/issues'
import type { Project } from '../../api/pentest/projects'
import { createMissingFieldError, supply } from '../../api/records/absent'
import { sourceOf } from '../../api/records/source'
import { isRuledOut } from '../../api/wire/corrections'
import { astra } from '../../base/advice'
import { unlessCode } from '../../base/errors'
import { plural } from '../../base/text'
import { DAY, parseTimestamp } from '../../base/time'
import { countTrialDaysLeft } from '../account/billing'
import { isAnalyst } from '../account/roles'
import type { Context } from '../context'
import { auditWithId, needsAuditor } from '../pentest/audits'
import { hasDeadline } from '../pentest/deadlines'
import { listUnfinishedAudits } from '../pentest/queue'
import { Collector, type StatusItems, type StatusProjectRef } from './items'

const TRIAL_NOTICE_DAYS = 7

export interface AccountReading extends StatusItems {
  /** The issues that are assigned to the user, by id. */
  assigned: ReadonlyMap<string, Issue>
  /** An analyst also sees the issues that wait for a retest or for help. */
  isAnalyst?: boolean
  certificates: readonly Certificate[]
}

/** `projects` is undefined for an account without pentests. */
export async function readAccount(ctx: Context, projects: readonly Project[] | undefined): Promise<AccountReading> {
  const found = new Collector()
  const me = projects && (await found.attempt('Who is signed in', ctx.api.users.me()))
  const hasProjects = Boolean(projects?.length)
  const [assigned, certificates = []] = await Promise.all([
    me && hasProjects ? found.attempt('The issues assigned to you', readAssignedIssues(ctx, me)) : [],
    hasProjects ? found.attempt('The certificates', readCertificates(ctx)) : [],
    me && isAnalyst(me) && found.attempt("The analysts' audits", checkAudits(ctx, found)),
    found.attempt('The subscriptions', checkTrials(ctx, projects ?? [], found)),
  ])
  return {
    items: found.items,
    diagnostics: found.diagnostics,
    isAnalyst: me !== undefined && isAnalyst(me),
    assigned: new Map(assigned?.map((issue) => [issue.id, issue])),
    certificates,
  }
}

export function formatDaysLeft(days: number): string {
  return days < 1 ? 'today' : `in ${plural(days, 'day')}`
}

function toProjectRef(project: StatusProjectRef | null | undefined): StatusProjectRef | null {
  return project ? { id: project.id, name: project.name } : null
}

/** Fills in an optional date on each row. Throws if the date is missing and the server may use another name for it. */
async function fillInDate<T extends object>(ctx: Context, rows: T[], field: keyof T & string): Promise<T[]> {
  const { client } = ctx.api
  if (isRuledOut(client.options.corrections, `${sourceOf(rows[0])?.resource}.${field}`)) return rows
  const { rows: dated, absence } = await supply(client, rows, [field])
  if (absence && !absence.described && absence.unclaimed.length > 0)
    throw createMissingFieldError({ ...absence, missing: [field] })
  return dated
}

function readAssignedIssues(ctx: Context, user: User): Promise<Issue[]> {
  return collectAll(ctx.api.issues.list({ assignedTo: user.id }), 'issues')
}

async function readCertificates(ctx: Context): Promise<Certificate[]> {
  const listed = await collectAll(ctx.api.certificates.list(), 'certificates')
  return fillInDate(ctx, await ctx.api.ensureRowFields(listed, 'audit'), 'expiresAt')
}

async function checkAudits(ctx: Context, found: Collector): Promise<void> {
  const audits = await listUnfinishedAudits(ctx)
  for (const audit of audits.filter(needsAuditor))
    found.add({
      kind: 'audit_unassigned',
      severity: 'medium',
      summary: `${auditWithId(audit)} has no auditor.`,
      command: astra('auditors assign', { audit: audit.id, to: 'me' }),
      project: toProjectRef(audit.project),
      since: audit.createdAt,
      records: { audit },
    })
  const now = ctx.now()
  const dated = (await found.attempt("The audits' deadlines", fillInDate(ctx, audits, 'dueAt'))) ?? []
  for (const audit of dated.filter((one) => hasDeadline(one, 'overdue', { now }))) {
    const days = Math.floor((now - (parseTimestamp(audit.dueAt) ?? now)) / DAY)
    found.add({
      kind: 'audit_overdue',
      severity: 'high',
      summary: `${auditWithId(audit)} is overdue${days > 0 ? ` by ${plural(days, 'day')}` : ''}.`,
      command: astra('audits view', audit.id),
      project: toProjectRef(audit.project),
      since: audit.dueAt,
      records: { audit },
    })
  }
}

async function checkTrials(ctx: Context, projects: readonly Project[], found: Collector): Promise<void> {
  const listed = await unlessCode(collectAll(ctx.api.billing.listSubscriptions(), 'subscriptions'), 'forbidden')
  // A user without access to billing can still see each project's own subscription.
  const subscriptions = listed
    ? await ctx.api.ensureRowFields(listed, 'status')
    : projects.flatMap((one) => one.subscription ?? [])
  for (const subscription of subscriptions) {
    const { id, status } = subscription
    if (status === null) found.addInconclusive('The server did not say which subscriptions are on trial.')
    if (!/trial/i.test(status ?? '')) continue
    const days = countTrialDaysLeft(subscription, ctx.now())
    if (days === null) found.addInconclusive(`The server did not say when the trial of subscription ${id} ends.`)
    else if (days <= TRIAL_NOTICE_DAYS)
      found.add({
        kind: 'trial_ending',
        severity: 'low',
        summary: `The trial ends ${formatDaysLeft(days)}.`,
        command: astra('subscriptions view', id),
        project: toProjectRef(projects.find((one) => one.subscription?.id === id)),
      })
  }
}
