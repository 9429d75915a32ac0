import type { Invitation, Member, Team } from '../../api/account/teams'
import { collectAll } from '../../api/listing'
import { advice, astra } from '../../base/advice'
import { invalid, type AstraError } from '../../base/errors'
import { plural } from '../../base/text'
import { groupOf, memberName, listGroupMembers, type Group } from '../../core/account/teams'
import { changeAndConfirm, removeAndConfirm, writeAndConfirm } from '../../core/confirm-write'
import type { Context } from '../../core/context'
import { showFirst, indented, success, warning } from '../../present/kit/document'
import { action, type ActionPlan } from '../action'
import { listFailedRows, inSteps, oneChange, type Failed } from '../plans'

export const renameTeam = action({
  command: 'teams update',
  writes: 'teams.update',
  plan({ api: { teams } }, { team, name }: { team: Team; name: string }): ActionPlan<Team> {
    if (team.name === name) return { data: team, text: [`The team is called ${name} already.`] }
    return oneChange({
      title: 'Rename the team',
      planned: { ...team, name },
      would: `${groupOf('team', team).name} would be called ${name}.`,
      repeatable: true,
      make: () => changeAndConfirm('the team', team.id, { name }, () => teams.rename(team.id, name), teams.view),
      done: () => `The team is now called ${name}.`,
    })
  },
})

type PlannedInvitation = { member: Invitation } & Partial<Record<Group['kind'], { id: string }>>

async function planInvitation(
  ctx: Context,
  { group, ...invitation }: Invitation & { group: Group },
): Promise<ActionPlan<Member | undefined, PlannedInvitation>> {
  const { email } = invitation
  const members = (): Promise<Member[]> => collectAll(listGroupMembers(ctx, group), 'members')
  const isInvited = (row: Member): boolean => row.member?.email?.toLowerCase() === email
  const before = await members()
  const known = before.find(isInvited)
  if (known) return { data: known, text: [`${email} is in ${group.name} already.`] }
  // If the server hides email addresses, a new row is the only evidence of the new member.
  const isNew = (row: Member): boolean => !row.member?.email && !before.some(({ id }) => id === row.id)
  return oneChange({
    title: `Invite ${email}`,
    planned: { member: invitation, [group.kind]: { id: group.id } },
    would: `${email} would be added to ${group.name}.`,
    repeatable: false,
    make: () =>
      writeAndConfirm({
        write: () => ctx.api[group.kind === 'team' ? 'teams' : 'organizations'].invite(group.id, invitation),
        read: () => members().then((rows) => rows.find(isInvited) ?? rows.find(isNew)),
        shows: (row) => row !== undefined,
        describe: () => `${email} is not among the members. They may have to accept an invitation first`,
      }),
    done: () => `Added ${email} to ${group.name}.`,
  })
}

export const inviteTo = {
  team: action({ command: 'teams invite', writes: 'teams.invite', plan: planInvitation }),
  organization: action({ command: 'orgs invite', writes: 'organizations.invite', plan: planInvitation }),
}

interface Removal {
  team: Group
  members: Member[]
}

interface Removed {
  removed: Member[]
  failed: Failed<{ id: string }>[]
}

/** Refuses a member who is not known to be in the team, since the server may have ignored the team filter. */
function checkMembership({ team, members }: Removal): AstraError | undefined {
  const stray = members.find((row) => !('team' in row) || row.team?.id !== team.id)
  if (!stray) return undefined
  return invalid(
    `The server does not say that ${memberName(stray)} is in ${team.name}.`,
    advice`Remove them in the dashboard: ${astra('open', 'teams')}`,
  )
}

export const removeMembers = action({
  command: 'teams remove',
  writes: 'team-members.delete',
  refusal: checkMembership,
  async plan({ api: { teams, users } }, { team, members }: Removal): Promise<ActionPlan<Removed>> {
    const me = await users.me()
    const isMe = (row: Member): boolean => row.member?.id === me.id
    const title = `Remove ${plural(members.length, 'member')} from ${team.name}`
    return inSteps({
      title,
      question: `${title}?`,
      preview: {
        data: { removed: members, failed: [] },
        text: [
          `These members lose access to the sites and projects of ${team.name}:`,
          ...showFirst(members, (row) => indented(memberName(row))),
          ...(members.some(isMe) ? [warning('You are one of them.')] : []),
        ],
      },
      // The current user is removed last, because they cannot remove anyone else after leaving the team.
      steps: members.toSorted((a, b) => Number(isMe(a)) - Number(isMe(b))),
      name: memberName,
      make: {
        each: (row) =>
          removeAndConfirm(
            'member',
            row.id,
            () => teams.removeMember(row),
            () => teams.listMembers({ team: team.id }),
          ),
        atOnce: 1,
      },
      // The command cannot be repeated, because naming a member who has been removed is an error.
      repeatable: false,
      report(outcome, removed) {
        return {
          data: { removed, failed: listFailedRows(outcome, ({ id }) => ({ id })) },
          text: removed.map((row) => success(`Removed ${memberName(row)}.`)),
        }
      },
    })
  },
})
