import { randomInt } from 'node:crypto'
import { Secret, TOTP } from 'otpauth'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { acceptCode, authenticator } from './sign-in'

const BACKUP_CODES = 8

export function serveTwoFactor(router: Router): void {
  router.on('GET', '/api/2fa/options', ({ user }) => ({
    methods: user.methods,
    backupCodesLeft: user.backupCodes?.length ?? 0,
  }))

  router.on('POST', '/api/2fa/enable', ({ user }) => {
    if (user.totpSecret) throw violation('type', 'An authenticator is already set up.')
    const secret = (user.pendingSecret = new Secret({ size: 20 }).base32)
    return { secret, qrContent: new TOTP({ issuer: 'Sandbox', label: user.email, secret }).toString() }
  })

  router.on('POST', '/api/2fa/confirm', ({ user, body }) => {
    const { pendingSecret } = user
    if (!pendingSecret) throw violation('code', 'No authenticator is being set up.')
    if (authenticator(pendingSecret, []).validate({ token: String(body.code), window: 1 }) === null)
      throw violation('code', 'The one-time code is incorrect.')
    const backupCodes = Array.from({ length: BACKUP_CODES }, () => `${randomInt(1000, 9999)}-${randomInt(1000, 9999)}`)
    const methods = ['totp_google', ...user.methods]
    Object.assign(user, { totpSecret: pendingSecret, pendingSecret: undefined, methods, backupCodes })
    return { backupCodes }
  })

  router.on('POST', '/api/2fa/disable', ({ user, body }) => {
    const isProven = [...user.methods, 'backup_code'].some((type) =>
      acceptCode(user, { user: user.id }, type, String(body.code)),
    )
    if (user.totpSecret && !isProven) throw violation('code', 'The one-time code is incorrect.')
    Object.assign(user, { totpSecret: undefined, methods: [], backupCodes: undefined })
    return { success: true }
  })
}
