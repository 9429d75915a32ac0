// `--report markdown=FILE`.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { invalid, messageOf, systemCode, type AstraError } from '../base/errors'
import { inertInLog } from '../base/text'
import { parsed } from '../cli/input'

export const report = parsed('--report <kind=file>', 'Also write a report, as markdown=FILE', parseReportFile)

function parseReportFile(text: string, flag: string): string {
  const file = /^markdown=(.+)$/is.exec(text.trim())?.[1]
  if (file && file !== '-') return file
  throw invalid(`${flag} cannot be "${text}".`, 'Write it as markdown=FILE, such as markdown=weekly.md.')
}

/** Gives the failure, if there is one. */
export async function writeReport(path: string, text: string): Promise<AstraError | undefined> {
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
