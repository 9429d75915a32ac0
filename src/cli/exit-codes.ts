import type { AstraError, ErrorCode } from '../base/errors'

export const EXIT = {
  ok: 0,
  no: 1,
  usage: 2,
  auth: 3,
  notFound: 4,
  server: 5,
  inconclusive: 6,
  partial: 7,
  bug: 70,
  interrupted: 130,
} as const

export const EXIT_OF_VERDICT = { pass: EXIT.ok, fail: EXIT.no, inconclusive: EXIT.inconclusive }

export const EXIT_OF_ERROR: Record<ErrorCode, number> = {
  usage: EXIT.usage,
  invalid_input: EXIT.usage,
  consent_required: EXIT.usage,
  declined: EXIT.usage,
  damaged_file: EXIT.usage,
  storage: EXIT.usage,
  rejected: EXIT.usage,
  not_signed_in: EXIT.auth,
  sign_in_failed: EXIT.auth,
  code_required: EXIT.auth,
  keychain: EXIT.auth,
  forbidden: EXIT.auth,
  read_only: EXIT.auth,
  not_found: EXIT.notFound,
  ambiguous: EXIT.notFound,
  network: EXIT.server,
  timeout: EXIT.server,
  server: EXIT.server,
  rate_limited: EXIT.server,
  bad_reply: EXIT.server,
  no_route: EXIT.server,
  incomplete: EXIT.inconclusive,
  unconfirmed: EXIT.inconclusive,
  unknown_field: EXIT.inconclusive,
  partial: EXIT.partial,
  bug: EXIT.bug,
  interrupted: EXIT.interrupted,
}

export function exitCodeOf(error: AstraError): number {
  return EXIT_OF_ERROR[error.code]
}
