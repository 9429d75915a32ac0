import type { Listing } from '../listing'
import { Resource } from '../resource'
import { ROLES } from '../vocabulary'
import type { Read, Ref, ReplyOf } from '../wire'

/** Someone who can be given an audit. The entry has no email, only its hash. */
export type Auditor = ReplyOf<'users.auditors'>
export type Assignment = Read<'auditors'>

export class Auditors extends Resource {
  list(askedBy: string): Listing<Auditor> {
    return this.many('users.auditors', { id: askedBy, filter: { role: ROLES.analyst } })
  }

  assignments(audit: string): Listing<Assignment> {
    return this.many('auditors.list', { filter: { audit } })
  }

  async assign(audit: Ref, userAccount: Ref): Promise<void> {
    await this.send('auditors.assign', { body: { audit, role: ROLES.auditor, userAccount } })
  }

  async handOver(assignment: string, userAccount: Ref): Promise<void> {
    await this.send('auditors.update', { id: assignment, body: { userAccount } })
  }
}
