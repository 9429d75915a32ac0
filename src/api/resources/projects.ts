import type * as z from 'zod'
import { entity, number, plain, relation, text } from '../fields'
import type { Listing } from '../listing'
import type { PagingOptions } from '../paging'
import { fits, NEWEST_FIRST, Resource } from '../resource'
import type { ProjectState } from '../vocabulary'

const project = entity({
  name: text,
  assetKind: text,
  state: text,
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

export class Projects extends Resource {
  list(filter: { state?: readonly ProjectState[] } = {}, paging?: PagingOptions): Listing<Project> {
    return this.many('projects.list', project, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) => fits(row.state, filter.state),
      paging,
    })
  }

  view(id: string): Promise<Project> {
    return this.one('projects.view', project, { id })
  }

  bountyAndLoss(id: string): Promise<BountyAndLoss> {
    return this.one('projects.bounty-and-loss', bountyAndLoss, { id })
  }
}
