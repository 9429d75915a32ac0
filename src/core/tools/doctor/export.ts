import { existsSync } from 'node:fs'
import { uncorrected, type Corrections } from '../../../api/wire/corrections'
import { invalid } from '../../../base/errors'
import { readLimited } from '../../../base/input'
import { parseJson, valueAt } from '../../../base/json'
import { LIMITS } from '../../../base/limits'
import { decodeText } from '../../../base/text'
import { encodeCorrections } from '../../../store/corrections-file'
import { writePrivate } from '../../../store/files'

/** An earlier export is replaced, and any other file is kept. */
export async function checkExportPath(path: string): Promise<void> {
  if (!existsSync(path)) return
  const text = decodeText(await readLimited(path, LIMITS.correctionsBytes))
  const file = parseJson(text)
  if (text.trim() !== '' && !(valueAt(file, ['origin']) && valueAt(file, ['corrections'])))
    throw invalid(`${path} is there already, and is not a file of corrections.`, 'Give another name, or remove it.')
}

/** Gives the corrections that were written. One for a route that no longer exists is left out. */
export async function writeExport(path: string, origin: string, inForce: Corrections): Promise<Corrections> {
  const known = uncorrected()
  const corrections = Object.fromEntries(Object.entries(inForce).filter(([key]) => known.has(key)))
  await writePrivate(path, encodeCorrections({ origin, corrections }))
  return corrections
}
