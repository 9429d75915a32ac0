import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { FindingState } from '../vocabulary'
import type { Read, Ref } from '../wire'

export type Finding = Read<'findings'>
export type FindingText = Partial<Record<'url' | 'description', string>>

export class Findings extends Resource {
  list(issue: string): Listing<Finding> {
    return this.many('findings.list', { filter: { issue } })
  }

  view(id: string): Promise<Finding> {
    return this.one('findings.view', { id })
  }

  create(issue: Ref, fields: FindingText): Promise<Finding> {
    return this.one('findings.create', { body: { issue, ...fields } })
  }

  update(id: string, body: FindingText): Promise<Finding> {
    return this.one('findings.update', { id, body })
  }

  async setState(id: string, transition: FindingState): Promise<void> {
    await this.send('findings.set-state', { id, body: { transition } })
  }

  async delete(id: string): Promise<void> {
    await this.send('findings.delete', { id })
  }
}
