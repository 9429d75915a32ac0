import { createReadStream } from 'node:fs'
import { dirname, isAbsolute, relative, sep } from 'node:path'
import { addAbortSignal, type Readable } from 'node:stream'
import { AstraError, causeOf, interrupted, invalid, messageOf, systemCode } from '../errors'
import { entryOf, countJsonValues } from '../json'
import { withCommas } from '../text'

export const MAX_INPUT_BYTES = 64 * 1024 * 1024

const CAUSES = { ENOENT: 'there is no such file', EISDIR: 'it is a folder', EACCES: 'permission is denied' }

/** Reads a whole stream, and throws as soon as it exceeds the limit. `name` is the input's name in errors. */
export async function readStream(stream: Readable, name: string, limit: number, signal?: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of (signal ? addAbortSignal(signal, stream) : stream) as AsyncIterable<Buffer | string>) {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk
      size += bytes.length
      if (size > limit)
        throw invalid(
          `${name} is larger than the limit of ${limit / 1024 / 1024} MiB.`,
          'Check that it is the right input, or split it.',
        )
      chunks.push(bytes)
    }
  } catch (error) {
    if (error instanceof AstraError) throw error
    if (signal?.aborted) throw interrupted()
    throw invalid(`Cannot read ${name}: ${entryOf(CAUSES, systemCode(error)) ?? messageOf(error)}.`, 'Check the path.')
  }
  return Buffer.concat(chunks)
}

export function readLimited(path: string, limit: number = MAX_INPUT_BYTES): Promise<Buffer> {
  return readStream(createReadStream(path), path, limit)
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** Writes a file that the user named, creating its folders. Returns the cause if the write fails. */
export function writeNamed(path: string, text: () => string): Promise<string | undefined> {
  const { mkdir, writeFile } = process.getBuiltinModule('node:fs/promises')
  return mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(path, text()))
    .then(() => undefined, causeOf)
}

/**
 * Returns a check for the JSON texts of one input. The check throws once their combined number of values exceeds the
 * limit.
 */
export function createJsonValueLimiter(name: string, limit: number): (text: string) => string {
  let count = 0
  return (text) => {
    if ((count += countJsonValues(text)) <= limit) return text
    const message = `${name} has more than the limit of ${withCommas(limit)} JSON values.`
    throw invalid(message, 'Check that it is the right input, or split it.')
  }
}
