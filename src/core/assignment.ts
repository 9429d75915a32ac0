import { createHash } from 'node:crypto'
import { collectAll, listingOf } from '../api/listing'
import type { Assignment, Auditor } from '../api/resources/auditors'
import type { Audit } from '../api/resources/audits'
import { AstraError, invalid } from '../base/errors'
import { writeAndConfirm } from './confirm-write'
import type { Context } from './context'
import { find } from './lookup'
import { auditName, personName } from './names'
import { auditorListRefusal } from './roles'
import { parseEmail } from './validate'

export async function listAuditors(ctx: Context): Promise<Auditor[]> {
  const me = await ctx.api.users.me()
  const refusal = auditorListRefusal(me)
  if (refusal) throw refusal
  return collectAll(ctx.api.auditors.list(me.id), 'auditors')
}

/** `me`, an id, a full name or an email. */
export async function findAuditor(ctx: Context, typed: string): Promise<Auditor> {
  const auditors = await listAuditors(ctx)
  if (typed.trim().toLowerCase() === 'me') {
    const me = await ctx.api.users.me()
    const { id, '@id': iri, firstName, lastName } = me
    // The IRI of /api/me can be that very path, which names no user in a request body.
    const self = { id, '@id': iri?.endsWith(`/${id}`) ? iri : null, firstName, lastName, gravatarEmailHash: null }
    return auditors.find((auditor) => auditor.id === me.id) ?? self
  }
  const hash = typed.includes('@') ? createHash('md5').update(parseEmail(typed)).digest('hex') : undefined
  const names = (auditor: Auditor): string[] =>
    hash && auditor.gravatarEmailHash === hash ? [typed] : [personName(auditor)]
  return find({ noun: 'auditor', list: () => listingOf(auditors), names, label: personName }, typed)
}

function assignmentsOf(ctx: Context, audit: Audit): Promise<Assignment[]> {
  return collectAll(ctx.api.auditors.assignments(audit.id), 'auditors')
}

function holds(assignments: Assignment[], auditor: Auditor): boolean {
  return assignments.some((assignment) => assignment.userAccount?.id === auditor.id)
}

/** Whether the assignment has still to be made. Throws if it may not be. */
export async function isAssignmentNeeded(ctx: Context, audit: Audit, auditor: Auditor, add: boolean): Promise<boolean> {
  if (audit.mode === 'automated') {
    throw invalid(
      `${auditName(audit)} (${audit.id}) is an automated scan, which takes no auditor.`,
      'Choose a manual or vetted audit: astra audits list',
    )
  }
  const assignments = await assignmentsOf(ctx, audit)
  if (holds(assignments, auditor)) return false
  if (add || (assignments.length === 0 && audit.auditors.length === 0)) return true
  const names = assignments.flatMap(({ userAccount }) => (userAccount ? [personName(userAccount)] : []))
  throw new AstraError(
    'invalid_input',
    `${auditName(audit)} (${audit.id}) already has an auditor${names.length > 0 ? `: ${names.join(', ')}` : ''}.`,
    {
      hint: 'Pass --add to assign another beside them. The service has no call to unassign.',
    },
  )
}

export async function assignAuditor(ctx: Context, audit: Audit, auditor: Auditor): Promise<void> {
  await writeAndConfirm({
    write: () => ctx.api.auditors.assign(audit, auditor),
    read: () => assignmentsOf(ctx, audit),
    shows: (assignments) => holds(assignments, auditor),
    describe: () => `${personName(auditor)} is not among the auditors of audit ${audit.id}`,
  })
}
