import type { Api } from '../../../api'
import type { OAuthClient } from '../../../api/account/auth'
import type { TokenProvider } from '../../../api/http/client'
import { advice, astra } from '../../../base/advice'
import { once } from '../../../base/async'
import { AstraError, explain } from '../../../base/errors'
import type { Credentials } from '../../../store/account/credentials'
import { clientRefused, parseToken } from './sign-in'
import { signInUnattended } from './unattended'
import type { Vault } from './vault'

export type TokenSource = 'ASTRA_TOKEN' | 'ASTRA_PASSWORD' | 'stored'

interface Renewal {
  token: string
  fresh: boolean
}

/** Gives the API layer its token, from the environment or the vault, and renews it. */
export class Session implements TokenProvider {
  private current: () => Promise<string> = once(() => this.firstToken())
  /** By rejected token, so that requests which fail together share one renewal. */
  private readonly renewals = new Map<string, Promise<Renewal>>()
  private signedInHere = false

  constructor(
    readonly vault: Vault,
    private readonly env: NodeJS.ProcessEnv,
    private readonly api: () => Api,
    private readonly demo?: { token: string; client: OAuthClient },
  ) {}

  get source(): TokenSource {
    if (this.signedInHere) return 'stored'
    if (this.env.ASTRA_TOKEN !== undefined) return 'ASTRA_TOKEN'
    return this.env.ASTRA_PASSWORD === undefined ? 'stored' : 'ASTRA_PASSWORD'
  }

  /** The OAuth client for a new sign-in: the environment's, else the one kept from the last. */
  client(stored?: Credentials): OAuthClient | undefined {
    const { ASTRA_CLIENT_ID: id, ASTRA_CLIENT_SECRET: secret } = this.env
    return this.demo?.client ?? (id ? { id, secret } : stored?.client)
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

  /** Goes on with a sign-in that was just stored, in place of whatever was used before. */
  adopt(token: string): void {
    this.signedInHere = true
    this.renewals.clear()
    this.current = () => Promise.resolve(token)
    this.api().users.forgetMe()
  }

  async signOut(): Promise<boolean> {
    const wasSignedIn = await this.vault.forget()
    this.current = () => Promise.reject(this.vault.notSignedIn())
    this.api().users.forgetMe()
    return wasSignedIn
  }

  /** Resolves once no refresh is under way. Leaving in the middle of one would lose the sign-in. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.renewals.values())
  }

  private async firstToken(): Promise<string> {
    if (this.source === 'ASTRA_PASSWORD') return signInUnattended(this.api(), this.env, this.client())
    if (this.source === 'ASTRA_TOKEN') return tokenFromEnvironment(this.env.ASTRA_TOKEN ?? '')
    const token = (await this.vault.read())?.tokens?.access ?? this.demo?.token
    if (!token) throw this.vault.notSignedIn()
    return token
  }

  private async replace(rejected: string): Promise<Renewal> {
    if (this.source === 'ASTRA_PASSWORD') return { token: await this.firstToken(), fresh: true }
    if (this.source === 'stored') return this.vault.locked(() => this.refresh(rejected))
    throw new AstraError('not_signed_in', 'The server did not accept ASTRA_TOKEN.', {
      hint: advice`It may have expired. Set a fresh one, or unset it to use ${astra('login')}.`,
    })
  }

  /** Runs under the lock: a refresh token works once, so only the first process to get here may spend it. */
  private async refresh(rejected: string): Promise<Renewal> {
    const stored = await this.vault.read()
    if (!stored?.tokens) throw this.vault.notSignedIn()
    const { access, refresh } = stored.tokens
    if (access !== rejected) return { token: access, fresh: false }
    const client = stored.client ?? this.client()
    if (!refresh || !client) throw expired('The stored token has expired, and it is of a kind that cannot be renewed.')

    const store = await this.vault.store()
    // If the new token could not be saved, the old one must not be spent.
    await store.check()
    const reply = await this.api().auth.refresh(refresh, client)
    if (reply.kind === 'tokens') {
      const tokens = { access: reply.tokens.access, refresh: reply.tokens.refresh ?? refresh }
      await store.write({ ...stored, tokens })
      return { token: tokens.access, fresh: true }
    }
    const refused = reply.kind === 'refused' ? reply : undefined
    if (refused?.error === 'invalid_client') throw clientRefused()
    if (refused?.error === 'invalid_grant' || /refresh token is invalid/i.test(refused?.message ?? '')) {
      // A process that was suspended loses its lock. If it had spent the token, it may have saved the new one by now.
      const now = (await this.vault.read())?.tokens
      if (now && now.refresh !== refresh) return { token: now.access, fresh: false }
      // The client and the trusted device stay, for the next sign-in.
      if (now) await store.write({ ...stored, tokens: undefined })
      throw expired('Your sign-in has expired.')
    }
    throw expired(`The sign-in could not be renewed${refused?.message ? `: ${refused.message}` : '.'}`)
  }
}

function expired(message: string): AstraError {
  return new AstraError('not_signed_in', message, { hint: advice`Run ${astra('login')}.` })
}

function tokenFromEnvironment(value: string): string {
  try {
    return parseToken(value)
  } catch (error) {
    const problem = value.trim() === '' ? 'is set but empty.' : `cannot be used. ${explain(error).message}`
    throw new AstraError('not_signed_in', `ASTRA_TOKEN ${problem}`, {
      hint: advice`Check that the secret reaches this job, or unset the variable to use ${astra('login')}.`,
    })
  }
}
