// Writes the file that `--report markdown=FILE` names.
import { stat } from 'node:fs/promises'
import { toAstraError, invalid, type AstraError } from '../base/errors'
import { writeNamed } from '../base/reading/input'
import { escapeLogCommands } from '../base/text'
import { parsed } from '../cli/input'

export const report = parsed('--report <kind=file>', 'Also write a report, as markdown=FILE', parseReportFile)

function parseReportFile(text: string, flag: string): string {
  const file = /^markdown=(.+)$/is.exec(text.trim())?.[1]
  if (file && file !== '-') return file
  throw invalid(`${flag} cannot be "${text}".`, 'Write it as markdown=FILE, such as markdown=weekly.md.')
}

/** Identifies a file by its inode, so that links are seen through, or by its path if it does not exist yet. */
async function identify(path: string): Promise<string> {
  const found = await stat(path, { bigint: true }).catch(() => undefined)
  return found?.isFile() ? `${found.dev}:${found.ino}` : path
}

/** Refuses an output path that is also an input or another output. All paths are absolute. */
export async function refuseOverwrite(
  outputs: readonly (string | undefined)[],
  inputs: readonly string[],
): Promise<void> {
  const paths = outputs.filter((path) => path !== undefined)
  if (paths.length === 0) return
  const used = new Set(await Promise.all(inputs.map(identify)))
  for (const path of paths) {
    const id = await identify(path)
    if (used.has(id))
      throw invalid(`This command already uses ${path}, so it will not write over it.`, 'Name another file.')
    used.add(id)
  }
}

/**
 * Runs the work, and gives it a function that writes the report. Until then the file says why there is no report, so
 * that an earlier run's report is not mistaken for this one.
 */
export async function withReport<T>(
  path: string | undefined,
  unfinished: (reason: string) => string,
  work: () => Promise<T>,
): Promise<[T, publish: (text: () => string) => Promise<AstraError | undefined>]> {
  async function publish(text: () => string): Promise<AstraError | undefined> {
    // Log commands are escaped, because pipelines print their reports.
    const cause = path && (await writeNamed(path, () => escapeLogCommands(text())))
    const hint = 'Check the path, its permissions and the free disk space.'
    return cause ? invalid(`Could not write the report to ${path} (${cause}).`, hint) : undefined
  }
  const unwritable = await publish(() => unfinished('The run was stopped, or is still running.'))
  if (unwritable) throw unwritable
  try {
    return [await work(), publish]
  } catch (error) {
    await publish(() => unfinished(toAstraError(error).message))
    throw error
  }
}
