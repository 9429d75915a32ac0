import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { Resource } from '../resource'
import type { ProjectState } from '../vocabulary'
import type { Read } from '../wire'

export type Project = Read<'projects'>
export type BountyAndLoss = Read<'bounty-and-loss'>

export interface ProjectFilter {
  state?: readonly ProjectState[]
  name?: string
  /** It only narrows the list on the server. */
  'team.organization'?: string
}

export interface ProjectChanges {
  name?: string
  url?: string
  assetKind?: string
  state?: ProjectState
  /** Replaced whole. */
  scannerSetup?: Record<string, unknown>
}

export class Projects extends Resource {
  list(filter: ProjectFilter = {}, paging?: PagingOptions): Listing<Project> {
    return this.many('projects.list', { filter, paging })
  }

  view(id: string): Promise<Project> {
    return this.one('projects.view', { id })
  }

  bountyAndLoss(id: string): Promise<BountyAndLoss> {
    return this.figures('projects.bounty-and-loss', id)
  }

  /** From 0 to 100; null before anything has been tested. */
  async score(id: string): Promise<number | null> {
    return (await this.figures('projects.score', id)).score
  }

  update(id: string, body: ProjectChanges): Promise<Project> {
    return this.one('projects.update', { id, body })
  }

  async delete(id: string): Promise<void> {
    await this.send('projects.delete', { id })
  }
}
