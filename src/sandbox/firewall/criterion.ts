// The CI webhook's exit criterion: arithmetic, comparisons and logic over `severityCount["high"]` and its like.
import { violation, type Refusal } from '../engine/errors'

type Value = number | boolean
type Operator = [precedence: number, apply: (left: Value, right: Value) => Value]

const or: Operator = [1, (a, b) => Boolean(a || b)]
const and: Operator = [2, (a, b) => Boolean(a && b)]
const OPERATORS = new Map<string, Operator>([
  ['or', or],
  ['||', or],
  ['and', and],
  ['&&', and],
  ['==', [3, (a, b) => Number(a) === Number(b)]],
  ['===', [3, (a, b) => a === b]],
  ['!=', [3, (a, b) => Number(a) !== Number(b)]],
  ['!==', [3, (a, b) => a !== b]],
  ['<', [3, (a, b) => a < b]],
  ['<=', [3, (a, b) => a <= b]],
  ['>', [3, (a, b) => a > b]],
  ['>=', [3, (a, b) => a >= b]],
  ['+', [4, (a, b) => Number(a) + Number(b)]],
  ['-', [4, (a, b) => Number(a) - Number(b)]],
  ['*', [6, (a, b) => Number(a) * Number(b)]],
])
/** As in Symfony's expression language, `not` binds more tightly than a comparison. */
const NOT_PRECEDENCE = 5
const TOKEN = /\d+(?:\.\d+)?|\w+|"[^"]*"|'[^']*'|[=!]==?|[<>]=?|&&|\|\||\S/g
const MAX_LENGTH = 2000

export function evaluateCriterion(source: string, severityCount: ReadonlyMap<string, number>): boolean {
  if (source.length > MAX_LENGTH) throw violation('jobExitCriterion', 'This value is too long.')
  const tokens: string[] = source.match(TOKEN) ?? []

  const unexpected = (token: string | undefined): Refusal =>
    violation('jobExitCriterion', token ? `Unexpected token ${token}.` : 'Unexpected end of expression.')
  const expect = (wanted: string): void => {
    const token = tokens.shift()
    if (token !== wanted) throw unexpected(token)
  }

  function operand(): Value {
    const token = tokens.shift()
    if (token === 'not' || token === '!') return !expression(NOT_PRECEDENCE)
    if (token === 'true' || token === 'false') return token === 'true'
    if (/^\d+(\.\d+)?$/.test(token ?? '')) return Number(token)
    if (token === '(') {
      const value = expression(0)
      expect(')')
      return value
    }
    if (token !== 'severityCount') throw unexpected(token)
    expect('[')
    const key = tokens.shift()
    const count = severityCount.get(/^["'](.*)["']$/.exec(key ?? '')?.[1] ?? '')
    if (count === undefined) throw unexpected(key)
    expect(']')
    return count
  }

  function expression(above: number): Value {
    let value = operand()
    for (;;) {
      const [precedence, apply] = OPERATORS.get(tokens[0] ?? '') ?? []
      if (!precedence || !apply || precedence <= above) return value
      tokens.shift()
      value = apply(value, expression(precedence))
    }
  }

  const value = expression(0)
  if (tokens.length > 0) throw unexpected(tokens[0])
  return Boolean(value)
}
