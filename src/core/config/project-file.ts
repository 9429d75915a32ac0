import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { invalid } from '../../base/errors'
import { readLimited } from '../../base/input'
import { decodeText } from '../../base/text'
import type { ProjectSettings } from './project-yaml'

const FILE_NAME = '.astra.yml'
const MAX_BYTES = 1024 * 1024

export type ProjectFile = ProjectSettings & { path?: string }

/** The nearest `.astra.yml`, or the file given in its place. With none, no settings. */
export async function loadProjectFile(cwd: string, given: string | false | undefined): Promise<ProjectFile> {
  const path = given === false ? undefined : given === undefined ? findUpwards(cwd) : resolve(cwd, given)
  if (!path) return {}
  const { parseProjectYaml } = await import('./project-yaml')
  return { ...parseProjectYaml(decodeText(await readLimited(path, MAX_BYTES)), path), path }
}

function findUpwards(dir: string): string | undefined {
  const path = join(dir, FILE_NAME)
  if (existsSync(path)) return path
  // Passing over it would leave a stricter gate unapplied.
  const misnamed = join(dir, '.astra.yaml')
  if (existsSync(misnamed)) throw invalid(`${misnamed} is not read under that name.`, `Rename it to ${FILE_NAME}.`)
  return dirname(dir) === dir ? undefined : findUpwards(dirname(dir))
}
