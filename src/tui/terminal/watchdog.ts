// A process that is killed, or runs out of memory, runs no handler. So another process stands by to give the terminal back.
import { spawn } from 'node:child_process'

// `read` returns when our end of its pipe closes. Some shells restore the modes themselves, and those are left alone.
const SCRIPT = `trap '' HUP INT QUIT TERM TTOU
read -r _
exec <&1
case "$(stty -a)" in *-isig*) stty isig icanon iexten echo icrnl ixon brkint ;; esac
printf '%s\\n' "$1"`

/** Should this process die, ends raw mode and writes `lastWords`. The function that it gives calls that off. */
export function startWatchdog(terminal: object, lastWords: string): () => void {
  if (process.platform === 'win32' || !('fd' in terminal) || typeof terminal.fd !== 'number') return () => undefined
  const watchdog = spawn('/bin/sh', ['-c', SCRIPT, 'astra-watchdog', lastWords], {
    stdio: ['pipe', terminal.fd, 'ignore'],
    env: { PATH: process.env.PATH },
  })
  // The interface works without it.
  watchdog.on('error', () => undefined).unref()
  return () => void watchdog.kill('SIGKILL')
}
