// Works out the corrections for a server. It only reads: storing them is the caller's step, after consent.
import { existsSync } from 'node:fs'
import { resolveRoutePath } from '../../api/http/paths'
import { listDefaultCorrections, type Corrections } from '../../api/wire/corrections'
import { asWarnings, type Diagnostic } from '../../base/diagnostic'
import { invalid } from '../../base/errors'
import { entryOf, parseJson, valueAt } from '../../base/json'
import { readLimited } from '../../base/reading/input'
import { LIMITS } from '../../base/reading/limits'
import { decodeText } from '../../base/reading/decode'
import { plural } from '../../base/text'
import type { Config } from '../../store/config'
import { encodeCorrections } from '../../store/corrections-file'
import { writePrivate } from '../../store/files'
import { storeCorrections, storedCorrections } from '../config/corrections'
import { learnFrom } from './checks'
import { learnPaths } from './learn-paths'
import { Lessons, type OpenQuestion } from './lessons'
import { probeRoutes } from './probe'
import { listRouteRoots, placeOf } from './roots'
import type { Server } from './server'
import type { OnProgress } from '../bulk'

export interface Move {
  from: string
  to: string
  /** The new paths, keyed by route name. */
  overrides: Record<string, string>
}

export interface CorrectionChange {
  name: string
  from: string
  /** Null when the correction is dropped. */
  to: string | null
}

export interface Repair {
  changes: CorrectionChange[]
  moves: Move[]
  /** The questions that the user did not answer. */
  questions: OpenQuestion[]
  diagnostics: Diagnostic[]
}

export interface Helpers {
  /** Asks the user a question, and returns the chosen corrections, if any. */
  answer?: ((question: OpenQuestion) => Promise<Corrections | undefined>) | undefined
  onProgress?: OnProgress
}

function diffCorrections(before: Corrections, after: Corrections): CorrectionChange[] {
  const defaults = listDefaultCorrections()
  const names = [...defaults.keys()].filter((name) => entryOf(before, name) !== entryOf(after, name))
  return names.map((name) => ({
    name,
    from: entryOf(before, name) ?? defaults.get(name) ?? '',
    to: entryOf(after, name) ?? null,
  }))
}

function diffPaths(before: Corrections, after: Corrections): Move[] {
  return listRouteRoots().flatMap((root) => {
    const changed = root.routes.filter((name) => before[`routes.${name}`] !== after[`routes.${name}`])
    const overrides = (names: typeof changed): Move['overrides'] =>
      Object.fromEntries(names.map((name) => [name, after[`routes.${name}`] ?? resolveRoutePath(name, after)]))
    const from = placeOf(root, before)
    const to = placeOf(root, after)
    if (from !== to) return { from, to, overrides: overrides(changed) }
    return changed.map((name) => ({
      from: resolveRoutePath(name, before),
      to: resolveRoutePath(name, after),
      overrides: overrides([name]),
    }))
  })
}

function checkRecording({ recording, api }: Server): Diagnostic[] {
  const unreadable = recording?.unreadable ?? 0
  return asWarnings([
    recording && recording.origin !== api.client.options.origin && 'The recording is of another API origin.',
    unreadable > 0 && `The recording has ${plural(unreadable, 'response')} with a missing or truncated body.`,
  ])
}

/** Plans the corrections. Paths are learnt first, because fields and enum values are read from the corrected paths. */
export async function planRepair(server: Server, { answer, onProgress }: Helpers): Promise<Repair> {
  const before = server.api.client.options.corrections
  const asked = new Set<string>()
  /** An answer may allow more to be learnt, so learning restarts after each answer. */
  const settle = async (
    start: Corrections,
    learn: (corrections: Corrections) => Promise<Lessons>,
  ): Promise<Lessons> => {
    const lessons = await learn(start)
    for (const question of answer ? lessons.questions : []) {
      if (asked.has(question.about)) continue
      asked.add(question.about)
      const choice = await answer?.(question)
      if (choice) return settle({ ...lessons.corrections, ...choice }, learn)
    }
    return lessons
  }
  const paths = await settle(before, async (corrections) => {
    const lessons = new Lessons(corrections)
    await learnPaths(server, lessons)
    return lessons
  })
  const probe = await probeRoutes(server.api.with({ corrections: paths.corrections }), server, onProgress)
  const names = await settle(
    paths.corrections,
    async (corrections) => (await learnFrom(server, corrections, probe)).lessons,
  )
  return {
    changes: diffCorrections(before, names.corrections),
    moves: diffPaths(before, names.corrections),
    questions: [...paths.questions, ...names.questions],
    diagnostics: [...paths.diagnostics, ...names.diagnostics, ...checkRecording(server)],
  }
}

export function storeRepair(config: Config, origin: string, { changes }: Repair): void {
  storeCorrections(config, origin, Object.fromEntries(changes.map(({ name, to }) => [name, to ?? undefined])))
  // A route that is set for all origins must not be removed, so it is overridden for this origin instead.
  const stored = storedCorrections(config, origin)
  const lingering = changes.filter(({ name, to }) => to === null && name in stored)
  const wanted = Object.fromEntries(
    Object.entries(stored).filter(([key]) => !lingering.some(({ name }) => name === key)),
  )
  for (const route of listRouteRoots().flatMap(({ routes }) => routes))
    if (lingering.some(({ name }) => name === `routes.${route}`))
      storeCorrections(config, origin, { [`routes.${route}`]: resolveRoutePath(route, wanted) })
}

/** Throws if the path holds a file other than an earlier export, so that no other file is overwritten. */
export async function checkExportPath(path: string): Promise<void> {
  if (!existsSync(path)) return
  const text = decodeText(await readLimited(path, LIMITS.correctionsBytes))
  const file = parseJson(text)
  if (text.trim() !== '' && !(valueAt(file, ['origin']) && valueAt(file, ['corrections'])))
    throw invalid(`${path} already exists, and is not a corrections file.`, 'Give another name, or remove it.')
}

/** Writes the export and returns its corrections. Corrections with keys that no longer exist are omitted. */
export async function writeExport(path: string, origin: string, inForce: Corrections): Promise<Corrections> {
  const known = listDefaultCorrections()
  const corrections = Object.fromEntries(Object.entries(inForce).filter(([key]) => known.has(key)))
  await writePrivate(path, encodeCorrections({ origin, corrections }))
  return corrections
}
