// Builds, compares and describes booster conditions, which are JsonLogic expressions over a request.
import { entryOf, isList, isOneOf, isRecord, keysOf, valueAt, withValueAt } from '../../base/json'
import { countryName } from './countries'

/** Each kind of condition by its JsonLogic variable, with its name in prose, as a flag and in a firewall file. */
export const CONDITIONS = {
  'ip.country': { label: 'country', flag: 'country', key: 'countries' },
  'ip.address': { label: 'address', flag: 'ip', key: 'addresses' },
  'request.uriPath': { label: 'path', flag: 'path', key: 'paths' },
  'request.method': { label: 'method', flag: 'method', key: 'methods' },
  'request.userAgent': { label: 'user agent', flag: 'user-agent', key: 'userAgents' },
} as const
export type ConditionKind = keyof typeof CONDITIONS

/** The nesting limit for rules. It is deeper than any real rule, and too shallow to overflow the stack. */
export const MAX_DEPTH = 32

/** A booster's `jsonLogicFormat`. */
export interface Logic {
  rule: unknown
  data?: unknown
}

/**
 * Lists the forms in which the plugin may see a path. The plugin joins the script's path, a slash and the rest, so
 * /xmlrpc.php may become /xmlrpc.php/ and /pay/notify may become //pay/notify, depending on the site's routing.
 */
function listPathVariants(path: string): string[] {
  return [path, `${path}/`, `/${path}`]
}

export function withOneSlash(path: string): string {
  return path.replace(/^\/+/, '/')
}

/** Collapses each complete set of path variants into the path that they came from. Other values are unchanged. */
export function collapsePathVariants(values: readonly string[]): string[] {
  const all = new Set(values)
  const whole = new Set(values.filter((path) => listPathVariants(path).every((spelling) => all.has(spelling))))
  const variants = new Set([...whole].flatMap(listPathVariants))
  return [...all].filter((value) => whole.has(value) || !variants.has(value))
}

/**
 * Builds a rule that requires one matching value for each kind of condition given. Returns undefined if none is given.
 */
export function buildRule(conditions: Partial<Record<ConditionKind, readonly string[]>>): unknown {
  const parts = Object.entries(conditions).flatMap(([name, values]): unknown[] => {
    if (values.length === 0) return []
    const subject = { var: name }
    const choices = name === 'request.uriPath' ? values.map(withOneSlash).flatMap(listPathVariants) : values
    if (name !== 'request.userAgent') return [{ in: [subject, [...new Set(choices)]] }]
    const tests = values.map((value) => ({ in: [value, subject] }))
    return [tests.length === 1 ? tests[0] : { or: tests }]
  })
  return parts.length > 1 ? { and: parts } : parts[0]
}

/** The inverse of `buildRule`. Returns undefined for a rule that `buildRule` cannot produce. */
export function extractConditions(rule: unknown): Partial<Record<ConditionKind, string[]>> | undefined {
  const partsOf = (whole: unknown, joiner: string): unknown[] => {
    const { operator, operands } = parseOperation(whole)
    return operator === joiner ? operands : [whole]
  }
  const conditions: Partial<Record<ConditionKind, string[]>> = {}
  for (const part of partsOf(rule, 'and')) {
    const { subject = 'request.userAgent', values } = parseComparison(part) ?? {}
    if (!isOneOf(keysOf(CONDITIONS), subject)) return undefined
    const texts = values ?? partsOf(part, 'or').map((test) => String(parseOperation(test).operands[0]))
    conditions[subject] = subject === 'request.uriPath' ? collapsePathVariants(texts).map(withOneSlash) : texts
  }
  const [only, other] = partsOf(rule, 'and')
  const rebuilt = buildRule(conditions)
  return rebuilt !== undefined && isSameRule(rebuilt, other === undefined ? only : rule) ? conditions : undefined
}

/** Lists the rule's paths that contain a `*`, which the plugin compares literally. */
export function findStarredPaths(rule: unknown, depth: number = 0): string[] {
  const comparison = parseComparison(rule)
  if (comparison?.subject === 'request.uriPath')
    return collapsePathVariants(comparison.values).filter((path) => path.includes('*'))
  return depth > MAX_DEPTH ? [] : parseOperation(rule).operands.flatMap((part) => findStarredPaths(part, depth + 1))
}

export function warnOfStarredPaths(rule: unknown): string[] {
  return findStarredPaths(rule).map(
    (path) =>
      `The * in ${path} is taken literally, not as a wildcard: a booster matches whole paths only. Name each path.`,
  )
}

/**
 * Splits a JsonLogic operation into its operator and operands. The operator is empty if the value is not an operation.
 */
export function parseOperation(rule: unknown): { operator: string; operands: unknown[] } {
  const [entry, other] = isRecord(rule) ? Object.entries(rule) : []
  const [operator, operands] = entry && !other ? entry : ['', []]
  return { operator, operands: isList(operands) ? operands : [operands] }
}

/** Whether two rules are equivalent, ignoring the order of values and the variants of each path. */
export function isSameRule(a: unknown, b: unknown): boolean {
  return computeLogicFingerprint(a) === computeLogicFingerprint(b)
}

