import { resolve } from 'node:path'
import { SCAN_TYPES, SEVERITIES, STANDARDS } from '../../api/vocabulary'
import { AstraError, explain, invalid } from '../../base/errors'
import { command, type Command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { choice, choices, commaList, duration, NoInput, text, texts, toggle, type Values } from '../../cli/inputs'
import { runGate } from '../../core/gate/gate'
import { parseGrace, parseReport, type GateOptions, type ReportRequest } from '../../core/gate/policy'
import { findReports, voidOldReports, writeReports } from '../../core/gate/reports/files'
import { annotations, isGitHubActions, writeStepFiles } from '../../core/gate/reports/github'
import { gateJson, resultOfNoRun, type GateResult } from '../../core/gate/result'
import { gateBlocks } from '../../present/gate'
import { progressLog } from '../progress'
import { project, scopeOf } from '../targets'

const EXITS = { pass: EXIT.ok, fail: EXIT.no, inconclusive: EXIT.inconclusive }

const inputs = {
  project,
  audit: text('-a, --audit <audit>', 'Judge this audit alone'),
  failOn: choice('--fail-on <severity>', 'The lowest severity that blocks (default: critical)', SEVERITIES),
  allowUnderReview: toggle('--allow-under-review', 'Excuse issues whose fix is waiting to be verified'),
  allowUntypedScans: toggle(
    '--allow-untyped-scans',
    'Let a scan whose type the server does not give replace all earlier ones',
  ),
  baseline: text('--baseline <audit>', 'Excuse issues that were open in this audit, unless their severity has risen'),
  grace: commaList('--grace <severity=age>', 'Excuse issues of a severity until they are this old, as in high=30d'),
  compliance: choices('--compliance <a,b>', 'Count only issues under these standards', STANDARDS),
  maxAuditAge: duration('--max-audit-age <duration>', 'Be inconclusive when the newest finished audit is older'),
  scan: choice('--scan <type>', 'Start a scan first, and wait for it', SCAN_TYPES),
  wait: duration('--wait <duration>', 'Wait this long for running scans (default with --scan: 20m)'),
  report: texts('--report <kind=file>', 'Write a sarif, junit, markdown or json report; may be repeated'),
  dryRun: toggle('--dry-run', 'Do not start the scan of --scan; the gate then cannot pass'),
}

const gate = command({
  name: 'gate',
  summary: 'Fail when a project has blocking issues',
  details:
    'Judges the newest finished audit of each kind, and any that are newer. Exits 0 for pass, 1 for fail, and 6 when it cannot tell. Its flags, and waivers, can stand in .astra.yml.',
  examples: [
    'astra gate --project Storefront',
    'astra gate --fail-on high --grace high=30d --max-audit-age 14d',
    'astra gate --scan lightning --report sarif=astra.sarif',
  ],
  inputs,
  async run(ctx, input) {
    const reports = await findReports(
      ctx,
      input.report.map((pair) => parseReport(pair, '--report')),
    )
    await voidOldReports(reports)
    let result: GateResult
    try {
      result = await runGate(ctx, await optionsOf(ctx, input), { onProgress: progressLog(ctx), dryRun: input.dryRun })
    } catch (error) {
      await publish(ctx, reports, resultOfNoRun(explain(error).message))
      throw error
    }
    await publish(ctx, reports, result)
    return { data: gateJson(result), text: (format) => gateBlocks(result, format), exit: EXITS[result.verdict] }
  },
})

export const commands: Command = {
  ...gate,
  // Before the other flags are checked: a mistyped one must not leave an earlier run's pass standing.
  async execute(run, typed) {
    const named = typed(inputs.report).flatMap(readableReport)
    await voidOldReports(named.map(({ kind, file }) => ({ kind, file: resolve(run.host.cwd, file) })))
    return gate.execute(run, typed)
  },
}

/** A report that cannot be read is refused later, with the other flags. */
function readableReport(pair: string): ReportRequest[] {
  try {
    return [parseReport(pair, '--report')]
  } catch (error) {
    if (error instanceof AstraError) return []
    throw error
  }
}

async function optionsOf(ctx: CliContext, input: Values<typeof inputs>): Promise<GateOptions> {
  try {
    return {
      ...input,
      ...(await scopeOf(ctx, input)),
      baseline: await ctx.io.idOf(input.baseline),
      allowUnderReview: input.allowUnderReview || undefined,
      allowUntypedScans: input.allowUntypedScans || undefined,
      grace: input.grace.length > 0 ? parseGrace(input.grace, '--grace') : undefined,
    }
  } catch (error) {
    // Other commands do nothing and exit 0, which here would read as a pass.
    if (error instanceof NoInput)
      throw invalid('There is no id on stdin, so nothing was judged.', 'Check the command that feeds it.')
    throw error
  }
}

async function publish(ctx: CliContext, reports: ReportRequest[], result: GateResult): Promise<void> {
  const problems = await writeReports(reports, result)
  if (isGitHubActions(ctx.env)) {
    // The runner reads both streams, and stdout is the result's alone. These are the only commands that it may obey.
    ctx.io.host.stderr.write(annotations(result))
    problems.push(...(await writeStepFiles(ctx.env, result)))
  }
  for (const problem of problems) ctx.io.warn(problem)
}
