import type * as z from 'zod'
import { isRecord } from '../../base/json'
import { entity, listOf, number, person, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import type { IssueSection } from '../pentest-vocabulary'
import { contains, fits, NEWEST_FIRST, Resource } from '../resource'
import type { IssueStatus, IssueTransition, Severity } from '../vocabulary'
import { userIri } from './auditors'

const issue = entity({
  title: text,
  severity: text,
  status: text,
  slug: text,
  alertReference: text,
  securityScoreNumeric: number,
  audit: relation({ name: text, project: relation({ name: text }) }),
  assignedTo: relation(person),
  labels: listOf(relation({ name: text, slug: text })),
  description: text,
  impact: text,
  affectedComponents: text,
  proofOfConcept: text,
  suggestedFixes: text,
  additionalReferences: text,
  createdAt: text,
})
export type Issue = z.infer<typeof issue>

export interface IssueFilter {
  audit?: string
  status?: readonly IssueStatus[]
  severity?: readonly Severity[]
  /** Part of the title, in any letter case. */
  title?: string
  assignedTo?: string
  /** The server's word alone: a row does not name its subscription. */
  'audit.project.subscription'?: string
}

export type IssueText = Partial<Record<'title' | IssueSection, string>> & { severity?: Severity }

export class Issues extends Resource {
  list(filter: IssueFilter, paging?: PagingOptions): Listing<Issue> {
    return this.many('issues.list', issue, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) =>
        fits(row.audit?.id, filter.audit) &&
        // An issue without an assignee lacks the field.
        (filter.assignedTo === undefined || row.assignedTo?.id === filter.assignedTo) &&
        fits(row.status, filter.status) &&
        fits(row.severity, filter.severity) &&
        contains(row.title, filter.title),
      paging,
    })
  }

  view(id: string): Promise<Issue> {
    return this.one('issues.view', issue, { id })
  }

  async transition(id: string, state: IssueTransition | 'publish'): Promise<void> {
    await this.client.call('issues.set-state', { id, body: { state } })
  }

  async markFindingsSolved(id: string): Promise<void> {
    await this.client.call('issues.mark-solved', { id })
  }

  create(audit: Ref, fields: IssueText, status: 'draft' | 'unsolved'): Promise<Issue> {
    return this.one('issues.create', issue, {
      body: { audit: this.client.iri(audit, 'audits.view'), status, ...fields },
    })
  }

  update(id: string, body: IssueText): Promise<Issue> {
    return this.one('issues.update', issue, { id, body })
  }

  assign(id: string, user: Ref | null): Promise<Issue> {
    return this.one('issues.update', issue, { id, body: { assignedTo: user && userIri(user) } })
  }

  /** Replaces all of the issue's labels. */
  async setLabels(id: string, labels: readonly Ref[]): Promise<void> {
    const collection = this.client.target('labels.list').url.pathname
    const labelsPost = labels.map((label) => label['@id'] ?? `${collection}/${encodeURIComponent(label.id)}`)
    await this.client.call('issues.set-labels', { id, body: { labelsPost } })
  }

  /** Whether the server says that it sent the email. Null when it does not say. */
  async email(id: string): Promise<boolean | null> {
    const reply = await this.client.call('issues.email', { id })
    return isRecord(reply) && typeof reply.sent === 'boolean' ? reply.sent : null
  }

  async delete(id: string): Promise<void> {
    await this.client.call('issues.delete', { id })
  }
}
