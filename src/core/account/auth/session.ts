import type { ServiceApi } from '../../../api'
import type { OAuthClient, Tokens } from '../../../api/account/auth'
import type { TokenProvider } from '../../../api/http/client'
import { advice, astra } from '../../../base/advice'
import { once } from '../../../base/async'
import { AstraError, toAstraError, hasCode } from '../../../base/errors'
import type { Credentials } from '../../../store/account/credentials'
import type { Dashboard } from './dashboard'
import { parseToken } from './pasted'
import { createClientRefusedError, isDeadRefreshToken } from './sign-in'
import { signInUnattended } from './unattended'
import type { Vault } from './vault'

export type TokenSource = 'ASTRA_TOKEN' | 'ASTRA_PASSWORD' | 'stored'

interface Renewal {
  token: string
  fresh: boolean
}

/** Gives the API layer its token, from the environment or the vault, and renews it. */
export class Session implements TokenProvider {
  private current: () => Promise<string> = once(() => this.loadFirstToken())
  /** The renewals, keyed by rejected token, so that requests which fail together share one renewal. */
  private readonly renewals = new Map<string, Promise<Renewal>>()
  private signedInHere = false
  /** A refused ASTRA_PASSWORD is not sent again, since repeats could lock the account. */
  private passwordRefusal: AstraError | undefined

  constructor(
    readonly vault: Vault,
    readonly dashboard: Dashboard,
    private readonly env: NodeJS.ProcessEnv,
    private readonly api: () => ServiceApi,
    private readonly demo?: { token: string; client: OAuthClient },
  ) {}

  get source(): TokenSource {
    if (this.signedInHere) return 'stored'
    if (this.env.ASTRA_TOKEN !== undefined) return 'ASTRA_TOKEN'
    return this.env.ASTRA_PASSWORD === undefined ? 'stored' : 'ASTRA_PASSWORD'
  }

  /** Returns the OAuth client for a new sign-in: from the environment, or else from the previous sign-in. */
  client(stored?: Credentials): OAuthClient | undefined {
    const { ASTRA_CLIENT_ID: id, ASTRA_CLIENT_SECRET: secret } = this.env
    return this.demo?.client ?? (id ? { id, secret } : stored?.client)
  }

  /** Says whether stored credentials can be renewed on this machine. */
  canRenew(stored: Pick<Credentials, 'tokens' | 'client'> | undefined): boolean {
    if (stored?.tokens?.refresh === undefined) return false
    return stored.tokens.dashboard ? this.dashboard.hasBrowser : (stored.client ?? this.client()) !== undefined
  }

  token(): Promise<string> {
    return this.current()
  }

  renew(rejected: string): Promise<Renewal> {
    const renewal = this.renewals.get(rejected) ?? this.replace(rejected)
    this.renewals.set(rejected, renewal)
    renewal.then(
      ({ token }) => (this.current = () => Promise.resolve(token)),
      () => this.renewals.delete(rejected),
    )
    return renewal
  }

  /** Switches this session to a sign-in that was just stored. */
  adopt(token: string): void {
    this.signedInHere = true
    this.renewals.clear()
    this.current = () => Promise.resolve(token)
    this.api().users.forgetMe()
  }

  /** Stores the tokens that the dashboard's page got in exchange for `spent`, unless there is a newer sign-in. */
  async replaceTokens(spent: Tokens, tokens: Tokens): Promise<void> {
    const replace = async (): Promise<void> => {
      const stored = await this.vault.read()
      // The stored tokens may be missing because another process found the used refresh token invalid and removed it.
      if (!stored || (stored.tokens && stored.tokens.refresh !== spent.refresh)) return
      await (await this.vault.store()).write({ ...stored, tokens: { ...tokens } })
    }
    await this.vault.withLock(replace, { ignoresInterrupt: true })
    this.current = () => Promise.resolve(tokens.access)
  }

  async signOut(): Promise<boolean> {
    const wasSignedIn = await this.vault.forget()
    this.current = () => Promise.reject(this.vault.createNotSignedInError())
    this.api().users.forgetMe()
    return wasSignedIn
  }

