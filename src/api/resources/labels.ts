import type * as z from 'zod'
import { entity, text } from '../fields'
import type { Listing } from '../listing'
import { Resource } from '../resource'

const label = entity({ name: text, slug: text })
export type Label = z.infer<typeof label>

export class Labels extends Resource {
  list(): Listing<Label> {
    return this.many('labels.list', label, {})
  }
}
