import { once } from '../../base/async'
import { unlessCode } from '../../base/errors'
import type { Listing } from '../listing'
import { notifyOfBlankFields } from '../records/absent'
import { Resource } from '../records/resource'
import type { Read, Ref } from '../wire'

export type User = Read<'users'>
export type UserChanges = Partial<Record<'firstName' | 'lastName' | 'timezone', string>>

export class Users extends Resource {
  readonly update = (id: string, body: UserChanges): Promise<unknown> => this.send('users.update', { id, body })
  readonly view = this.byId('users.view')
  readonly verify = this.sendById('users.verify')
  /** Ends every sign-in of the account, on every machine. */
  readonly revokeAllTokens = this.sendById('auth.revoke-all')

  private account: (() => Promise<User>) | undefined
  private accountIfKnown: (() => Promise<User | undefined>) | undefined

  /** Returns the signed-in account. The result is cached. */
  me(): Promise<User> {
    this.account ??= once(() => this.readOne('users.me'))
    return this.account()
  }

  /** Like `me`, but returns undefined if the server does not say who is signed in. */
  readMeIfKnown(): Promise<User | undefined> {
    this.accountIfKnown ??= once(() => unlessCode(this.me(), ...UNSERVED))
    return this.accountIfKnown()
  }

  /** Prefetches the signed-in account, unless it has already been asked for. */
  prefetchMe(): void {
    if (!this.account) this.client.prefetcher.start(() => this.readOne('users.me'))
  }

  /** The account's roles are checked before the first write, so this reads them together with the record to change. */
  prefetchMeForWrite(): void {
    this.client.onGuardedRead = (): void => this.prefetchMe()
  }

  /** Clears the cached account. Call this when the account changes or a different account signs in. */
  forgetMe(): void {
    this.account = this.accountIfKnown = undefined
  }

  /** Returns the signed-in account's time zone, which the server may store in a separate user-data record. */
  async readTimeZone(): Promise<string | null> {
    const me = await this.readMeIfKnown()
    if (!me || me.timezone) return me?.timezone ?? null
    return (await unlessCode(this.readOne('users.data', { id: me.id }), ...UNSERVED))?.timezone ?? null
  }

  /** Returns a URL that signs the account in to the support portal. */
  async createSupportLink(id: string): Promise<string | null> {
    return (await this.readOne('users.support-portal', { id })).url
  }
}

/** The error codes that mean that the server does not support a call in the expected form. */
const UNSERVED = ['no_route', 'not_found', 'forbidden', 'rejected', 'bad_reply', 'server'] as const

export type Alert = Read<'alerts'>

export class Alerts extends Resource {
  list(user: string): Listing<Alert> {
    return this.readMany('alerts.list', { filter: { user }, needs: ['type', 'enabled'] })
  }

  async create(user: Ref, type: string, enabled: boolean): Promise<void> {
    await this.send('alerts.create', { body: { user, type, enabled } })
  }

  async update(id: string, enabled: boolean): Promise<void> {
    await this.send('alerts.update', { id, body: { enabled } })
  }
}

export type TwoFactorOptions = Read<'2fa'>

export class TwoFactor extends Resource {
  readOptions(): Promise<TwoFactorOptions> {
    return this.readOne('2fa.options')
  }

  /** Creates a secret. The account does not change until a code from that secret is confirmed. */
  enable(): Promise<Read<'2fa-enrolment'>> {
    return this.readOne('2fa.enable', { body: { type: 'totp_google' } })
  }

  /** Confirms the new secret with a code, and returns the backup codes. */
  async confirm(code: string): Promise<string[]> {
    const reply = await this.readOne('2fa.confirm', { body: { code }, secrets: [code] })
    await notifyOfBlankFields(this.client, [reply])
    return reply.backupCodes
  }

  async disable(code: string | undefined): Promise<void> {
    await this.send('2fa.disable', { body: { code }, secrets: [code] })
  }
}
