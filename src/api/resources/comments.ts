import { where, type Listing } from '../listing'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type Comment = Read<'comments'>

export class Comments extends Resource {
  /** Oldest first, as a conversation reads. */
  list(issue: string): Listing<Comment> {
    const all = this.many('comments.list', { filter: { issue }, needs: ['content'] })
    // A comment on a scan rule has no issue either.
    return where(all, (row) => row.issue !== null || row.alertReference === null)
  }

  create(issue: Ref, content: string): Promise<Comment> {
    return this.one('comments.create', { body: { issue, content } })
  }

  /** Comments on a scan rule, which stay with the project from one scan to the next. */
  onRule(project: string, alertReference: string): Listing<Comment> {
    const all = this.many('comments.list', { filter: { project, alertReference }, needs: ['content'] })
    // An issue's comment lacks both fields, and would come along if the server ignored the filter.
    return where(all, (row) => row.alertReference !== null || !row.issue)
  }

  createOnRule(project: Ref, alertReference: string, content: string): Promise<Comment> {
    return this.one('comments.create', { body: { project, alertReference, content } })
  }

  async askChatbot(issue: string, content: string): Promise<void> {
    await this.send('comments.ask', { id: issue, body: { content } })
  }

  view(id: string): Promise<Comment> {
    return this.one('comments.view', { id })
  }

  update(id: string, content: string): Promise<Comment> {
    return this.one('comments.update', { id, body: { content } })
  }

  async delete(id: string): Promise<void> {
    await this.send('comments.delete', { id })
  }
}
