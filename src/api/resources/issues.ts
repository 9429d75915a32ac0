import type * as z from 'zod'
import { entity, listOf, number, person, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { IssueStatus, IssueTransition, Severity } from '../vocabulary'

const issue = entity({
  title: text,
  severity: text,
  status: text,
  slug: text,
  alertReference: text,
  securityScoreNumeric: number,
  audit: relation({ name: text, project: relation({}) }),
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
}

export class Issues extends Resource {
  list(filter: IssueFilter, paging?: PagingOptions): Listing<Issue> {
    const title = filter.title?.toLowerCase() ?? ''
    return this.many('issues.list', issue, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) =>
        fits(row.audit?.id, filter.audit) &&
        fits(row.status, filter.status) &&
        fits(row.severity, filter.severity) &&
        (row.title?.toLowerCase().includes(title) ?? true),
      paging,
    })
  }

  view(id: string): Promise<Issue> {
    return this.one('issues.view', issue, { id })
  }

  async transition(id: string, state: IssueTransition): Promise<void> {
    await this.client.call('issues.set-state', { id, body: { state } })
  }

  async markFindingsSolved(id: string): Promise<void> {
    await this.client.call('issues.mark-solved', { id })
  }
}
