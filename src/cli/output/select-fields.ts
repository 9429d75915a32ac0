import { invalid } from '../../base/errors'
import { entryOf, isList, isRecord } from '../../base/json'

/** What a dotted name leads to. Through a list, it leads to a list. */
function follow(value: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return value
  if (isList(value)) return value.map((item) => follow(item, [key, ...rest]) ?? null)
  return isRecord(value) ? follow(entryOf(value, key), rest) : undefined
}

function valueAt(record: unknown, field: string): unknown {
  return follow(record, field.split('.'))
}

/** Refuses a field that no row has. A misspelt name would otherwise read as null, and look like an answer. */
export function checkFields(rows: readonly unknown[], fields: readonly string[]): void {
  for (const field of fields) {
    let values = rows
    for (const key of field.split('.')) {
      const records = values.flat().filter(isRecord)
      const known = new Set(records.flatMap(Object.keys))
      if (records.length > 0 && !known.has(key))
        throw invalid(`There is no field "${field}".`, `In place of "${key}", choose from: ${[...known].join(', ')}`)
      values = records.map((record) => record[key])
    }
  }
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
