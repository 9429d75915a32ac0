import { execFile } from 'node:child_process'
import { dirname, isAbsolute, posix, relative, sep } from 'node:path'
import { promisify } from 'node:util'
import { invalid, systemCode } from '../errors'
import { isRecord } from '../json'

/** The files of a repository as they are in one commit, by their paths in the working folder. */
export interface Commit {
  /** As the user named it. */
  ref: string
  /** Whether the path is within the repository. */
  covers(path: string): boolean
  /** Undefined when the commit has no such file. */
  read(path: string, maxBytes: number): Promise<Buffer | undefined>
}

export async function openCommit(cwd: string, env: NodeJS.ProcessEnv, ref: string): Promise<Commit> {
  const git = async (...args: string[]): Promise<Buffer> => {
    try {
      // Windows looks for a program in the working folder first, where a pull request could have put a git.exe.
      const options = { cwd: dirname(process.execPath), env, encoding: 'buffer', maxBuffer: Infinity } as const
      return (await promisify(execFile)('git', ['-C', cwd, '--literal-pathspecs', ...args], options)).stdout
    } catch (error) {
      if (systemCode(error) === 'ENOENT') throw invalid(`Reading "${ref}" needs git.`, 'Install git, and try again.')
      const [cause] = isRecord(error) ? String(error.stderr).trim().split('\n') : []
      throw invalid(
        `git cannot read "${ref}" (${cause}).`,
        'Check its name, and fetch it first: a shallow checkout holds no other branch.',
      )
    }
  }
  const ask = async (...args: string[]): Promise<string> => (await git(...args)).toString().replace(/\n$/, '')
  const id = await ask('rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`)
  const prefix = await ask('rev-parse', '--show-prefix')
  const inRepository = (path: string): string => posix.join(prefix, ...relative(cwd, path).split(sep))
  return {
    ref,
    covers: (path) => !isAbsolute(relative(cwd, path)) && inRepository(path).split('/')[0] !== '..',
    async read(path, maxBytes) {
      const name = inRepository(path)
      const [mode, , blob = '', size] = (await ask('ls-tree', '--full-tree', '--long', id, '--', name)).split(/\s+/)
      if (!mode) return undefined
      if (!mode.startsWith('100'))
        throw invalid(`${name} is a link or a folder at ${ref}.`, 'Commit the file itself under that name.')
      if (Number(size) > maxBytes)
        throw invalid(
          `${name} at ${ref} is larger than the limit of ${maxBytes / 1024 / 1024} MiB.`,
          'Check that it is the right file.',
        )
      return git('cat-file', 'blob', blob)
    },
  }
}
