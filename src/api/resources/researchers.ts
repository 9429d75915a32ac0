import type * as z from 'zod'
import { entity, number, person, text } from '../fields'
import { Resource } from '../resource'

const researcher = entity({ ...person, bio: text, auditCount: number, issueCount: number, createdAt: text })
export type Researcher = z.infer<typeof researcher>

export class Researchers extends Resource {
  /** Needs no sign-in. */
  view(id: string): Promise<Researcher> {
    return this.one('researchers.view', researcher, { id })
  }
}
