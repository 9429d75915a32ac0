import { entryOf } from '../../base/json'
import type { TwoFactorStatus } from '../../core/account/two-factor'
import { fields, indented, toned, warning, type Block } from '../kit/document'

const METHODS = { totp_google: 'Authenticator', totp_other: 'Authenticator (8 digits)', email: 'Emailed code' }

export function twoFactorDetail({ enabled, methods, backupCodesLeft }: TwoFactorStatus): Block {
  return fields(
    ['Two-factor sign-in', enabled ? toned('On', 'good') : toned('Off', 'warn')],
    ['Methods', methods.map((method) => entryOf(METHODS, method) ?? method).join(', ')],
    ['Backup codes left', enabled ? backupCodesLeft?.toString() : null],
  )
}

/** Two modules to a character, with the light ones drawn: right as it is on a dark terminal. */
export async function qrLines(uri: string): Promise<string[]> {
  // Leaving out what authenticators assume anyway makes the code a size or two smaller.
  const short = uri.replace(/&(algorithm=SHA1|digits=6|period=30)(?=&|$)/g, '')
  const { data } = (await import('uqr')).encode(short, { ecc: 'L', border: 2 })
  return data.flatMap((row, y) =>
    y % 2 === 1
      ? []
      : [row.map((isDark, x) => '█▀▄ '.charAt(Number(isDark) * 2 + Number(data[y + 1]?.[x] ?? true))).join('')],
  )
}

export function inGroups(secret: string): string {
  return secret.replace(/.{4}(?=.)/g, '$& ')
}

export function backupCodeBlocks(codes: string[]): Block[] {
  if (codes.length === 0) return [warning('The server sent no backup codes. Look for them in the web dashboard.')]
  return [
    'Keep these backup codes somewhere safe. Each works once, and they are not shown again.',
    '',
    ...codes.map((code) => indented(code)),
  ]
}
