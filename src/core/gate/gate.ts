import type { Audit } from '../../api/resources/audits'
import type { Project } from '../../api/resources/projects'
import type { ScanType } from '../../api/vocabulary'
import { routes } from '../../api/wire'
import { AstraError, hasCode } from '../../base/errors'
import { auditWithId, hasEnded } from '../audits'
import type { Context } from '../context'
import { projectName } from '../names'
import { pollUntil, type OnProgress } from '../poll'
import { auditsOf, progressText, startAudit, unfinishedError } from '../scans'
import { kindOf, scansUnderWay } from '../standing'
import type { Evidence } from './evidence'
import { Examiner } from './examiner'
import { withStanding, type Judgement } from './judge'
import { planGate, type GateOptions, type GatePlan } from './policy'
import { resultOf, type GateResult } from './result'
import { findSubject } from './subject'

interface Waiting {
  deadline: number
  onProgress: OnProgress
}

/** Judges a project by these options and by `.astra.yml`, starting and waiting for scans if they say so. */
export async function runGate(
  ctx: Context,
  options: GateOptions,
  { onProgress = () => undefined, dryRun = false }: { onProgress?: OnProgress; dryRun?: boolean } = {},
): Promise<GateResult> {
  const file = await ctx.projectFile()
  const plan = planGate(options, file.gate)
  const subject = await findSubject(ctx, plan, options).catch((error: unknown) => {
    throw withCiTokenHint(ctx, error)
  })
  const examiner = new Examiner(ctx, subject, plan)
  const waiting = { deadline: ctx.now() + (plan.wait ?? 0), onProgress }
  const judgement =
    plan.scan && dryRun
      ? await judgeWithout(examiner, `This is a dry run, so the ${plan.scan} scan was not started.`)
      : await scanAndJudge(ctx, subject.project, examiner, plan, waiting)
  return resultOf(ctx, judgement, { ...subject, plan, file: file.gate && file.path })
}

async function scanAndJudge(
  ctx: Context,
  project: Project,
  examiner: Examiner,
  plan: GatePlan,
  waiting: Waiting,
): Promise<Judgement> {
  const turn = plan.scan && (await startInTurn(ctx, project, plan.scan, waiting))
  if (turn && 'behind' in turn)
    return judgeWithout(
      examiner,
      `The ${plan.scan} scan was not started: ${auditWithId(turn.behind)} did not finish in time.`,
    )

  const started = turn ? [turn.started] : []
  const first = await examiner.read(started)
  if (plan.wait === undefined) return examiner.judge(first)
  // Scans that others start from now on are not waited for: on a busy project that would never end.
  const awaited = [...started, ...scansUnderWay(auditsIn(first))]
  const awaitedIn = (evidence: Evidence): Audit[] =>
    auditsIn(evidence).filter((audit) => awaited.some(({ id }) => id === audit.id))

  const isDone = (evidence: Evidence): boolean => {
    const running = awaitedIn(evidence).filter((audit) => !hasEnded(audit))
    if (running.length === 0 || failsWhateverHappens(examiner.judge(evidence), running)) return true
    for (const audit of running) waiting.onProgress(progressText(audit))
    return false
  }
  const watched = awaitedIn(first)
  const last = await pollUntil(ctx, { ...waiting, first, look: () => examiner.read(watched), isDone })
  // A scan that we chose not to wait for has not let us down.
  const failedEarly = ctx.now() < waiting.deadline && examiner.judge(last).verdict === 'fail'
  const doubts = awaitedIn(last)
    .filter((audit) => hasEnded(audit) || !failedEarly)
    .flatMap((audit) => unfinishedError(audit)?.message ?? [])
  return examiner.judge({ ...last, doubts: [...doubts, ...last.doubts] })
}

function auditsIn({ readings }: Evidence): Audit[] {
  return readings.map((reading) => reading.audit)
}

async function judgeWithout(examiner: Examiner, doubt: string): Promise<Judgement> {
  const evidence = await examiner.read()
  return examiner.judge({ ...evidence, doubts: [doubt, ...evidence.doubts] })
}

/** Last night's scan may hold the very issue that this release fixes, so one that is about to be replaced cannot end the wait. */
function failsWhateverHappens({ rulings }: Judgement, running: readonly Audit[]): boolean {
  const willBeReplaced = (audit: Audit): boolean =>
    !running.includes(audit) && running.some((scan) => kindOf(scan) === kindOf(audit))
  return withStanding(rulings, 'blocking').some(({ audit }) => !willBeReplaced(audit))
}

/** A project runs one scan at a time. One that began before this release says nothing about it, so it is only waited out. */
async function startInTurn(
  ctx: Context,
  project: Project,
  type: ScanType,
  waiting: Waiting,
): Promise<{ started: Audit } | { behind: Audit }> {
  await ctx.api.client.assertWritable(routes['audits.create'])
  const look = (): Promise<Audit[]> => auditsOf(ctx, project)
  const isDone = (audits: Audit[]): boolean => {
    const ahead = scansUnderWay(audits)
    for (const audit of ahead) waiting.onProgress(`Waiting for an earlier scan. ${progressText(audit)}`)
    return ahead.length === 0
  }
  for (let first = await look(); ;) {
    const audits = await pollUntil(ctx, { ...waiting, first, look, isDone })
    const [behind] = scansUnderWay(audits)
    if (behind) return { behind }
    try {
      const started = await startAudit(ctx, project, { mode: 'automated', automatedScanType: type }, audits)
      waiting.onProgress(`Started ${started.automatedScanType ? `the ${type}` : 'a'} scan of ${projectName(project)}.`)
      return { started }
    } catch (error) {
      if (!hasCode(error, 'rejected')) throw error
      // Another pipeline may have got in first.
      first = await look()
      if (scansUnderWay(first).length === 0) throw error
    }
  }
}

/** A pipeline that comes from Astra's script has only its CI token, which cannot read issues. */
function withCiTokenHint({ env, session }: Context, error: unknown): unknown {
  if (!env.ASTRA_ACCESS_TOKEN || session.source !== 'stored' || !hasCode(error, 'not_signed_in', 'keychain'))
    return error
  return new AstraError('not_signed_in', 'astra gate needs a sign-in, and ASTRA_ACCESS_TOKEN is only a CI token.', {
    hint: [
      'To start a scan with that token, run: astra ci',
      'To use the gate, sign in unattended: set ASTRA_EMAIL, ASTRA_PASSWORD, ASTRA_TOTP_SECRET, ASTRA_CLIENT_ID and ASTRA_CLIENT_SECRET, or set ASTRA_TOKEN.',
    ],
    cause: error,
  })
}
