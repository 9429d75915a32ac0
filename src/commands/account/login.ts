import { signIn } from '../../actions/account/sign-in'
import { advice, astra } from '../../base/advice'
import { AstraError, hasCode, invalid, refusalIn } from '../../base/errors'
import { openInBrowser } from '../../base/programs'
import { parseEmail, refuseTogether } from '../../base/validate'
import { actionCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, parsed, text, toggle, type Values } from '../../cli/input'
import { Login, type SignedIn } from '../../core/account/auth/login'
import { CODE_METHODS, COOKIE_STEPS } from '../../core/account/auth/sign-in'
import {
  DEMO_STEP,
  lastSingleSignOn,
  PROVIDER_STEPS,
  providerUrl,
  type Provider,
} from '../../core/account/auth/single-sign-on'
import { indented, type Block } from '../../present/kit/document'
import { STORE_KINDS } from '../../store/profiles'
import { passCodeStep } from './login-code'

// The ways of signing in that begin in a browser and end in something pasted.

function numbered(steps: string[]): Block[] {
  return steps.map((step, index) => indented(`${index + 1}. ${step}`))
}

async function pasteToken({ io, settings }: CliContext, login: Login): Promise<SignedIn> {
  io.notice(`To get a token from ${settings.dashboardUrl}:`, ...numbered(COOKIE_STEPS))
  return login.withToken(await (await io.prompts()).secret('Token'))
}

async function sendToBrowser(ctx: CliContext, provider: Provider): Promise<void> {
  const { io, env, demo } = ctx
  if (demo) return io.notice(DEMO_STEP)
  const url = providerUrl(ctx, provider)
  const opened = io.canPrompt && (await openInBrowser(url, env))
  io.notice(`${opened ? 'Opened in your browser' : 'Start at'}: ${url}`, ...numbered(PROVIDER_STEPS[provider]))
}

async function withMicrosoft(ctx: CliContext, login: Login): Promise<SignedIn> {
  const { io } = ctx
  if (io.canPrompt || !ctx.isJson) await sendToBrowser(ctx, 'microsoft')
  const pasted = io.canPrompt ? await (await io.prompts()).secret('Address or code') : await io.readStdin()
  return login.withProvider('microsoft', pasted)
}

async function withGoogle(ctx: CliContext, login: Login): Promise<SignedIn> {
  const { io } = ctx
  if (io.canPrompt) {
    await sendToBrowser(ctx, 'google')
    return login.afterGoogle(await (await io.prompts()).secret('Token'))
  }
  const idToken = await io.readStdin()
  if (idToken.trim() !== '') return login.withProvider('google', idToken)
  throw invalid(
    'stdin holds no Google ID token.',
    'Pipe one in, or run this on a terminal to be led through the dashboard.',
  )
}

const inputs = {
  email: parsed('--email <email>', 'The email address of the account', parseEmail),
  passwordStdin: toggle('--password-stdin', 'Read the password from stdin'),
  otp: text('--otp <code>', 'The one-time or backup code'),
  method: choice('--method <method>', 'Which kind of code', CODE_METHODS),
  trustDevice: toggle('--trust-device', 'Ask for no code on this machine for 7 days'),
  withToken: toggle('--with-token', 'Read an access token from stdin instead'),
  google: toggle('--google', 'Sign in with Google: an ID token on stdin, or by way of the dashboard'),
  microsoft: toggle('--microsoft', 'Sign in with Microsoft in a browser, and paste the address that it ends on'),
  store: choice('--credential-store <store>', 'Where to keep the tokens', STORE_KINDS),
}
type Input = Values<typeof inputs>

export const commands = actionCommand({
  name: 'login',
  summary: 'Sign in',
  details:
    'Asks for whatever the flags leave out. Password sign-in needs ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET the first time.',
  examples: [
    'astra login',
    'printf %s "$PASSWORD" | astra login --email me@example.com --password-stdin --otp 123456',
    'astra login --microsoft',
    'astra login --with-token < token.txt',
  ],
  inputs,
  run(ctx, input, perform) {
    refuseTogether({
      '--with-token': input.withToken,
      '--google': input.google,
      '--microsoft': input.microsoft,
      'the flags of a password sign-in':
        input.email || input.passwordStdin || input.otp || input.method || input.trustDevice,
    })
    return perform(signIn, { converse: async () => converse(ctx, await prepare(ctx, input), input) })
  },
})

async function prepare(ctx: CliContext, { store }: Input): Promise<Login> {
  try {
    return await Login.prepare(ctx, store)
  } catch (error) {
    if (!hasCode(error, 'keychain') || !ctx.io.canPrompt) throw error
    ctx.io.warn(error.message)
    if (!(await (await ctx.io.prompts()).confirm('Keep the tokens in a file that only you can read?'))) throw error
    return Login.prepare(ctx, 'file')
  }
}

async function converse(ctx: CliContext, login: Login, input: Input): Promise<SignedIn> {
  const { io, env, settings } = ctx
  if (input.withToken) return io.canPrompt ? pasteToken(ctx, login) : login.withToken(await io.readStdin())
  if (input.google) return withGoogle(ctx, login)
  if (input.microsoft) return withMicrosoft(ctx, login)
  const last = lastSingleSignOn(ctx)
  if (io.canPrompt && last && !input.email)
    io.notice(advice`${last.text}. To do so again: ${astra('login', { [last.provider]: true })}`)
  if (io.canPrompt && !login.hasClient && !input.email && !input.passwordStdin) {
    io.notice('No OAuth client is set (ASTRA_CLIENT_ID), so a password may not work.')
    const usesToken = await (
      await io.prompts()
    ).choose('How do you want to sign in?', [
      { name: 'Paste a token from the dashboard (works with single sign-on)', value: true },
      { name: 'Try email and password', value: false },
    ])
    if (usesToken) return pasteToken(ctx, login)
  }

  const given = settings.demo ? {} : { email: env.ASTRA_EMAIL || undefined, password: env.ASTRA_PASSWORD || undefined }
  const known = input.email ?? given.email
  if (!io.canPrompt && (!known || !(input.passwordStdin || given.password))) {
    throw new AstraError('usage', `There is no terminal to ask for the ${known ? 'password' : 'email address'} on.`, {
      hint: advice`Pass --email and --password-stdin, or pipe a token to: ${astra('login', { withToken: true })}`,
    })
  }
  const emailProblem = (answer: string): string | undefined => refusalIn(() => parseEmail(answer))?.message
  const email = known ?? (await (await io.prompts()).text('Email', emailProblem, ctx.profile.here.account))
  const password = input.passwordStdin
    ? (await io.readStdin()).replace(/\r?\n$/, '')
    : (given.password ?? (await (await io.prompts()).secret('Password')))
  if (password === '') throw invalid('The password is empty.', 'Check what is piped to --password-stdin.')

  const resumed =
    input.otp !== undefined && (input.method ?? 'email') === 'email' ? login.resume(email, password) : undefined
  const step = resumed ?? (await login.begin(email, password))
  return login.keep(
    step.kind === 'granted'
      ? step
      : await passCodeStep(ctx, login, step, resumed ? { ...input, method: 'email' } : input),
  )
}
