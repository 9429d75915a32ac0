// A write is believed only once the server shows it. `writeAndConfirm` is the rule, and the rest are its common cases.
import { collectAll, type Listing } from '../api/listing'
import { readBackHints } from '../api/records/absent'
import { stepsIn, type Message } from '../base/advice'
import { AstraError, hasCode, orMissing } from '../base/errors'
import { isRecord } from '../base/json'
import { inWords } from '../base/text'
import { timeOf } from '../base/time'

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

/** A server may trim text, drop an empty one, and write a date in another zone. */
function isSame(field: string, a: unknown, b: unknown): boolean {
  const plain = (value: unknown): unknown => {
    if (typeof value !== 'string') return value ?? ''
    return (field.endsWith('At') ? timeOf(value) : null) ?? value.replaceAll('\r\n', '\n').trim()
  }
  return plain(a) === plain(b)
}

/** The changes that the record does not show yet. */
export function pending<C extends object>(record: object, changes: C): Partial<C> {
  const known = new Map(Object.entries(record))
  const left = Object.entries(changes).filter(
    ([field, value]) => value !== undefined && !isSame(field, known.get(field), value),
  )
  return Object.fromEntries(left) as Partial<C>
}

export function shows(record: object, changes: object): boolean {
  return Object.keys(pending(record, changes)).length === 0
}

export function changeAndConfirm<T extends object>(
  name: string,
  changes: object,
  write: () => Promise<T | void>,
  read: () => Promise<T>,
): Promise<T> {
  return writeAndConfirm<T>({
    // A reply that lacks a field would pass for one in which it was cleared, so the record is always read again.
    write: async () => void (await write()),
    read,
    shows: (record) => shows(record, changes),
    wanted: changes,
    describe: (record) =>
      `${name} does not show the new ${Object.keys(pending(record, changes)).map(inWords).join(', ')}`,
  })
}

/** An older record that looks the same is not taken for the new one. */
export async function addAndConfirm<T extends { id: string }>(
  noun: string,
  fields: object,
  create: () => Promise<T>,
  listing: () => Listing<T>,
): Promise<T> {
  const list = (): Promise<T[]> => collectAll(listing(), `${noun}s`)
  const before = new Set((await list()).map(({ id }) => id))
  return createAndConfirm({
    // With no field to compare, any reply would do. Then only the list can tell.
    create: () => create().then((made) => (Object.keys(fields).length > 0 ? made : undefined)),
    list,
    isIt: (record) => !before.has(record.id) && shows(record, fields),
    wanted: fields,
    missing: `there is no new ${noun} with what was sent`,
  })
}

/** `read` gives the record, or a list that held it. */
export async function removeAndConfirm(
  noun: string,
  id: string,
  remove: () => Promise<void>,
  read: () => Promise<object> | Listing<{ id: string }>,
): Promise<void> {
  const isThere = async (): Promise<boolean> => {
    const reading = read()
    if (reading instanceof Promise) return (await orMissing(reading)) !== undefined
    return (await collectAll(reading, `${noun}s`)).some((row) => row.id === id)
  }
  await writeAndConfirm({
    write: () => orMissing(remove()),
    read: isThere,
    shows: (there) => !there,
    describe: () => `${noun} ${id} is still there`,
  })
}

/** A later part of a change. If it fails, the error says what was done before it. */
export async function afterwards<T>(done: string, hint: Message, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted')) throw error
    throw new AstraError('partial', `${done} ${error.message}`, {
      hint: [...error.hint.filter((line) => stepsIn(line).some(({ command }) => command === 'config set')), hint],
    })
  }
}
