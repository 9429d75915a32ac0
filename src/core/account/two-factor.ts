import type { TwoFactorOptions } from '../../api/account/two-factor'
import { readBackHints } from '../../api/records/absent'
import { wasSent } from '../../api/records/source'
import { advice, astra } from '../../base/advice'
import { AstraError, invalid } from '../../base/errors'
import type { Context } from '../context'

export interface TwoFactorStatus extends TwoFactorOptions {
  enabled: boolean
  authenticator: boolean
}

/** `lacking` names the fields that the reply should have had. */
export function unreadableReply(message: string, reply: object, lacking: object): AstraError {
  return new AstraError('bad_reply', message, {
    hint: [...readBackHints(reply, lacking), advice`Use the web dashboard for this: ${astra('open', 'security')}`],
  })
}

export async function twoFactorStatus({ api }: Context): Promise<TwoFactorStatus> {
  const options = await api.twoFactor.options()
  // A reply that we cannot read must not pass for "off".
  if (!wasSent(options, 'methods'))
    throw unreadableReply('The server did not say which second factors the account has.', options, { methods: [] })
  const { methods } = options
  return { ...options, enabled: methods.length > 0, authenticator: methods.some((method) => method.startsWith('totp')) }
}

export function parseAuthenticatorCode(text: string): string {
  const code = text.replace(/[\s-]/g, '')
  if (/^(\d{6}|\d{8})$/.test(code)) return code
  throw invalid('The code must be 6 or 8 digits.', 'Type what the authenticator shows now.')
}
