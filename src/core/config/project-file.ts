// Finds and reads the `.astra.yml` files that apply in a folder.
import { existsSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { invalid } from '../../base/errors'
import type { Commit } from '../../base/reading/git'
import { readLimited } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import type { ProjectFile } from './project-merge'

export type { ProjectFile }

const FILE_NAME = '.astra.yml'

/** Called before a file that was found by searching is read. It throws to refuse the file. */
type Approve = (path: string) => Promise<void>

/** Returns the merged settings of the files that apply in `cwd`, or those of the given file alone. */
export async function loadProjectFile(
  cwd: string,
  given: string | false | undefined,
  at?: Commit,
  approve?: Approve,
): Promise<ProjectFile> {
  if (given === false) return {}
  const files =
    given === undefined
      ? await findFiles(cwd, at, approve)
      : [await readSettingsFile(resolve(cwd, given), LIMITS.projectFileBytes, at)]
  return files.length === 0 ? {} : (await import('./project-merge')).mergeProjectFiles(files)
}

interface SettingsFile {
  path: string
  /** The path, with the git ref that the file was read at. */
  name: string
  text: string
}

async function decode(bytes: Uint8Array): Promise<string> {
  return (await import('../../base/reading/decode')).decodeText(bytes)
}

/** Reads a file that must exist. A pull request cannot edit a file outside the repository, so that comes from the disk. */
export async function readSettingsFile(path: string, maxBytes: number, at?: Commit): Promise<SettingsFile> {
  if (!at || !(await at.locate(path)))
    return { path, name: path, text: await decode(await readLimited(path, maxBytes)) }
  const file = await readFromCommit(path, maxBytes, at)
  if (!file) throw invalid(`There is no ${path} at ${at.ref}.`, 'Commit it there first.')
  return file
}

async function readFromCommit(path: string, maxBytes: number, at: Commit): Promise<SettingsFile | undefined> {
  const bytes = await at.read(path, maxBytes)
  return bytes && { path, name: `${path} at ${at.ref}`, text: await decode(bytes) }
}

/** Finds the files, outermost first. A file above the inheritance boundary applies only if no nearer file exists. */
async function findFiles(cwd: string, at: Commit | undefined, approve?: Approve): Promise<SettingsFile[]> {
  const folders = [existsSync(cwd) ? realpathSync.native(cwd) : cwd]
  for (let folder = folders[0] ?? cwd; dirname(folder) !== folder; folder = dirname(folder))
    folders.push(dirname(folder))
  const root = folders.findIndex((folder) => (at ? folder === at.root : existsSync(join(folder, '.git'))))

  const files: SettingsFile[] = []
  for (const [index, folder] of folders.entries()) {
    const isInRepository = index <= root
    if (files.length > 0 && (root >= 0 ? !isInRepository : isShared(folder))) break
    const file = await readFolder(folder, isInRepository ? at : undefined, approve)
    if (file) files.unshift(file)
  }
  return files
}

/** Outside a repository, nothing is inherited from the home folder or from a folder such as /tmp. */
function isShared(folder: string): boolean {
  const STICKY = 0o1000
  return folder === homedir() || dirname(folder) === folder || (statSync(folder).mode & STICKY) !== 0
}

async function readFolder(folder: string, at?: Commit, approve?: Approve): Promise<SettingsFile | undefined> {
  const path = join(folder, FILE_NAME)
  if (at) {
    const file = await readFromCommit(path, LIMITS.projectFileBytes, at)
    if (file) return file
  } else if (existsSync(path)) {
    await approve?.(path)
    return readSettingsFile(path, LIMITS.projectFileBytes)
  }
  // Ignoring a misnamed file could leave a stricter gate unapplied.
  const misnamed = join(folder, '.astra.yaml')
  if (at ? await at.read(misnamed, LIMITS.projectFileBytes) : existsSync(misnamed))
    throw invalid(`${misnamed} is not read under that name.`, `Rename it to ${FILE_NAME}.`)
  return undefined
}
