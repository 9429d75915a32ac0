import { isRecord } from '../../base/json'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { recordIn } from '../replies'
import { Resource } from '../resource'
import type { IssueSection, IssueStatus, IssueTransition, Severity } from '../vocabulary'
import type { Read, Ref } from '../wire'

export type Issue = Read<'issues'>

export interface IssueFilter {
  audit?: string | readonly string[]
  status?: readonly IssueStatus[]
  severity?: readonly Severity[]
  /** Part of the title, in any letter case. */
  title?: string
  assignedTo?: string
  /** These two only narrow the list on the server. */
  'labels.slug'?: string
  'audit.project.subscription'?: string
}

export type IssueText = Partial<Record<'title' | IssueSection, string>> & { severity?: Severity }

export class Issues extends Resource {
  list(filter: IssueFilter, paging?: PagingOptions): Listing<Issue> {
    return this.many('issues.list', { filter, paging })
  }

  view(id: string): Promise<Issue> {
    return this.one('issues.view', { id })
  }

  /** The moves that the issue's status allows, under the server's own names. */
  transitions(id: string): Promise<Read<'transitions'>[]> {
    return this.rows('issues.state', { id })
  }

  async transition(id: string, transition: IssueTransition): Promise<void> {
    await this.send('issues.set-state', { id, body: { transition } })
  }

  async markFindingsSolved(id: string): Promise<void> {
    await this.send('issues.mark-solved', { id })
  }

  create(audit: Ref, fields: IssueText, status: 'draft' | 'unsolved'): Promise<Issue> {
    return this.one('issues.create', { body: { audit, status, ...fields } })
  }

  update(id: string, body: IssueText): Promise<Issue> {
    return this.one('issues.update', { id, body })
  }

  assign(id: string, assignedTo: Ref | null): Promise<Issue> {
    return this.one('issues.update', { id, body: { assignedTo } })
  }

  /** Replaces all of the issue's labels. */
  async setLabels(id: string, labelsPost: readonly Ref[]): Promise<void> {
    await this.send('issues.set-labels', { id, body: { labelsPost } })
  }

  /** Whether the server says that it sent the email. Null when it does not say. */
  async email(id: string): Promise<boolean | null> {
    const reply = await this.send('issues.email', { id })
    return isRecord(reply) ? recordIn(this.client, 'issues.email', reply).sent : null
  }

  async delete(id: string): Promise<void> {
    await this.send('issues.delete', { id })
  }
}
