import { invalid, messageOf } from '../../base/errors'
import { entryOf, isList, isRecord, parseJson } from '../../base/json'
import { escapeJsonText, escapeControlsKeepingLines } from '../../base/text'
import type { Column } from '../../present/kit/document'

/** Returns the value at a path of keys. A path that passes through a list gives a list. */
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

/** Returns a related record's name, if the record has a name. Scripts get the names of only people and labels. */
function nameRelation(record: Record<string, unknown>, isForPeople: boolean): string | undefined {
  if (isRecord(record.userAccount)) return nameRelation(record.userAccount, isForPeople)
  const person = [record.firstName, record.lastName].filter((part) => typeof part === 'string').join(' ')
  const others = isForPeople ? [record.domain, record.name, record.title, record.internalName] : []
  const names = [person, 'slug' in record && record.name, ...others]
  return names.find((name): name is string => typeof name === 'string' && name.trim() !== '')
}

/** Formats a value as one cell. A relation is shown as its name, or else as its id, which other commands accept. */
export function formatCellText(value: unknown, isForPeople: boolean = false): string {
  if (value === null || value === undefined) return ''
  if (typeof value === 'string') return value
  if (isList(value)) return value.map((item) => formatCellText(item, isForPeople)).join(isForPeople ? ', ' : ',')
  if (!isRecord(value) || typeof value.id !== 'string') return JSON.stringify(value)
  return nameRelation(value, isForPeople) ?? value.id
}

export function fieldColumn(field: string): Column<unknown> {
  return {
    header: field,
    value: (row) => formatCellText(valueAt(row, field)),
    show: (row) => formatCellText(valueAt(row, field), true),
    shrinkTo: 12,
  }
}

async function run(json: string, expression: string): Promise<string> {
  const { raw } = await import('jq-wasm')
  const exitCode = process.exitCode
  // The leading space keeps an expression such as "-1" from being read as one of jq's own options.
  const result = await raw(json, ` ${expression}`, ['-c'])
    .catch((error: unknown) => ({ stdout: '', stderr: messageOf(error), exitCode: 1 }))
    // The compiled jq sets the process's exit code as if it were the whole program.
    .finally(() => (process.exitCode = exitCode))
  if (result.exitCode === 0) return result.stdout
  const lines = result.stderr.split('\n')
  const reason = (lines.find((line) => line.startsWith('jq: error')) ?? lines[0] ?? '').replace(
    /^jq: error( \(.*?\))?: | at <top-level>, line.*$/g,
    '',
  )
  throw invalid(
    `The --jq expression failed: ${reason}`,
    'Run the command with --json to see what the expression is given.',
  )
}

/** Rejects an expression that does not compile, so that the mistake is reported before any write. */
export async function checkJq(expression: string): Promise<void> {
  await run('null', `empty | (${expression}\n)`)
}

/** Runs a jq expression, and returns one result per line. Strings are printed without quotes. */
export async function applyJq(data: unknown, expression: string): Promise<string> {
  // jq rejects the whole document if any string has an unpaired surrogate.
  const json = JSON.stringify(data ?? null, (_, value: unknown) =>
    typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\ufffd') : value,
  )
  const results = (await run(json, expression)).split('\n').filter(Boolean)
  return results
    .map((result) => {
      const value = parseJson(result)
      return `${typeof value === 'string' ? escapeControlsKeepingLines(value) : escapeJsonText(result)}\n`
    })
    .join('')
}
