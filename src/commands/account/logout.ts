import { AstraError } from '../../base/errors'
import { writeCommand } from '../../cli/command'
import { toggle } from '../../cli/input'
import { success } from '../../present/kit/document'

export const commands = writeCommand({
  name: 'logout',
  summary: 'Sign out',
  details:
    "Forgets the profile's credentials and its default site and project. The token itself stays valid until it expires, unless you pass --everywhere.",
  examples: ['astra logout', 'astra logout --everywhere --yes'],
  inputs: {
    everywhere: toggle('--everywhere', 'Also end every other sign-in of the account, in browsers and pipelines too'),
  },
  async plan({ api, session, settings, io }, { everywhere }) {
    const { profile, origin } = settings
    const user = everywhere ? await api.users.me() : undefined
    const account = user && (user.email ?? `user ${user.id}`)
    const data = { profile, apiUrl: origin, everywhere }
    // A token from the environment may be another account's than the stored sign-in, which then has to stay.
    const forgets = !everywhere || session.source === 'stored'
    return {
      route: user && 'auth.revoke-all',
      question: account && `Sign ${account} out everywhere?`,
      preview: {
        data,
        text: [
          account
            ? `Every sign-in of ${account} ends: in browsers, on other machines and in pipelines.`
            : `The profile "${profile}" would forget its sign-in to ${origin}.`,
        ],
      },
      async apply() {
        if (user) await api.users.revokeAllTokens(user.id)
        const wasSignedIn =
          forgets &&
          (await session.signOut().catch((error: unknown) => {
            if (!user || !(error instanceof AstraError)) throw error
            io.warn(`The revoked tokens could not be removed from this machine. ${error.message}`)
            return true
          }))
        if (session.source !== 'stored' && !user)
          io.warn(`${session.source} is still set, and commands will go on using it.`)
        const done = account
          ? success(`Signed ${account} out everywhere.`)
          : wasSignedIn
            ? success(`Signed out of ${origin}.`)
            : `The profile "${profile}" was not signed in to ${origin}.`
        return { data: { ...data, signedOut: wasSignedIn || everywhere }, text: [done] }
      },
    }
  },
})
