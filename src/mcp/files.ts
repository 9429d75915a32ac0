// An assistant chooses the paths, and may have been talked into its choice. Nothing outside the working folder is read.
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { advice, option } from '../base/advice'
import { invalid } from '../base/errors'
import { isWithin } from '../base/reading/input'
import { loadProjectFile, type ProjectFile } from '../core/config/project-file'

async function leadsOutside(cwd: string, path: string): Promise<boolean> {
  if (!isWithin(cwd, path)) return true
  // A path that leads nowhere cannot be read either, and the reader explains why.
  const target = await realpath(path).catch(() => undefined)
  return target !== undefined && !isWithin(await realpath(cwd), target)
}

/** The whole path. It throws if that, or a link on the way, leads out of the working folder. */
export async function inWorkingFolder(cwd: string, typed: string): Promise<string> {
  const path = resolve(cwd, typed)
  if (!(await leadsOutside(cwd, path))) return path
  throw invalid(
    `${typed} is outside the working folder, so it is not read.`,
    `Only files in ${cwd} can be used here. A person can run the command itself.`,
  )
}

/** `given` comes from the person who started the server. Passing over a file further up would loosen the gate. */
export function readProjectFile(cwd: string, given: string | false | undefined): Promise<ProjectFile> {
  return loadProjectFile(cwd, given, undefined, async (path) => {
    if (await leadsOutside(cwd, path))
      throw invalid(
        `${path} applies here, but is outside the working folder, so it is not read.`,
        advice`Start the server in that file's folder, or with ${option('config', path)}.`,
      )
  })
}
