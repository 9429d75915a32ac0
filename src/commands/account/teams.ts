import { removeMembers, renameTeam } from '../../actions/account/teams'
import { createListing } from '../../api/listing'
import { actionCommand, detailResult, listCommand, viewCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { parsed, required, text, texts } from '../../cli/input'
import { parseName } from '../../core/account/profile'
import { findMembers, findTeam, groupOf, listMyTeams, type Group } from '../../core/account/teams'
import { groupColumns, teamDetail } from '../../present/account/account'
import { takeArgumentOrFlag } from '../targets'
import { memberCommands, web } from './members'

const team = text('--team <team>', 'Id or name of the team (default: your only one)')

async function resolveTeam(ctx: CliContext, typed: string | undefined): Promise<Group> {
  return groupOf('team', await findTeam(ctx, typed))
}

const list = listCommand({
  name: 'list',
  summary: 'List the teams that you are in',
  examples: ['astra teams list'],
  noun: 'teams',
  columns: groupColumns,
  web,
  load: (ctx) => createListing(listMyTeams(ctx)),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a team and its limits',
  examples: ['astra teams view'],
  inputs: { named: text('[team]', 'Id or name'), team },
  web,
  load: async (ctx, input) =>
    detailResult(await findTeam(ctx, takeArgumentOrFlag(await ctx.io.readId(input.named), input.team)), teamDetail),
})

const update = actionCommand({
  name: 'update',
  summary: 'Rename a team',
  examples: ["astra teams update --name 'Example Security'"],
  inputs: {
    named: text('[team]', 'Id or name'),
    name: required(parsed('--name <name>', 'The new name', parseName)),
    team,
  },
  run: async (ctx, { name, ...input }, perform) =>
    perform(renameTeam, { name, team: await findTeam(ctx, takeArgumentOrFlag(input.named, input.team)) }),
})

const remove = actionCommand({
  name: 'remove',
  summary: 'Take members out of a team',
  examples: ['astra teams remove member@example.com --yes'],
  inputs: {
    members: texts('<member...>', 'Email, full name, or the id in teams members; - reads them from stdin'),
    team,
  },
  async run(ctx, input, perform) {
    const typed = await ctx.io.readIds(input.members)
    const group = await resolveTeam(ctx, input.team)
    return perform(removeMembers, { team: group, members: await findMembers(ctx, group, typed) })
  },
})

export const commands = [list, view, update, ...memberCommands('teams', team, resolveTeam), remove]
