import { version } from '../../../package.json'
import { standaloneCommand, type Result } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { toggle } from '../../cli/inputs'
import { storedCorrections } from '../../core/corrections'
import type { Check } from '../../core/doctor/checks'
import type { Move } from '../../core/doctor/fix'
import type { RouteReport } from '../../core/doctor/probe'
import { plural } from '../../core/text'
import { checkBlocks, moveBlocks, routeBlocks } from '../../present/doctor'
import { success, warning } from '../../present/document'

interface Findings {
  checks: Check[]
  routes?: RouteReport[]
  fixed?: Move[]
  /** Undefined when no repair was tried. */
  notes?: string[]
}

async function report({ checks, routes = [], fixed = [], notes }: Findings): Promise<Result> {
  const { isProblem } = await import('../../core/doctor/probe')
  const problems = checks.filter(({ status }) => status === 'problem').length + routes.filter(isProblem).length
  const has = (status: RouteReport['status']): boolean => routes.some((route) => route.status === status)
  const nextSteps = [
    ...(notes ?? []),
    has('path_not_found') && !notes && 'To look for the right paths: astra doctor --fix',
    has('path_not_found') && 'To set one by hand: astra config set routes.NAME PATH',
    (has('different_shape') || has('failed')) && 'Please report it. astra doctor --json is safe to paste.',
  ].filter((step) => step !== false)
  return {
    data: {
      ok: problems === 0,
      version,
      platform: process.platform,
      checks: checks.map(({ check, status, detail }) => ({ check, status, detail })),
      routes,
      fixed,
      notes: notes ?? [],
    },
    text: [
      ...checkBlocks(checks),
      ...routeBlocks(routes),
      '',
      ...(fixed.length > 0 ? [success(`Stored the paths of ${plural(fixed.length, 'collection')}.`)] : []),
      problems === 0
        ? success('No problem found. Routes that write were not tried.')
        : warning(`${plural(problems, 'problem')} found.`),
      ...nextSteps,
    ],
    exit: problems === 0 ? EXIT.ok : EXIT.no,
  }
}

async function tryRoutes({ api, config, settings, io }: CliContext, isSignedIn: boolean): Promise<RouteReport[]> {
  const { probeRoutes } = await import('../../core/doctor/probe')
  const progress = io.progress('Trying routes')
  return probeRoutes(
    api.with({ corrections: storedCorrections(config.current, settings.origin) }),
    isSignedIn,
    progress.update,
  ).finally(progress.stop)
}

export const commands = standaloneCommand({
  name: 'doctor',
  summary: 'Check this machine, the sign-in, and every route that only reads',
  details:
    'It never calls a route that writes. It exits 1 when it finds a problem. Its --json holds no token, address, name or finding, so it can go into a bug report.',
  examples: ['astra doctor', 'astra doctor --fix', 'astra doctor --json > report.json'],
  inputs: {
    fix: toggle('--fix', 'Look up moved paths in the API’s entry point, and store them'),
    dryRun: toggle('--dry-run', 'With --fix: show the paths, and store nothing'),
    yes: toggle('-y, --yes', 'With --fix: do not ask for consent'),
  },
  async run(run, { fix, ...flags }) {
    const { checkMachine, checkNode, failedCheck } = await import('../../core/doctor/checks')
    const ctx = await run.context().catch((error: unknown) => failedCheck('config', error))
    if ('check' in ctx) return report({ checks: [checkNode(), ctx] })
    const { checks, isReachable, isSignedIn } = await checkMachine(ctx)
    if (!isReachable) return report({ checks })
    if (!fix || !isSignedIn) return report({ checks, routes: await tryRoutes(ctx, isSignedIn) })

    const { moves, notes } = await (await import('../../core/doctor/fix')).planRepair(ctx.api)
    if (moves.length === 0) return report({ checks, routes: await tryRoutes(ctx, true), notes })
    return run.change(
      {
        question: `Store ${moves.length === 1 ? 'this path' : `these ${moves.length} paths`}, for all profiles?`,
        preview: { data: { fixed: moves, notes }, text: [...moveBlocks(moves), ...notes], exit: EXIT.no },
        async apply() {
          await ctx.config.update((config) => {
            for (const { overrides } of moves) config.routes = { ...config.routes, ...overrides }
          })
          const after = await checkMachine({
            ...ctx,
            api: ctx.api.with({ corrections: storedCorrections(ctx.config.current, ctx.settings.origin) }),
          })
          return report({ checks: after.checks, routes: await tryRoutes(ctx, true), fixed: moves, notes })
        },
      },
      flags,
    )
  },
})
