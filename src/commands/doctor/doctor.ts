import { resolve } from 'node:path'
import { version } from '../../../package.json'
import type { Corrections } from '../../api/wire/corrections'
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'
import { escapeControls } from '../../base/text'
import { refuseTogether } from '../../base/validate'
import { standaloneCommand, type Result } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import type { CliContext } from '../../cli/host'
import { text, toggle } from '../../cli/input'
import type { Run } from '../../cli/run'
import type { Repair } from '../../core/doctor/fix'
import { suggestDoctorStep, type Diagnosis } from '../../core/doctor/jobs'
import type { OpenQuestion } from '../../core/doctor/lessons'
import { warning, type Block, type Format } from '../../present/kit/document'
import {
  changeBlocks,
  checkBlocks,
  choiceLabel,
  formatPublicAdvice,
  jobBlocks,
  toRepairData,
  routeBlocks,
  unsettledBlocks,
} from '../../present/doctor/report'
import type { OnProgress } from '../../core/bulk'

const loadDoctor = (): Promise<typeof import('../../core/doctor')> => import('../../core/doctor')
const loadRecorders = (): Promise<typeof import('./recording')> => import('./recording')

async function buildDoctorResult(format: Format, findings: Diagnosis, done: Block[] = []): Promise<Result> {
  const { checks, jobs, routes, repair } = findings
  const { isProblem } = await loadDoctor()
  const ok =
    !checks.some(({ status }) => status === 'problem') &&
    !routes.some(isProblem) &&
    !jobs.some(({ status }) => status === 'broken')
  const next = suggestDoctorStep(findings)
  const rest = [...(repair ? unsettledBlocks(repair, format) : []), ...done]
  return {
    data: {
      ok,
      version,
      platform: process.platform,
      jobs,
      next: next && formatPublicAdvice(next),
      checks: checks.map(({ check, status, detail }) => ({ check, status, detail })),
      routes,
      ...toRepairData(repair),
    },
    text: [
      ...jobBlocks(jobs),
      '',
      next ?? 'No problem found. Only reads were tested.',
      '',
      ...checkBlocks(checks, format.formatAdvice),
      ...routeBlocks(routes),
      ...(rest.length > 0 ? ['', ...rest] : []),
    ],
    exit: ok ? EXIT.ok : EXIT.no,
  }
}

async function withProgress<T>({ io }: CliContext, work: (update: OnProgress) => Promise<T>): Promise<T> {
  const progress = io.startProgress('Trying routes')
  return work((done, total) => (done < total ? progress.update(done, total) : progress.stop())).finally(progress.stop)
}

async function askUser(
  { io }: CliContext,
  { about, choices, examples = [] }: OpenQuestion,
): Promise<Corrections | undefined> {
  const offered = choices.map((choice) => ({ name: choiceLabel(choice), value: choice }))
  const question = [about, ...examples.map((example) => `  Such as: ${escapeControls(example)}`)].join('\n')
  return (await io.loadPrompts()).choose<Corrections | undefined>(question, [
    { name: 'Leave it open', value: undefined },
    ...offered,
  ])
}

interface DoctorOptions {
  fix: boolean
  har?: string | undefined
  browser?: boolean
  file?: string | undefined
  dryRun: boolean
  yes: boolean
  /** The user has already agreed to store what is learnt. Unlike `yes`, this still asks about open questions. */
  hasAgreedToStore?: boolean
}

