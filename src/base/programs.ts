import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { AstraError, invalid, messageOf } from './errors'
import { quoteForShell } from './shell'
import { decodeText } from './reading/decode'

/**
 * Opens text in the user's editor. It blocks until the editor exits, so that nothing draws over it or reads its keys.
 */
export function editText(text: string, env: NodeJS.ProcessEnv): string {
  const onWindows = process.platform === 'win32'
  const editor = env.VISUAL || env.EDITOR || (onWindows ? 'notepad' : 'vi')
  let dir: string | undefined
  try {
    dir = mkdtempSync(join(tmpdir(), 'astra-'))
    const file = join(dir, 'text.md')
    writeFileSync(file, text, { mode: 0o600 })
    // The editor is run through the shell, because the variable may include arguments, as in "code --wait".
    const command = `${editor} ${quoteForShell(file, onWindows ? 'cmd' : 'posix')}`
    const { status } = spawnSync(command, { shell: true, stdio: 'inherit', env })
    const saved = decodeText(readFileSync(file))
    if (status === 0) return saved.replace(/\r\n?/g, '\n').trimEnd()
    if (saved !== text) {
      dir = undefined
      throw invalid(`The editor (${editor}) ended with an error, so what it saved was not used.`, `It is in ${file}`)
    }
    throw invalid(
      `The editor (${editor}) ${status === 127 ? 'was not found' : 'ended with an error'}, so your text is unchanged.`,
      'Set EDITOR to one that works.',
    )
  } catch (error) {
    if (error instanceof AstraError) throw error
    throw new AstraError('storage', `The editor's file could not be used: ${messageOf(error)}`, {
      hint: 'Your text is unchanged. Check TMPDIR.',
    })
  } finally {
    if (dir) rmSync(dir, { recursive: true, force: true })
  }
}

/** Says whether a window that this process opens would be seen by its user. */
export function hasDesktop(env: NodeJS.ProcessEnv): boolean {
  const hasDisplay = process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME)
  return hasDisplay && !env.SSH_CONNECTION
}

/** Opens a URL, and returns whether a browser was started. If none was, the caller shows the URL instead. */
export async function openInBrowser(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  if (!env.BROWSER && !hasDesktop(env)) return false
  try {
    const { default: open } = await import('open')
    await open(url, env.BROWSER ? { app: { name: env.BROWSER } } : {})
    return true
  } catch {
    return false
  }
}
