import { useRef, useState } from 'react'
import { AstraError, hasCode, invalid } from '../../base/errors'
import { withCommas } from '../../base/text'
import { runEach } from '../../core/bulk'
import { useApp, type App, type Running } from '../ui'

export type { Running }

/** A write. A string that it gives becomes the toast; false keeps the dialog. */
export type Work = (running: Running) => Promise<string | false | void>

export interface Task {
  running: boolean
  error: unknown
  setError: (error: unknown) => void
  /** Says whether the work succeeded. While one is running, another is not started. */
  run: (work: Work) => Promise<boolean>
}

export const SIGNING_IN = 'Signing in'

/** A dialog's write: one at a time, with its failure kept for the dialog to show. */
export function useTask(label: string = 'Working'): Task {
  const { busy, say, notice, refresh } = useApp()
  const [running, setRunning] = useState(false)
  const [error, setError] = useState<unknown>()
  const started = useRef(false)

  async function run(work: Work): Promise<boolean> {
    if (started.current) return false
    started.current = true
    setRunning(true)
    setError(undefined)
    try {
      const outcome = await busy(label, work)
      if (outcome) say(outcome)
      return outcome !== false
    } catch (thrown) {
      notice(thrown)
      // The dialog is seen again only after the new sign-in.
      setError(
        hasCode(thrown, 'not_signed_in') && label !== SIGNING_IN
          ? invalid('The sign-in had expired, so this was not finished.')
          : thrown,
      )
      return false
    } finally {
      started.current = false
      setRunning(false)
      // Even a failure may have changed something.
      refresh()
    }
  }
  return { running, error, setError, run }
}

/** For a small write that needs no dialog. A failure goes to the status line, as any key's does. */
export async function save({ busy, say, refresh }: App, work: () => Promise<unknown>, done: string): Promise<void> {
  await busy('Saving', work).finally(refresh)
  say(done)
}

/**
 * Work on several rows that can be tried again: each try takes only those that are not done yet.
 * It throws, naming what failed, unless all are done.
 */
export function batch<T>(
  items: readonly T[],
  name: (item: T) => string,
  onDone?: (items: T[]) => void,
): (work: (item: T) => Promise<unknown>, running: Running) => Promise<void> {
  let left = items
  return async (work, { relabel }) => {
    let shownAt = 0
    const onProgress = (finished: number, total: number): void => {
      if (total === 1 || Date.now() - shownAt < 100) return
      shownAt = Date.now()
      relabel(`Working: ${withCommas(finished)} of ${withCommas(total)}`)
    }
    const { done, failed } = await runEach(left, work, { onProgress })
    onDone?.(done.map(({ item }) => item))
    left = failed.map(({ item }) => item)
    const first = failed.find(({ error }) => error.code === 'not_signed_in') ?? failed[0]
    if (!first) return
    if (items.length === 1) throw first.error
    const count = `${withCommas(items.length - left.length)} of ${withCommas(items.length)} done`
    throw new AstraError(
      first.error.code,
      `${count}, ${withCommas(left.length)} failed. ${name(first.item)}: ${first.error.message}`,
      { hint: 'Trying again takes only those that failed.' },
    )
  }
}
