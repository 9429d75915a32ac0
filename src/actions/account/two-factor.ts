import { advice, astra, option } from '../../base/advice'
import { AstraError, hasCode } from '../../base/errors'
import { loadTwoFactorStatus, createUnreadableReplyError, type TwoFactorStatus } from '../../core/account/profile'
import { writeAndConfirm } from '../../core/confirm-write'
import type { Context } from '../../core/context'
import { backupCodeBlocks } from '../../present/account/account'
import { fields, success } from '../../present/kit/document'
import { action, type ActionPlan, type Report } from '../action'
import { oneChange } from '../plans'

export interface NewSecret {
  enabled: false
  secret: string
  /** The otpauth URI that the QR code encodes. */
  uri: string
}

interface Enrolled {
  /** Null if the server sent backup codes but the change to the account could not be confirmed. */
  enabled: true | null
  backupCodes: string[]
}

async function makeSecret({ api }: Context): Promise<Report<NewSecret>> {
  const user = await api.users.me()
  const reply = await api.twoFactor.enable()
  const given = reply.qrContent?.startsWith('otpauth://') ? reply.qrContent : undefined
  const secret = reply.secret ?? /[?&]secret=(\w+)/.exec(given ?? '')?.[1]
  if (!secret)
    throw createUnreadableReplyError('The server sent no secret for the authenticator.', reply, { secret: '' })
  const label = encodeURIComponent(user.email ?? user.id)
  const uri = given ?? `otpauth://totp/Astra:${label}?secret=${encodeURIComponent(secret)}&issuer=Astra`
  return {
    data: { enabled: false, secret, uri },
    text: [fields(['Secret', secret], ['URI', uri])],
    summary: 'Created the authenticator secret. Two-factor sign-in is not on yet.',
    revealsSecrets: true,
  }
}

async function confirmSecret(ctx: Context, code: string): Promise<Report<Enrolled>> {
  let backupCodes: string[] = []
  const error = await writeAndConfirm<TwoFactorStatus>({
    write: async () => void (backupCodes = await ctx.api.twoFactor.confirm(code)),
    read: () => loadTwoFactorStatus(ctx),
    shows: (status) => status.authenticator,
    describe: () => 'the account still has no authenticator',
  }).then(
    () => undefined,
    (thrown: unknown) => {
      // The server sends the backup codes only once, so they are shown even if confirmation failed.
      if (backupCodes.length > 0 && thrown instanceof AstraError) return thrown
      throw thrown
    },
  )
  return {
    data: { enabled: error ? null : true, backupCodes },
    text: [...(error ? [] : [success('Two-factor sign-in is on.')]), ...backupCodeBlocks(backupCodes)],
    revealsSecrets: true,
    error,
  }
}

/** Runs twice: without a code it creates a secret, and with a code from that secret it turns two-factor sign-in on. */
export const enableTwoFactor = action({
  command: '2fa enable',
  writes: '2fa.enable',
  async plan(
    ctx,
    { code }: { code?: string | undefined },
  ): Promise<ActionPlan<NewSecret | Enrolled, { enabled: false }>> {
    if ((await loadTwoFactorStatus(ctx)).authenticator)
      return {
        data: { enabled: true, backupCodes: [] },
        text: [advice`An authenticator is already set up. To replace it, first run: ${astra('2fa disable')}`],
      }
    return oneChange<NewSecret | Enrolled, { enabled: false }, Report<NewSecret | Enrolled>>({
      title: 'Set up an authenticator',
      planned: { enabled: false },
      would: 'An authenticator would be set up.',
      repeatable: false,
      make: () => (code === undefined ? makeSecret(ctx) : confirmSecret(ctx, code)),
      done: (report) => report,
    })
  },
})

export const WITHOUT_TWO_FACTOR =
  'The password alone will then be enough to sign in, and the backup codes will stop working.'

interface DisableInput {
  code?: string | undefined
  /** Prompts for the code. It is called after consent, so that the code has not expired. */
  askCode?: (() => Promise<string>) | undefined
}

export const disableTwoFactor = action({
  command: '2fa disable',
  writes: '2fa.disable',
  async plan(ctx, input: DisableInput): Promise<ActionPlan<TwoFactorStatus>> {
    const before = await loadTwoFactorStatus(ctx)
    if (!before.enabled) return { data: before, text: ['Two-factor sign-in is already off.'] }
    return oneChange({
      title: 'Turn two-factor sign-in off',
      question: 'Turn two-factor sign-in off?',
      planned: before,
      would: WITHOUT_TWO_FACTOR,
      repeatable: true,
      async make() {
        const code = input.code ?? (before.authenticator ? await input.askCode?.() : undefined)
        return writeAndConfirm({
          write: () => ctx.api.twoFactor.disable(code?.replace(/\s/g, '')),
          read: () => loadTwoFactorStatus(ctx),
          shows: (status) => !status.enabled,
          describe: (status) => `the account still has ${status.methods.join(' and ')}`,
        }).catch((error: unknown) => {
          if (code !== undefined || !hasCode(error, 'rejected')) throw error
          throw new AstraError('code_required', 'The server wants a code first.', {
            hint: advice`Pass ${option('otp')} with an authenticator or backup code.`,
          })
        })
      },
      done: () => 'Two-factor sign-in is off.',
    })
  },
})
