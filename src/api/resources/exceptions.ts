import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type RuleException = Read<'exceptions'>

/** Scan rules that the scanner leaves out for a project. */
export class Exceptions extends Resource {
  list(project: string): Listing<RuleException> {
    return this.many('exceptions.list', { filter: { project }, needs: ['alertReference'] })
  }

  create(project: Ref, alertReference: string, reason: string): Promise<RuleException> {
    return this.one('exceptions.create', { body: { project, alertReference, reason } })
  }

  async delete(id: string): Promise<void> {
    await this.send('exceptions.delete', { id })
  }
}
