import { invalid, systemCode } from './base/errors'
import { escapeLogCommands, escapeControls } from './base/text'
import { EXIT } from './cli/exit-codes'
import type { Host } from './cli/host'
import { runProgram } from './cli/program'
import { areas } from './commands'

// The build imports the command tree to store its outlines.
export { areas }

export async function startDemo(
  dir: string,
  profile: string,
  stderr: Host['stderr'] = process.stderr,
): ReturnType<Host['startDemo']> {
  // The sandbox does not use our error type, so its failures to store its data are converted here.
  const explained = async (error: unknown): Promise<never> => {
    const cause = systemCode(error) === 'SANDBOX_STATE' && error instanceof Error ? error.cause : error
    throw systemCode(cause) ? (await import('./store/failure')).createStorageError('write', dir, cause) : error
  }
  const notify = (text: string): void => void stderr.write(`! ${escapeLogCommands(escapeControls(text))}\n`)
  const demo = await (await import('./sandbox/demo')).startDemo(dir, profile, notify).catch(explained)
  return { ...demo, flush: () => demo.flush().catch(explained), close: () => demo.close().catch(explained) }
}

/** Runs one command line on the given host, and returns its exit code. */
export function run(args: string[], host: Omit<Host, 'startDemo'>): Promise<number> {
  const value: Host['startDemo'] = (dir, profile) => startDemo(dir, profile, host.stderr)
  return runProgram(args, Object.create(host, { startDemo: { value } }) as Host, areas)
}

/** Runs the program in this process. The process exits only when no work is left, so output is never cut short. */
export function start(args: string[] = process.argv.slice(2)): void {
  const interrupt = new AbortController()
  let outputLost = false
  let isStopping = false
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    // The first signal lets the current work end cleanly. A second signal exits at once.
    process.on(signal, () => {
      if (isStopping) process.exit(EXIT.interrupted)
      isStopping = true
      interrupt.abort()
    })
  }
  // A closed terminal may send SIGHUP twice, and a token that is being renewed must still be saved, so SIGHUP never
  // forces an exit.
  const hangUp = (): void => interrupt.abort()
  process.on('SIGHUP', hangUp)
  // A write past the file size limit should fail with an error. Without this handler, the lock library would let the
  // signal end the process.
  if (process.platform !== 'win32') process.on('SIGXFSZ', () => undefined)
  // In a normal shutdown, Node would drop the SIGXFSZ handler before it writes its compile cache. All output has been
  // written by now.
  process.once('beforeExit', () => process.exit())
  // undici announces that its SOCKS support is experimental, which would end up in the interface and in cron's mail.
  const printWarning = process.listeners('warning')[0]
  process.removeAllListeners('warning').on('warning', (warning) => {
    if (!warning.message.startsWith('SOCKS5 proxy support')) printWarning?.(warning)
  })
  process.stderr.on('error', () => undefined)
  process.stdout.on('error', (error) => {
    // A reader that closes the pipe early is not a failure, but a full disk is.
    if (systemCode(error) === 'EPIPE' || outputLost) return
    outputLost = true
    process.stderr.write(`✗ The output could not be written (${systemCode(error)}). Check the free disk space.\n`)
  })
  process.on('exit', () => {
    if (outputLost && !process.exitCode) process.exitCode = EXIT.inconclusive
  })
  // If the event loop empties before the command has finished, the exit code must not report success.
  process.exitCode = EXIT.bug

  const host = {
    // Accessing stdin opens it, which most commands do not need.
    get stdin(): NodeJS.ReadStream {
      const { stdin } = process
      // A closed terminal fails every read and every change of mode, and that must not crash the program.
      if (stdin.isTTY && !stdin.listeners('error').includes(hangUp)) stdin.on('error', hangUp)
      return stdin
    },
    stdout: process.stdout,
    stderr: process.stderr,
    env: process.env,
    get cwd(): string {
      try {
        return process.cwd()
      } catch {
        throw invalid('The working folder no longer exists.', 'Change to one that does.')
      }
    },
    signal: interrupt.signal,
  }
  void run(args, host).then((code) => (process.exitCode = code))
}
