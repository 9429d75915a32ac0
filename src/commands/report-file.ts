// `--report markdown=FILE`.
import { explain, invalid, type AstraError } from '../base/errors'
import { writeNamed } from '../base/reading/input'
import { inertInLog } from '../base/text'
import { parsed } from '../cli/input'

export const report = parsed('--report <kind=file>', 'Also write a report, as markdown=FILE', parseReportFile)

function parseReportFile(text: string, flag: string): string {
  const file = /^markdown=(.+)$/is.exec(text.trim())?.[1]
  if (file && file !== '-') return file
  throw invalid(`${flag} cannot be "${text}".`, 'Write it as markdown=FILE, such as markdown=weekly.md.')
}

/**
 * Does the work, and gives a way to write its report. Until then the file says why there is none, since an earlier
 * run's report must not pass for this one's.
 */
export async function withReport<T>(
  path: string | undefined,
  unfinished: (reason: string) => string,
  work: () => Promise<T>,
): Promise<[T, publish: (text: () => string) => Promise<AstraError | undefined>]> {
  async function publish(text: () => string): Promise<AstraError | undefined> {
    // Pipelines print their reports.
    const cause = path && (await writeNamed(path, () => inertInLog(text())))
    const hint = 'Check the path, its permissions and the free disk space.'
    return cause ? invalid(`Could not write the report to ${path} (${cause}).`, hint) : undefined
  }
  const unwritable = await publish(() => unfinished('The run was stopped, or is still going.'))
  if (unwritable) throw unwritable
  try {
    return [await work(), publish]
  } catch (error) {
    await publish(() => unfinished(explain(error).message))
    throw error
  }
}
