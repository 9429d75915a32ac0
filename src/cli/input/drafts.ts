import { join } from 'node:path'
import type { AstraError } from '../../base/errors'
import { quoteForShell, type Shell } from '../../base/shell'
import { writePrivate } from '../../store/files'

/** Text that the user wrote in an editor or piped in. It is in no file or shell history, so a failure would lose it. */
export interface Draft {
  text: string
  /** The flag or redirection to put before a file's path in order to send the text again. */
  flag: string
}

function explainResending(flag: string, path: string, shell: Shell): string {
  // PowerShell has no `<` redirection.
  if (shell !== 'powershell' || !flag.endsWith('<')) return `Send it again with: ${flag} ${path}`
  return `Send it again with: Get-Content -Encoding utf8 ${path} | astra … ${flag.slice(0, -1)}`.trimEnd()
}

/** Saves the text to a file, and returns the error with a hint that names the file. */
export async function withTextKept(
  error: AstraError,
  { text, flag }: Draft,
  dir: string,
  shell: Shell,
): Promise<AstraError> {
  const path = join(dir, 'unsent', `${new Date().toISOString().replace(/\D/g, '')}-${process.pid}.md`)
  const kept = await writePrivate(path, `${text.trimEnd()}\n`).then(
    () => [`Your text was kept. ${explainResending(flag, quoteForShell(path, shell), shell)}`],
    () => ['Your text could not be kept in a file, so here it is:', ...text.split('\n')],
  )
  return error.withHint(...kept)
}
