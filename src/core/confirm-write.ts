import { readBackHints } from '../api/records/absent'
import type { Message } from '../base/advice'
import { AstraError, hasCode } from '../base/errors'
import { isRecord } from '../base/json'

/**
 * Makes a write and gives the record that shows it. The server can answer 200 and change nothing, or fail after
 * applying a change, so neither kind of answer is taken on trust.
 */
export async function writeAndConfirm<T>(steps: {
  /** May give the changed record, which saves a read when it shows the change. */
  write: () => Promise<T | void>
  read: () => Promise<T>
  shows: (record: T) => boolean
  /** What the record says instead, such as "issue 41 is still unsolved". */
  describe: (record: T) => string
  /** The values that the record should have, so that a failure can name the corrections that would explain it. */
  wanted?: object
}): Promise<T> {
  let failure: AstraError | undefined
  try {
    const reply = await steps.write()
    if (reply !== undefined && steps.shows(reply)) return reply
  } catch (error) {
    if (!(error instanceof AstraError && error.mayHaveArrived)) throw error
    failure = error
  }

  const record = await steps.read().catch((error: unknown) => {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted')) throw error
    const corrections = hasCode(error, 'unknown_field', 'no_route') ? error.hint : []
    throw failure ?? notConfirmed(`The change was sent, but reading it back failed. ${error.message}`, corrections)
  })
  if (steps.shows(record)) return record
  throw (
    failure ??
    notConfirmed(
      `The server accepted the change, but ${steps.describe(record)}.`,
      readBackHints(record, steps.wanted ?? {}),
    )
  )
}

/** Creates a record and gives it. If the answer is lost or does not show it, it is looked for in its list. */
export async function createAndConfirm<T>(steps: {
  create: () => Promise<T | undefined>
  list: () => Promise<T[]>
  isIt: (record: T) => boolean
  /** The values that were sent. A record that was made without one is reported as made, and as lacking it. */
  wanted?: object
  /** Such as "the site has no such booster". */
  missing: string
}): Promise<T> {
  let answer: T | undefined
  try {
    const [created] = await writeAndConfirm({
      async write() {
        answer = await steps.create()
        return answer !== undefined && steps.isIt(answer) ? [answer] : []
      },
      read: async () => (await steps.list()).filter(steps.isIt),
      shows: (found) => found.length > 0,
      describe: () => steps.missing,
    })
    if (created === undefined) throw new Error('a confirmed write gave no record')
    return created
  } catch (error) {
    const hints = hasCode(error, 'unconfirmed') ? readBackHints(answer, steps.wanted ?? {}) : []
    if (hints.length === 0 || !isRecord(answer)) throw error
    throw notConfirmed(`The server made record ${String(answer.id)}, but it does not show all that was sent.`, hints)
  }
}

export function notConfirmed(message: string, corrections: readonly Message[] = []): AstraError {
  return new AstraError('unconfirmed', message, {
    hint: ['Check its state before you repeat the change.', ...corrections],
  })
}
