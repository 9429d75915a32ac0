import type { ErrorCode } from '../base/errors'

/** What every call of the library throws. It has the keys of a `--json` error. */
export class AstraError extends Error {
  override readonly name = 'AstraError'
  readonly code: ErrorCode
  /** The next step. */
  readonly hint: string | null
  /** What was planned or made all the same, if anything was. */
  readonly result: unknown

  constructor(code: ErrorCode, message: string, details: { hint?: string; result?: unknown; cause?: unknown } = {}) {
    super(message, { cause: details.cause })
    this.code = code
    this.hint = details.hint || null
    this.result = details.result
  }
}
