import type { Listing } from '../listing'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

export type Team = Read<'teams'>
export type TeamMember = Read<'team-members'>
export type Organization = Read<'organizations'>
export type Member = TeamMember | Read<'organization-members'>

export interface Invitation {
  email: string
  firstName?: string | undefined
  lastName?: string | undefined
}

export class Teams extends Resource {
  readonly view = this.byId('teams.view')

  rename(id: string, name: string): Promise<Team> {
    return this.readOne('teams.update', { id, body: { name } })
  }

  listMembers(filter: { team?: string; member?: string }): Listing<TeamMember> {
    return this.readMany('team-members.list', { filter, needs: ['member', 'team'] })
  }

  async invite(id: string, body: Invitation): Promise<void> {
    await this.send('teams.invite', { id, body })
  }

  /**
   * Deletes a membership at its own IRI, as the dashboard does. An IRI that could be the user's or the team's is never
   * used.
   */
  async removeMember({ id, '@id': own }: Member): Promise<void> {
    const target = this.target('team-members.delete', { id })
    const isMembership = /^(\/[\w-]+)*\/[\w-]*member[\w-]*\/[\w-]+$/i.test(own ?? '')
    await this.client.send(own && isMembership ? { ...target, url: new URL(own, target.url) } : target)
  }
}

export class Organizations extends Resource {
  list(): Listing<Organization> {
    return this.readMany('organizations.list')
  }

  listMembers(organization: string): Listing<Member> {
    return this.readMany('organization-members.list', { filter: { organization }, needs: ['member'] })
  }

  async invite(id: string, body: Invitation): Promise<void> {
    await this.send('organizations.invite', { id, body })
  }
}
