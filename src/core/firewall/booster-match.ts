// Models how the plugin treats boosters: which boosters it skips, and which match a visitor.
import type { Booster, BoosterFields } from '../../api/firewall/rules'
import { parseComparison, MAX_DEPTH, parseOperation, findVariableName, findUnfilledVariables } from './booster-logic'
import { contains, createNetworkAt, readNetwork, type Network } from './ip/network'

export interface BoosterHealth {
  /** True if the booster matches no request even when it is on. */
  skipped: boolean
  /** Why the booster is skipped, or why it matches different requests from those that its rule describes. */
  fault: string | null
}
export type CheckedBooster = Booster & BoosterHealth

export function withHealth(booster: Booster): CheckedBooster {
  return { ...booster, ...checkHealth(booster) }
}

/** Builds and checks a booster from fields that have not been saved yet. */
export function buildUnsavedBooster(fields: BoosterFields): CheckedBooster {
  const jsonLogicFormat = { ...fields.jsonLogicFormat, data: fields.jsonLogicFormat.data ?? null }
  return withHealth({ id: '', '@id': null, site: null, deletedAt: null, createdAt: null, ...fields, jsonLogicFormat })
}

function checkHealth({ deletedAt, jsonLogicFormat: logic }: Booster): BoosterHealth {
  if (deletedAt !== null) return { skipped: true, fault: 'it was deleted' }
  if (logic.rule === null) return { skipped: true, fault: 'it has no condition' }
  if (logic.data === null) return { skipped: true, fault: 'it was saved without the data that the plugin needs' }
  const unfilled = findUnfilledVariables(logic)
  if (unfilled.length === 0) return { skipped: false, fault: null }
  // A condition such as "country is not Norway" holds for every request when the country is never filled in.
  const skipped = evaluateBoosterRule(logic.rule, { unfilled }) === false
  return { skipped, fault: `its data lacks ${unfilled.join(', ')}, which the plugin then reads as empty` }
}

/** The known facts about a visitor. An omitted field could have any value. */
export interface Visitor {
  address?: Network
  country?: string | null
  /** The request's values, keyed by variable name, such as `request.method`. */
  request?: Partial<Record<string, string>>
  /** The variables that the plugin leaves null. */
  unfilled?: readonly string[]
}

/** Evaluates a rule for the visitor. Returns undefined if the result depends on an unknown value. */
export function evaluateBoosterRule(rule: unknown, visitor: Visitor, depth: number = 0): boolean | undefined {
  if (typeof rule === 'boolean') return rule
  if (depth > MAX_DEPTH) return undefined
  const comparison = parseComparison(rule)
  if (comparison) {
    const result = combine(
      comparison.values.map((value) => isValue(comparison.subject, value, visitor)),
      true,
    )
    return comparison.negated ? not(result) : result
  }
  const { operator, operands } = parseOperation(rule)
  const part = operands[0]
  const whole = findVariableName(operands[1])
  if (operator === 'in' && typeof part === 'string' && whole)
    return visitor.unfilled?.includes(whole) ? false : visitor.request?.[whole]?.includes(part)
  const results = operands.map((operand) => evaluateBoosterRule(operand, visitor, depth + 1))
  if (operator === 'and' || operator === 'or') return combine(results, operator === 'or')
  return operator === '!' ? not(results[0]) : operator === '!!' ? results[0] : undefined
}

/**
 * Compares a visitor's value as text, as the plugin does. A lower-case country or a network therefore never matches.
 */
function isValue(
  subject: string,
  value: string,
  { address, country, request, unfilled }: Visitor,
): boolean | undefined {
  // In PHP, null equals the empty string.
  if (unfilled?.includes(subject)) return value === '' ? undefined : false
  if (subject !== 'ip.address') {
    const known = subject === 'ip.country' ? country?.toUpperCase() : request?.[subject]
    return known ? known === value : undefined
  }
  if (!address) return undefined
  // An IPv4 address has only one written form without a colon, so the value need not be parsed.
  if (address.family === 4 && address.prefix === 32 && !value.includes(':')) return value === address.text
  const host = readNetwork(value)
  if (typeof host === 'string' || value.includes('/') || !contains(address, host)) return false
  return value === address.text ? true : undefined
}

