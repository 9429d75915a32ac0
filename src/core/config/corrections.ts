// Loads an origin's corrections from the config and from the file in ASTRA_CORRECTIONS, which takes priority.
import { resolve } from 'node:path'
import { checkCorrections, type Corrections } from '../../api/wire/corrections'
import { advice, astra } from '../../base/advice'
import { invalid, findRefusal } from '../../base/errors'
import { entryOf } from '../../base/json'
import { readLimited } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import type { Config } from '../../store/config'

/** Returns the config's corrections for an origin. They override the routes that are set for all origins. */
export function storedCorrections(config: Readonly<Config>, origin: string): Corrections {
  const routes = Object.entries(config.routes ?? {}).map(([name, path]): [string, string] => [`routes.${name}`, path])
  return { ...Object.fromEntries(routes), ...entryOf(config.corrections ?? {}, origin) }
}

/** Stores corrections for one origin. An undefined value removes that correction. */
export function storeCorrections(
  config: Config,
  origin: string,
  changes: Readonly<Record<string, string | undefined>>,
): void {
  const merged = Object.entries({ ...entryOf(config.corrections ?? {}, origin), ...changes })
  const remaining = merged.flatMap(([key, value]): [string, string][] => (value === undefined ? [] : [[key, value]]))
  if (remaining.length > 0) config.corrections = { ...config.corrections, [origin]: Object.fromEntries(remaining) }
  else delete config.corrections?.[origin]
}

export async function loadCorrections(
  config: Readonly<Config>,
  origin: string,
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
): Promise<Corrections> {
  const stored = storedCorrections(config, origin)
  if (!env.ASTRA_CORRECTIONS) return stored
  const path = resolve(cwd, env.ASTRA_CORRECTIONS)
  const { decodeCorrections } = await import('../../store/corrections-file')
  const { decodeText } = await import('../../base/reading/decode')
  const file = decodeCorrections(decodeText(await readLimited(path, LIMITS.correctionsBytes)), path)
  if (file.origin !== origin)
    throw invalid(`${path} holds the corrections for ${file.origin}, and this is ${origin}.`, [
      advice`Unset ASTRA_CORRECTIONS, or make a file for this origin with: ${astra('doctor', { export: 'FILE' })}`,
    ])
  const all = { ...stored, ...file.corrections }
  const error = findRefusal(() => checkCorrections(all, Object.keys(file.corrections)))
  if (error) throw invalid(`${path}: ${error.message}`, error.hint)
  return all
}
