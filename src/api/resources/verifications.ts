import { Resource } from '../resource'
import type { VerificationMethod, VerificationState } from '../vocabulary'
import type { Read } from '../wire'

export type Verification = Read<'verification'>

/** The proof that a project's target belongs to the customer. */
export class Verifications extends Resource {
  view(id: string): Promise<Verification> {
    return this.one('verification.view', { id })
  }

  setMethod(id: string, method: VerificationMethod): Promise<Verification> {
    return this.one('verification.update', { id, body: { method } })
  }

  async setState(id: string, transition: VerificationState): Promise<void> {
    await this.send('verification.set-state', { id, body: { transition } })
  }

  async check(id: string, manually: boolean): Promise<void> {
    await this.send(manually ? 'verification.verify-manually' : 'verification.verify', { id })
  }
}
