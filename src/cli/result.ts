// What a command hands back to be printed.
import type { Lines, Report } from '../actions/action'
import type { AstraError } from '../base/errors'
import type { Column } from '../present/kit/document'

export interface Result<Data = unknown> extends Pick<Report<Data>, 'data' | 'text' | 'raw' | 'revealsSecrets'> {
  /** Printed in place of `text` as a list is: fitted to a terminal, tab-separated in a pipe. */
  table?: { rows: unknown[]; columns: Column<unknown>[] }
  /** For stderr, after the result. */
  notices?: Lines
  exit?: number
  /** Reported after the result, and decides the exit code unless `exit` does. */
  error?: AstraError | undefined
}

export interface ListSpec<T> {
  /** In the plural: "IP rules". */
  noun: string
  columns: Column<T>[]
}
