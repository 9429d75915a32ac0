import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { wait } from '../base/async'
import { AstraError, systemCode } from '../base/errors'
import { storageFailure } from './files'

/** A holder touches its lock as it works. One untouched for this long was left by a killed process. */
const STALE_MS = 10_000
const PATIENCE_MS = 120_000

/** Runs `work` while no other process holds the lock on `path`. */
export async function withLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const release = await acquire(path, signal)
  try {
    return await work()
  } finally {
    await release().catch(() => undefined)
  }
}

async function acquire(path: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile')
  const deadline = Date.now() + PATIENCE_MS
  for (;;) {
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      // Work that has lost its lock (the laptop slept) still finishes: stopping half way would lose more.
      return await lockfile.lock(path, {
        realpath: false,
        stale: STALE_MS,
        update: 2000,
        onCompromised: () => undefined,
      })
    } catch (error) {
      if (systemCode(error) !== 'ELOCKED') throw storageFailure('write', path, error)
      if (Date.now() > deadline) {
        throw new AstraError('storage', `Another astra process is holding ${path}.lock.`, {
          hint: 'Wait for it to finish, or end it, then try again.',
        })
      }
      await wait(15 + Math.random() * 50, signal)
    }
  }
}
