import { AstraError, hasCode } from '../../base/errors'
import { viewCommand, writeCommand, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { parsed, text } from '../../cli/input'
import {
  beginEnrolment,
  disableTwoFactor,
  finishEnrolment,
  parseAuthenticatorCode,
  twoFactorStatus,
} from '../../core/account/two-factor'
import { backupCodeBlocks, inGroups, qrLines, twoFactorDetail } from '../../present/account/security'
import { fields, success } from '../../present/kit/document'
import { wantsColour } from '../../present/kit/paint'

const MAX_WRONG_CODES = 3

const status = viewCommand({
  name: 'status',
  summary: 'Show whether signing in needs a second factor',
  examples: ['astra 2fa status'],
  web: () => '/my-account/security',
  async load(ctx) {
    const data = await twoFactorStatus(ctx)
    return { data, text: [twoFactorDetail(data)] }
  },
})

async function finish(ctx: CliContext, code: string): Promise<Result> {
  const { backupCodes, doubt } = await finishEnrolment(ctx, code)
  return {
    data: { enabled: doubt ? null : true, backupCodes },
    text: [...(doubt ? [] : [success('Two-factor sign-in is on.')]), ...backupCodeBlocks(backupCodes)],
    revealsSecrets: true,
    error: doubt,
  }
}

async function enrol(ctx: CliContext): Promise<Result> {
  const { io, env } = ctx
  const { secret, uri } = await beginEnrolment(ctx, await ctx.api.users.me())
  if (!io.canPrompt) {
    const error = new AstraError('code_required', 'Two-factor sign-in is not on yet.', {
      hint: 'Add the secret to an authenticator, then run: astra 2fa enable --otp CODE',
    })
    return {
      data: { enabled: false, secret, uri },
      text: [fields(['Secret', secret], ['URI', uri])],
      revealsSecrets: true,
      error,
    }
  }
  // Fixed colours, since some cameras cannot read the negative that a light theme would show.
  const [start, end] = wantsColour(env, true, io.allowsColour) ? ['\x1b[38;5;231;48;5;16m', '\x1b[0m'] : ['', '']
  io.host.stderr.write((await qrLines(uri)).map((row) => `${start}${row}${end}\n`).join(''))
  io.notice(`Scan it, or type in: ${inGroups(secret)}`)
  for (let wrong = 1; ; wrong++) {
    try {
      return await finish(
        ctx,
        parseAuthenticatorCode(await (await io.prompts()).text('The code from your authenticator')),
      )
    } catch (error) {
      if (!hasCode(error, 'rejected', 'invalid_input') || wrong >= MAX_WRONG_CODES) throw error
      io.warn(error.message)
    }
  }
}

const enable = writeCommand({
  name: 'enable',
  summary: 'Set up an authenticator, with a QR code',
  details:
    'Without a terminal it takes two runs: the first prints the secret and exits 3, and the second passes --otp. The secret and the backup codes are not redacted.',
  examples: ['astra 2fa enable', 'astra 2fa enable --otp 123456'],
  inputs: { otp: parsed('--otp <code>', 'A code from the secret that an earlier run printed', parseAuthenticatorCode) },
  async plan(ctx, { otp }) {
    if ((await twoFactorStatus(ctx)).authenticator)
      return {
        data: { enabled: true, backupCodes: [] },
        text: ['An authenticator is set up already. To replace it, first run: astra 2fa disable'],
      }
    return {
      route: '2fa.enable',
      preview: { data: { enabled: false }, text: ['An authenticator would be set up.'] },
      apply: () => (otp === undefined ? enrol(ctx) : finish(ctx, otp)),
    }
  },
})

const disable = writeCommand({
  name: 'disable',
  summary: 'Turn two-factor sign-in off',
  examples: ['astra 2fa disable --otp 123456 --yes'],
  inputs: { otp: text('--otp <code>', 'An authenticator or backup code; asked for when left out') },
  async plan(ctx, { otp }) {
    const before = await twoFactorStatus(ctx)
    if (!before.enabled) return { data: before, text: ['Two-factor sign-in is off already.'] }
    return {
      route: '2fa.disable',
      question: 'Turn two-factor sign-in off?',
      preview: { data: before, text: ['The password alone will then sign in, and the backup codes end.'] },
      async apply() {
        const asks = otp === undefined && before.authenticator && ctx.io.canPrompt
        const code = asks ? await (await ctx.io.prompts()).secret('Authenticator or backup code') : otp
        const data = await disableTwoFactor(ctx, code).catch((error: unknown) => {
          if (code !== undefined || !hasCode(error, 'rejected')) throw error
          throw new AstraError('code_required', 'The server wants a code first.', {
            hint: 'Pass --otp with an authenticator or backup code.',
          })
        })
        return { data, text: [success('Two-factor sign-in is off.')] }
      },
    }
  },
})

export const commands = [status, enable, disable]
