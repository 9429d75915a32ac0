// Starts a browser in a temporary profile, and connects to it over a pipe. Only puppeteer's protocol client is
// imported, because its launcher would add a downloader and a WebSocket client to the bundle.
import { spawn, type ChildProcess } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import type { BrowserContext } from 'puppeteer-core/internal/api/BrowserContext.js'
import { _connectToCdpBrowser } from 'puppeteer-core/internal/cdp/BrowserConnector.js'
import { PipeTransport } from 'puppeteer-core/internal/node/PipeTransport.js'
import { Deadline } from '../../../base/async'
import { AstraError, causeOf, interrupted } from '../../../base/errors'
import { createStorageError } from '../../../store/failure'
import { describeMissingBrowser, findBrowser, INSTALL_BROWSER } from './executable'

export interface LaunchOptions {
  env: NodeJS.ProcessEnv
  isHeadless: boolean
  signal?: AbortSignal | undefined
}

/** The time limit for starting the browser, which can be slow after a reboot or on a busy CI runner. */
const START_MS = 60_000
const EXIT_MS = 5000

const UNNEEDED_FEATURES = [
  ...['InitialWebUI', 'WebUIReloadButton', 'WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup'],
  ...['PreloadTopChromeWebUI', 'SpareRendererForSitePerProcess', 'Translate', 'MediaRouter', 'OptimizationHints'],
]

const FLAGS = [
  '--remote-debugging-pipe',
  // Tells the user and the page that the browser is automated.
  '--enable-automation',
  '--no-startup-window',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-breakpad',
  '--disable-extensions',
  // These features start two more renderer processes, or call the browser's maker, and a sign-in needs none of them.
  `--disable-features=${UNNEEDED_FEATURES.join(',')}`,
  // Containers have too little shared memory for Chromium.
  '--disable-dev-shm-usage',
  // The profile holds no secret, so the browser must not ask for the user's keychain.
  '--password-store=basic',
  '--use-mock-keychain',
]

/**
 * Runs `work` with a private browser context, then ends the browser and removes its profile. The context keeps
 * cookies and cached pages in memory, so even a profile that `kill -9` leaves behind holds no token.
 */
export async function withBrowser<T>(
  options: LaunchOptions,
  work: (context: BrowserContext) => Promise<T>,
): Promise<T> {
  const executable = findBrowser(options.env)
  if (!executable)
    throw new AstraError('sign_in_failed', describeMissingBrowser(options.env), { hint: INSTALL_BROWSER })
  const profile = createProfile()
  const child = startProcess(executable, profile, options)
  const exited = waitForExit(child)
  const cleanUp = (): void => {
    killProcessGroup(child)
    removeProfile(profile)
  }
  // A second Ctrl-C ends the process without running `finally`.
  process.once('exit', cleanUp)
  try {
    return await work(await connect(child, exited, options.signal))
  } finally {
    // The browser shuts down when its pipe closes, and then removes the files that it keeps outside the profile.
    for (const pipe of child.stdio.slice(3)) pipe?.destroy()
    const patience = new Deadline(EXIT_MS, () => killProcessGroup(child))
    await exited
    patience.clear()
    child.stderr?.destroy()
    process.off('exit', cleanUp)
    cleanUp()
  }
}

function createProfile(): string {
  try {
    return mkdtempSync(join(tmpdir(), 'astra-browser-'))
  } catch (error) {
    throw createStorageError('write', tmpdir(), error)
  }
}

function removeProfile(profile: string): void {
  try {
    rmSync(profile, { recursive: true, force: true, maxRetries: 10, retryDelay: 50 })
  } catch {
    // A file that Windows still has open must not make the sign-in fail. The profile holds no secret.
  }
}

function startProcess(executable: string, profile: string, { env, isHeadless }: LaunchOptions): ChildProcess {
  const flags = [
    ...FLAGS,
    `--user-data-dir=${profile}`,
    ...(isHeadless ? ['--headless', '--window-size=1280,900'] : []),
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]
  return spawn(executable, flags, {
    env: Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('ASTRA_'))),
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    // In a process group of its own, the browser does not get the terminal's Ctrl-C in the middle of a renewal.
    detached: process.platform !== 'win32',
  })
}

/** Resolves when the process has ended, with the most relevant line of its stderr. */
function waitForExit(child: ChildProcess): Promise<string> {
  let output = ''
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-4000)))
  return new Promise((resolve) => {
    child.once('error', (error) => resolve(causeOf(error)))
    child.once('exit', (code, signal) => {
      // Output that was written just before the exit arrives just after it.
      setImmediate(() => {
        const lines = output.split('\n').filter((line) => line.trim() !== '')
        const cause = lines.findLast((line) => /Missing X server|FATAL|sandbox/i.test(line)) ?? lines.at(-1)
        resolve(cause?.replace(/^\[[^\]]*\] */, '').slice(0, 300) ?? `It ended with ${signal ?? `exit code ${code}`}.`)
      })
    })
  })
}

function killProcessGroup(child: ChildProcess): void {
  try {
    if (process.platform === 'win32') child.kill()
    else if (child.pid) process.kill(-child.pid, 'SIGKILL')
  } catch {
    // Every process of the group has already ended.
  }
}

async function connect(child: ChildProcess, exited: Promise<string>, signal?: AbortSignal): Promise<BrowserContext> {
  let isLate = false
  const stop = (): void => killProcessGroup(child)
  const deadline = new Deadline(START_MS, () => {
    isLate = true
    stop()
  })
  signal?.addEventListener('abort', stop)
  if (signal?.aborted) stop()
  try {
    const transport = new PipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable)
    // With puppeteer's network events on, every request body would reach this process, passwords included.
    const settings = { networkEnabled: false, issuesEnabled: false, defaultViewport: null }
    const connecting = _connectToCdpBrowser(transport, '', settings).then((browser) => browser.createBrowserContext())
    return await Promise.race([connecting, exited.then((cause) => Promise.reject(new Error(cause)))])
  } catch {
    stop()
    const cause = await exited
    if (signal?.aborted) throw interrupted()
    throw new AstraError(
      'sign_in_failed',
      `${child.spawnfile} did not start. ${isLate ? 'It gave no answer.' : cause}`,
      {
        hint: 'Check that it is Chrome, Edge or Chromium and that it runs here, or name another with ASTRA_BROWSER.',
      },
    )
  } finally {
    deadline.clear()
    signal?.removeEventListener('abort', stop)
  }
}
