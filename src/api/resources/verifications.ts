import type * as z from 'zod'
import { entity, relation, text } from '../fields'
import type { VerificationMethod, VerificationState } from '../pentest-vocabulary'
import { Resource } from '../resource'

const verification = entity({ project: relation({}), state: text, method: text, code: text })
export type Verification = z.infer<typeof verification>

/** The proof that a project's target belongs to the customer. */
export class Verifications extends Resource {
  view(id: string): Promise<Verification> {
    return this.one('verification.view', verification, { id })
  }

  setMethod(id: string, method: VerificationMethod): Promise<Verification> {
    return this.one('verification.update', verification, { id, body: { method } })
  }

  async setState(id: string, state: VerificationState): Promise<void> {
    await this.client.call('verification.set-state', { id, body: { state } })
  }

  async check(id: string, manually: boolean): Promise<void> {
    await this.client.call(manually ? 'verification.verify-manually' : 'verification.verify', { id })
  }
}
