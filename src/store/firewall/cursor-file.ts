// Stores the position of a threat watch. The file holds only ids and dates, and no details of the attacks.
import { stat } from 'node:fs/promises'
import * as z from 'zod'
import { invalid, systemCode } from '../../base/errors'
import { readLimited, createJsonValueLimiter } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import { createStorageError } from '../failure'
import { decodeStored, writePrivate } from '../files'

const VERSION = 1

const date = z.iso.datetime()
const schema = z.object({
  version: z.literal(VERSION),
  origin: z.string(),
  /** The starting time for a site that has not been read yet. */
  start: date,
  sites: z.record(
    z.string(),
    z.object({
      from: date,
      /** How many threats before `from` have been printed, by their day in UTC. */
      days: z.record(z.iso.date(), z.int().positive()),
      /** The highest id among the threats that `days` counts. */
      top: z.string().nullable(),
      /** The printed threats that `days` does not count, as a map from id to date. */
      printed: z.record(z.string(), date.nullable()),
    }),
  ),
})
export type ThreatCursor = Omit<z.infer<typeof schema>, 'version'>

/** Undefined when the file is missing, or empty as `mktemp` leaves it. */
export async function readCursor(path: string): Promise<ThreatCursor | undefined> {
  const info = await stat(path).catch((error: unknown) => {
    if (systemCode(error) !== 'ENOENT') throw createStorageError('read', path, error)
  })
  if (info?.isFile() === false)
    throw invalid(`${path} is not a plain file, so it cannot be a cursor.`, 'Name a file, which need not exist yet.')
  if (!info?.size) return undefined
  const text = (await readLimited(path, LIMITS.cursorBytes)).toString()
  return decodeStored(createJsonValueLimiter(path, LIMITS.cursorValues)(text), { version: VERSION, schema }, path)
}

export function writeCursor(path: string, { origin, start, sites }: ThreatCursor): Promise<void> {
  return writePrivate(path, `${JSON.stringify({ version: VERSION, origin, start, sites })}\n`)
}
