// Helpers that treat a write as done only when the server shows it. The add, change and remove helpers use
// `writeAndConfirm`.
import { collectAll, type Listing } from '../api/listing'
import { readBackHints } from '../api/records/absent'
import { listSteps, type Message } from '../base/advice'
import { AstraError, gotNoAnswer, hasCode, orMissing, throwIfFatal } from '../base/errors'
import { humaniseCode } from '../base/text'
import { parseTimestamp } from '../base/time'

/**
 * Makes a write and returns the record that confirms it. The server can answer 200 and change nothing, or fail after
 * applying a change, so the status alone is never trusted.
 */
export async function writeAndConfirm<T>(steps: {
  /** Sends the write. If it returns a record that shows the change, no read is needed. */
  write: () => Promise<T | void>
  read: () => Promise<T>
  shows: (record: T) => boolean
  /** Describes a record that does not show the change, as in "issue 41 is still unsolved". */
  describe: (record: T) => string
  /** The values that the record should have, so that a failure can name the corrections that would explain it. */
  wanted?: object
}): Promise<T> {
  let failure: AstraError | undefined
  try {
    const reply = await steps.write()
    if (reply !== undefined && steps.shows(reply)) return reply
  } catch (error) {
    if (!gotNoAnswer(error)) throw error
    failure = error
  }

  const record = await steps.read().catch((error: unknown) => {
    throwIfFatal(error)
    const corrections = hasCode(error, 'unknown_field', 'no_route') ? error.hint : []
    throw (
      failure ??
      createNotConfirmedError(`The change was sent, but reading it back failed. ${error.message}`, corrections)
    )
  })
  if (steps.shows(record)) return record
  throw (
    failure ??
    createNotConfirmedError(
      `The server accepted the change, but ${steps.describe(record)}.`,
      readBackHints(record, steps.wanted ?? {}),
    )
  )
}

export function createNotConfirmedError(message: string, corrections: readonly Message[] = []): AstraError {
  return new AstraError('unconfirmed', message, {
    hint: ['Check its state before you repeat the change.', ...corrections],
  })
}

/**
 * Compares field values loosely, because a server may trim text, drop empty text, or return a date in another time
 * zone.
 */
function isSame(field: string, a: unknown, b: unknown): boolean {
  const plain = (value: unknown): unknown => {
    if (typeof value !== 'string') return value ?? ''
    return (field.endsWith('At') ? parseTimestamp(value) : null) ?? value.replaceAll('\r\n', '\n').trim()
  }
  return plain(a) === plain(b)
}

/** Returns the changes that the record does not show yet. */
export function findUnappliedChanges<C extends object>(record: object, changes: C): Partial<C> {
  const known = new Map(Object.entries(record))
  const left = Object.entries(changes).filter(
    ([field, value]) => value !== undefined && !isSame(field, known.get(field), value),
  )
  return Object.fromEntries(left) as Partial<C>
}

export function shows(record: object, changes: object): boolean {
  return Object.keys(findUnappliedChanges(record, changes)).length === 0
}

/** Creates a record and returns it. If the reply is lost or does not show the record, the list is searched for it. */
export async function addAndConfirm<T extends { id: string }>(
  noun: string,
  /** The values that are sent. If the new record lacks any of them, the error says that it was created incomplete. */
  wanted: object,
  create: () => Promise<T | undefined>,
  read: () => Listing<T> | Promise<T[]>,
  how: {
    /** The records that existed before, if they have just been read. None of them is accepted as the new record. */
    before?: readonly T[]
    /** Recognises the new record, if the server does not return its values as they were sent. */
    isIt?: (record: T) => boolean
    /** The text for a record that cannot be found, such as "the site has no such booster". */
    missing?: string
  } = {},
): Promise<T> {
  const list = (): Promise<T[]> => {
    const reading = read()
    return reading instanceof Promise ? reading : collectAll(reading, `${noun}s`)
  }
  const before = new Set((how.before ?? (await list())).map(({ id }) => id))
  const isIt = (record: T): boolean => !before.has(record.id) && (how.isIt?.(record) ?? shows(record, wanted))
  let answer: T | undefined
  try {
    const [created] = await writeAndConfirm({
      async write() {
        answer = await create()
        // With no values to compare, any reply would match, so only the list can confirm the record.
        return answer && (how.isIt || Object.keys(wanted).length > 0) && isIt(answer) ? [answer] : []
      },
      read: async () => (await list()).filter(isIt),
      shows: (found) => found.length > 0,
      describe: () => how.missing ?? `there is no new ${noun} with what was sent`,
    })
    if (created === undefined) throw new Error('a confirmed write gave no record')
    return created
  } catch (error) {
    const hints = hasCode(error, 'unconfirmed') ? readBackHints(answer, wanted) : []
    if (hints.length === 0 || !answer) throw error
    throw createNotConfirmedError(`The server made record ${answer.id}, but it does not show all that was sent.`, hints)
  }
}

export function changeAndConfirm<T extends object, Changes extends object>(
  name: string,
  id: string,
  changes: Changes,
  write: (id: string, changes: Changes) => Promise<unknown>,
  read: (id: string) => Promise<T>,
): Promise<T> {
  return writeAndConfirm<T>({
    // A field that is missing from a reply would look cleared, so the record is always read again.
    write: async () => void (await write(id, changes)),
    read: () => read(id),
    shows: (record) => shows(record, changes),
    wanted: changes,
    describe: (record) =>
      `${name} does not show the new ${Object.keys(findUnappliedChanges(record, changes)).map(humaniseCode).join(', ')}`,
  })
}

/** Removes a record and confirms that it is gone. `read` returns the record, or a list that contained it. */
export async function removeAndConfirm(
  noun: string,
  id: string,
  remove: (id: string) => Promise<void>,
  read: (id: string) => Promise<object> | Listing<{ id: string }>,
): Promise<void> {
  const isThere = async (): Promise<boolean> => {
    const reading = read(id)
    if (reading instanceof Promise) return (await orMissing(reading)) !== undefined
    return (await collectAll(reading, `${noun}s`)).some((row) => row.id === id)
  }
  await writeAndConfirm({
    write: () => orMissing(remove(id)),
    read: isThere,
    shows: (there) => !there,
    describe: () => `${noun} ${id} is still there`,
  })
}

/** Runs a later part of a change. If that part fails, the error also says what was already done. */
export async function runFollowUp<T>(done: string, hint: Message, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    throwIfFatal(error)
    throw new AstraError('partial', `${done} ${error.message}`, {
      hint: [...error.hint.filter((line) => listSteps(line).some(({ command }) => command === 'config set')), hint],
    })
  }
}