function computeLogicFingerprint(rule: unknown, depth: number = 0): string {
  const comparison = parseComparison(rule)
  if (comparison) {
    const { subject, values, negated } = comparison
    const choices = subject === 'request.uriPath' ? collapsePathVariants(values).map(withOneSlash) : values
    return JSON.stringify([subject, negated, [...new Set(choices)].sort()])
  }
  const { operator, operands } = parseOperation(rule)
  if (depth > MAX_DEPTH || !['and', 'or'].includes(operator)) return JSON.stringify(rule)
  return `${operator}(${operands
    .map((operand) => computeLogicFingerprint(operand, depth + 1))
    .sort()
    .join()})`
}

export function findVariableName(operand: unknown): string | undefined {
  const { operator, operands } = parseOperation(operand)
  return operator === 'var' && operands.length === 1 && typeof operands[0] === 'string' ? operands[0] : undefined
}

/** Parses a comparison of one variable with fixed values. Nearly every rule consists of such comparisons. */
export function parseComparison(rule: unknown): { subject: string; values: string[]; negated: boolean } | undefined {
  const { operator, operands } = parseOperation(rule)
  const [left, right] = operands
  const isEquality = /^[=!]==?$/.test(operator)
  const [variable, fixed] = isEquality && findVariableName(left) === undefined ? [right, left] : [left, right]
  const subject = findVariableName(variable)
  const values = isEquality ? [fixed] : operator === 'in' && isList(fixed) ? fixed : undefined
  if (subject === undefined || !values?.every((value) => typeof value === 'string')) return undefined
  return { subject, values, negated: operator.startsWith('!') }
}

/** Describes a rule in English. Parts that are too unusual are shown as JSON. */
export function describeRule(rule: unknown, depth: number = 0): string {
  if (depth > MAX_DEPTH) return '…'
  const label = (subject: string): string => entryOf(CONDITIONS, subject)?.label ?? subject
  const comparison = parseComparison(rule)
  if (comparison) {
    const { subject, values, negated } = comparison
    const shown =
      subject === 'ip.country'
        ? values.map(countryName)
        : subject === 'request.uriPath'
          ? collapsePathVariants(values)
          : values
    return `${label(subject)} is ${negated ? 'not ' : ''}${shown.length === 1 ? '' : 'one of '}${shown.join(', ')}`
  }
  const { operator, operands } = parseOperation(rule)
  const part = operands[0]
  const whole = findVariableName(operands[1])
  if (operator === 'in' && typeof part === 'string' && whole) return `${label(whole)} contains ${part}`
  if (operator === '!') return `not (${describeRule(part, depth + 1)})`
  if (operator !== 'and' && operator !== 'or') return rule === null ? '' : JSON.stringify(rule)
  const text = operands.map((operand) => describeRule(operand, depth + 1)).join(` ${operator} `)
  return depth > 0 && operands.length > 1 ? `(${text})` : text
}

/**
 * These operators apply their second operand to each item of the first, so its variables do not refer to the request.
 */
const LOOPS = ['all', 'some', 'none', 'map', 'filter', 'reduce']

function listVariables(rule: unknown, depth: number = 0): string[] {
  if (depth > MAX_DEPTH) return []
  const { operator, operands } = isList(rule) ? { operator: '', operands: rule } : parseOperation(rule)
  if (operator === 'var') return typeof operands[0] === 'string' && operands[0] !== '' ? [operands[0]] : []
  const inner = LOOPS.includes(operator) ? operands.slice(0, 1) : operands
  return [...new Set(inner.flatMap((operand) => listVariables(operand, depth + 1)))]
}

/**
 * Lists the rule's variables that have no key in `data`. The plugin fills in only existing keys, so these stay null.
 */
export function findUnfilledVariables({ rule, data }: Logic): string[] {
  return listVariables(rule).filter((name) => valueAt(data, name.split('.')) === undefined)
}

/**
 * Returns the logic in the form that the plugin needs: every variant of each path, and a `data` key for each variable.
 */
export function completeLogic(logic: Logic): Required<Logic> {
  const data = findUnfilledVariables(logic).reduce<unknown>(
    (filled, name) => withValueAt(filled, name.split('.'), ''),
    logic.data ?? {},
  )
  return { ...logic, rule: addPathVariants(logic.rule), data }
}

function addPathVariants(rule: unknown, depth: number = 0): unknown {
  const comparison = parseComparison(rule)
  if (comparison?.subject === 'request.uriPath') {
    const { subject, values, negated } = comparison
    const all = new Set([...values, ...collapsePathVariants(values).map(withOneSlash).flatMap(listPathVariants)])
    if (all.size === new Set(values).size) return rule
    const test = { in: [{ var: subject }, [...all]] }
    return negated ? { '!': test } : test
  }
  const { operator, operands } = parseOperation(rule)
  if (depth > MAX_DEPTH || !['and', 'or'].includes(operator)) return rule
  return { [operator]: operands.map((operand) => addPathVariants(operand, depth + 1)) }
}
