import type * as z from 'zod'
import { entity, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { FindingState } from '../pentest-vocabulary'

const finding = entity({ issue: relation({}), state: text, url: text, description: text, createdAt: text })
export type Finding = z.infer<typeof finding>

export type FindingText = Partial<Record<'url' | 'description', string>>

export class Findings extends Resource {
  list(issue: string): Listing<Finding> {
    return this.many('findings.list', finding, {
      query: { issue, ...NEWEST_FIRST },
      keep: (row) => fits(row.issue?.id, issue),
    })
  }

  view(id: string): Promise<Finding> {
    return this.one('findings.view', finding, { id })
  }

  create(issue: Ref, fields: FindingText): Promise<Finding> {
    return this.one('findings.create', finding, { body: { issue: this.client.iri(issue, 'issues.view'), ...fields } })
  }

  update(id: string, body: FindingText): Promise<Finding> {
    return this.one('findings.update', finding, { id, body })
  }

  async setState(id: string, state: FindingState): Promise<void> {
    await this.client.call('findings.set-state', { id, body: { state } })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('findings.delete', { id })
  }
}
