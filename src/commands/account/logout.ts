import { signOut, signOutEverywhere } from '../../actions/account/sign-in'
import { actionCommand } from '../../cli/command'
import { toggle } from '../../cli/input'

export const commands = actionCommand({
  name: 'logout',
  summary: 'Sign out',
  details:
    "Forgets the profile's credentials and its default site and project. The token itself stays valid until it expires, unless you pass --everywhere.",
  examples: ['astra logout', 'astra logout --everywhere --yes'],
  inputs: {
    everywhere: toggle('--everywhere', 'Also end every other sign-in of the account, in browsers and pipelines too'),
  },
  run: (_, { everywhere }, perform) => perform(everywhere ? signOutEverywhere : signOut, {}),
})
