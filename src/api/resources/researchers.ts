import { Resource } from '../resource'
import type { Read } from '../wire'

export type Researcher = Read<'researchers'>

export class Researchers extends Resource {
  /** Needs no sign-in. */
  view(id: string): Promise<Researcher> {
    return this.one('researchers.view', { id })
  }
}
