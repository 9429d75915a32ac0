import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { invalid } from '../../base/errors'
import type { Commit } from '../../base/reading/git'
import { readLimited } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import { decodeText } from '../../base/text'
import type { ProjectSettings } from './project-yaml'

const FILE_NAME = '.astra.yml'

export type ProjectFile = ProjectSettings & {
  path?: string
  /** Its path, with the git ref that it was read at. */
  name?: string
}

/** Sees a file that was found by searching before it is read, and throws to refuse it. */
type Approve = (path: string) => Promise<void>

/** The nearest `.astra.yml`, or the file given in its place, on the disk or in a commit. With none, no settings. */
export async function loadProjectFile(
  cwd: string,
  given: string | false | undefined,
  at?: Commit,
  approve?: Approve,
): Promise<ProjectFile> {
  if (given === false) return {}
  const found =
    given === undefined
      ? await findUpwards(cwd, at, approve)
      : await readSettingsFile(resolve(cwd, given), LIMITS.projectFileBytes, at)
  if (!found) return {}
  const { path, name, text } = found
  const { parseProjectYaml } = await import('./project-yaml')
  return { ...parseProjectYaml(text, name), path, name }
}

interface SettingsFile {
  path: string
  name: string
  text: string
}

/** A file that must be there. One outside the repository is beyond a pull request's reach, and comes from the disk. */
export async function readSettingsFile(path: string, maxBytes: number, at?: Commit): Promise<SettingsFile> {
  if (!at?.covers(path)) return { path, name: path, text: decodeText(await readLimited(path, maxBytes)) }
  const bytes = await at.read(path, maxBytes)
  if (!bytes) throw invalid(`There is no ${path} at ${at.ref}.`, 'Commit it there first.')
  return { path, name: `${path} at ${at.ref}`, text: decodeText(bytes) }
}

async function findUpwards(dir: string, at: Commit | undefined, approve?: Approve): Promise<SettingsFile | undefined> {
  const [path, misnamed] = [join(dir, FILE_NAME), join(dir, '.astra.yaml')]
  if (at && !at.covers(path)) return undefined
  const exists = async (file: string): Promise<boolean> =>
    at ? !!(await at.read(file, LIMITS.projectFileBytes)) : existsSync(file)
  if (await exists(path)) {
    await approve?.(path)
    return readSettingsFile(path, LIMITS.projectFileBytes, at)
  }
  // Passing over it would leave a stricter gate unapplied.
  if (await exists(misnamed)) throw invalid(`${misnamed} is not read under that name.`, `Rename it to ${FILE_NAME}.`)
  return dirname(dir) === dir ? undefined : findUpwards(dirname(dir), at, approve)
}
