// Starts a scan through the CI webhook, and follows it as the exit strategy says.
import type { CiScanStatus } from '../../api/resources/ci'
import { FINISHED_PROGRESS } from '../../api/vocabulary'
import { AstraError, hasCode } from '../../base/errors'
import { isOneOf } from '../../base/json'
import { scrub } from '../../base/secrets'
import { wait } from '../../base/wait'
import type { Context } from '../context'
import { isPassing, type OnProgress } from '../poll'
import { plural } from '../text'
import type { CiSettings } from './settings'

export interface CiScan {
  auditId: string
  /** The scan's page in the dashboard. */
  url: string | null
}

export interface CiResult extends CiScan {
  outcome: 'started' | 'finished' | 'vulnerable' | 'timed_out' | 'inconclusive'
  reason: string
  /** As the last poll that was answered gave it. */
  progress: string | null
  polls: number
}

export async function startCiScan(ctx: Context, { accessToken, scan }: CiSettings): Promise<CiScan> {
  const { auditId, vulnerabilitesPageLink: link } = await ctx.api.ci
    .start({ accessToken, ...scan })
    .catch((error: unknown) => {
      throw startFailure(error)
    })
  if (auditId) return { auditId, url: link && scrub(link, [accessToken]) }
  throw new AstraError('bad_reply', 'The server did not say which scan it started.', {
    hint: 'Look for the scan in the dashboard before you start another.',
  })
}

/** Exit 3 for a refused token and 5 for all else, so that a pipeline can tell them from a mistake in its variables. */
function startFailure(error: unknown): unknown {
  if (!(error instanceof AstraError) || hasCode(error, 'interrupted', 'read_only')) return error
  const { status, message, mayHaveArrived } = error
  if (isRefusal(error)) return tokenRefused(error)
  const hint =
    status === 422
      ? 'This usually means that a scan of the project is already running. Try again once it has finished.'
      : hasCode(error, 'not_found', 'rejected')
        ? 'Check ASTRA_PROJECT_ID and the other variables.'
        : error.hint
  const lead = mayHaveArrived ? 'The scan may not have started.' : 'The scan was not started.'
  return new AstraError(isPassing(error) ? error.code : 'server', `${lead} ${message}`, { hint, status, cause: error })
}

function isRefusal(error: unknown): boolean {
  return hasCode(error, 'not_signed_in', 'forbidden')
}

function tokenRefused(cause: unknown): AstraError {
  return new AstraError('forbidden', 'The server refused ASTRA_ACCESS_TOKEN.', {
    hint: 'Check that it is the CI token of the project that ASTRA_PROJECT_ID names, and that it has not been revoked.',
    cause,
  })
}

export async function followCiScan(
  ctx: Context,
  settings: CiSettings,
  scan: CiScan,
  onProgress: OnProgress,
): Promise<CiResult> {
  const { accessToken, strategy, maxPolls } = settings
  if (strategy === 'always_pass')
    return {
      ...scan,
      outcome: 'started',
      reason: 'The scan has started. always_pass does not wait for it.',
      progress: null,
      polls: 0,
    }

  let progress: string | null = null
  let failure: AstraError | undefined
  for (let polls = 1; polls <= maxPolls; polls++) {
    if (polls > 1) await wait(settings.intervalMs, ctx.signal)
    const status = await poll(ctx, settings, scan)
    failure = status instanceof AstraError ? status : undefined
    if (status instanceof AstraError) {
      onProgress(`Poll ${polls} of ${maxPolls} failed. ${status.message}`)
      continue
    }
    progress = status.auditProgress && scrub(status.auditProgress, [accessToken])
    onProgress(`Poll ${polls} of ${maxPolls}: ${progress ?? 'no progress given'}`)
    const end = endOf(status, settings)
    if (end) return { ...scan, ...end, progress, polls }
  }
  const reason = `The scan was not seen to finish in ${plural(maxPolls, 'poll')}.${failure ? ` The last one failed. ${failure.message}` : ''}`
  return { ...scan, outcome: 'timed_out', reason, progress, polls: maxPolls }
}

/** Gives the failure of a poll that is worth repeating, and throws one that is not. */
async function poll(
  ctx: Context,
  { accessToken, criterion }: CiSettings,
  { auditId }: CiScan,
): Promise<CiScanStatus | AstraError> {
  try {
    return await ctx.api.ci.status({ accessToken, auditId, jobExitCriterion: criterion })
  } catch (error) {
    if (isPassing(error) || hasCode(error, 'not_found', 'no_route')) return error
    if (isRefusal(error)) throw tokenRefused(error)
    if (!hasCode(error, 'rejected')) throw error
    throw new AstraError('rejected', error.message, {
      hint: `Check ASTRA_JOB_EXIT_CRITERION. The scan, audit ${auditId}, has started and goes on.`,
    })
  }
}

function endOf(
  status: CiScanStatus,
  { strategy, criterion }: CiSettings,
): Pick<CiResult, 'outcome' | 'reason'> | undefined {
  const { auditProgress, exitCriteriaEvaluation: isMet } = status
  const judges = strategy === 'fail_when_vulnerable'
  if (judges && isMet) return { outcome: 'vulnerable', reason: `The criterion is true: ${criterion}` }
  if (auditProgress === 'cancelled') return { outcome: 'inconclusive', reason: 'The scan was cancelled.' }
  if (!isOneOf(FINISHED_PROGRESS, auditProgress)) return undefined
  if (!judges) return { outcome: 'finished', reason: 'The scan has finished. wait_for_completion does not judge it.' }
  return isMet === false
    ? { outcome: 'finished', reason: `The scan has finished, and the criterion is false: ${criterion}` }
    : {
        outcome: 'inconclusive',
        reason: 'The scan has finished, but the server did not say whether the criterion is true.',
      }
}
