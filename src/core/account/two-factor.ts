import type { TwoFactorOptions } from '../../api/account/two-factor'
import type { User } from '../../api/account/users'
import { readBackHints } from '../../api/records/absent'
import { wasSent } from '../../api/records/source'
import { AstraError, invalid } from '../../base/errors'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'

export interface TwoFactorStatus extends TwoFactorOptions {
  enabled: boolean
  authenticator: boolean
}

export async function twoFactorStatus({ api }: Context): Promise<TwoFactorStatus> {
  const options = await api.twoFactor.options()
  // A reply that we cannot read must not pass for "off".
  if (!wasSent(options, 'methods')) {
    throw new AstraError('bad_reply', 'The server did not say which second factors the account has.', {
      hint: [...readBackHints(options, { methods: [] }), 'Use the web dashboard for this: astra open security'],
    })
  }
  const { methods } = options
  return { ...options, enabled: methods.length > 0, authenticator: methods.some((method) => method.startsWith('totp')) }
}

export interface Enrolment {
  secret: string
  /** What the QR code holds. */
  uri: string
}

export async function beginEnrolment({ api }: Context, user: User): Promise<Enrolment> {
  const reply = await api.twoFactor.enable()
  const uri = reply.qrContent?.startsWith('otpauth://') ? reply.qrContent : undefined
  const secret = reply.secret ?? /[?&]secret=(\w+)/.exec(uri ?? '')?.[1]
  if (!secret) {
    throw new AstraError('bad_reply', 'The server sent no secret for the authenticator.', {
      hint: [...readBackHints(reply, { secret: '' }), 'Use the web dashboard for this: astra open security'],
    })
  }
  const label = encodeURIComponent(user.email ?? user.id)
  return { secret, uri: uri ?? `otpauth://totp/Astra:${label}?secret=${encodeURIComponent(secret)}&issuer=Astra` }
}

export function parseAuthenticatorCode(text: string): string {
  const code = text.replace(/[\s-]/g, '')
  if (/^(\d{6}|\d{8})$/.test(code)) return code
  throw invalid('The code must be 6 or 8 digits.', 'Type what the authenticator shows now.')
}

export interface Enrolled {
  backupCodes: string[]
  /** Set when the codes came but the account could not be seen to have changed. They are shown all the same. */
  doubt: AstraError | undefined
}

export async function finishEnrolment(ctx: Context, code: string): Promise<Enrolled> {
  let backupCodes: string[] = []
  try {
    await writeAndConfirm<TwoFactorStatus>({
      write: async () => {
        backupCodes = await ctx.api.twoFactor.confirm(code)
      },
      read: () => twoFactorStatus(ctx),
      shows: (status) => status.authenticator,
      describe: () => 'the account still has no authenticator',
    })
    return { backupCodes, doubt: undefined }
  } catch (error) {
    if (backupCodes.length > 0 && error instanceof AstraError) return { backupCodes, doubt: error }
    throw error
  }
}

export function disableTwoFactor(ctx: Context, code: string | undefined): Promise<TwoFactorStatus> {
  return writeAndConfirm({
    write: () => ctx.api.twoFactor.disable(code?.replace(/\s/g, '')),
    read: () => twoFactorStatus(ctx),
    shows: (status) => !status.enabled,
    describe: (status) => `the account still has ${status.methods.join(' and ')}`,
  })
}
