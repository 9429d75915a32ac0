import type * as z from 'zod'
import { entity, person, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'

const comment = entity({
  issue: relation({}),
  project: relation({}),
  alertReference: text,
  content: text,
  createdBy: relation(person),
  createdAt: text,
})
export type Comment = z.infer<typeof comment>

export class Comments extends Resource {
  /** Oldest first, as a conversation reads. */
  list(issue: string): Listing<Comment> {
    return this.many('comments.list', comment, {
      query: { issue, 'order[createdAt]': 'asc' },
      // A comment on a scan rule has no issue either.
      keep: (row) => fits(row.issue?.id, issue) && (row.issue !== null || row.alertReference === null),
    })
  }

  create(issue: Ref, content: string): Promise<Comment> {
    return this.one('comments.create', comment, { body: { issue: this.client.iri(issue, 'issues.view'), content } })
  }

  /** Comments on a scan rule, which stay with the project from one scan to the next. */
  onRule(project: string, alertReference: string): Listing<Comment> {
    return this.many('comments.list', comment, {
      query: { project, alertReference, 'order[createdAt]': 'asc' },
      // An issue's comment lacks both fields, and would come along if the server ignored the filter.
      keep: (row) =>
        (row.alertReference !== null || !row.issue) &&
        fits(row.project?.id, project) &&
        fits(row.alertReference, alertReference),
    })
  }

  createOnRule(project: Ref, alertReference: string, content: string): Promise<Comment> {
    return this.one('comments.create', comment, {
      body: { project: this.client.iri(project, 'projects.view'), alertReference, content },
    })
  }

  async askChatbot(issue: string, content: string): Promise<void> {
    await this.client.call('comments.ask', { id: issue, body: { content } })
  }

  view(id: string): Promise<Comment> {
    return this.one('comments.view', comment, { id })
  }

  update(id: string, content: string): Promise<Comment> {
    return this.one('comments.update', comment, { id, body: { content } })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('comments.delete', { id })
  }
}
