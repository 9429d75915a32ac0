import { setTimeout as sleep } from 'node:timers/promises'
import { interrupted } from './errors'

export async function wait(ms: number, signal?: AbortSignal): Promise<void> {
  try {
    await sleep(ms, undefined, { signal })
  } catch {
    throw interrupted()
  }
}

/** Runs `load` once and shares its result. A failure is not kept, so the next caller tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined
  return () =>
    (result ??= load().catch((error: unknown) => {
      result = undefined
      throw error
    }))
}

/** Maps a few items at a time, and keeps their order. The first failure is thrown, and no more work is started. */
export async function mapInParallel<T, R>(
  items: Iterable<T>,
  work: (item: T) => Promise<R>,
  atOnce: number = 8,
): Promise<R[]> {
  const limit = (await import('p-limit')).default(atOnce)
  try {
    return await limit.map(items, work)
  } finally {
    limit.clearQueue()
  }
}
