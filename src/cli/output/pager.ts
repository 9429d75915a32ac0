import type { Io } from '../io'

/** Shows text that is taller than the terminal in `PAGER`. Says whether it did. */
export async function page({ host, isTerminal }: Io, text: string): Promise<boolean> {
  const { PAGER: pager } = host.env
  if (!isTerminal || !pager || text.split('\n').length <= (host.stdout.rows ?? 24)) return false
  const { spawn } = await import('node:child_process')
  // LESS=FRX keeps colours, and leaves the text on the screen afterwards.
  const child = spawn(pager, { shell: true, stdio: ['pipe', 'inherit', 'inherit'], env: { LESS: 'FRX', ...host.env } })
  child.stdin.on('error', () => undefined).end(text)
  const code = await new Promise((resolve) => child.on('close', resolve).on('error', () => resolve(127)))
  // The shell's codes for a program that is missing or cannot be run.
  return code !== 126 && code !== 127
}
