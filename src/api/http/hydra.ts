import { advice, astra, option } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { isList, isRecord } from '../../base/json'
import { LIMITS } from '../../base/reading/limits'
import { withCommas } from '../../base/text'

export interface Collection {
  members: unknown[]
  /** Null under partial pagination. */
  total: number | null
  next: string | null
  /** The path of the members' JSON-LD context. */
  context: string | undefined
  /** The filters that the server says the list has. */
  filters: string[]
  /** The filters that the server says take a list of values. */
  listFilters: string[]
  /** The reply was a plain array, which has no total and no links. */
  isBare: boolean
}

/** Reads a Hydra key with or without the `hydra:` prefix, which API Platform 4 drops. */
function hydra(body: unknown, key: string): unknown {
  return isRecord(body) ? (body[`hydra:${key}`] ?? body[key]) : undefined
}

/**
 * Returns the value as an array. PHP encodes a list with gaps in its keys as an object, so that form is accepted too.
 */
export function asList(value: unknown): unknown[] | undefined {
  if (isList(value)) return value
  return isRecord(value) && Object.keys(value).every((key) => /^\d+$/.test(key)) ? Object.values(value) : undefined
}

export function readCollection(body: unknown): Collection {
  const members = isList(body) ? body : asList(hydra(body, 'member'))
  if (!members) {
    throw new AstraError('bad_reply', 'The server answered with something other than a list.', {
      hint: advice`Check the API address (${astra('auth status')}). ${option('verbose')} shows the request, and ${astra('api')} its reply.`,
    })
  }
  if (members.length > LIMITS.replyRows) {
    const message = `The server sent more than the limit of ${withCommas(LIMITS.replyRows)} rows in one page.`
    throw new AstraError('bad_reply', message, { hint: 'Narrow the list with a filter.' })
  }
  const total = hydra(body, 'totalItems')
  const next = hydra(hydra(body, 'view'), 'next')
  const counted = (typeof total === 'number' || typeof total === 'string') && /^\d+$/.test(String(total))
  const mapping = (asList(hydra(hydra(body, 'search'), 'mapping')) ?? []).filter(isRecord)
  return {
    members,
    total: counted ? Number(total) : null,
    next: typeof next === 'string' && next ? next : null,
    isBare: isList(body),
    context: contextOf(body),
    filters: [...new Set(mapping.flatMap(({ variable }) => textOf(variable)?.replace(/\[\]$/, '') ?? []))],
    listFilters: mapping.flatMap(({ variable }) => textOf(variable)?.match(/^(.+)\[\]$/)?.[1] ?? []),
  }
}

/** Returns a record's IRI. A blank node's IRI is ignored, because the server generates a new one for each reply. */
export function iriOf(record: unknown): string | undefined {
  const iri = isRecord(record) ? record['@id'] : undefined
  return typeof iri === 'string' && !/^_:|\/genid\//.test(iri) ? iri : undefined
}

/**
 * Returns a reply's context path. Only a plain path under `/contexts/` is accepted, so a reply cannot redirect
 * requests.
 */
export function contextOf(body: unknown): string | undefined {
  const context = isRecord(body) ? body['@context'] : undefined
  return typeof context === 'string' && /^(\/[\w-]+)*\/contexts\/\w+$/.test(context) ? context : undefined
}

/** The fields that a JSON-LD context names. Undefined for any other reply. */
export function readContext(body: unknown): string[] | undefined {
  const context = isRecord(body) ? body['@context'] : undefined
  const fields = isRecord(context) ? Object.keys(context).filter((key) => !/^(@|hydra$)/.test(key)) : []
  return fields.length > 0 ? fields : undefined
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() ? value : undefined
}

function joinFieldMessages(pairs: [field: unknown, message: unknown][]): string | undefined {
  const lines = pairs.flatMap(([field, messages]) =>
    [messages]
      .flat()
      .flatMap((message) => (textOf(message) ? [[textOf(field), message].filter(Boolean).join(': ')] : [])),
  )
  return textOf(lines.join('\n'))
}

export function listRefusedFields(body: unknown): string[] {
  const violations = (asList(isRecord(body) ? body.violations : undefined) ?? []).filter(isRecord)
  return violations.flatMap(({ propertyPath }) => textOf(propertyPath) ?? [])
}

/** Extracts the error message from any of the server's error formats. */
export function readErrorText(body: unknown): string | undefined {
  if (!isRecord(body)) return undefined
  const violations = (asList(body.violations) ?? []).filter(isRecord)
  return (
    textOf(body['hydra:description']) ??
    textOf(body.detail) ??
    textOf(body.description) ??
    joinFieldMessages(violations.map((violation) => [violation.propertyPath, violation.message])) ??
    joinFieldMessages(isRecord(body.errors) ? Object.entries(body.errors) : []) ??
    textOf(body.error_description) ??
    textOf(body.message)
  )
}
