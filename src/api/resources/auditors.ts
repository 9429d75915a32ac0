import type * as z from 'zod'
import { entity, person, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'
import { ROLES } from '../vocabulary'

/** Someone who can be given an audit. The entry has no email, only its hash. */
const auditor = entity(person)
export type Auditor = z.infer<typeof auditor>

const assignment = entity({ audit: relation({}), role: text, userAccount: relation(person), createdAt: text })
export type Assignment = z.infer<typeof assignment>

export function userIri(user: Ref): string {
  return user['@id'] ?? `/api/users/${encodeURIComponent(user.id)}`
}

export class Auditors extends Resource {
  list(askedBy: string): Listing<Auditor> {
    return this.many('users.auditors', auditor, { id: askedBy, query: { role: ROLES.analyst } })
  }

  assignments(audit: string): Listing<Assignment> {
    return this.many('auditors.list', assignment, { query: { audit }, keep: (row) => fits(row.audit?.id, audit) })
  }

  async assign(audit: Ref, user: Ref): Promise<void> {
    await this.client.call('auditors.assign', {
      body: { audit: this.client.iri(audit, 'audits.view'), role: ROLES.auditor, userAccount: userIri(user) },
    })
  }

  async handOver(assignment: string, user: Ref): Promise<void> {
    await this.client.call('auditors.update', { id: assignment, body: { userAccount: userIri(user) } })
  }
}
