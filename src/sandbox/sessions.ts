import { randomBytes } from 'node:crypto'

/** A sign-in that waits for its second factor. */
export interface Challenge {
  user: string
  emailCode?: string
}

interface Grant {
  user: string
  expiresAt: number
}

const TRUST_SECONDS = 7 * 24 * 3600

export function secret(prefix: string): string {
  return `${prefix}_${randomBytes(20).toString('hex')}`
}

/** Tokens, as league/oauth2-server handles them. They live in memory only. */
export class Sessions {
  readonly challenges = new Map<string, Challenge>()
  private readonly access = new Map<string, Grant>()
  private readonly refresh = new Map<string, { user: string; access: string }>()
  private readonly devices = new Map<string, Grant>()

  constructor(
    private readonly now: () => number,
    readonly tokenSeconds: number,
  ) {}

  accessToken(user: string): string {
    const token = secret('access')
    this.access.set(token, { user, expiresAt: this.now() + this.tokenSeconds * 1000 })
    return token
  }

  grant(user: string): Record<string, unknown> {
    const [access, refresh] = [this.accessToken(user), secret('refresh')]
    this.refresh.set(refresh, { user, access })
    return { token_type: 'Bearer', expires_in: this.tokenSeconds, access_token: access, refresh_token: refresh }
  }

  /** A refresh token works once, and takes the access token that came with it along. */
  renew(refresh: string): Record<string, unknown> | undefined {
    const old = this.refresh.get(refresh)
    if (!old) return undefined
    this.refresh.delete(refresh)
    this.access.delete(old.access)
    return this.grant(old.user)
  }

  userOf(token: string): string | undefined {
    return this.holder(this.access.get(token))
  }

  /** Gives the Set-Cookie header. */
  trustDevice(user: string): string {
    const token = secret('device')
    this.devices.set(token, { user, expiresAt: this.now() + TRUST_SECONDS * 1000 })
    return `trusted_device=${token}; Max-Age=${TRUST_SECONDS}; Path=/; HttpOnly`
  }

  isTrusted(user: string, device: string | undefined): boolean {
    return this.holder(this.devices.get(device ?? '')) === user
  }

  revokeAll(user: string): void {
    for (const tokens of [this.access, this.refresh]) {
      for (const [token, grant] of tokens) if (grant.user === user) tokens.delete(token)
    }
  }

  expireAccessTokens(): void {
    this.access.clear()
  }

  private holder(grant: Grant | undefined): string | undefined {
    return grant && grant.expiresAt > this.now() ? grant.user : undefined
  }
}
