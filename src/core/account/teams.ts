import type { Member, Organization, Team } from '../../api/account/teams'
import { collectAll, createListing, type Listing } from '../../api/listing'
import type { Project } from '../../api/pentest/projects'
import { advice, astra, option } from '../../base/advice'
import { mapInParallel } from '../../base/async'
import { AstraError, ifReadable } from '../../base/errors'
import type { Context } from '../context'
import { find, findEach, findOnly, type RecordKind } from '../find'
import { personName } from '../names'

/** A team or an organization: something that has members. */
export interface Group {
  kind: 'team' | 'organization'
  id: string
  name: string
}

export function groupOf(kind: Group['kind'], { id, name }: Team | Organization): Group {
  return { kind, id, name: name || `${kind} ${id}` }
}

export function memberName({ id, member }: Member): string {
  return member ? (member.email ?? personName(member)) : `member ${id}`
}

async function loadTeams({ api }: Context, ids: (string | undefined)[]): Promise<Team[]> {
  const teams = await mapInParallel(new Set(ids.flatMap((id) => id ?? [])), (id) => ifReadable(api.teams.view(id)))
  return teams.filter((team) => team !== undefined)
}

/** Lists the account's teams. The service has no list of teams, so they are found through the account's memberships. */
export async function listMyTeams(ctx: Context): Promise<Team[]> {
  const { teams, users } = ctx.api
  const memberships = await collectAll(teams.listMembers({ member: (await users.me()).id }), 'teams')
  return loadTeams(
    ctx,
    memberships.map((row) => row.team?.id),
  )
}

/** Finds the named team or organization, or the account's only one if no name is given. */
async function findGroup<T extends Team | Organization>(
  kind: Pick<RecordKind<T>, 'view' | 'list'> & { noun: Group['kind'] },
  typed: string | undefined,
): Promise<T> {
  const whole: RecordKind<T> = { ...kind, names: (row) => [row.name], label: (row) => groupOf(kind.noun, row).name }
  const choose = advice`Pass ${option(kind.noun === 'team' ? 'team' : 'org')} with one of:`
  return typed === undefined ? findOnly(whole, 'is in', choose) : find(whole, typed)
}

export function findTeam(ctx: Context, typed?: string): Promise<Team> {
  return findGroup({ noun: 'team', view: ctx.api.teams.view, list: () => createListing(listMyTeams(ctx)) }, typed)
}

export function findOrganization({ api }: Context, typed?: string): Promise<Organization> {
  return findGroup({ noun: 'organization', list: () => api.organizations.list() }, typed)
}

export function listGroupMembers(ctx: Context, { kind, id }: Group): Listing<Member> {
  return withPeople(
    ctx,
    kind === 'team' ? ctx.api.teams.listMembers({ team: id }) : ctx.api.organizations.listMembers(id),
  )
}

/** Fills in the name and email of each member that the server sent only as a link. */
export async function* withPeople({ api }: Context, listing: Listing<Member>): Listing<Member> {
  for await (const page of listing) {
    const rows = await mapInParallel(page.rows, async (row) => {
      const { member } = row
      const user = member && member.email === null ? await ifReadable(api.users.view(member.id)) : undefined
      if (!member || !user) return row
      return { ...row, member: { ...member, email: user.email, firstName: user.firstName, lastName: user.lastName } }
    })
    yield { ...page, rows }
  }
}

export function findMembers(ctx: Context, group: Group, typed: readonly string[]): Promise<Member[]> {
  const names = ({ member }: Member): (string | null)[] => (member ? [member.email, personName(member)] : [])
  return findEach({ noun: 'member', list: () => listGroupMembers(ctx, group), names, label: memberName }, typed)
}

/** Lists an organization's projects. The server may ignore the filter, so each project's team is checked as well. */
export async function listOrganizationProjects(ctx: Context, organization: Organization): Promise<Project[]> {
  const listed = await collectAll(ctx.api.projects.list({ 'team.organization': organization.id }), 'projects')
  const projects = await ctx.api.ensureRowFields(listed, 'team')
  const teams = await loadTeams(
    ctx,
    projects.map((project) => project.team?.id),
  )
  const owners = new Map(
    (await ctx.api.ensureRowFields(teams, 'organization')).map((team) => [team.id, team.organization]),
  )
  const unknown = projects.find(({ team }) => team && !owners.has(team.id))
  if (unknown)
    throw new AstraError(
      'unknown_field',
      `The team of project ${unknown.id} cannot be read, so its organization is not known.`,
      {
        hint: advice`${astra('projects list')} shows all of your projects. ${astra('doctor')} checks the route for teams.`,
      },
    )
  return projects.filter(({ team }) => team && owners.get(team.id)?.id === organization.id)
}
