import { mkdir, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { wait } from '../base/async'
import { AstraError, systemCode } from '../base/errors'
import { createStorageError } from './failure'

/** A holder updates its lock's timestamp while it works. A lock this old was left by a killed process. */
const STALE_MS = 10_000
const PATIENCE_MS = 120_000

interface LockOptions {
  signal?: AbortSignal | undefined
  /** How long to wait for each lock. */
  patience?: number
  /** Called every second while another process holds a lock. */
  onWait?: () => void
  /**
   * Called if another process took over a lock while this process was paused, such as during sleep. The work is not
   * stopped.
   */
  onLost?: () => void
}

/** Runs `work` while no other process holds the lock on `path`. */
export function withLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return withLocks([path], { signal }, work)
}

export async function withLocks<T>(paths: readonly string[], options: LockOptions, work: () => Promise<T>): Promise<T> {
  const releases = []
  try {
    // Every process takes the locks in the same order, which prevents deadlock.
    for (const path of [...new Set(paths)].sort()) releases.push(await acquire(path, options))
    return await work()
  } finally {
    await Promise.allSettled(releases.map((release) => release()))
  }
}

/** Takes a lock, or throws ELOCKED if another process holds it. */
async function tryToLock(path: string, onLost: LockOptions['onLost']): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile')
  const options = { realpath: false, stale: STALE_MS, update: 2000, onCompromised: () => onLost?.() }
  const touchedAt = (await stat(`${path}.lock`).catch(() => undefined))?.mtimeMs ?? Infinity
  if (Date.now() - touchedAt <= STALE_MS) return lockfile.lock(path, { ...options, stale: Infinity })
  // Takeovers have their own lock. Otherwise a second process could remove the first one's new lock, and both would
  // proceed.
  const release = await lockfile.lock(`${path}.takeover`, options)
  return lockfile.lock(path, options).finally(release)
}

async function acquire(path: string, options: LockOptions): Promise<() => Promise<void>> {
  const { signal, patience = PATIENCE_MS, onWait, onLost } = options
  const deadline = Date.now() + patience
  for (let toldAt = Date.now(); ;) {
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      return await tryToLock(path, onLost)
    } catch (error) {
      if (systemCode(error) !== 'ELOCKED') throw createStorageError('write', path, error)
      if (Date.now() > deadline) {
        throw new AstraError('storage', `Another astra process is holding ${path}.lock.`, {
          hint: 'Wait for it to finish, or end it, then try again.',
        })
      }
      if (Date.now() - toldAt > 1000) {
        toldAt = Date.now()
        onWait?.()
      }
      await wait(15 + Math.random() * 50, signal)
    }
  }
}
