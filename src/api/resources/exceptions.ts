import type * as z from 'zod'
import { entity, relation, text, type Ref } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const exception = entity({ project: relation({}), alertReference: text, reason: text, createdAt: text })
export type RuleException = z.infer<typeof exception>

/** Scan rules that the scanner leaves out for a project. */
export class Exceptions extends Resource {
  list(project: string): Listing<RuleException> {
    return this.many('exceptions.list', exception, {
      query: { project, ...NEWEST_FIRST },
      keep: (row) => fits(row.project?.id, project),
    })
  }

  create(project: Ref, alertReference: string, reason: string): Promise<RuleException> {
    return this.one('exceptions.create', exception, {
      body: { project: this.client.iri(project, 'projects.view'), alertReference, reason },
    })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('exceptions.delete', { id })
  }
}