function not(result: boolean | undefined): boolean | undefined {
  return result === undefined ? undefined : !result
}

/** Combines three-valued results. `deciding` is the value that settles the result: true for "or", false for "and". */
function combine(results: (boolean | undefined)[], deciding: boolean): boolean | undefined {
  return results.includes(deciding) ? deciding : results.includes(undefined) ? undefined : !deciding
}

/** Whether the booster acts on the visitor's requests, assuming that nothing earlier has handled them. */
export function matches(booster: CheckedBooster, visitor: Visitor): boolean | undefined {
  if (booster.skipped || booster.status === false) return false
  const logic = booster.jsonLogicFormat
  const holds = evaluateBoosterRule(
    logic.rule,
    booster.fault === null ? visitor : { ...visitor, unfilled: findUnfilledVariables(logic) },
  )
  return holds && booster.status === null ? undefined : holds
}

const WEBKIT = 'AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0'
const SAFARI = 'AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.1'
const BROWSERS = [
  `Mozilla/5.0 (Windows NT 10.0; Win64; x64) ${WEBKIT} Safari/537.36 Edg/131.0.0.0`,
  `Mozilla/5.0 (Linux; Android 10; K) ${WEBKIT} Mobile Safari/537.36`,
  `Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) ${SAFARI} Safari/605.1.15`,
  `Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) ${SAFARI} Mobile/15E148 Safari/604.1`,
  'Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0',
]

/**
 * Whether the booster matches a browser that opens the home page from an address and country that the rule does not
 * name.
 */
export function matchesOrdinaryVisit(booster: CheckedBooster): boolean | undefined {
  const visit = (userAgent: string): Visitor => ({
    address: createNetworkAt(4, 0n, 32),
    country: 'ZZ',
    request: { 'request.method': 'GET', 'request.uriPath': '/', 'request.userAgent': userAgent },
  })
  return combine(
    BROWSERS.map((userAgent) => matches(booster, visit(userAgent))),
    true,
  )
}

/** Lists the addresses that a rule names, except in negated conditions. */
export function listRuleAddresses(rule: unknown, depth: number = 0): Network[] {
  const comparison = parseComparison(rule)
  if (comparison?.subject === 'ip.address' && !comparison.negated)
    return comparison.values.map((value) => readNetwork(value)).filter((address) => typeof address !== 'string')
  const { operator, operands } = parseOperation(rule)
  if (depth > MAX_DEPTH || operator === '!') return []
  return operands.flatMap((operand) => listRuleAddresses(operand, depth + 1))
}

/** Lists every address that a rule compares with the visitor's, including those in negated conditions. */
export function listComparedAddresses(rule: unknown, depth: number = 0): Network[] {
  if (depth > MAX_DEPTH) return []
  const comparison = parseComparison(rule)
  if (!comparison) return parseOperation(rule).operands.flatMap((operand) => listComparedAddresses(operand, depth + 1))
  const values = comparison.subject === 'ip.address' ? comparison.values : []
  return values.map((value) => readNetwork(value)).filter((address) => typeof address !== 'string')
}

/** Limits the combinations that are tried for a warning, so that a rule with long lists stays fast. */
const MAX_VISITORS = 1000

/** Lists the visitors that a rule names: each combination of its addresses, countries, paths and methods. */
export function listNamedVisitors(rule: unknown): Visitor[] {
  const { operator, operands } = parseOperation(rule)
  let visitors: Visitor[] = [{}]
  for (const part of operator === 'and' ? operands : [rule]) {
    const comparison = parseComparison(part)
    if (!comparison || comparison.negated) continue
    const { subject, values } = comparison
    const withValue = (visitor: Visitor, value: string): Visitor[] => {
      if (subject === 'ip.country') return [{ ...visitor, country: value }]
      if (subject !== 'ip.address') return [{ ...visitor, request: { ...visitor.request, [subject]: value } }]
      const address = readNetwork(value)
      return typeof address === 'string' ? [] : [{ ...visitor, address }]
    }
    visitors = visitors.flatMap((one) => values.flatMap((value) => withValue(one, value))).slice(0, MAX_VISITORS)
  }
  return visitors
}
