import { createHash, randomBytes } from 'node:crypto'
import { mkdir, open, readdir, readFile, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { core } from 'zod/mini'
import { AstraError, systemCode } from '../base/errors'
import { isRecord, parseJson } from '../base/json'
import { createStorageError } from './failure'

export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8')
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined
    throw createStorageError('read', path, error)
  }
}

/** Lists a folder's entries. A missing folder counts as empty. */
export function listFolderNames(dir: string): Promise<string[]> {
  return readdir(dir).catch((error: unknown) => {
    if (systemCode(error) === 'ENOENT') return []
    throw createStorageError('read', dir, error)
  })
}

/**
 * Returns the folder name for one origin's data. Data is stored per origin, because an id is valid only on its own
 * server.
 */
export function folderFor(origin: string): string {
  const digest = createHash('sha256').update(origin).digest('hex').slice(0, 8)
  return `${origin.replace(/^\w+:\/\//, '').replace(/[^\w.-]/g, '_')}-${digest}`
}

/** A schema from either zod or zod/mini, which loads faster. */
interface Schema<T> extends core.$ZodType<T> {
  safeParse(data: unknown): core.util.SafeParseResult<NoInfer<T>>
}

/**
 * Parses a stored file. Invalid contents are reported and left untouched, since the file may be the user's only copy.
 */
export function decodeStored<T>(text: string, format: { version: number; schema: Schema<T> }, where: string): T {
  const json = parseJson(text)
  if (isRecord(json) && typeof json.version === 'number' && json.version > format.version) {
    throw new AstraError('damaged_file', `${where} was written by a newer astra (format ${json.version}).`, {
      hint: 'It was left untouched. Upgrade astra to use it.',
    })
  }
  const result = format.schema.safeParse(json)
  if (result.success) return result.data
  const field = result.error.issues[0]?.path.join('.')
  const why =
    json === undefined ? 'it is not valid JSON' : field ? `"${field}" has a wrong value` : 'it is not an object'
  throw new AstraError('damaged_file', `${where} is damaged: ${why}.`, {
    hint: 'It was left untouched. Repair it, or move it away to start afresh.',
  })
}

/** Renames a file with retries, because Windows refuses while a virus scanner or another process has the file open. */
export async function replaceFile(draft: string, path: string): Promise<void> {
  const { default: stubborn } = await import('stubborn-fs')
  await stubborn.retry.rename({ timeout: 5000 })(draft, path)
}

/** Replaces a file atomically, and makes it readable only by its owner. */
export async function writePrivate(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomBytes(6).toString('hex')}.tmp`
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    const file = await open(draft, 'wx', 0o600)
    try {
      await file.writeFile(text)
      await file.sync()
    } finally {
      await file.close()
    }
    await replaceFile(draft, path)
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined)
    throw createStorageError('write', path, error)
  }
}
