import { schema, TABLES } from '../schema'
import type { TableName } from '../state'
import { OTHER_PATHS, PLAIN_CALLS, type CallName } from '../tables/calls'
import { FIELDS, parseFields, writeFields, type TableField } from '../tables/fields'
import type { CollectionFilter } from './collection'

export const METHODS = ['GET', 'POST', 'PATCH', 'DELETE'] as const
export type ServedMethod = (typeof METHODS)[number]

/** The description of a route: its method, path, body and filters. */
export interface Operation {
  method: ServedMethod
  path: string
  /** The table that the path belongs to. */
  table: TableName | undefined
  /** The call's name, when its body or reply is not a row of `table`. */
  plain: CallName | undefined
  body: TableField[]
  /** The route's filters. Only a list has them. */
  filters?: Record<string, CollectionFilter> | undefined
}

export function isUnder(path: string, prefix: string): boolean {
  return path.startsWith(prefix) && /^($|[/?{])/.test(path.slice(prefix.length, prefix.length + 1))
}

export function createOperation(method: ServedMethod, path: string): Operation {
  const table =
    TABLES.findLast((name) => isUnder(path, schema[name].path)) ??
    Object.entries(OTHER_PATHS).find(([prefix]) => isUnder(path, prefix))?.[1]
  const plain = (Object.keys(PLAIN_CALLS) as CallName[]).find((name) => PLAIN_CALLS[name].paths.includes(path))
  const operation = { method, path, table, plain, body: [] }
  if (method === 'GET' || method === 'DELETE') return operation
  if (plain) {
    const { body, wordsOf = {} } = PLAIN_CALLS[plain]
    const withWords = (field: TableField): TableField => {
      const source = wordsOf[field.name]
      return { ...field, words: source && FIELDS[source[0]].words?.[source[1]] }
    }
    return { ...operation, body: parseFields(body).map(withWords) }
  }
  if (!table) return operation
  return { ...operation, body: writeFields(table, FIELDS[table][method === 'POST' ? 'create' : 'update']) }
}
