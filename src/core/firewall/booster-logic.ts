// A booster's condition is JsonLogic over a request. This file builds one, reads one aloud, and tries one on an address.
import { entryOf, isList, isRecord } from '../../base/json'
import { overlaps, readNetwork, type Network } from '../ip/network'
import { countryName } from './countries'

const SUBJECTS = {
  'ip.address': 'address',
  'ip.country': 'country',
  'request.uriPath': 'path',
  'request.method': 'method',
  'request.userAgent': 'user agent',
}
export type Subject = keyof typeof SUBJECTS

/** Deeper than any real rule, and shallow enough for the stack. */
const MAX_DEPTH = 32

/** A request must match one value of each subject that has any. Undefined when none has. */
export function buildRule(conditions: Partial<Record<Subject, readonly string[]>>): unknown {
  const parts = Object.entries(conditions).flatMap(([name, values]): unknown[] => {
    if (values.length === 0) return []
    const subject = { var: name }
    if (name !== 'request.userAgent') return [{ in: [subject, [...new Set(values)]] }]
    const tests = values.map((value) => ({ in: [value, subject] }))
    return [tests.length === 1 ? tests[0] : { or: tests }]
  })
  return parts.length > 1 ? { and: parts } : parts[0]
}

function operationOf(rule: unknown): { operator: string; operands: unknown[] } | undefined {
  const [entry, other] = isRecord(rule) ? Object.entries(rule) : []
  return entry && !other ? { operator: entry[0], operands: isList(entry[1]) ? entry[1] : [entry[1]] } : undefined
}

/** The rule with its choices sorted, so that two which differ only in their order are equal. */
export function inFixedOrder(rule: unknown): unknown {
  const { operator, operands = [] } = operationOf(rule) ?? {}
  const sorted = (items: unknown[]): string[] => items.map((item) => JSON.stringify(item)).sort()
  if (operator === 'and' || operator === 'or') return { [operator]: sorted(operands.map(inFixedOrder)) }
  return operator === 'in' ? { in: operands.map((operand) => (isList(operand) ? sorted(operand) : operand)) } : rule
}

function subjectOf(operand: unknown): string | undefined {
  const { operator, operands = [] } = operationOf(operand) ?? {}
  return operator === 'var' && typeof operands[0] === 'string' ? operands[0] : undefined
}

/** A test of one subject against fixed values, which is what nearly every rule is made of. */
function comparisonOf(rule: unknown): { subject: string; values: string[]; negated: boolean } | undefined {
  const { operator = '', operands: [left, right] = [] } = operationOf(rule) ?? {}
  const isEquality = /^[=!]==?$/.test(operator)
  const [variable, fixed] = isEquality && subjectOf(left) === undefined ? [right, left] : [left, right]
  const subject = subjectOf(variable)
  const values = isEquality ? [fixed] : operator === 'in' && isList(fixed) ? fixed : undefined
  if (subject === undefined || !values?.every((value) => typeof value === 'string')) return undefined
  return { subject, values, negated: operator.startsWith('!') }
}

/** The rule in words, or as JSON where it is too unusual for that. */
export function describeRule(rule: unknown, depth: number = 0): string {
  if (depth > MAX_DEPTH) return '…'
  const label = (subject: string): string => entryOf(SUBJECTS, subject) ?? subject
  const comparison = comparisonOf(rule)
  if (comparison) {
    const { subject, values, negated } = comparison
    const shown = subject === 'ip.country' ? values.map(countryName) : values
    return `${label(subject)} is ${negated ? 'not ' : ''}${shown.length === 1 ? '' : 'one of '}${shown.join(', ')}`
  }
  const { operator, operands = [] } = operationOf(rule) ?? {}
  const [part, whole] = [operands[0], subjectOf(operands[1])]
  if (operator === 'in' && typeof part === 'string' && whole) return `${label(whole)} contains ${part}`
  if (operator === '!') return `not (${describeRule(part, depth + 1)})`
  if (operator !== 'and' && operator !== 'or') return rule === null ? '' : JSON.stringify(rule)
  const text = operands.map((operand) => describeRule(operand, depth + 1)).join(` ${operator} `)
  return depth > 0 && operands.length > 1 ? `(${text})` : text
}

/** What is known of a visitor. Nothing is known of their request. */
export interface Visitor {
  address: Network
  country?: string | null
}

/** Whether a rule holds for the visitor. Undefined when that depends on something that we do not know. */
export function holdsFor(rule: unknown, visitor: Visitor, depth: number = 0): boolean | undefined {
  if (typeof rule === 'boolean') return rule
  if (depth > MAX_DEPTH) return undefined
  const comparison = comparisonOf(rule)
  if (comparison) {
    const result = combine(
      comparison.values.map((value) => isValue(comparison.subject, value, visitor)),
      true,
    )
    return comparison.negated ? not(result) : result
  }
  const { operator, operands = [] } = operationOf(rule) ?? {}
  const results = operands.map((operand) => holdsFor(operand, visitor, depth + 1))
  if (operator === 'and' || operator === 'or') return combine(results, operator === 'or')
  return operator === '!' ? not(results[0]) : operator === '!!' ? results[0] : undefined
}

function isValue(subject: string, value: string, { address, country }: Visitor): boolean | undefined {
  if (subject === 'ip.country') return country ? country.toUpperCase() === value.toUpperCase() : undefined
  const network = subject === 'ip.address' ? readNetwork(value) : undefined
  if (typeof network !== 'object') return undefined
  // Whether the plugin reads a network here as its members is not known.
  return overlaps(network, address) ? (network.text === address.text ? true : undefined) : false
}

function not(result: boolean | undefined): boolean | undefined {
  return result === undefined ? undefined : !result
}

/** One true decides an "or", and one false an "and". */
function combine(results: (boolean | undefined)[], deciding: boolean): boolean | undefined {
  return results.includes(deciding) ? deciding : results.includes(undefined) ? undefined : !deciding
}
