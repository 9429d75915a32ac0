import { listingOf } from '../../api/listing'
import { plural } from '../../base/text'
import { failedRows, failuresOf, runWithProgress } from '../../cli/bulk'
import { listCommand, viewCommand, writeCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { parsed, required, text, texts } from '../../cli/input'
import { parseName } from '../../core/account/profile'
import {
  checkRemovable,
  findMembers,
  findTeam,
  groupOf,
  memberName,
  myTeams,
  removeMember,
  renameTeam,
  type Group,
} from '../../core/account/teams'
import { groupColumns, teamDetail } from '../../present/account/teams'
import { firstOf, indented, success, warning } from '../../present/kit/document'
import { eitherOf } from '../targets'
import { memberCommands, web } from './members'

const team = text('--team <team>', 'Id or name of the team (default: your only one)')

async function teamOf(ctx: CliContext, typed: string | undefined): Promise<Group> {
  return groupOf('team', await findTeam(ctx, typed))
}

const list = listCommand({
  name: 'list',
  summary: 'List the teams that you are in',
  examples: ['astra teams list'],
  noun: 'teams',
  columns: groupColumns,
  web,
  load: (ctx) => listingOf(myTeams(ctx)),
})

const view = viewCommand({
  name: 'view',
  summary: 'Show a team and its limits',
  examples: ['astra teams view'],
  inputs: { named: text('[team]', 'Id or name'), team },
  web,
  async load(ctx, input) {
    const found = await findTeam(ctx, eitherOf(await ctx.io.idOf(input.named), input.team))
    return { data: found, text: (format) => teamDetail(found, format) }
  },
})

const update = writeCommand({
  name: 'update',
  summary: 'Rename a team',
  examples: ["astra teams update --name 'Example Security'"],
  inputs: {
    named: text('[team]', 'Id or name'),
    name: required(parsed('--name <name>', 'The new name', parseName)),
    team,
  },
  async plan(ctx, { name, ...input }) {
    const found = await findTeam(ctx, eitherOf(input.named, input.team))
    if (found.name === name) return { data: found, text: [`The team is called ${name} already.`] }
    return {
      route: 'teams.update',
      preview: { data: { ...found, name }, text: [`${groupOf('team', found).name} would be called ${name}.`] },
      apply: async () => ({
        data: await renameTeam(ctx, found, name),
        text: [success(`The team is now called ${name}.`)],
      }),
    }
  },
})

const remove = writeCommand({
  name: 'remove',
  summary: 'Take members out of a team',
  examples: ['astra teams remove member@example.com --yes'],
  inputs: {
    members: texts('<member...>', 'Email, full name, or the id in teams members; - reads them from stdin'),
    team,
  },
  async plan(ctx, input) {
    const typed = await ctx.io.idsOf(input.members)
    const [group, me] = await Promise.all([teamOf(ctx, input.team), ctx.api.users.me()])
    const members = await findMembers(ctx, group, typed)
    for (const row of members) checkRemovable(group, row)
    return {
      route: 'team-members.delete',
      question: `Remove ${plural(members.length, 'member')} from ${group.name}?`,
      preview: {
        data: { removed: members, failed: [] },
        text: [
          `These lose access to the sites and projects of ${group.name}:`,
          ...firstOf(members, (row) => indented(memberName(row))),
          ...(members.some((row) => row.member?.id === me.id) ? [warning('You are one of them.')] : []),
        ],
      },
      async apply() {
        // Whoever leaves can remove nobody else, so they go last.
        const inOrder = members.toSorted((a, b) => Number(a.member?.id === me.id) - Number(b.member?.id === me.id))
        const outcome = await runWithProgress(ctx, 'Removing', inOrder, (row) => removeMember(ctx, group, row), {
          concurrency: 1,
        })
        const removed = outcome.done.map(({ item }) => item)
        return {
          data: { removed, failed: failedRows(outcome, ({ id }) => ({ id })) },
          text: removed.map((row) => success(`Removed ${memberName(row)}.`)),
          ...failuresOf(outcome, memberName),
        }
      },
    }
  },
})

export const commands = [list, view, update, ...memberCommands('teams', team, teamOf), remove]
