import type * as z from 'zod'
import { entity, map, number, person, relation, text } from '../fields'
import type { Listing } from '../listing'
import { fits, NEWEST_FIRST, Resource } from '../resource'

const team = entity({
  name: text,
  organization: relation({ name: text }),
  limits: map({ integrationLimit: number }),
  createdAt: text,
})
export type Team = z.infer<typeof team>

const membership = { member: relation({ ...person, email: text }), role: text, createdAt: text }
const teamMember = entity({ ...membership, team: relation({ name: text }) })
export type TeamMember = z.infer<typeof teamMember>

const organization = entity({ name: text, createdAt: text })
export type Organization = z.infer<typeof organization>

const organizationMember = entity({ ...membership, organization: relation({ name: text }) })
export type Member = TeamMember | z.infer<typeof organizationMember>

export interface Invitation {
  email: string
  firstName?: string | undefined
  lastName?: string | undefined
}

export class Teams extends Resource {
  view(id: string): Promise<Team> {
    return this.one('teams.view', team, { id })
  }

  rename(id: string, name: string): Promise<Team> {
    return this.one('teams.update', team, { id, body: { name } })
  }

  members(filter: { team?: string; member?: string }): Listing<TeamMember> {
    return this.many('team-members.list', teamMember, {
      query: { ...filter, ...NEWEST_FIRST },
      keep: (row) => fits(row.team?.id, filter.team) && fits(row.member?.id, filter.member),
    })
  }

  async invite(id: string, body: Invitation): Promise<void> {
    await this.client.call('teams.invite', { id, body })
  }

  async removeMember(id: string): Promise<void> {
    await this.client.call('team-members.delete', { id })
  }
}

export class Organizations extends Resource {
  list(): Listing<Organization> {
    return this.many('organizations.list', organization, { query: { 'order[createdAt]': 'asc' } })
  }

  members(id: string): Listing<Member> {
    return this.many('organization-members.list', organizationMember, {
      query: { organization: id, ...NEWEST_FIRST },
      keep: (row) => fits(row.organization?.id, id),
    })
  }

  async invite(id: string, body: Invitation): Promise<void> {
    await this.client.call('organizations.invite', { id, body })
  }
}
