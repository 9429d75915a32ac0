import { signIn } from '../../actions/account/sign-in'
import { advice, astra } from '../../base/advice'
import { AstraError, hasCode, invalid, findRefusal, throwIfFatal } from '../../base/errors'
import { parseEmail, refuseTogether } from '../../base/validate'
import { actionCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { choice, parsed, text, toggle, type Values } from '../../cli/input'
import type { Run } from '../../cli/run'
import { SignInFlow, prefersBrowser, type SignedIn } from '../../core/account/auth/login'
import { CODE_METHODS } from '../../core/account/auth/sign-in'
import { lastSingleSignOn } from '../../core/account/auth/single-sign-on'
import { STORE_KINDS } from '../../store/profiles'
import { createFormCodeProvider, passCodeStep } from './login-code'
import { signInWithGoogle, signInWithMicrosoft, signInWithPastedToken } from './login-paste'

const inputs = {
  browser: toggle('--browser', 'Sign in on the dashboard’s own page, in Chrome, Edge or Chromium'),
  email: parsed('--email <email>', 'The email address of the account', parseEmail),
  passwordStdin: toggle('--password-stdin', 'Read the password from stdin'),
  otp: text('--otp <code>', 'The one-time or backup code'),
  method: choice('--method <method>', 'Which kind of code', CODE_METHODS),
  trustDevice: toggle('--trust-device', 'Ask for no code on this machine for 7 days'),
  withToken: toggle(
    '--with-token',
    'Read a token from stdin: alone, or in a Cookie header, a copied cURL command or JSON',
  ),
  google: toggle('--google', 'Sign in with Google: through the dashboard, or with an ID token on stdin'),
  microsoft: toggle('--microsoft', 'Sign in with Microsoft in a browser, and paste the address that it ends on'),
  store: choice('--credential-store <store>', 'Where to store the tokens', STORE_KINDS),
}
type Input = Values<typeof inputs>

export const commands = actionCommand({
  name: 'login',
  summary: 'Sign in',
  details:
    'On a desktop it opens the dashboard in a browser, unless you have an OAuth client (ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET). Otherwise it asks for whatever the flags leave out.',
  examples: [
    'astra login',
    'astra login --browser',
    'printf %s "$PASSWORD" | astra login --email me@example.com --password-stdin --otp 123456',
    'astra login --microsoft',
    'astra login --with-token < token.txt',
  ],
  inputs,
  async run(ctx, input, perform) {
    refuseTogether({
      '--browser': input.browser,
      '--with-token': input.withToken,
      '--google': input.google,
      '--microsoft': input.microsoft,
      'the flags of a password sign-in': hasPasswordFlags(input),
    })
    const isFirstContact =
      ctx.profile.here.store === undefined && Object.keys(ctx.api.client.options.corrections).length === 0
    const result = await perform(signIn, {
      converse: async () => signInInteractively(ctx, await prepare(ctx, input), input),
    })
    const offersDoctor = isFirstContact && !result.error && ctx.io.canPrompt && !ctx.isJson && !ctx.demo
    return { ...result, afterwards: offersDoctor ? offerDoctor : undefined }
  },
})

function hasPasswordFlags({ email, passwordStdin, otp, method, trustDevice }: Input): boolean {
  return Boolean(email ?? otp ?? method) || passwordStdin || trustDevice
}

/**
 * Offers to run doctor after a first sign-in. The sign-in has succeeded, so doctor's result does not affect the exit
 * code.
 */
async function offerDoctor(run: Run): Promise<void> {
  const { io } = run
  io.notice(
    '',
    'Many of the API’s paths and names are guesses until astra has checked them. The check only reads from the server, and stores its corrections on this machine.',
  )
  if (!(await (await io.loadPrompts()).confirm('Run astra doctor --fix now?', true)))
    return io.notice(advice`To run it later: ${astra('doctor', { fix: true })}`)
  const { runDoctor } = await import('../doctor/doctor')
  try {
    await run.finish(await runDoctor(run, { fix: true, dryRun: false, yes: false, hasAgreedToStore: true }))
  } catch (error) {
    throwIfFatal(error)
    io.report(error, { asJson: false })
  }
}

async function prepare(ctx: CliContext, { store }: Input): Promise<SignInFlow> {
  try {
    return await SignInFlow.prepare(ctx, store)
  } catch (error) {
    if (!hasCode(error, 'keychain') || !ctx.io.canPrompt) throw error
    ctx.io.warn(error.message)
    if (!(await (await ctx.io.loadPrompts()).confirm('Keep the tokens in a file that only you can read?'))) throw error
    return SignInFlow.prepare(ctx, 'file')
  }
}

function signInInBrowser({ io, session, signal, isJson }: CliContext, login: SignInFlow): Promise<SignedIn> {
  const { origin } = session.dashboard
  if (origin && session.dashboard.hasBrowser && !isJson)
    io.notice(`Opening ${origin} in a private browser window. Sign in there as usual.`)
  return login.withBrowser(signal)
}

async function signInInteractively(ctx: CliContext, login: SignInFlow, input: Input): Promise<SignedIn> {
  const { io, env, settings } = ctx
  if (input.browser) return signInInBrowser(ctx, login)
  if (input.withToken) return signInWithPastedToken(ctx, login)
  if (input.google) return signInWithGoogle(ctx, login)
  if (input.microsoft) return signInWithMicrosoft(ctx, login)
  const last = lastSingleSignOn(ctx)
  if (io.canPrompt && last && !input.email)
    io.notice(advice`${last.text}. To do so again: ${astra('login', { [last.provider]: true })}`)

  const given = settings.demo ? {} : { email: env.ASTRA_EMAIL || undefined, password: env.ASTRA_PASSWORD || undefined }
  const isUndecided = !login.hasClient && !hasPasswordFlags(input) && given.password === undefined
  if (isUndecided && prefersBrowser(ctx)) return signInInBrowser(ctx, login)
  if (isUndecided && io.canPrompt) {
    io.notice('No OAuth client is set (ASTRA_CLIENT_ID), and no browser window can be opened here.')
    const usesToken = await (
      await io.loadPrompts()
    ).choose('How do you want to sign in?', [
      { name: 'Paste a token from the dashboard (works with single sign-on)', value: true },
      { name: 'Try email and password', value: false },
    ])
    if (usesToken) return signInWithPastedToken(ctx, login)
  }

  const known = input.email ?? given.email
  if (!io.canPrompt && (!known || !(input.passwordStdin || given.password))) {
    throw new AstraError('usage', `There is no terminal to ask for the ${known ? 'password' : 'email address'} on.`, {
      hint: advice`Pass --email and --password-stdin, or pipe a token to: ${astra('login', { withToken: true })}`,
    })
  }
  const emailProblem = (answer: string): string | undefined => findRefusal(() => parseEmail(answer))?.message
  const email = known ?? (await (await io.loadPrompts()).text('Email', emailProblem, ctx.profile.here.account))
  const password = input.passwordStdin
    ? (await io.readStdin()).replace(/\r?\n$/, '')
    : (given.password ?? (await (await io.loadPrompts()).secret('Password')))
  if (password === '') throw invalid('The password is empty.', 'Check what is piped to --password-stdin.')

  const resumed =
    input.otp !== undefined && (input.method ?? 'email') === 'email' ? login.resume(email, password) : undefined
  const step = resumed ?? (await login.begin(email, password, createFormCodeProvider(ctx, input)))
  return login.keep(
    step.kind === 'granted'
      ? step
      : await passCodeStep(ctx, login, step, resumed ? { ...input, method: 'email' } : input),
  )
}
