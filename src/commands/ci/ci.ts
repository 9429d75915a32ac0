import { writeCommand, type Result } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { choice, withDefault } from '../../cli/inputs'
import { readCiSettings } from '../../core/ci/settings'
import { followCiScan, startCiScan, type CiResult } from '../../core/ci/webhook'
import { findProject } from '../../core/lookup'
import { ciBlocks, ciPlanBlocks } from '../../present/ci'
import { progressLog } from '../progress'

const EXITS: Record<CiResult['outcome'], number> = {
  started: EXIT.ok,
  finished: EXIT.ok,
  vulnerable: EXIT.no,
  timed_out: EXIT.inconclusive,
  inconclusive: EXIT.inconclusive,
}

const DETAILS = `Needs no sign-in, and reads the same variables as the script:
  ASTRA_ACCESS_TOKEN, ASTRA_PROJECT_ID  required
  ASTRA_AUDIT_MODE                      automated (default), manual, web_crawl
  ASTRA_SCAN_TYPE                       lightning (default), full,
                                        emerging_threat
  ASTRA_TARGET_SCOPE_URI, ASTRA_SCAN_INVENTORY_COVERAGE
  ASTRA_JOB_EXIT_STRATEGY               always_pass (default),
                                        fail_when_vulnerable,
                                        wait_for_completion
  ASTRA_JOB_EXIT_CRITERION              default: any high or critical issue
  ASTRA_JOB_EXIT_REFETCH_INTERVAL       seconds between polls (default: 30)
  ASTRA_JOB_EXIT_REFETCH_MAX_RETRIES    how many polls (default: 20)`

export const commands = writeCommand({
  name: 'ci',
  summary: "Start a scan with a CI token, in place of Astra's CI script",
  details: DETAILS,
  examples: ['ASTRA_JOB_EXIT_STRATEGY=fail_when_vulnerable astra ci', 'astra ci --on-timeout pass'],
  inputs: {
    onTimeout: withDefault(
      choice('--on-timeout <verdict>', 'What running out of polls means', ['inconclusive', 'pass']),
      'inconclusive',
    ),
  },
  async plan(ctx, { onTimeout }) {
    const settings = readCiSettings(ctx.demo ? await demoVariables(ctx) : ctx.env)
    const { scan, strategy, criterion, intervalMs, maxPolls } = settings
    return {
      route: 'ci.start',
      preview: { data: { ...scan, strategy, criterion, intervalMs, maxPolls }, text: ciPlanBlocks(settings) },
      async apply(): Promise<Result> {
        const onProgress = progressLog(ctx)
        const started = await startCiScan(ctx, settings)
        if (strategy !== 'always_pass') onProgress(`Started audit ${started.auditId}. ${started.url ?? ''}`)
        const result = await followCiScan(ctx, settings, started, onProgress)
        const exit = result.outcome === 'timed_out' && onTimeout === 'pass' ? EXIT.ok : EXITS[result.outcome]
        return { data: result, text: ciBlocks(result, exit === EXIT.ok), exit }
      },
    }
  },
})

/** The demo takes no credential from the environment, so it uses its sample project's token. */
async function demoVariables(ctx: CliContext): Promise<NodeJS.ProcessEnv> {
  const { id } = await findProject(ctx)
  return { ...ctx.env, ASTRA_PROJECT_ID: id, ASTRA_ACCESS_TOKEN: `sandbox-ci-token-${id}` }
}
