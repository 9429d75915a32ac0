import { once } from '../../base/async'
import { hasCode } from '../../base/errors'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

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

  /** The signed-in account, asked for once. */
  me(): Promise<User> {
    this.account ??= once(() => this.one('users.me'))
    return this.account()
  }

  /** Like `me`, for what can go on without it. Undefined where the server does not say who is signed in. */
  meIfKnown(): Promise<User | undefined> {
    this.accountIfKnown ??= once(() => this.me().catch(unlessUnserved))
    return this.accountIfKnown()
  }

  /** Call when the account changes or another one signs in. */
  forgetMe(): void {
    this.account = this.accountIfKnown = undefined
  }

  /** The signed-in account's time zone, which may be kept with its other data. */
  async timeZone(): Promise<string | null> {
    const me = await this.meIfKnown()
    if (!me || me.timezone) return me?.timezone ?? null
    return (await this.one('users.data', { id: me.id }).catch(unlessUnserved))?.timezone ?? null
  }

  /** An address that signs the account in to the support portal. */
  async supportPortal(id: string): Promise<string | null> {
    return (await this.one('users.support-portal', { id })).url
  }
}

/** A call that the server does not answer as we expect gives nothing. Any other failure stands. */
function unlessUnserved(error: unknown): undefined {
  if (hasCode(error, 'no_route', 'not_found', 'forbidden', 'rejected', 'bad_reply', 'server')) return undefined
  throw error
}
