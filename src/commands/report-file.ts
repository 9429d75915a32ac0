// `--report markdown=FILE`.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { explain, invalid, messageOf, systemCode, type AstraError } from '../base/errors'
import { inertInLog } from '../base/text'
import { parsed } from '../cli/input'

export const report = parsed('--report <kind=file>', 'Also write a report, as markdown=FILE', parseReportFile)

function parseReportFile(text: string, flag: string): string {
  const file = /^markdown=(.+)$/is.exec(text.trim())?.[1]
  if (file && file !== '-') return file
  throw invalid(`${flag} cannot be "${text}".`, 'Write it as markdown=FILE, such as markdown=weekly.md.')
}

/** Gives the failure, if there is one. */
async function writeReport(path: string, text: string): Promise<AstraError | undefined> {
  try {
    await mkdir(dirname(path), { recursive: true })
    // Pipelines print their reports.
    await writeFile(path, inertInLog(text))
    return undefined
  } catch (error) {
    return invalid(
      `Could not write the report to ${path} (${systemCode(error) ?? messageOf(error)}).`,
      'Check the path, its permissions and the free disk space.',
    )
  }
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
  const publish = async (text: () => string): Promise<AstraError | undefined> =>
    path === undefined ? undefined : writeReport(path, text())
  const unwritable = await publish(() => unfinished('The run was stopped, or is still going.'))
  if (unwritable) throw unwritable
  try {
    return [await work(), publish]
  } catch (error) {
    await publish(() => unfinished(explain(error).message))
    throw error
  }
}
