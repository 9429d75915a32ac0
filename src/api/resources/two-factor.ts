import type * as z from 'zod'
import { listOf, number, plain, text } from '../fields'
import { Resource } from '../resource'

const options = plain({ methods: listOf(text), backupCodesLeft: number })
export type TwoFactorOptions = z.infer<typeof options>

const enrolment = plain({ secret: text, qrContent: text })

export class TwoFactor extends Resource {
  options(): Promise<TwoFactorOptions> {
    return this.one('2fa.options', options)
  }

  /** Nothing changes for the account until a code from the new secret is confirmed. */
  enable(): Promise<z.infer<typeof enrolment>> {
    return this.one('2fa.enable', enrolment, { body: { type: 'totp_google' } })
  }

  /** Gives the backup codes. */
  async confirm(code: string): Promise<string[]> {
    const call = { body: { code }, secrets: [code] }
    return (await this.one('2fa.confirm', plain({ backupCodes: listOf(text) }), call)).backupCodes
  }

  async disable(code: string | undefined): Promise<void> {
    await this.client.call('2fa.disable', { body: { code }, secrets: [code] })
  }
}
