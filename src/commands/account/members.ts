// The commands that teams and organizations have in common.
import { parseEmail } from '../../base/validate'
import { listCommand, writeCommand, type Command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { parsed, required, type Input } from '../../cli/input'
import { parseName } from '../../core/account/profile'
import { allMembers, invite, membersOf, withEmail, type Group } from '../../core/account/teams'
import { memberColumns } from '../../present/account/teams'
import { success } from '../../present/kit/document'

export const web = (): string => '/my-account/teams'

export function memberCommands(
  noun: 'teams' | 'orgs',
  which: Input<string | undefined>,
  find: (ctx: CliContext, typed: string | undefined) => Promise<Group>,
): Command[] {
  const what = noun === 'teams' ? 'a team' : 'an organization'
  const members = listCommand({
    name: 'members',
    summary: `List the members of ${what}`,
    examples: [`astra ${noun} members`],
    inputs: { which },
    noun: 'members',
    columns: memberColumns,
    web,
    load: async (ctx, input) => membersOf(ctx, await find(ctx, input.which)),
  })
  const add = writeCommand({
    name: 'invite',
    summary: `Add someone to ${what}`,
    examples: [`astra ${noun} invite colleague@example.com`],
    inputs: {
      email: required(parsed('<email>', 'Their email address', parseEmail)),
      firstName: parsed('--first-name <name>', 'For someone who has no account yet', parseName),
      lastName: parsed('--last-name <name>', 'For someone who has no account yet', parseName),
      which,
    },
    async plan(ctx, { which: typed, ...invitation }) {
      const { email } = invitation
      const group = await find(ctx, typed)
      const before = await allMembers(ctx, group)
      const known = withEmail(before, email)
      if (known) return { data: known, text: [`${email} is in ${group.name} already.`] }
      return {
        route: noun === 'teams' ? 'teams.invite' : 'organizations.invite',
        preview: {
          data: { member: invitation, [group.kind]: { id: group.id } },
          text: [`${email} would be added to ${group.name}.`],
        },
        apply: async () => ({
          data: await invite(ctx, group, invitation, before),
          text: [success(`Added ${email} to ${group.name}.`)],
        }),
      }
    },
  })
  return [members, add]
}
