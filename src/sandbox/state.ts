// What the sandbox holds: plain JSON tables. Rows use the API's field names, and a relation is a bare id.
// Only the fields that the sandbox itself reasons about are typed.
import { schema } from './schema'
import type { AccountTables } from './tables/account'
import type { FirewallTables } from './tables/firewall'
import type { PentestTables } from './tables/pentest'

export type Tables = AccountTables & FirewallTables & PentestTables

export type TableName = keyof Tables
export type Fields<T extends TableName> = Tables[T] & Record<string, unknown>
export type AnyRow = Record<string, unknown> & { id: string; createdAt: string }
export type Row<T extends TableName> = Tables[T] & AnyRow
export type TableRows = { [T in TableName]: Row<T>[] }

export type State = TableRows & {
  /** The highest id ever given in each table, so that a deleted row's id is not given again. */
  lastIds: Partial<Record<TableName, number>>
}

export function emptyState(): State {
  const tables = Object.keys(schema).map((name): [string, unknown] => [name, []])
  return { ...(Object.fromEntries(tables) as TableRows), lastIds: {} }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
