import type * as z from 'zod'
import { entity, map, number, plain, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { contains, fits, NEWEST_FIRST, Resource } from '../resource'
import type { ProjectState } from '../vocabulary'

const project = entity({
  name: text,
  assetKind: text,
  state: text,
  url: text,
  verification: relation({ state: text }),
  /** The answers to each step of the scanner's set-up, by the step's name. */
  scannerSetup: map({}),
  currentAudit: relation({ name: text, mode: text, progress: text }),
  team: relation({}),
  subscription: relation({
    status: text,
    trialDaysRemaining: number,
    trialEndsAt: text,
    createdBy: relation({}),
    plan: relation({ trialDays: number, internalName: text, slug: text, billingFrequency: text }),
  }),
  createdAt: text,
})
export type Project = z.infer<typeof project>

const bountyAndLoss = plain({ totalBounty: number, totalLoss: number })
export type BountyAndLoss = z.infer<typeof bountyAndLoss>

const score = plain({ score: number })

export interface ProjectChanges {
  name?: string
  url?: string
  assetKind?: string
  state?: ProjectState
  /** Replaced whole. */
  scannerSetup?: Record<string, unknown>
}

export class Projects extends Resource {
  list(filter: { state?: readonly ProjectState[]; name?: string } = {}, paging?: PagingOptions): Listing<Project> {
    return this.many('projects.list', project, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) => fits(row.state, filter.state) && contains(row.name, filter.name),
      paging,
    })
  }

  view(id: string): Promise<Project> {
    return this.one('projects.view', project, { id })
  }

  bountyAndLoss(id: string): Promise<BountyAndLoss> {
    return this.one('projects.bounty-and-loss', bountyAndLoss, { id })
  }

  /** From 0 to 100; null before anything has been tested. */
  async score(id: string): Promise<number | null> {
    return (await this.one('projects.score', score, { id })).score
  }

  update(id: string, body: ProjectChanges): Promise<Project> {
    return this.one('projects.update', project, { id, body })
  }

  async delete(id: string): Promise<void> {
    await this.client.call('projects.delete', { id })
  }
}
