import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire as resolverFor } from 'node:module'
import { join } from 'node:path'
import { advice, astra } from '../../base/advice'
import { Deadline } from '../../base/async'
import { AstraError, interrupted } from '../../base/errors'
import { isRecord, parseJson } from '../../base/json'

const SERVICE = 'astra-terminal'
const MAX_WAIT_MS = 15_000
/** Long enough to type a password into the keychain's dialog, and shorter than other processes wait for the lock. */
const DIALOG_WAIT_MS = 90_000
const SLOW_MS = 2000

// A frozen keyring blocks the calling process, even during exit. So keytar runs in a child process that can be killed.
// Secrets reach the child through a pipe, never through its arguments.
const CHILD = `
const { keytar, service, calls } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
(async () => {
  let value;
  for (const [method, ...args] of calls) value = await require(keytar)[method](service, ...args);
  return { value };
})().catch((error) => ({ error: error.message })).then((reply) => process.stdout.write(JSON.stringify(reply)))`

export type KeytarCall = [method: 'getPassword' | 'setPassword' | 'deletePassword', account: string, secret?: string]

/** Callbacks for the caller that is waiting for a slow keychain. */
export interface Waiter {
  /** Called repeatedly with a status message during the wait. */
  tell: (text: string) => void
  hasLeft: () => boolean
}

export interface KeytarOptions {
  env: NodeJS.ProcessEnv
  timeoutMs: number
  waiter?: Waiter
}

/** Makes the keytar calls in order, and returns the value of the last call. */
export async function callKeytar(calls: KeytarCall[], { env, timeoutMs, waiter }: KeytarOptions): Promise<unknown> {
  const bus = findSessionBus(env)
  if (process.platform === 'linux' && !bus) throw createKeychainError('there is no D-Bus session')
  const request = JSON.stringify({ keytar: findKeytar(), service: SERVICE, calls })
  // Detached, so that Ctrl-C in the terminal cannot cut off the saving of a new token.
  const child = spawn(process.execPath, ['-e', CHILD], {
    env: { ...env, DBUS_SESSION_BUS_ADDRESS: bus, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
    windowsHide: true,
  })
  let gaveUp: AstraError | undefined
  const giveUp = (error: AstraError): void => {
    gaveUp ??= error
    child.kill('SIGKILL')
  }
  const mayAsk = mayShowDialog(env)
  const waitMs = mayAsk ? DIALOG_WAIT_MS : Math.min(Math.max(timeoutMs, 3000), MAX_WAIT_MS)
  const deadline = new Deadline(waitMs, () => giveUp(createKeychainError(`it did not answer within ${waitMs / 1000}s`)))
  const whileSlow = setInterval(() => {
    if (waiter?.hasLeft()) giveUp(interrupted())
    else if (mayAsk) waiter?.tell('Waiting for the keychain. It may be asking for your password in another window.')
  }, SLOW_MS)
  let output = ''
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (output += chunk))
  child.stdin.on('error', () => undefined).end(request)
  await new Promise((resolve) => child.on('close', resolve).on('error', resolve))
  deadline.clear()
  clearInterval(whileSlow)

  const reply = parseJson(output)
  if (!isRecord(reply)) throw gaveUp ?? createKeychainError('its helper crashed')
  if (typeof reply.error !== 'string') return reply.value
  throw createKeychainError(/locked/i.test(reply.error) ? 'it is locked' : reply.error)
}

/** Whether the keychain may prompt. Windows' Credential Manager never does, and a Linux keyring needs a desktop. */
function mayShowDialog(env: NodeJS.ProcessEnv): boolean {
  return process.platform === 'darwin' || (process.platform !== 'win32' && Boolean(env.DISPLAY || env.WAYLAND_DISPLAY))
}

/**
 * Returns the address of the D-Bus session. MCP clients and cron start programs with a reduced environment, so the last
 * resort is the socket that systemd keeps for each user.
 */
export function findSessionBus(env: NodeJS.ProcessEnv, runtimeFolders: string = '/run/user'): string | undefined {
  if (env.DBUS_SESSION_BUS_ADDRESS || process.platform !== 'linux') return env.DBUS_SESSION_BUS_ADDRESS
  const socket = join(env.XDG_RUNTIME_DIR || join(runtimeFolders, String(process.getuid?.())), 'bus')
  return existsSync(socket) ? `unix:path=${socket.split('/').map(encodeURIComponent).join('/')}` : undefined
}

function findKeytar(): string {
  try {
    return resolverFor(import.meta.url).resolve('keytar')
  } catch {
    throw createKeychainError('the optional keytar package is not installed')
  }
}

function createKeychainError(why: string): AstraError {
  return new AstraError('keychain', `The keychain cannot be used: ${why}.`, {
    hint: [
      'Unlock or start it, then try again. A sign-in that it holds is still there.',
      advice`Or keep tokens in a file that only you can read: ${astra('login', { credentialStore: 'file' })}`,
    ],
  })
}
