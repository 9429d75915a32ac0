import { advice, option, type Message, type FormatAdvice } from './advice'

/** The `code` of a `--json` error. Scripts match on these, so a code is never renamed. */
export type ErrorCode =
  | 'usage'
  | 'invalid_input'
  | 'consent_required'
  | 'declined'
  | 'damaged_file'
  | 'storage'
  | 'rejected'
  | 'not_signed_in'
  | 'sign_in_failed'
  | 'code_required'
  | 'keychain'
  | 'forbidden'
  | 'read_only'
  | 'not_found'
  | 'ambiguous'
  | 'network'
  | 'timeout'
  | 'server'
  | 'rate_limited'
  | 'bad_reply'
  | 'no_route'
  | 'incomplete'
  | 'unconfirmed'
  | 'unknown_field'
  | 'partial'
  | 'bug'
  | 'interrupted'

export interface ErrorDetails {
  /** The next step for the user. A hint may span several lines, but the message is always one line. */
  hint?: Message | Message[]
  /** The HTTP status, when the server answered. */
  status?: number
  /** A write failed in a way that leaves open whether the server applied it. */
  mayHaveArrived?: boolean
  cause?: unknown
}

/** An expected failure with an explanation for the user. Any other thrown value is a bug in astra. */
export class AstraError extends Error {
  readonly code: ErrorCode
  readonly hint: Message[]
  readonly status: number | undefined
  readonly mayHaveArrived: boolean

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause })
    this.name = 'AstraError'
    this.code = code
    this.hint = [details.hint ?? []].flat()
    this.status = details.status
    this.mayHaveArrived = details.mayHaveArrived ?? false
  }

  /** Returns a copy of the error with more hints. */
  withHint(...more: Message[]): AstraError {
    const { code, message, hint, status, mayHaveArrived, cause } = this
    return new AstraError(code, message, { hint: [...hint, ...more], status, mayHaveArrived, cause })
  }
}

export function hasCode<C extends ErrorCode>(error: unknown, ...codes: C[]): error is AstraError & { code: C } {
  return error instanceof AstraError && codes.some((code) => code === error.code)
}

/** Whether a write failed in a way that leaves open whether the server applied it. */
export function gotNoAnswer(error: unknown): error is AstraError {
  return error instanceof AstraError && error.mayHaveArrived
}

/**
 * Rethrows a bug, an interrupt or an error with a code in `fatal`. Call it in code that continues after other failures.
 */
export function throwIfFatal(error: unknown, ...fatal: ErrorCode[]): asserts error is AstraError {
  if (!(error instanceof AstraError) || error.code === 'interrupted' || fatal.includes(error.code)) throw error
}

export function invalid(message: string, hint?: Message | Message[]): AstraError {
  return new AstraError('invalid_input', message, { hint })
}

export function interrupted(): AstraError {
  return new AstraError('interrupted', 'Interrupted.')
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The code of an error from Node or a library, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

export function causeOf(error: unknown): string {
  return systemCode(error) ?? messageOf(error)
}

export function toAstraError(error: unknown): AstraError {
  if (error instanceof AstraError) return error
  return new AstraError('bug', `astra hit a bug of its own: ${messageOf(error)}`, {
    hint: advice`Please report it, with the output of the same command under ${option('verbose')}.`,
    cause: error,
  })
}

/** Returns the result of `read`, or the AstraError that it throws. */
export function catchRefusal<T>(read: () => T): T | AstraError {
  try {
    return read()
  } catch (error) {
    throwIfFatal(error)
    return error
  }
}

/** Returns the AstraError that `check` throws, if any. */
export function findRefusal(check: () => unknown): AstraError | undefined {
  return catchRefusal(() => void check())
}

/** Resolves to undefined if the request fails with one of these codes. Any other failure is rethrown. */
export function unlessCode<T>(request: Promise<T>, ...codes: ErrorCode[]): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (!hasCode(error, ...codes)) throw error
    return undefined
  })
}

export function orMissing<T>(request: Promise<T>): Promise<T | undefined> {
  return unlessCode(request, 'not_found')
}

export function ifReadable<T>(request: Promise<T>): Promise<T | undefined> {
  return unlessCode(request, 'forbidden', 'not_found')
}

/** Converts an error to the JSON form that programs receive. */
export function toErrorJson(
  { code, message, hint }: AstraError,
  formatAdvice: FormatAdvice,
): { code: ErrorCode; message: string; hint: string | null } {
  return { code, message, hint: hint.map(formatAdvice).join('\n') || null }
}
