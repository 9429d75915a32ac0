import type { Readable, Writable } from 'node:stream'
import type { Context, Surroundings } from '../core/context'
import type { OutputFormat } from './input/global-flags'
import type { Io } from './io'

export type InStream = Readable & { isTTY?: boolean }
export type OutStream = Writable & { isTTY?: boolean; columns?: number; rows?: number }

/** The process, as far as the program may know it. Tests pass their own. */
export interface Host extends Surroundings {
  stdin: InStream
  stdout: OutStream
  stderr: OutStream
}

/** What a command is given. */
export interface CliContext extends Context {
  io: Io
  /** `--show-secrets` was passed. */
  showSecrets: boolean
  /** The result is printed as JSON, and so is an error. */
  isJson: boolean
  format: OutputFormat
}
