import { switchProfile } from '../../actions/account/sign-in'
import { advice, astra } from '../../base/advice'
import { AstraError, hasCode } from '../../base/errors'
import { actionCommand, command } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { text } from '../../cli/input'
import { readExpiry } from '../../core/account/auth/pasted'
import { verifySignIn } from '../../core/account/auth/sign-in'
import { fields, toned } from '../../present/kit/document'
import { formatRelativeDate } from '../../present/kit/format'

const status = command({
  name: 'status',
  summary: 'Check the sign-in with the server, and show where it is stored',
  examples: ['astra auth status'],
  async run({ api, session, settings, config }) {
    const outcome = await api.users.me().catch((error: unknown) => {
      // Any other failure does not show whether the sign-in is valid.
      if (hasCode(error, 'not_signed_in')) return error
      throw error
    })
    const [user, error] = outcome instanceof AstraError ? [null, outcome] : [outcome, undefined]
    const stored = session.source === 'stored' ? await session.vault.read() : undefined
    const store = stored?.tokens && (await session.vault.store())
    const source = store
      ? store.kind
      : !user && session.source === 'stored'
        ? null
        : settings.demo
          ? 'demo'
          : session.source
    const renewable = session.source === 'ASTRA_PASSWORD' || session.canRenew(stored)
    const expiresAt = user ? readExpiry(await session.token()) : null
    const profiles = [...new Set([settings.profile, ...Object.keys(config.current.profiles)])]
    return {
      data: {
        signedIn: user !== null,
        profile: settings.profile,
        apiUrl: settings.origin,
        source,
        renewable,
        expiresAt,
        user,
        profiles,
      },
      text: (format) => [
        fields(
          ['Account', user ? toned(user.email ?? `user ${user.id}`, 'good') : toned('Not signed in', 'danger')],
          ['API', settings.origin],
          ['Profile', settings.profile],
          ['Token from', store ? store.where : source],
          ['Expires', expiresAt && `${formatRelativeDate(expiresAt, format)} (${expiresAt})`],
          ['Renewable', user && (renewable ? 'Yes' : 'No')],
          ['Other profiles', profiles.slice(1).join(', ')],
        ),
      ],
      error,
    }
  },
})

const token = command({
  name: 'token',
  summary: 'Print a working access token',
  details: 'Renews the token first if it has expired. The token is not redacted.',
  examples: ['curl -H "Authorization: Bearer $(astra auth token)" "$ASTRA_API_URL/api/me"'],
  async run(ctx) {
    await verifySignIn(ctx.api)
    const value = await ctx.session.token()
    return { data: { token: value }, raw: value, revealsSecrets: true }
  },
})

const choose = actionCommand({
  name: 'switch',
  summary: 'Choose the profile that commands use',
  examples: ['astra login --profile staging', 'astra auth switch staging'],
  inputs: { name: text('[name]', 'The profile; asked for when left out') },
  run: async (ctx, { name }, perform) => perform(switchProfile, { profile: await chooseProfile(ctx, name) }),
})

async function chooseProfile({ config, io, demo }: CliContext, typed: string | undefined): Promise<string> {
  const names = [
    ...new Set(['default', ...Object.keys(config.current.profiles), ...(demo?.accounts.map(({ role }) => role) ?? [])]),
  ]
  if (typed === undefined && io.canPrompt)
    return (await io.loadPrompts()).choose(
      'Profile',
      names.map((name) => ({ name, value: name })),
    )
  if (typed !== undefined && names.includes(typed)) return typed
  const hint = [`Choose from: ${names.join(', ')}`, advice`To make one: ${astra('login', { profile: 'NAME' })}`]
  throw typed === undefined
    ? new AstraError('usage', 'Which profile?', { hint })
    : new AstraError('not_found', `There is no profile "${typed}".`, { hint })
}

export const commands = [status, token, choose]
