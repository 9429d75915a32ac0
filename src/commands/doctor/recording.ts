// The two sources of observed traffic for `doctor --fix`: a HAR file, and a live browser window.
import { invalid } from '../../base/errors'
import { LIMITS } from '../../base/reading/limits'
import type { CliContext } from '../../cli/host'
import { buildRecording, findUnconfirmedJobs, readHar } from '../../core/doctor'
import type { RecordedCall, Recording } from '../../core/doctor/recording'
import { describeUnconfirmedJobs } from '../../present/doctor/report'

export async function readHarFile(ctx: CliContext, file: string): Promise<Recording> {
  const bytes = await ctx.io.readSource(file, LIMITS.recordingBytes)
  return warnOfOtherOrigin(ctx, readHar(bytes, file, ctx.settings.origin))
}

export async function recordInBrowser(ctx: CliContext): Promise<Recording> {
  const { io, api } = ctx
  const { origin, corrections } = api.client.options
  const { recordDashboard } = await import('../../core/doctor/live-recording')
  let shown = ''
  const show = (calls: readonly RecordedCall[]): void => {
    const text = describeUnconfirmedJobs(findUnconfirmedJobs(calls, corrections))
    if (text !== shown && !ctx.isJson) io.notice((shown = text))
  }
  if (!ctx.isJson) {
    io.notice(
      'Opening the dashboard. Use it for the jobs below, then close its window. Changes that you make there are real.',
    )
  }
  show([])
  const recording = buildRecording(await recordDashboard(ctx, show), origin)
  if (recording) return warnOfOtherOrigin(ctx, recording)
  throw invalid(
    'The dashboard made no call to the API while it was open.',
    'Open a few of its pages before you close it.',
  )
}

function warnOfOtherOrigin({ io, api }: CliContext, recording: Recording): Recording {
  const { origin } = api.client.options
  if (recording.origin !== origin)
    io.warn(
      `The recording is of ${recording.origin}, but only ${origin} is contacted, and the corrections are stored for that origin. If it is the wrong origin, set ASTRA_API_URL.`,
    )
  return recording
}
