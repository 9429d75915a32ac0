import type { OAuthClient, Tokens } from '../../../api/account/auth'
import type { User } from '../../../api/account/users'
import { AstraError, hasCode, throwIfFatal } from '../../../base/errors'
import { hasDesktop } from '../../../base/programs'
import { MINUTE, parseTimestamp } from '../../../base/time'
import { parseEmail } from '../../../base/validate'
import type { Credentials, CredentialStore } from '../../../store/account/credentials'
import type { StoreKind } from '../../../store/config'
import type { Context } from '../../context'
import type { FormAnswers } from '../browser/form'
import { OFFER_PASTING } from './dashboard'
import { parsePasted, readExpiry } from './pasted'
import {
  beginSignIn,
  findTokenOwner,
  sendEmailCode,
  signInWithoutClient,
  type Attempt,
  type Challenge,
  type Granted,
} from './sign-in'
import { isGoogleIdToken, maskEmail, signInWith, type Provider } from './single-sign-on'

/** After this long, an emailed code is assumed to have expired and the sign-in starts again. */
const PENDING_MS = 30 * MINUTE

export interface SignedIn {
  /** Null when the tokens were stored but the account could not be read. */
  user: User | null
  email: string | null
  renewable: boolean
  /** When the access token expires, if it is a JWT. */
  expiresAt: string | null
  /** Why the API could not confirm the sign-in, which was stored anyway. */
  uncheckedBecause?: string | undefined
  store: Pick<CredentialStore, 'kind' | 'where'>
}

/** Says whether a sign-in with no OAuth client should open the dashboard in a window, unless the user chooses otherwise. */
export function prefersBrowser({ env, session }: Context): boolean {
  const { dashboard } = session
  return (
    session.client() === undefined &&
    hasDesktop(env) &&
    !env.CI &&
    dashboard.origin !== undefined &&
    dashboard.hasBrowser
  )
}

/** Signs in and saves the result in the vault. The login command and the sign-in screen both use this class. */
export class SignInFlow {
  private constructor(
    private readonly ctx: Context,
    private readonly kind: StoreKind,
    private readonly stored: Credentials | undefined,
  ) {}

  /** Checks the credential store first, so that a storage failure comes before the user types a password. */
  static async prepare(ctx: Context, kind: StoreKind = ctx.session.vault.preferredKind): Promise<SignInFlow> {
    const { vault } = ctx.session
    await (await vault.openStore(kind)).check()
    return new SignInFlow(ctx, kind, await vault.readFor(kind))
  }

  get hasClient(): boolean {
    return this.ctx.session.client(this.stored) !== undefined
  }

  /**
   * Starts a password sign-in. `provideCode` is used only without an OAuth client, if the dashboard's form asks for a
   * code.
   */
  begin(email: string, password: string, provideCode: FormAnswers['provideCode']): Promise<Granted | Challenge> {
    const { api, session } = this.ctx
    const { client, ...attempt } = this.attempt(email, password)
    if (client) return beginSignIn(api, { ...attempt, client })
    return signInWithoutClient(api, session.dashboard, { ...attempt, provideCode, checksToken: true })
  }

  /** Opens the dashboard's sign-in page in a window, and waits for the user to sign in there. */
  async withBrowser(signal: AbortSignal): Promise<SignedIn> {
    const { api, session } = this.ctx
    const { tokens, trustedDevice } = await session.dashboard
      .signInInWindow(this.stored?.trustedDevice?.cookie, signal)
      .catch((error: unknown) => {
        throw hasCode(error, 'sign_in_failed') ? error.withHint(OFFER_PASTING) : error
      })
    let user: User | null = null
    let uncheckedBecause: string | undefined
    try {
      user = await findTokenOwner(api, tokens.access)
    } catch (error) {
      throwIfFatal(error)
      if (error.code === 'sign_in_failed') {
        throw new AstraError(error.code, `${this.ctx.settings.origin} did not accept the dashboard's token.`, {
          hint: 'Check that the API address and the dashboard address belong to the same service.',
        })
      }
      // Only a refusal proves that the tokens are invalid. After any other failure they are stored, so a valid sign-in
      // is not lost.
      uncheckedBecause = error.message
    }
    const email = user?.email ?? undefined
    const signedIn = await this.keep({ kind: 'granted', tokens, trustedDevice, email, method: 'browser' }, user)
    return { ...signedIn, uncheckedBecause: signedIn.user ? undefined : uncheckedBecause }
  }

