import type * as z from 'zod'
import { once } from '../../base/wait'
import { entity, flag, listOf, plain, text } from '../fields'
import { Resource } from '../resource'

const user = entity({
  email: text,
  firstName: text,
  lastName: text,
  roles: listOf(text),
  isVerified: flag,
  timezone: text,
  createdAt: text,
})
export type User = z.infer<typeof user>

export type UserChanges = Partial<Record<'firstName' | 'lastName' | 'timezone', string>>

export class Users extends Resource {
  private account: (() => Promise<User>) | undefined

  /** The signed-in account, asked for once. */
  me(): Promise<User> {
    this.account ??= once(() => this.one('users.me', user))
    return this.account()
  }

  /** Call when the account changes or another one signs in. */
  forgetMe(): void {
    this.account = undefined
  }

  view(id: string): Promise<User> {
    return this.one('users.view', user, { id })
  }

  async update(id: string, body: UserChanges): Promise<void> {
    await this.client.call('users.update', { id, body })
  }

  async verify(id: string): Promise<void> {
    await this.client.call('users.verify', { id })
  }

  /** An address that signs the account in to the support portal. */
  async supportPortal(id: string): Promise<string | null> {
    return (await this.one('users.support-portal', plain({ url: text }), { id })).url
  }

  /** Ends every sign-in of the account, on every machine. */
  async revokeAllTokens(id: string): Promise<void> {
    await this.client.call('auth.revoke-all', { id })
  }
}
