import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { Resource } from '../resource'
import type { AuditMode, AuditProgress, ScanType } from '../vocabulary'
import type { Read, Ref } from '../wire'

export type Audit = Read<'audits'>

export interface AuditFilter {
  project?: string
  mode?: readonly AuditMode[]
  progress?: readonly AuditProgress[]
  /** These two only narrow the list on the server. */
  name?: string
  'auditors.userAccount.firstName'?: string
}

export interface AuditKind {
  mode: AuditMode
  automatedScanType?: ScanType
}

export class Audits extends Resource {
  list(filter: AuditFilter, paging?: PagingOptions): Listing<Audit> {
    return this.many('audits.list', { filter, paging })
  }

  view(id: string): Promise<Audit> {
    return this.one('audits.view', { id })
  }

  create(project: Ref, kind: AuditKind): Promise<Audit> {
    return this.one('audits.create', { body: { project, ...kind } })
  }

  /** From 0 to 100; null before anything has been tested. */
  async score(id: string): Promise<number | null> {
    return (await this.figures('audits.score', id)).score
  }
}
