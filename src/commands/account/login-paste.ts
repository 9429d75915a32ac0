// Sign-in methods that start in the user's own browser and end with a pasted token or URL.
import { invalid } from '../../base/errors'
import { openInBrowser } from '../../base/programs'
import type { CliContext } from '../../cli/host'
import type { SignInFlow, SignedIn } from '../../core/account/auth/login'
import { PASTE_STEPS } from '../../core/account/auth/pasted'
import { DEMO_STEP, PROVIDER_STEPS, providerUrl, type Provider } from '../../core/account/auth/single-sign-on'
import { indented, type Block } from '../../present/kit/document'

function numberSteps(steps: string[]): Block[] {
  return steps.map((step, index) => indented(`${index + 1}. ${step}`))
}

export async function signInWithPastedToken({ io, settings }: CliContext, login: SignInFlow): Promise<SignedIn> {
  if (!io.canPrompt) return login.withToken(await io.readStdin())
  io.notice(`To get a token from ${settings.dashboardUrl}:`, ...numberSteps(PASTE_STEPS))
  return login.withToken(await (await io.loadPrompts()).paste('Token'))
}

async function sendToBrowser(ctx: CliContext, provider: Provider): Promise<void> {
  const { io, env, demo } = ctx
  if (demo) return io.notice(DEMO_STEP)
  const url = providerUrl(ctx, provider)
  const opened = io.canPrompt && (await openInBrowser(url, env))
  io.notice(`${opened ? 'Opened in your browser' : 'Start at'}: ${url}`, ...numberSteps(PROVIDER_STEPS[provider]))
}

export async function signInWithMicrosoft(ctx: CliContext, login: SignInFlow): Promise<SignedIn> {
  const { io } = ctx
  if (io.canPrompt || !ctx.isJson) await sendToBrowser(ctx, 'microsoft')
  const pasted = io.canPrompt ? await (await io.loadPrompts()).paste('Address or code') : await io.readStdin()
  return login.withProvider('microsoft', pasted)
}

export async function signInWithGoogle(ctx: CliContext, login: SignInFlow): Promise<SignedIn> {
  const { io } = ctx
  if (io.canPrompt) {
    await sendToBrowser(ctx, 'google')
    return login.finishGoogleSignIn(await (await io.loadPrompts()).paste('Token'))
  }
  const idToken = await io.readStdin()
  if (idToken.trim() !== '') return login.withProvider('google', idToken)
  throw invalid(
    'stdin holds no Google ID token.',
    'Pipe one in, or run this on a terminal to sign in through the dashboard.',
  )
}
