import { useRef, useState } from 'react'
import { hasCode, invalid } from '../../base/errors'
import { useApp, type App, type Running } from '../ui'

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

/** Under the spinner. Even a failure may have changed something, so the screen is then reloaded, unless the work says not to. */
export function whileWriting<T>(
  { busy, refresh }: App,
  label: string,
  work: (running: Running) => Promise<T>,
): Promise<T> {
  let isFresh = false
  return busy(label, (job) => work({ ...job, skipRefresh: () => (isFresh = true) })).finally(() => isFresh || refresh())
}

/** A dialog's write: one at a time, with its failure kept for the dialog to show. */
export function useTask(label: string = 'Working'): Task {
  const app = useApp()
  const [running, setRunning] = useState(false)
  const [error, setError] = useState<unknown>()
  const started = useRef(false)

  async function run(work: Work): Promise<boolean> {
    if (started.current) return false
    started.current = true
    setRunning(true)
    setError(undefined)

    try {
      const outcome = await whileWriting(app, label, work)
      if (outcome) app.say(outcome)
      return outcome !== false
    } catch (thrown) {
      app.notice(thrown)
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
    }
  }
  return { running, error, setError, run }
}
