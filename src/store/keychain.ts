import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire as resolverFor } from 'node:module'
import { join } from 'node:path'
import { advice, astra } from '../base/advice'
import { AstraError } from '../base/errors'
import { isRecord, parseJson } from '../base/json'

const SERVICE = 'astra-terminal'
const MAX_WAIT_MS = 15_000

// A frozen keyring blocks the process that calls it, even on its way out. So keytar runs in a child that we can
// kill, and secrets reach it through a pipe, never through its arguments.
const CHILD = `
const { keytar, calls } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
(async () => {
  let value;
  for (const [method, ...args] of calls) value = await require(keytar)[method](...args);
  return { value };
})().catch((error) => ({ error: error.message })).then((reply) => process.stdout.write(JSON.stringify(reply)))`

type KeytarCall = [method: 'getPassword' | 'setPassword' | 'deletePassword', service: string, ...rest: string[]]

export class Keychain {
  readonly where = 'the keychain'

  constructor(
    private readonly account: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly timeoutMs: number,
  ) {}

  /** A locked keyring also reads as nothing. `check` tells the two apart. */
  async read(): Promise<string | undefined> {
    const value = await this.run([['getPassword', SERVICE, this.account]])
    return typeof value === 'string' ? value : undefined
  }

  async write(text: string): Promise<void> {
    await this.run([['setPassword', SERVICE, this.account, text]])
  }

  async remove(): Promise<void> {
    // Deleting from a locked keyring reports "nothing there", which would leave the secret behind.
    if ((await this.run([['deletePassword', SERVICE, this.account]])) !== true) await this.check()
  }

  async check(): Promise<void> {
    const trial = `check ${process.pid}`
    await this.run([
      ['setPassword', SERVICE, trial, 'check'],
      ['deletePassword', SERVICE, trial],
    ])
  }

  private async run(calls: KeytarCall[]): Promise<unknown> {
    if (process.platform === 'linux' && !hasSessionBus(this.env)) throw unusable('there is no D-Bus session')
    const request = JSON.stringify({ keytar: findKeytar(), calls })
    const env = { ...this.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined }
    // Detached, so that Ctrl-C in the terminal cannot cut off the saving of a new token.
    const child = spawn(process.execPath, ['-e', CHILD], {
      env,
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: true,
      windowsHide: true,
    })
    const waitMs = Math.min(Math.max(this.timeoutMs, 3000), MAX_WAIT_MS)
    const deadline = setTimeout(() => child.kill('SIGKILL'), waitMs)
    let output = ''
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => (output += chunk))
    child.stdin.on('error', () => undefined).end(request)
    await new Promise((resolve) => child.on('close', resolve).on('error', resolve))
    clearTimeout(deadline)

    const reply = parseJson(output)
    if (!isRecord(reply))
      throw unusable(child.killed ? `it did not answer within ${waitMs / 1000}s` : 'its helper crashed')
    if (typeof reply.error !== 'string') return reply.value
    throw unusable(/locked/i.test(reply.error) ? 'it is locked' : reply.error)
  }
}

function hasSessionBus(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.DBUS_SESSION_BUS_ADDRESS || (env.XDG_RUNTIME_DIR && existsSync(join(env.XDG_RUNTIME_DIR, 'bus'))))
}

function findKeytar(): string {
  try {
    return resolverFor(import.meta.url).resolve('keytar')
  } catch {
    throw unusable('the optional keytar package is not installed')
  }
}

function unusable(why: string): AstraError {
  return new AstraError('keychain', `The keychain cannot be used: ${why}.`, {
    hint: [
      'Unlock or start it, then try again. A sign-in that it holds is still there.',
      advice`Or keep tokens in a file that only you can read: ${astra('login', { credentialStore: 'file' })}`,
    ],
  })
}