  /**
   * Restores the challenge for which an earlier run emailed a code. Starting a new sign-in would invalidate that code.
   */
  resume(email: string, password: string): Challenge | undefined {
    const { client, ...attempt } = this.attempt(email, password)
    const pending = this.stored?.pending
    if (
      !client ||
      pending?.email !== attempt.email ||
      this.ctx.now() - (parseTimestamp(pending.sentAt) ?? 0) > PENDING_MS
    )
      return undefined
    return {
      kind: 'challenge',
      attempt: { ...attempt, client },
      progressToken: pending.progressToken,
      offered: pending.methods,
    }
  }

  /** Emails a code, and remembers the challenge for a later run. */
  async sendCodeForLater(challenge: Challenge): Promise<void> {
    await sendEmailCode(this.ctx.api, challenge)
    const { attempt, progressToken, offered } = challenge
    const pending = {
      email: attempt.email,
      progressToken,
      methods: offered,
      sentAt: new Date(this.ctx.now()).toISOString(),
    }
    // An existing sign-in keeps its OAuth client, which it still needs for renewals.
    await this.ctx.session.vault.save(this.kind, { pending, client: this.stored?.client ?? { ...attempt.client } })
  }

  async withToken(pasted: string, method: Granted['method'] = 'token'): Promise<SignedIn> {
    const tokens = this.markAsDashboards(parsePasted(pasted))
    const user = await findTokenOwner(this.ctx.api, tokens.access)
    return this.keep({ kind: 'granted', tokens, email: user?.email ?? undefined, method }, user)
  }

  /** Signs in with single sign-on. `proof` is a Google ID token, or the URL or code that Microsoft redirected to. */
  async withProvider(method: Provider, proof: string): Promise<SignedIn> {
    const { api, session } = this.ctx
    const tokens = await signInWith(api, method, proof)
    // The proof cannot be reused, so the tokens are stored even if the account cannot be read now.
    const user = await findTokenOwner(api, tokens.access).catch(() => undefined)
    const client = session.client(this.stored)
    const stored = client ? tokens : this.markAsDashboards(tokens)
    return this.keep({ kind: 'granted', tokens: stored, email: user?.email ?? undefined, client, method }, user)
  }

  /**
   * Signs in with what was pasted after a Google sign-in: usually the dashboard's cookie, but sometimes Google's ID
   * token.
   */
  finishGoogleSignIn(pasted: string): Promise<SignedIn> {
    return isGoogleIdToken(pasted) ? this.withProvider('google', pasted) : this.withToken(pasted, 'google')
  }

  async keep({ tokens, email, client, trustedDevice, method }: Granted, known?: User | null): Promise<SignedIn> {
    const { session, api } = this.ctx
    const changes: Partial<Credentials> = { tokens: { ...tokens }, pending: undefined }
    if (client) changes.client = { ...client }
    if (trustedDevice && email) changes.trustedDevice = { email, cookie: trustedDevice }
    await session.vault.save(this.kind, changes, email)
    session.adopt(tokens.access)
    const lastLogin = { method: method ?? 'password', email: email && maskEmail(email) }
    await this.ctx.profile.update((_, profile) => (profile.lastLogin = lastLogin))
    const user = known ?? (await api.users.me().catch(() => null))
    return {
      user,
      email: user?.email ?? email ?? null,
      renewable: session.canRenew({ client: this.stored?.client, ...changes }),
      expiresAt: readExpiry(tokens.access),
      store: await session.vault.store(),
    }
  }

  /** Records that the dashboard issued the tokens, because only the dashboard's page can use their refresh token. */
  private markAsDashboards({ access, refresh }: Tokens): Tokens {
    const { origin } = this.ctx.session.dashboard
    return origin && refresh ? { access, refresh, dashboard: { origin } } : { access }
  }

  private attempt(typed: string, password: string): Omit<Attempt, 'client'> & { client: OAuthClient | undefined } {
    const email = parseEmail(typed)
    const trusted = this.stored?.trustedDevice
    return {
      email,
      password,
      client: this.ctx.session.client(this.stored),
      trustedDevice: trusted?.email === email ? trusted.cookie : undefined,
    }
  }
}
