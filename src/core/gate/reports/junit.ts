import { auditName, issueName } from '../../names'
import { escapeHtml, visible } from '../../text'
import type { Standing } from '../judge'
import { subjectName, type GateResult } from '../result'

type Outcome = 'failure' | 'error' | 'skipped'

/** No open issue shows as a test that passed. */
const OUTCOMES: Record<Standing, Outcome> = {
  blocking: 'failure',
  unsure: 'error',
  excused: 'skipped',
  below_threshold: 'skipped',
}

interface Case {
  name: string
  classname: string
  outcome: Outcome | undefined
  message: string
  details: string[]
}

/** One test for each open issue, and one for whether the gate could tell at all. */
export function junitReport(result: GateResult): string {
  const { verdict, reason, rulings, doubts, notes } = result
  const cases: Case[] = [
    {
      name: 'The gate had all that it needs to decide',
      classname: 'astra.gate',
      outcome: doubts.length > 0 ? 'error' : undefined,
      message: `${verdict === 'inconclusive' ? 'Inconclusive' : 'Incomplete'}: ${doubts[0]}`,
      details: doubts.map((doubt) => `Cause: ${doubt}`),
    },
    ...rulings.map(({ issue, audit, standing, why, url, next }) => ({
      name: `${issueName(issue)} (issue ${issue.id})`,
      classname: `astra.${issue.severity ?? 'unknown'}`,
      outcome: OUTCOMES[standing],
      message: why,
      details: [`Why: ${why}`, `Audit: ${auditName(audit)}`, `Link: ${url}`, `Next: ${next}`],
    })),
  ]
  const count = (outcome: Outcome): number => cases.filter((test) => test.outcome === outcome).length
  const totals = { tests: cases.length, failures: count('failure'), errors: count('error') }
  const properties = [['verdict', verdict], ['reason', reason], ...notes.map((note) => ['note', note])]
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'astra gate', ...totals })}>`,
    `  <testsuite${attributes({ name: `astra gate: ${subjectName(result)}`, ...totals, skipped: count('skipped') })}>`,
    '    <properties>',
    ...properties.map(([name = '', value = '']) => `      <property${attributes({ name, value })}/>`),
    '    </properties>',
    ...cases.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n')
}

function testCase({ name, classname, outcome, message, details }: Case): string {
  const start = `    <testcase${attributes({ name, classname })}`
  if (!outcome) return `${start}/>`
  return `${start}>\n      <${outcome}${attributes({ message })}>${details.map(xml).join('\n')}</${outcome}>\n    </testcase>`
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${xml(String(value))}"`)
    .join('')
}

/** XML 1.0 has no way to write a control character, U+FFFE or U+FFFF, not even as a reference. */
function xml(text: string): string {
  return escapeHtml(visible(text).replaceAll('\ufffe', '\\ufffe').replaceAll('\uffff', '\\uffff'))
}
