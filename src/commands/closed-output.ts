// Detects that the reader of stdout has gone while a `watch` command has nothing to print.
import { spawn } from 'node:child_process'
import { fstatSync } from 'node:fs'
import type { Writable } from 'node:stream'

const CHECK_MS = 500

/**
 * Calls `onClosed` when the reader has gone, and returns a function that stops watching.
 *
 * An empty write fails on a closed socket. It also fails on a closed pipe on macOS and the BSDs, whose `pipe_write`
 * checks for a reader before it looks at the length. Linux accepts the write, and reports the closed pipe only through
 * poll(2), which Node does not expose. GNU `tail -f` polls its output and dies of SIGPIPE, so on Linux an idle `tail`
 * shares the pipe. Where neither check works, the command ends at its next row.
 */
export function watchForClosedOutput(stdout: Writable & { fd?: number }, onClosed: () => void): () => void {
  const timer = setInterval(() => stdout.write('', (error) => error && onClosed()), CHECK_MS).unref()
  const { fd } = stdout
  const tail =
    process.platform === 'linux' && fd !== undefined && fstatSync(fd).isFIFO()
      ? spawn('/usr/bin/tail', ['-f', `--pid=${process.pid}`, '/dev/null'], {
          stdio: ['ignore', fd, 'ignore'],
          env: {},
        })
      : undefined
  tail?.on('error', () => undefined).on('exit', (_, signal) => signal === 'SIGPIPE' && onClosed())
  return () => {
    clearInterval(timer)
    tail?.kill()
  }
}
