// Finds the paths in a reply. Each link to a record reveals the path of that record's collection.
import { isList, isRecord } from '../../base/json'

/** Whether the value is a path without dots, escapes or empty segments, so that it cannot lead to another origin. */
export function isPlainPath(value: unknown): value is string {
  return typeof value === 'string' && value.length <= 200 && /^(\/([\w-]+|\{id\}))+$/.test(value)
}

export function parentOf(path: string): string {
  return path.replace(/\/[^/]+$/, '')
}

export function extractLinks(value: unknown, depth: number = 8): string[] {
  if (isPlainPath(value)) return parentOf(value) && !value.includes('/contexts/') ? [value] : []
  const inner = depth > 0 && (isList(value) || isRecord(value)) ? Object.values(value) : []
  return inner.flatMap((item) => extractLinks(item, depth - 1))
}
