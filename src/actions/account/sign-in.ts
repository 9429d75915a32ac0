import { advice, astra } from '../../base/advice'
import { asWarnings } from '../../base/diagnostic'
import { AstraError } from '../../base/errors'
import type { SignedIn } from '../../core/account/auth/login'
import { DEFAULT_API_URL } from '../../core/config/settings'
import type { Context } from '../../core/context'
import { success } from '../../present/kit/document'
import { formatRelativeDate } from '../../present/kit/format'
import { action, type ActionPlan } from '../action'
import { oneChange } from '../plans'

interface Where {
  profile: string
  apiUrl: string
}

function getSignInTarget({ settings }: Context): Where {
  return { profile: settings.profile, apiUrl: settings.origin }
}

type NewSignIn = Where & Omit<SignedIn, 'store' | 'uncheckedBecause'> & { credentialStore: string }

/** Signs in. `converse` takes the user through a `SignInFlow`, which asks a varying number of questions. */
export const signIn = action({
  command: 'login',
  plan(ctx, { converse }: { converse: () => Promise<SignedIn> }): ActionPlan<NewSignIn, Where> {
    const { settings, session } = ctx
    const { source } = session
    const elsewhere = settings.demo || settings.origin === DEFAULT_API_URL ? '' : ` to ${settings.origin}`
    return oneChange({
      title: 'Sign in',
      planned: getSignInTarget(ctx),
      would: `The profile "${settings.profile}" would sign in to ${settings.origin}.`,
      repeatable: true,
      make: converse,
      done: ({ email, user, renewable, expiresAt, uncheckedBecause, store }) => ({
        data: { ...getSignInTarget(ctx), email, user, renewable, expiresAt, credentialStore: store.kind },
        text: (format) => [
          success(`Signed in${email ? ` as ${email}` : ''}${elsewhere}. The sign-in is kept in ${store.where}.`),
          ...(expiresAt
            ? [`The token expires ${formatRelativeDate(expiresAt, format)}${renewable ? ', and is then renewed' : ''}.`]
            : []),
        ],
        diagnostics: asWarnings([
          ...(source === 'stored'
            ? []
            : [`${source} is set, and is used in place of this sign-in until you unset it.`]),
          ...(uncheckedBecause
            ? [
                advice`The API could not confirm the sign-in. ${uncheckedBecause} Run: ${astra('doctor', { fix: true })}`,
              ]
            : []),
          ...(renewable ? [] : [advice`This token cannot be renewed. When it expires, run ${astra('login')} again.`]),
        ]),
      }),
    })
  },
})

type Leaving = Where & { everywhere: boolean }
type SignedOut = Leaving & { signedOut: boolean }

export const signOut = action({
  command: 'logout',
  plan(ctx): ActionPlan<SignedOut, Leaving> {
    const planned = { ...getSignInTarget(ctx), everywhere: false }
    const { profile, apiUrl } = planned
    const { source } = ctx.session
    return oneChange({
      title: 'Sign out on this machine',
      planned,
      would: `The profile "${profile}" would forget its sign-in to ${apiUrl}. Other machines stay signed in.`,
      repeatable: true,
      make: async () => ({ signedOut: await ctx.session.signOut() }),
      done: ({ signedOut }) => ({
        data: { ...planned, signedOut },
        text: [
          signedOut ? success(`Signed out of ${apiUrl}.`) : `The profile "${profile}" was not signed in to ${apiUrl}.`,
        ],
        diagnostics: asWarnings(
          source === 'stored' ? [] : [`${source} is still set, and commands will continue to use it.`],
        ),
      }),
    })
  },
})

export const signOutEverywhere = action({
  command: 'logout',
  writes: 'auth.revoke-all',
  async plan(ctx): Promise<ActionPlan<SignedOut, Leaving>> {
    const { api, session } = ctx
    const planned = { ...getSignInTarget(ctx), everywhere: true }
    const user = await api.users.me()
    const account = user.email ?? `user ${user.id}`
    return oneChange({
      title: 'Sign out everywhere',
      question: `Sign ${account} out everywhere?`,
      planned,
      would: `Every sign-in of ${account} ends: in browsers, on other machines and in pipelines.`,
      repeatable: true,
      async make(): Promise<string[]> {
        await api.users.revokeAllTokens(user.id)
        try {
          // A token from the environment may belong to a different account, so the stored sign-in is removed only if it
          // was used.
          if (session.source === 'stored') await session.signOut()
          return []
        } catch (error) {
          if (!(error instanceof AstraError)) throw error
          return [`The revoked tokens could not be removed from this machine. ${error.message}`]
        }
      },
      done: (warnings) => ({
        data: { ...planned, signedOut: true },
        text: [success(`Signed ${account} out everywhere.`)],
        diagnostics: asWarnings(warnings),
      }),
    })
  },
})

export const switchProfile = action({
  command: 'auth switch',
  plan: ({ config, settings, env }, { profile }: { profile: string }): ActionPlan<{ profile: string }> =>
    oneChange({
      title: 'Switch profile',
      planned: { profile },
      would: `The profile would be "${profile}".`,
      diagnostics: asWarnings(
        !settings.demo && env.ASTRA_PROFILE ? ['ASTRA_PROFILE is set, and it overrides this choice.'] : [],
      ),
      repeatable: true,
      make: () => config.update((current) => (current.currentProfile = profile)).then(() => ({ profile })),
      done: () => `The profile is now "${profile}".`,
    }),
})
