import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { Read } from '../wire'

export type Label = Read<'labels'>

export class Labels extends Resource {
  list(): Listing<Label> {
    return this.many('labels.list')
  }
}
