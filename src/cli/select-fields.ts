import { invalid } from '../base/errors'
import { entryOf, isList, isRecord } from '../base/json'

function valueAt(record: unknown, field: string): unknown {
  return field.split('.').reduce<unknown>((value, key) => (isRecord(value) ? entryOf(value, key) : undefined), record)
}

/** Refuses a field that no row has. A misspelt name would otherwise read as null, and look like an answer. */
export function checkFields(rows: readonly unknown[], fields: readonly string[]): void {
  if (rows.length === 0 || fields.length === 0) return
  const known = new Set(rows.flatMap((row) => (isRecord(row) ? Object.keys(row) : [])))
  const unknown = fields.find((field) => !known.has(field.split('.')[0] ?? ''))
  if (unknown !== undefined) throw invalid(`There is no field "${unknown}".`, `Choose from: ${[...known].join(', ')}`)
}

export function pickFields(row: unknown, fields: readonly string[]): unknown {
  return fields.length === 0 ? row : Object.fromEntries(fields.map((field) => [field, valueAt(row, field) ?? null]))
}

/** A value as one cell. A relation stands as its id. */
export function cellText(value: unknown): string {
  if (value === null || value === undefined) return ''
  if (typeof value === 'string') return value
  if (isList(value)) return value.map(cellText).join(',')
  return isRecord(value) && typeof value.id === 'string' ? value.id : JSON.stringify(value)
}

export function fieldText(row: unknown, field: string): string {
  return cellText(valueAt(row, field))
}
