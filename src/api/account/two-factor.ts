import { mention } from '../records/absent'
import { Resource } from '../records/resource'
import type { Read } from '../wire'

export type TwoFactorOptions = Read<'2fa'>

export class TwoFactor extends Resource {
  options(): Promise<TwoFactorOptions> {
    return this.one('2fa.options')
  }

  /** Nothing changes for the account until a code from the new secret is confirmed. */
  enable(): Promise<Read<'2fa-enrolment'>> {
    return this.one('2fa.enable', { body: { type: 'totp_google' } })
  }

  /** Gives the backup codes. */
  async confirm(code: string): Promise<string[]> {
    const reply = await this.one('2fa.confirm', { body: { code }, secrets: [code] })
    await mention(this.client, [reply])
    return reply.backupCodes
  }

  async disable(code: string | undefined): Promise<void> {
    await this.send('2fa.disable', { body: { code }, secrets: [code] })
  }
}
