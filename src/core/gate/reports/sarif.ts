// SARIF 2.1.0, within what GitHub code scanning accepts.
import { createHash } from 'node:crypto'
import { version } from '../../../../package.json'
import { SEVERITIES, type Severity } from '../../../api/vocabulary'
import { entryOf, isOneOf } from '../../../base/json'
import { auditName, issueName } from '../../names'
import { plural, safeJsonText, visible } from '../../text'
import type { Standing } from '../judge'
import { identityOf } from '../match'
import type { GateResult, LinkedRuling } from '../result'

const MAX_RESULTS = 25_000
const MAX_DESCRIPTION = 1000
const INCONCLUSIVE = 'astra/inconclusive'

/** GitHub reads a severity from these scores. It shows none for 0. */
const SCORES: Record<Severity, string> = { critical: '9.5', high: '8.0', medium: '5.5', low: '2.0', info: '0.0' }
const LEVELS: Record<Standing, string> = {
  blocking: 'error',
  unsure: 'error',
  excused: 'warning',
  below_threshold: 'note',
}

type Json = Record<string, unknown>

export function sarifReport(result: GateResult): string {
  const { verdict, reason, project, doubts, notes } = result
  const key = project ? pathSegment(project.id) : 'unknown'
  // A finding has no source file. GitHub wants a relative path all the same, and refuses a URL.
  const locations = [
    {
      physicalLocation: {
        artifactLocation: { uri: `astra/projects/${key}` },
        region: { startLine: 1, startColumn: 1 },
      },
    },
  ]
  const rulings = result.rulings.slice(0, MAX_RESULTS - 1)
  const leftOut = result.rulings.length - rulings.length
  const rules = new Map(rulings.map((ruling) => [ruleId(ruling), ruleOf(ruling)]))
  const fingerprints = fingerprintsOf(key, rulings)
  const results: Json[] = rulings.map((ruling) => ({
    ...alertOf(ruling),
    locations,
    partialFingerprints: { primaryLocationLineHash: fingerprints.get(ruling) },
  }))

  // Most viewers show results and nothing else, so a gate that could not tell has to be one.
  if (doubts.length > 0) {
    const title = 'The Astra gate could not check everything'
    rules.set(INCONCLUSIVE, rule(INCONCLUSIVE, title, SCORES.high, 'Run astra gate again once the cause has gone.'))
    results.unshift({
      ruleId: INCONCLUSIVE,
      level: 'error',
      message: message(
        `${verdict === 'inconclusive' ? 'The gate was inconclusive' : title}. ${doubts.slice(0, 20).join(' ')}`,
      ),
      locations,
      partialFingerprints: { primaryLocationLineHash: `${hash(key, INCONCLUSIVE)}:1` },
    })
  }

  const cut =
    leftOut > 0 ? [`GitHub takes ${MAX_RESULTS} results, so the last ${plural(leftOut, 'issue')} had to go.`] : []
  const toolExecutionNotifications = [
    ...doubts.map((text) => ({ level: 'error', message: message(text) })),
    ...[...notes, ...cut].map((text) => ({ level: 'warning', message: message(text) })),
  ]
  const run = {
    tool: { driver: { name: 'astra gate', semanticVersion: version, rules: [...rules.values()] } },
    automationDetails: { id: `astra/${key}/${result.isOneAudit ? 'one-audit/' : ''}` },
    invocations: [{ executionSuccessful: doubts.length === 0, toolExecutionNotifications }],
    results,
    properties: { verdict, reason },
  }
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }
  return `${safeJsonText(JSON.stringify(log, null, 2))}\n`
}

function alertOf(ruling: LinkedRuling): Json {
  const { issue, audit, standing, why, url } = ruling
  return {
    ruleId: ruleId(ruling),
    level: LEVELS[standing],
    message: message(`${titleOf(ruling)} (issue ${issue.id}, in ${auditName(audit)}). ${why} ${url}`),
    ...(standing === 'excused' && { suppressions: [{ kind: 'external', justification: visible(why) }] }),
    properties: { issue: issue.id, audit: audit.id, severity: issue.severity, status: issue.status, standing },
  }
}

/** GitHub keeps severity on the rule, so one issue at two severities needs two. */
function ruleId({ issue }: LinkedRuling): string {
  return `astra/${hash(identityOf(issue))}/${isOneOf(SEVERITIES, issue.severity) ? issue.severity : 'unknown'}`
}

/** A finding's details stay in the dashboard: they may be a working exploit, and more people can read alerts. */
function ruleOf(ruling: LinkedRuling): Json {
  const score = entryOf(SCORES, ruling.issue.severity) ?? SCORES.info
  return rule(ruleId(ruling), titleOf(ruling), score, `The details and the suggested fix are at ${ruling.url}`)
}

function rule(id: string, title: string, score: string, help: string): Json {
  const description = { text: visible(title).slice(0, MAX_DESCRIPTION) }
  return {
    id,
    shortDescription: description,
    fullDescription: description,
    help: { text: help },
    properties: { tags: ['security'], 'security-severity': score },
  }
}

function titleOf({ issue }: LinkedRuling): string {
  return issueName(issue).slice(0, MAX_DESCRIPTION)
}

/** The same in every audit. Issues of one audit that share an identity are numbered, so that none hides another. */
function fingerprintsOf(project: string, rulings: readonly LinkedRuling[]): Map<LinkedRuling, string> {
  const counts = new Map<string, number>()
  const inOrder = rulings.toSorted(
    (a, b) =>
      titleOf(a).localeCompare(titleOf(b), 'en') || a.issue.id.localeCompare(b.issue.id, 'en', { numeric: true }),
  )
  return new Map(
    inOrder.map((ruling) => {
      const identity = hash(project, identityOf(ruling.issue))
      const inAudit = `${ruling.audit.id} ${identity}`
      counts.set(inAudit, (counts.get(inAudit) ?? 0) + 1)
      return [ruling, `${identity}:${counts.get(inAudit)}`]
    }),
  )
}

/** In a SARIF message `{0}` is a placeholder and `[text](target)` is a link. */
function message(text: string): { text: string } {
  const plain = visible(text).replace(/[{}]/g, '$&$&')
  return { text: plain.includes('](') ? plain.replace(/[\\[\]]/g, '\\$&') : plain }
}

function hash(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16)
}

function pathSegment(id: string): string {
  return /^[\w-]{1,64}$/.test(id) ? id : hash(id)
}
