import { collectAll, listingOf } from '../api/listing'
import type { Assignment, Auditor } from '../api/resources/auditors'
import type { Audit } from '../api/resources/audits'
import { AstraError, invalid } from '../base/errors'
import { isCancelled } from './audits'
import { writeAndConfirm } from './confirm-write'
import type { Context } from './context'
import { find } from './find'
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
  return findPerson(ctx, await listAuditors(ctx), typed, 'auditor')
}

export async function findPerson(ctx: Context, auditors: Auditor[], typed: string, noun: string): Promise<Auditor> {
  if (typed.trim().toLowerCase() === 'me') {
    const me = await ctx.api.users.me()
    const { id, '@id': iri, firstName, lastName } = me
    const self = { id, '@id': iri, firstName, lastName, gravatarEmailHash: null }
    return auditors.find((auditor) => auditor.id === me.id) ?? self
  }
  const email = typed.includes('@') ? parseEmail(typed) : undefined
  // An auditor's entry has no address, only its hash.
  const hash = email && (await import('node:crypto')).createHash('md5').update(email).digest('hex')
  const names = (person: Auditor & { email?: string | null }): (string | null)[] =>
    hash && person.gravatarEmailHash === hash ? [typed] : [personName(person), person.email ?? null]
  return find({ noun, list: () => listingOf(auditors), names, label: personName }, typed)
}

export function assignmentsOf(ctx: Context, audit: Audit): Promise<Assignment[]> {
  return collectAll(ctx.api.auditors.assignments(audit.id), 'auditors')
}

function holds(assignments: Assignment[], auditor: Auditor): boolean {
  return assignments.some((assignment) => assignment.userAccount?.id === auditor.id)
}

/** Whether the assignment has still to be made. Throws if it may not be. Those in `planned` do not count as others. */
export async function isAssignmentNeeded(
  ctx: Context,
  audit: Audit,
  auditor: Auditor,
  add: boolean,
  planned: readonly string[] = [],
): Promise<boolean> {
  if (audit.mode === 'automated') {
    throw invalid(
      `${auditName(audit)} (${audit.id}) is an automated scan, which takes no auditor.`,
      'Choose a manual or vetted audit: astra audits list',
    )
  }
  const assignments = await assignmentsOf(ctx, audit)
  if (holds(assignments, auditor)) return false
  if (isCancelled(audit))
    throw invalid(`${auditName(audit)} (${audit.id}) was cancelled.`, 'Choose another: astra gc list')
  const present = assignments.length > 0 ? assignments : audit.auditors
  if (add || present.every(({ userAccount }) => userAccount && planned.includes(userAccount.id))) return true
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

export const NO_UNASSIGN = 'The service has no call to unassign, so an assignment cannot be undone.'

/** Gives one auditor's place on an audit to another. */
export async function handOver(ctx: Context, audit: Audit, assignment: Assignment, to: Auditor): Promise<void> {
  await writeAndConfirm({
    write: () => ctx.api.auditors.handOver(assignment.id, to),
    read: () => assignmentsOf(ctx, audit),
    shows: (assignments) =>
      holds(
        assignments.filter(({ id }) => id === assignment.id),
        to,
      ),
    describe: () => `${personName(to)} has not taken over audit ${audit.id}`,
  })
}
