// Reads files as they are in a git commit. Nothing here changes the user's repository.
import { execFile } from 'node:child_process'
import { mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, relative, sep } from 'node:path'
import { promisify } from 'node:util'
import type { Message } from '../advice'
import { interrupted, invalid, systemCode } from '../errors'
import { isRecord } from '../json'
import { isWithin } from './input'

const TIMEOUT_MS = 120_000

/** The files of a repository as they are in one commit, by their paths in the working tree. */
export interface Commit {
  /** What to call the commit in messages. */
  ref: string
  /** The real path of the working tree. */
  root: string
  /** Returns the path's name in the repository, or undefined if the path does not lead into the working tree. */
  locate(path: string): Promise<string | undefined>
  /** Returns undefined when the commit has no such file. */
  read(path: string, maxBytes: number): Promise<Buffer | undefined>
  /** Deletes whatever was fetched. */
  close(): Promise<void>
}

interface Place {
  cwd: string
  env: NodeJS.ProcessEnv
  signal: AbortSignal
}

/** Git ran and failed. The message is git's own reason. */
class GitFailure extends Error {}

type Git = (...args: string[]) => Promise<{ bytes: Buffer; text: string; stderr: string }>

function createGit({ cwd, env, signal }: Place, ...options: string[]): Git {
  const settings = {
    // Windows looks for a program in the working folder first, where a pull request could have put a git.exe.
    cwd: dirname(process.execPath),
    env: { ...env, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' },
    encoding: 'buffer',
    maxBuffer: Infinity,
    timeout: TIMEOUT_MS,
    signal,
  } as const
  return async (...args) => {
    try {
      const all = ['-C', cwd, '--literal-pathspecs', '--no-replace-objects', ...options, ...args]
      const { stdout, stderr } = await promisify(execFile)('git', all, settings)
      return { bytes: stdout, text: stdout.toString().replace(/\n$/, ''), stderr: stderr.toString() }
    } catch (error) {
      if (signal.aborted) throw interrupted()
      if (systemCode(error) === 'ENOENT') throw new GitFailure('git is not installed')
      const lines = isRecord(error) ? String(error.stderr).trim().split('\n') : []
      const cause = lines.find((line) => line.startsWith('fatal: ')) ?? lines[0]
      throw new GitFailure(cause?.replace(/^fatal: |(?<=:\/\/)[^/\s]*@|\.$/g, '') || 'git did not finish')
    }
  }
}

async function explainFailure<T>(work: Promise<T>, what: string, hint: Message): Promise<T> {
  try {
    return await work
  } catch (error) {
    throw error instanceof GitFailure ? invalid(`${what} (${error.message}).`, hint) : error
  }
}

async function findRoot(git: Git): Promise<string> {
  return realpath((await git('rev-parse', '--show-toplevel')).text)
}

/** Opens a commit that the repository already has. */
export function openCommit(place: Place, ref: string): Promise<Commit> {
  const git = createGit(place, '-c', 'core.warnAmbiguousRefs=true')
  const open = async (): Promise<Commit> => {
    const { text: id, stderr } = await git('rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`)
    const [root, isMisleading] = await Promise.all([findRoot(git), isNamedLikeAnotherRef(git, ref)])
    if (isMisleading || stderr.includes('is ambiguous'))
      throw invalid(
        `The git ref "${ref}" is ambiguous: a tag or a branch has the same name as another ref.`,
        'Give the full name, such as refs/remotes/origin/main, and check who made the tag or the branch.',
      )
    return createCommit(git, { id, ref, root })
  }
  const hint = 'Check its name, and fetch it first: a shallow checkout holds no other branch.'
  return explainFailure(open(), `git cannot read "${ref}"`, hint)
}

/** Git does not warn of a tag named `origin/main` when the checkout lacks the real `origin/main`. */
async function isNamedLikeAnotherRef(git: Git, ref: string): Promise<boolean> {
  const name = ref.replace(/(?:[~^]|@\{).*/, '')
  const [fullName, remotes] = await Promise.all([git('rev-parse', '--symbolic-full-name', name), git('remote')])
  if (fullName.text !== `refs/tags/${name}` && fullName.text !== `refs/heads/${name}`) return false
  const remoteNames = ['origin', ...remotes.text.split('\n').filter(Boolean)]
  if (['refs', 'remotes', 'heads', ...remoteNames].some((prefix) => name.startsWith(`${prefix}/`))) return true
  if (fullName.text.startsWith('refs/heads/')) return false
  const branches = remoteNames.map((remote) => `refs/remotes/${remote}/${name}`)
  return (await git('for-each-ref', '--format=%(refname)', ...branches)).text
    .split('\n')
    .some((found) => branches.includes(found))
}

export interface RemoteBranch {
  branch: string
  /** The repository's URL. The default is the URL of `origin`. */
  url?: string | undefined
  /** An Authorization header, which git sends only to addresses under `url`. */
  credential?: { url: string; header: string } | undefined
}

/**
 * Opens the tip of a branch on the server. The checkout's own copy of the branch is never used: in a reused workspace it
 * may be old, or an earlier job may have run a pull request's code that moved it.
 */
export function openBranch(place: Place, remote: RemoteBranch, hint: Message): Promise<Commit> {
  const git = createGit(place)
  const open = async (): Promise<Commit> => {
    const [root, parent] = await Promise.all([findRoot(git), git('rev-parse', '--show-superproject-working-tree')])
    // A pull request chooses where a submodule comes from.
    if (parent.text) throw new GitFailure('the working folder is in a submodule')
    await git('check-ref-format', `refs/heads/${remote.branch}`).catch((error: unknown) => {
      throw error instanceof GitFailure ? new GitFailure('that is not the name of a branch') : error
    })
    return fetchBranch(place, remote, root)
  }
  return explainFailure(open(), `The policy of the branch ${remote.branch} cannot be read`, hint)
}

/** Fetches into a temporary repository, because a shallow fetch into the checkout would cut its history. */
async function fetchBranch(place: Place, remote: RemoteBranch, root: string): Promise<Commit> {
  const env = await withConnectionSettings(place, remote)
  const folder = await mkdtemp(join(tmpdir(), 'astra-git-'))
  const close = (): Promise<void> => rm(folder, { recursive: true, force: true })
  const git = createGit({ ...place, env }, `--git-dir=${folder}`)
  try {
    await git('init', '--quiet', '--bare', '--template=')
    // Git fetches the contents of a file when it is read.
    const tipOnly = ['--quiet', '--no-tags', '--no-auto-gc', '--depth=1', '--filter=blob:none']
    await git('fetch', ...tipOnly, 'target', `refs/heads/${remote.branch}:refs/heads/target`)
    return { ...createCommit(git, { id: 'refs/heads/target', ref: remote.branch, root }), close }
  } catch (error) {
    await close()
    throw error
  }
}

/** Passes the checkout's URL, credentials and proxy to git in variables, which keeps them off the disk and out of `ps`. */
async function withConnectionSettings(place: Place, { url, credential }: RemoteBranch): Promise<NodeJS.ProcessEnv> {
  const { text } = await createGit(place)('config', '--local', '--includes', '--null', '--list')
  const all = text.split('\0').map((entry): [string, string] => {
    const [key = '', ...value] = entry.split('\n')
    return [key, value.join('\n')]
  })
  const target = url ?? all.find(([key]) => key === 'remote.origin.url')?.[1]
  if (!target) throw new GitFailure('the checkout has no remote named origin')
  const settings = all.filter(([key]) => /^(http|credential|url)\.|^core\.(sshcommand|askpass)$/.test(key))
  // A server refuses a request that has two Authorization headers.
  if (credential && !settings.some(([key, value]) => key.endsWith('.extraheader') && /^authorization:/i.test(value)))
    settings.push([`http.${credential.url}.extraheader`, `Authorization: ${credential.header}`])
  settings.push(['remote.target.url', target])

  const env = { ...place.env }
  let count = Number(env.GIT_CONFIG_COUNT ?? 0)
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key
    env[`GIT_CONFIG_VALUE_${count++}`] = value
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) }
}

/**
 * Returns a path's name in the repository, or undefined if the path is outside it. Links are followed only until the
 * path enters the working tree, because a pull request controls the links inside.
 */
async function findNameInRepository(root: string, path: string): Promise<string | undefined> {
  const prefixes = [path]
  for (let prefix = path; dirname(prefix) !== prefix; prefix = dirname(prefix)) prefixes.unshift(dirname(prefix))
  for (const prefix of prefixes) {
    const real = await realpath(prefix).catch(() => undefined)
    if (real && isWithin(root, real))
      return relative(root, join(real, relative(prefix, path))).replaceAll(sep, '/') || '.'
  }
  return undefined
}

function createCommit(git: Git, { id, ref, root }: { id: string; ref: string; root: string }): Commit {
  const read = async (path: string, maxBytes: number): Promise<Buffer | undefined> => {
    const name = await findNameInRepository(root, path)
    if (name === undefined) return undefined
    const [mode, , blob = '', size] = (await git('ls-tree', '--full-tree', '--long', id, '--', name)).text.split(/\s+/)
    if (!mode) return undefined
    if (!mode.startsWith('100'))
      throw invalid(`${name} is a link or a folder at ${ref}.`, 'Commit the file itself under that name.')
    if (Number(size) > maxBytes)
      throw invalid(
        `${name} at ${ref} is larger than the limit of ${maxBytes / 1024 / 1024} MiB.`,
        'Check that it is the right file.',
      )
    return (await git('cat-file', 'blob', blob)).bytes
  }
  return {
    ref,
    root,
    locate: (path) => findNameInRepository(root, path),
    read: (path, maxBytes) => explainFailure(read(path, maxBytes), `git cannot read ${path} at ${ref}`, 'Try again.'),
    close: () => Promise.resolve(),
  }
}
