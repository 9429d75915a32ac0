// How many requests a piece of work sends, whatever else is running beside it.
import { AsyncLocalStorage } from 'node:async_hooks'

export interface RequestCount {
  sent: number
}

const current = new AsyncLocalStorage<RequestCount>()

export function countingRequests<T>(count: RequestCount, work: () => T): T {
  return current.run(count, work)
}

export function noteRequest(): void {
  const count = current.getStore()
  if (count) count.sent++
}