export async function runDoctor(
  run: Run,
  { fix, har, browser, file, hasAgreedToStore = false, ...flags }: DoctorOptions,
): Promise<Result> {
  if (har !== undefined && !fix)
    throw new AstraError('usage', '--har needs --fix.', {
      hint: advice`To see the corrections that it gives: ${astra('doctor', { fix: true, dryRun: true, har: 'FILE' })}`,
    })
  if (browser && !fix)
    throw new AstraError('usage', '--browser needs --fix.', {
      hint: advice`Run: ${astra('doctor', { fix: true, browser: true })}`,
    })
  refuseTogether({ '--har': har, '--browser': browser })
  const [doctor, { applyRepair, exportCorrections }, { perform }, { renderReport }] = await Promise.all([
    loadDoctor(),
    import('../../actions/doctor/corrections'),
    import('../../cli/perform'),
    import('../../actions/runner'),
  ])
  // With --export a bad config is thrown and not reported, so that a pipeline does not assume that the file was
  // written.
  const ctx = await (file === undefined
    ? run.createContext().catch((error: unknown) => doctor.failedCheck('config', error))
    : run.createContext())
  if ('check' in ctx)
    return buildDoctorResult(run.io.format, {
      checks: [doctor.checkNode(), ctx],
      jobs: doctor.listBlockedJobs([ctx]),
      routes: [],
    })
  const { origin, corrections: before } = ctx.api.client.options
  const exportTo = (path: string, corrections: Corrections): Promise<Result> =>
    perform(ctx, flags, exportCorrections, { file: path, corrections })
  if (file !== undefined && !fix) return exportTo(file, before)
  // Learning takes a while, so a bad export path is refused first.
  if (file !== undefined) await doctor.checkExportPath(resolve(ctx.cwd, file))

  const recorded = har === undefined ? undefined : await (await loadRecorders()).readHarFile(ctx, har)
  const checkup = await doctor.checkMachine(ctx)
  if (!checkup.isSignedIn) {
    const { checks, isReachable } = checkup
    const routes = isReachable ? (await doctor.probeRoutes(ctx.api)).reports : []
    return buildDoctorResult(
      run.io.format,
      { checks, jobs: doctor.listBlockedJobs(checks), routes },
      fix ? [warning('Nothing was learnt or written, since that needs a sign-in.')] : [],
    )
  }

  const recording = browser ? await (await loadRecorders()).recordInBrowser(ctx) : recorded
  const server = await doctor.Server.open(ctx.api, recording)
  const conclude = async (corrections: Corrections, repair?: Repair, done: Block[] = []): Promise<Result> => {
    const { checks } =
      corrections === before ? checkup : await doctor.checkMachine({ ...ctx, api: ctx.api.with({ corrections }) })
    const findings = await withProgress(ctx, (update) => doctor.diagnose(ctx, server, corrections, update))
    const exported =
      file === undefined || flags.dryRun ? [] : await renderReport(await exportTo(file, corrections), ctx.io.format)
    const reminder = recorded
      ? [warning('The recording may hold your password and tokens. Delete it when you are done.')]
      : []
    return buildDoctorResult(run.io.format, { ...findings, checks, repair, hadRecording: recording !== undefined }, [
      ...done,
      ...exported,
      ...reminder,
    ])
  }
  if (!fix) return conclude(before)

  const answer = ctx.io.canPrompt && !flags.yes ? (question: OpenQuestion) => askUser(ctx, question) : undefined
  const repair = await withProgress(ctx, (onProgress) => doctor.planRepair(server, { answer, onProgress }))
  if (repair.changes.length === 0) return conclude(before, repair, changeBlocks(repair, ctx.io.format))
  const stored = await perform(ctx, { ...flags, yes: flags.yes || hasAgreedToStore }, applyRepair, {
    repair,
    listsOpenQuestions: flags.dryRun,
  })
  if (flags.dryRun) return { ...stored, exit: EXIT.no }
  const { loadCorrections } = await import('../../core/config/corrections')
  const inForce = await loadCorrections(ctx.config.current, origin, {
    env: ctx.settings.demo ? {} : ctx.env,
    cwd: ctx.cwd,
  })
  if (ctx.env.ASTRA_CORRECTIONS)
    repair.diagnostics.push({
      level: 'warning',
      message: 'The file in ASTRA_CORRECTIONS overrides the stored corrections.',
    })
  return conclude(inForce, repair, await renderReport(stored, ctx.io.format))
}

export const commands = standaloneCommand({
  name: 'doctor',
  summary: 'Check which jobs work on your server, and learn its paths and names',
  details:
    'It never calls a route that writes. It exits 1 when it finds a problem. Its --json holds no token, address, name or finding, so it can go into a bug report.',
  examples: [
    'astra doctor',
    'astra doctor --fix',
    'astra doctor --fix --browser',
    'astra doctor --fix --har dashboard.har',
    'astra doctor --export ~/astra-corrections.json',
    'astra doctor --json > report.json',
  ],
  inputs: {
    fix: toggle('--fix', 'Learn the server’s paths, field names and state words, and store them'),
    browser: toggle('--browser', 'With --fix: open the dashboard, and also learn from its calls while you use it'),
    har: text('--har <file>', 'With --fix: also learn from a browser’s recording of the dashboard (up to 64 MiB)'),
    file: text('--export <file>', 'Write the corrections in force to a file, for ASTRA_CORRECTIONS'),
    dryRun: toggle('--dry-run', 'With --fix or --export: show the corrections, and store nothing'),
    yes: toggle('-y, --yes', 'With --fix: ask nothing, and store what is certain'),
  },
  run: runDoctor,
})
