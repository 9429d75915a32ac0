import type * as z from 'zod'
import { entity, person, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, Resource } from '../resource'

const comment = entity({ issue: relation({}), content: text, createdBy: relation(person), createdAt: text })
export type Comment = z.infer<typeof comment>

export class Comments extends Resource {
  /** Oldest first, as a conversation reads. */
  list(issue: string): Listing<Comment> {
    return this.many('comments.list', comment, {
      query: { issue, 'order[createdAt]': 'asc' },
      keep: (row) => fits(row.issue?.id, issue),
    })
  }

  create(issue: Ref, content: string): Promise<Comment> {
    return this.one('comments.create', comment, { body: { issue: this.client.iri(issue, 'issues.view'), content } })
  }
}
