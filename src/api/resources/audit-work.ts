import type * as z from 'zod'
import { entity, listOf, number, person, plain, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { DeliveryStatus, ReportSection, ReportType } from '../pentest-vocabulary'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { AuditProgress } from '../vocabulary'

const totals = plain({ total: number, open: number, solved: number })
const bySeverity = plain({ critical: number, high: number, medium: number, low: number, info: number })
const byStatus = plain({
  unsolved: number,
  under_review: number,
  help_wanted: number,
  wont_fix: number,
  false_positive: number,
  solved: number,
})
const improvement = plain({ initialScore: number, currentScore: number, improvement: number })

export interface AuditStats {
  totals: z.infer<typeof totals>
  /** Of open issues. */
  bySeverity: z.infer<typeof bySeverity>
  byStatus: z.infer<typeof byStatus>
  score: z.infer<typeof improvement>
}

const sitemap = entity({ name: text, audit: relation({}), urls: listOf(text) })
export type Sitemap = z.infer<typeof sitemap>

const pipeline = entity({
  audit: relation({ name: text }),
  state: text,
  jobs: listOf(plain({ stage: text, state: text })),
  createdAt: text,
})
export type Pipeline = z.infer<typeof pipeline>

const reaudit = entity({ audit: relation({}), state: text, note: text, createdBy: relation(person), createdAt: text })
export type Reaudit = z.infer<typeof reaudit>

export interface AuditChanges {
  name?: string
  dueAt?: string | null
}

/** What happens to an audit between its start and its report. */
export class AuditWork extends Resource {
  async update(id: string, body: AuditChanges): Promise<void> {
    await this.client.call('audits.update', { id, body })
  }

  async setProgress(id: string, state: AuditProgress): Promise<void> {
    await this.client.call('audits.set-progress', { id, body: { state } })
  }

  async setDelivery(id: string, state: DeliveryStatus): Promise<void> {
    await this.client.call('audits.set-delivery', { id, body: { state } })
  }

  async stats(id: string): Promise<AuditStats> {
    const [all, severities, statuses, score] = await Promise.all([
      this.one('audits.issue-stats', totals, { id }),
      this.one('audits.severity-count', bySeverity, { id }),
      this.one('audits.status-count', byStatus, { id }),
      this.one('audits.score-improvement', improvement, { id }),
    ])
    return { totals: all, bySeverity: severities, byStatus: statuses, score }
  }

  sitemaps(audit: string): Listing<Sitemap> {
    return this.many('sitemaps.list', sitemap, {
      query: { 'auditJob.pipeline.audit': audit, name: 'sitetree' },
      keep: (row) => fits(row.audit?.id, audit) && fits(row.name, 'sitetree'),
    })
  }

  /** The server filters by the audit's name, which other audits may share. */
  pipelines(audit: { id: string; name: string | null } | undefined, state?: readonly string[]): Listing<Pipeline> {
    return this.many('pipelines.list', pipeline, {
      query: { 'audit.name': audit?.name, state, ...NEWEST_FIRST },
      keep: (row) => fits(row.audit?.id, audit?.id) && fits(row.state, state),
    })
  }

  reaudits(audit: string): Listing<Reaudit> {
    return this.many('reaudits.list', reaudit, {
      query: { audit, ...NEWEST_FIRST },
      keep: (row) => fits(row.audit?.id, audit),
    })
  }

  requestReaudit(audit: Ref, note: string | undefined): Promise<Reaudit> {
    return this.one('reaudits.create', reaudit, { body: { audit: this.client.iri(audit, 'audits.view'), note } })
  }

  async report(id: string, type: ReportType, sections: readonly ReportSection[]): Promise<Buffer> {
    const target = this.client.target('audits.report', { id, query: { type, sections } })
    const accept = `${type === 'csv' ? 'text/csv' : 'application/pdf'}, application/ld+json;q=0.5`
    return (await this.client.send(target, { headers: { accept } })).body
  }
}
