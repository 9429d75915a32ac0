// What a job on GitHub Actions gets without asking: annotations, the step summary and a `verdict` output.
import { appendFile, stat } from 'node:fs/promises'
import { messageOf, systemCode } from '../../../base/errors'
import { inertInLog } from '../../log-text'
import { issueName } from '../../names'
import { visible } from '../../text'
import { withStanding } from '../judge'
import { subjectName, type GateResult } from '../result'
import { markdownReport } from './markdown'

/** GitHub shows this many annotations of each level for a step. */
const MAX_ANNOTATIONS = 10
/** GitHub drops a larger summary whole. */
const MAX_SUMMARY_BYTES = 1024 * 1024

export function isGitHubActions(env: NodeJS.ProcessEnv): boolean {
  return env.GITHUB_ACTIONS === 'true'
}

/** Workflow commands, one to a line. */
export function annotations(result: GateResult): string {
  const { verdict, reason, rulings, doubts, notes } = result
  const title = `Astra gate: ${verdict}`
  const issues = withStanding(rulings, 'blocking').map(({ issue, why, url }) =>
    command('error', `Astra: ${issue.severity} issue ${issue.id}`, `${issueName(issue)}. ${why} ${url}`),
  )
  const warnings = [...doubts.filter((doubt) => doubt !== reason), ...notes]
  return [
    command(verdict === 'pass' ? 'notice' : 'error', title, `${subjectName(result)}: ${reason}`),
    ...issues.slice(0, MAX_ANNOTATIONS - 1),
    ...warnings.slice(0, MAX_ANNOTATIONS).map((text) => command('warning', 'Astra gate', text)),
  ].join('')
}

function command(level: 'error' | 'warning' | 'notice', title: string, text: string): string {
  const encoded = (value: string, special: RegExp): string =>
    inertInLog(visible(value)).replace(special, encodeURIComponent)
  return `::${level} title=${encoded(title, /[%:,]/g)}::${encoded(text, /%/g)}\n`
}

/** Gives what could not be written. */
export async function writeStepFiles(env: NodeJS.ProcessEnv, result: GateResult): Promise<string[]> {
  const contents = {
    GITHUB_STEP_SUMMARY: (used: number) => `\n${markdownReport(result, MAX_SUMMARY_BYTES - used - 1)}`,
    GITHUB_OUTPUT: () => `verdict=${result.verdict}\ncomplete=${result.doubts.length === 0}\n`,
  }
  const problems: string[] = []
  for (const [variable, content] of Object.entries(contents)) {
    const path = env[variable]
    if (!path) continue
    try {
      const used = await stat(path).then(
        ({ size }) => size,
        () => 0,
      )
      await appendFile(path, content(used))
    } catch (error) {
      problems.push(`Could not write to ${variable} (${systemCode(error) ?? messageOf(error)}).`)
    }
  }
  return problems
}
