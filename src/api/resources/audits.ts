import type * as z from 'zod'
import { entity, listOf, number, person, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { AuditMode, AuditProgress, ScanType } from '../vocabulary'

const audit = entity({
  name: text,
  project: relation({ name: text }),
  mode: text,
  automatedScanType: text,
  progress: text,
  deliveryStatus: text,
  totalIssueCount: number,
  auditors: listOf(relation({ role: text, userAccount: relation(person) })),
  certificate: relation({}),
  dueAt: text,
  cancelledAt: text,
  createdAt: text,
})
export type Audit = z.infer<typeof audit>

const score = plain({ score: number })

export interface AuditFilter {
  project?: string
  mode?: readonly AuditMode[]
  progress?: readonly AuditProgress[]
}

export interface AuditKind {
  mode: AuditMode
  automatedScanType?: ScanType
}

export class Audits extends Resource {
  list(filter: AuditFilter, paging?: PagingOptions): Listing<Audit> {
    return this.many('audits.list', audit, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) =>
        fits(row.project?.id, filter.project) && fits(row.mode, filter.mode) && fits(row.progress, filter.progress),
      paging,
    })
  }

  view(id: string): Promise<Audit> {
    return this.one('audits.view', audit, { id })
  }

  create(project: Ref, kind: AuditKind): Promise<Audit> {
    return this.one('audits.create', audit, { body: { project: this.client.iri(project, 'projects.view'), ...kind } })
  }

  async cancel(id: string): Promise<void> {
    await this.client.call('audits.set-delivery', { id, body: { state: 'cancelled' } })
  }

  /** From 0 to 100; null before anything has been tested. */
  async score(id: string): Promise<number | null> {
    return (await this.one('audits.score', score, { id })).score
  }
}