  /** Resolves when no refresh is in progress. Exiting during a refresh would lose the sign-in. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.renewals.values())
  }

  private async loadFirstToken(): Promise<string> {
    if (this.source === 'ASTRA_PASSWORD') return this.signInFromEnvironment(false)
    if (this.source === 'ASTRA_TOKEN') return parseEnvironmentToken(this.env.ASTRA_TOKEN ?? '')
    const token = (await this.vault.read())?.tokens?.access ?? this.demo?.token
    if (!token) throw this.vault.createNotSignedInError()
    return token
  }

  private async signInFromEnvironment(isRepeat: boolean): Promise<string> {
    if (this.passwordRefusal) throw this.passwordRefusal
    const { env, dashboard } = this
    try {
      return await signInUnattended(this.api(), { env, dashboard, client: this.client(), isRepeat })
    } catch (error) {
      if (hasCode(error, 'sign_in_failed', 'code_required')) this.passwordRefusal = error
      throw error
    }
  }

  private async replace(rejected: string): Promise<Renewal> {
    if (this.source === 'ASTRA_PASSWORD') return { token: await this.signInFromEnvironment(true), fresh: true }
    if (this.source === 'stored') return this.vault.withLock(() => this.refresh(rejected))
    throw new AstraError('not_signed_in', 'The server did not accept ASTRA_TOKEN.', {
      hint: advice`It may have expired. Set a fresh one, or unset it to use ${astra('login')}.`,
    })
  }

  /** Refreshes the stored tokens. The caller holds the lock, because a refresh token can be used only once. */
  private async refresh(rejected: string): Promise<Renewal> {
    const stored = await this.vault.read()
    if (!stored?.tokens) throw this.vault.createNotSignedInError()
    const { access, refresh, dashboard } = stored.tokens
    if (access !== rejected) return { token: access, fresh: false }
    if (!refresh) throw createExpiredError(NOT_RENEWABLE)

    const store = await this.vault.store()
    // Check the store first: the old refresh token must not be used if its replacement cannot be saved.
    await store.check()
    const save = (tokens: Tokens): Promise<void> => store.write({ ...stored, tokens: { ...tokens } })
    const renewed = dashboard
      ? await this.dashboard.renew(stored.tokens, dashboard.origin, save)
      : await this.refreshWithClient(refresh, stored.client ?? this.client(), save)
    if (renewed) return { token: renewed.access, fresh: true }

    // A suspended process loses its lock. Such a process may have used the refresh token and saved new tokens since.
    const now = (await this.vault.read())?.tokens
    if (now && now.refresh !== refresh) return { token: now.access, fresh: false }
    // The OAuth client and the trusted device are preserved for the next sign-in.
    if (now) await store.write({ ...stored, tokens: undefined })
    throw createExpiredError('Your sign-in has expired.')
  }

  /**
   * Saves and returns the new tokens. Returns undefined if the server says that the refresh token is no longer valid.
   */
  private async refreshWithClient(
    refresh: string,
    client: OAuthClient | undefined,
    save: (tokens: Tokens) => Promise<void>,
  ): Promise<Tokens | undefined> {
    if (!client) throw createExpiredError(NOT_RENEWABLE)
    const reply = await this.api().auth.refresh(refresh, client)
    if (reply.kind === 'tokens') {
      const tokens = { access: reply.tokens.access, refresh: reply.tokens.refresh ?? refresh }
      await save(tokens)
      return tokens
    }
    const refused = reply.kind === 'refused' ? reply : undefined
    if (refused?.error === 'invalid_client') throw createClientRefusedError()
    if (isDeadRefreshToken(refused?.error, refused?.message)) return undefined
    throw createExpiredError(`The sign-in could not be renewed${refused?.message ? `: ${refused.message}` : '.'}`)
  }
}

const NOT_RENEWABLE = 'The stored token has expired, and cannot be renewed.'

function createExpiredError(message: string): AstraError {
  return new AstraError('not_signed_in', message, { hint: advice`Run ${astra('login')}.` })
}

function parseEnvironmentToken(value: string): string {
  try {
    return parseToken(value)
  } catch (error) {
    const problem = value.trim() === '' ? 'is set but empty.' : `cannot be used. ${toAstraError(error).message}`
    throw new AstraError('not_signed_in', `ASTRA_TOKEN ${problem}`, {
      hint: advice`Check that the secret reaches this job, or unset the variable to use ${astra('login')}.`,
    })
  }
}
