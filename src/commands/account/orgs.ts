import { createListing } from '../../api/listing'
import { listCommand } from '../../cli/command'
import { text } from '../../cli/input'
import { findOrganization, groupOf, listOrganizationProjects } from '../../core/account/teams'
import { PROJECTS_PATH } from '../../core/dashboard'
import { groupColumns } from '../../present/account/account'
import { projectColumns } from '../../present/pentest/projects'
import { memberCommands, web } from './members'

const org = text('--org <organization>', 'Id or name of the organization (default: your only one)')

const list = listCommand({
  name: 'list',
  summary: 'List organizations, oldest first',
  examples: ['astra orgs list'],
  noun: 'organizations',
  columns: groupColumns,
  web,
  load: ({ api }) => api.organizations.list(),
})

const projects = listCommand({
  name: 'projects',
  summary: 'List the projects of all of an organization’s teams',
  examples: ['astra orgs projects'],
  inputs: { org },
  noun: 'projects',
  columns: projectColumns,
  web: () => PROJECTS_PATH,
  load: async (ctx, input) => createListing(listOrganizationProjects(ctx, await findOrganization(ctx, input.org))),
})

const members = memberCommands('orgs', org, async (ctx, typed) =>
  groupOf('organization', await findOrganization(ctx, typed)),
)

export const commands = [list, ...members, projects]
