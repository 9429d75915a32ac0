import { hasCode } from '../../base/errors'
import { where, type Listing } from '../listing'
import { Resource } from '../resource'
import type { AuditProgress, DeliveryStatus, ReportSection, ReportType } from '../vocabulary'
import type { Read, Ref } from '../wire'

export interface AuditStats {
  totals: Read<'issue-stats'>
  /** Of open issues. */
  bySeverity: Read<'severity-counts'>
  byStatus: Read<'status-counts'>
  score: Read<'score-improvement'>
}

export type Sitemap = Read<'sitemaps'>
export type Pipeline = Read<'pipelines'>
export type Reaudit = Read<'reaudits'>

export interface AuditChanges {
  name?: string
  dueAt?: string | null
}

/** What happens to an audit between its start and its report. */
export class AuditWork extends Resource {
  async update(id: string, body: AuditChanges): Promise<void> {
    await this.send('audits.update', { id, body })
  }

  async setProgress(id: string, progressTransition: AuditProgress): Promise<void> {
    await this.send('audits.set-progress', { id, body: { progressTransition } })
  }

  async setDelivery(id: string, deliveryTransition: DeliveryStatus): Promise<void> {
    await this.send('audits.set-delivery', { id, body: { deliveryTransition } })
  }

  async stats(id: string): Promise<AuditStats> {
    const [totals, bySeverity, byStatus, score] = await Promise.all([
      this.figures('audits.issue-stats', id),
      this.severityCounts(id),
      this.figures('audits.status-count', id),
      this.figures('audits.score-improvement', id),
    ])
    return { totals, bySeverity, byStatus, score }
  }

  severityCounts(id: string): Promise<AuditStats['bySeverity']> {
    return this.figures('audits.severity-count', id).catch((error: unknown) => {
      if (!hasCode(error, 'no_route')) throw error
      return this.figures('audits.severity-chart', id).catch(() => Promise.reject(error))
    })
  }

  sitemaps(audit: string): Listing<Sitemap> {
    const all = this.many('sitemaps.list', { filter: { auditOfJob: audit, name: 'sitetree' } })
    return where(all, (row) => (row.audit?.id ?? audit) === audit)
  }

  /** The server filters by the audit's name, which other audits may share. */
  pipelines(audit: { id: string; name: string | null } | undefined, state?: readonly string[]): Listing<Pipeline> {
    const all = this.many('pipelines.list', { filter: { 'audit.name': audit?.name, state } })
    return where(all, (row) => !audit || (row.audit?.id ?? audit.id) === audit.id)
  }

  reaudits(audit: string): Listing<Reaudit> {
    return this.many('reaudits.list', { filter: { audit } })
  }

  requestReaudit(audit: Ref, note: string | undefined): Promise<Reaudit> {
    return this.one('reaudits.create', { body: { audit, note } })
  }

  async report(id: string, type: ReportType, sections: readonly ReportSection[]): Promise<Buffer> {
    const target = this.target('audits.report', { id, filter: { type, sections } })
    const accept = `${type === 'csv' ? 'text/csv' : 'application/pdf'}, application/ld+json;q=0.5`
    return (await this.client.send(target, { headers: { accept } })).body
  }
}
