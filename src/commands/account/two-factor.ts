import { disableTwoFactor, enableTwoFactor, type NewSecret } from '../../actions/account/two-factor'
import { advice, astra } from '../../base/advice'
import { AstraError, hasCode } from '../../base/errors'
import { actionCommand, viewCommand, type Perform, type Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { parsed, text } from '../../cli/input'
import { MAX_WRONG_CODES } from '../../core/account/auth/form-code'
import { parseAuthenticatorCode, loadTwoFactorStatus } from '../../core/account/profile'
import { inGroups, qrLines, twoFactorDetail } from '../../present/account/account'
import { wantsColour } from '../../present/kit/layout'

const status = viewCommand({
  name: 'status',
  summary: 'Show whether signing in needs a second factor',
  examples: ['astra 2fa status'],
  web: () => '/my-account/security',
  async load(ctx) {
    const data = await loadTwoFactorStatus(ctx)
    return { data, text: [twoFactorDetail(data)] }
  },
})

async function scanAndConfirm({ io, env }: CliContext, { secret, uri }: NewSecret, perform: Perform): Promise<Result> {
  // The colours are fixed, because a light theme would invert the QR code and some cameras cannot read that.
  const [start, end] = wantsColour(env, true, io.allowsColour) ? ['\x1b[38;5;231;48;5;16m', '\x1b[0m'] : ['', '']
  io.host.stderr.write((await qrLines(uri)).map((row) => `${start}${row}${end}\n`).join(''))
  io.notice(`Scan it, or type in: ${inGroups(secret)}`)
  for (let wrong = 1; ; wrong++) {
    try {
      const typed = await (await io.loadPrompts()).text('The code from your authenticator')
      return await perform(enableTwoFactor, { code: parseAuthenticatorCode(typed) })
    } catch (error) {
      if (!hasCode(error, 'rejected', 'invalid_input') || wrong >= MAX_WRONG_CODES) throw error
      io.warn(error.message)
    }
  }
}

const enable = actionCommand({
  name: 'enable',
  summary: 'Set up an authenticator, with a QR code',
  details:
    'Without a terminal it takes two runs: the first prints the secret and exits 3, and the second passes --otp. The secret and the backup codes are not redacted.',
  examples: ['astra 2fa enable', 'astra 2fa enable --otp 123456'],
  inputs: { otp: parsed('--otp <code>', 'A code from the secret that an earlier run printed', parseAuthenticatorCode) },
  async run(ctx, { otp }, perform) {
    const result = await perform(enableTwoFactor, { code: otp })
    if (!('secret' in result.data)) return result
    if (ctx.io.canPrompt) return scanAndConfirm(ctx, result.data, perform)
    const hint = advice`Add the secret to an authenticator, then run: ${astra('2fa enable', { otp: 'CODE' })}`
    return { ...result, error: new AstraError('code_required', 'Two-factor sign-in is not on yet.', { hint }) }
  },
})

const disable = actionCommand({
  name: 'disable',
  summary: 'Turn two-factor sign-in off',
  examples: ['astra 2fa disable --otp 123456 --yes'],
  inputs: { otp: text('--otp <code>', 'An authenticator or backup code; asked for when left out') },
  run({ io }, { otp }, perform) {
    const askCode = async (): Promise<string> => (await io.loadPrompts()).secret('Authenticator or backup code')
    return perform(disableTwoFactor, { code: otp, askCode: io.canPrompt ? askCode : undefined })
  },
})

export const commands = [status, enable, disable]
