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
