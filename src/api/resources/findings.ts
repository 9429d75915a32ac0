import type * as z from 'zod'
import { entity, relation, text } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const finding = entity({ issue: relation({}), state: text, url: text, description: text, createdAt: text })
export type Finding = z.infer<typeof finding>

export class Findings extends Resource {
  list(issue: string): Listing<Finding> {
    return this.many('findings.list', finding, {
      query: { issue, ...NEWEST_FIRST },
      keep: (row) => fits(row.issue?.id, issue),
    })
  }
}
