import type { Listing } from '../listing'
import { Resource } from '../resource'
import type { Read, Ref } from '../wire'

export type ScanLogin = Read<'credentials'>

/** The test accounts that the scanner signs in with. */
export class ScanLogins extends Resource {
  list(project: string): Listing<ScanLogin> {
    return this.many('credentials.list', { filter: { project }, needs: ['username'] })
  }

  /** With an id, it replaces that account. */
  save(project: Ref, account: Record<'role' | 'username' | 'password', string>, id?: string): Promise<ScanLogin> {
    const body = { project, ...account }
    return this.one(id ? 'credentials.update' : 'credentials.create', { id, body, secrets: [account.password] })
  }
}
