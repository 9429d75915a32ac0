// Adding, changing and removing a record, each believed only once the server shows it.
import { collectAll, type Listing } from '../api/listing'
import { stepsIn, type Message } from '../base/advice'
import { AstraError, hasCode, orMissing } from '../base/errors'
import { timeOf } from '../base/time'
import { createAndConfirm, writeAndConfirm } from './confirm-write'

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
    describe: (record) => `${name} does not show the new ${Object.keys(pending(record, changes)).join(', ')}`,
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
