import type { Io } from '../io'

/** Shows text that is taller than the terminal in `PAGER`. Says whether it did. */
export async function page({ host, isTerminal }: Io, text: string): Promise<boolean> {
  const pager = host.env.PAGER?.trim()
  if (!isTerminal || !pager || text.split('\n').length <= (host.stdout.rows ?? 24)) return false
  const { spawn } = await import('node:child_process')
  // LESS=FRX keeps colours, and leaves the text on the screen afterwards.
  const child = spawn(pager, { shell: true, stdio: ['pipe', 'inherit', 'inherit'], env: { LESS: 'FRX', ...host.env } })
  child.stdin.on('error', () => undefined).end(text)
  const code = await new Promise((resolve) => child.on('close', resolve).on('error', () => resolve(1)))
  // cmd has no code of its own for a missing program. Text that is shown twice is better than text that is lost.
  return code === 0
}
