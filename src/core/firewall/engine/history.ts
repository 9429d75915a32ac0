// Reads the journal to list runs and to find the run to undo.
import type { Site } from '../../../api/firewall/sites'
import type { Listing } from '../../../api/listing'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode, unlessCode } from '../../../base/errors'
import { distinctBy } from '../../../base/json'
import { parseTimestamp } from '../../../base/time'
import { Journal, type JournalRun, type JournalStep } from '../../../store/firewall/journal'
import type { Context } from '../../context'
import { siteNames } from '../fleet'

export interface RunSummary {
  id: string
  command: string
  startedAt: string | null
  /** `unfinished` means that the run is still in progress or was killed. */
  status: 'done' | 'partial' | 'failed' | 'interrupted' | 'unfinished' | 'damaged'
  sites: { id: string; name: string }[]
  sources: string[]
  tag: string | null
  added: number
  updated: number
  removed: number
  /** The number of writes that may or may not have reached the server. */
  unconfirmed: number
  undoes: string | null
  undoneBy: string | null
}

/** How many of the newest runs are searched for the unfinished work of a stopped run. */
export const RECENT_RUNS = 20

export function openJournal({ config, settings }: Context): Journal {
  return new Journal(config.dir, settings.profile, settings.origin)
}

function actionOf({ before, after }: { before: unknown; after: unknown }): 'add' | 'update' | 'remove' {
  return !before ? 'add' : after ? 'update' : 'remove'
}

function summarise(id: string, run: JournalRun | undefined, undoneBy: string | undefined): RunSummary {
  const { command = '', startedAt = null, sites = [], sources = [], tag = null, undoes = null, steps = [] } = run ?? {}
  const all = [
    ...steps,
    // A change of protection can take two writes, and counts once.
    ...distinctBy(
      (run?.siteSteps ?? []).map(({ site, outcome, change }, index) => ({
        key: change.kind === 'protection' ? `${site} ${outcome}` : String(index),
        outcome,
        before: change.kind === 'booster' ? change.from : true,
        after: change.kind === 'booster' ? change.to : true,
      })),
      ({ key }) => key,
    ),
  ]
  const count = (action: string): number =>
    all.filter((step) => step.outcome === 'done' && actionOf(step) === action).length
  return {
    id,
    command,
    startedAt,
    status: run && !run.damage ? (run.ending?.status ?? 'unfinished') : 'damaged',
    sites,
    sources,
    tag,
    added: count('add'),
    updated: count('update'),
    removed: count('remove'),
    unconfirmed: all.filter((step) => step.outcome === 'unknown').length,
    undoes,
    undoneBy: undoneBy ?? null,
  }
}

function createDamageError({ id, siteSteps }: JournalRun, { code, message }: AstraError): AstraError {
  const undo = astra(siteSteps.length > 0 ? 'firewall undo' : 'ip-rules undo', id)
  return new AstraError(code, message, {
    hint: advice`Its first line is lost, but its steps can be read. To see them, and to reverse them: ${undo}`,
  })
}

export interface RunFilter {
  /** Keeps only the runs on these sites, and trims each run to its steps on those sites. */
  sites?: readonly Site[] | undefined
  /** Leaves out the runs of `protection set`, `sites settings` and `boosters`, and the undoing of such runs. */
  rulesOnly?: boolean
}

function isAboutRules({ command, steps, siteSteps }: JournalRun): boolean {
  if (command === 'undo') return steps.length > 0 || siteSteps.length === 0
  return !/^(protection|sites|boosters) /.test(command)
}

function narrow<Run extends JournalRun>(run: Run, sites: RunFilter['sites']): Run {
  if (!sites) return run
  const ids = new Set(sites.map(({ id }) => id))
  return {
    ...run,
    sites: run.sites.filter(({ id }) => ids.has(id)),
    steps: run.steps.filter(({ site }) => ids.has(site)),
    siteSteps: run.siteSteps.filter(({ site }) => ids.has(site)),
  }
}

/** Returns the part of a run that is on the given sites. Throws if the run changed none of them. */
export function limitToSites<Run extends JournalRun>(run: Run, sites: RunFilter['sites']): Run {
  const part = narrow(run, sites)
  if (!sites || part.sites.length > 0) return part
  throw new AstraError('not_found', `Run ${run.id} did not change ${siteNames(sites)}.`, {
    hint: advice`See: ${astra('firewall history', { site: sites.map(({ id }) => id) })}`,
  })
}

/** Finds the undo that completed the reversal of all the sites. `undos` are given newest first. */
function findCompletingUndo(undos: readonly JournalRun[], sites: readonly { id: string }[]): string | undefined {
  const left = new Set(sites.map(({ id }) => id))
  return undos.toReversed().find(({ only }) => {
    for (const id of only ?? []) left.delete(id)
    return !only || left.size === 0
  })?.id
}

/** Lists the runs, newest first. A damaged file is listed as such and reported, and hides none of the others. */
export async function* listRuns(
  ctx: Context,
  onDamage: (error: AstraError) => void,
  { sites, rulesOnly }: RunFilter = {},
): Listing<RunSummary> {
  const journal = openJournal(ctx)
  const undosOf = new Map<string, JournalRun[]>()
  for (const id of await journal.listIds()) {
    try {
      const run = await journal.read(id)
      if (!run) continue
      if (run.damage) onDamage(createDamageError(run, run.damage))
      const undos = undosOf.get(id) ?? []
      const part = narrow(run, sites)
      if (run.undoes && run.ending?.status === 'done' && !findCompletingUndo(undos, run.sites))
        undosOf.set(run.undoes, [...(undosOf.get(run.undoes) ?? []), { ...run, steps: [], siteSteps: [] }])
      if (run.finishes) undosOf.set(run.finishes, [...(undosOf.get(run.finishes) ?? []), ...undos])
      if ((sites && part.sites.length === 0) || (rulesOnly && !isAboutRules(run))) continue
      yield { rows: [summarise(id, run, findCompletingUndo(undos, part.sites))], total: null }
    } catch (error) {
      if (!hasCode(error, 'damaged_file')) throw error
      onDamage(error)
      yield { rows: [summarise(id, undefined, undefined)], total: null }
    }
  }
  yield { rows: [], total: null, end: { complete: true } }
}

function mayHaveChanged({ lost, steps, siteSteps }: JournalRun): boolean {
  return lost.length > 0 || [...steps, ...siteSteps].some(({ outcome }) => outcome !== 'failed')
}

/**
 * Finds the named run, or else the newest that fits the filter and may have changed something. An undo is never the
 * default, so that running `undo` again finishes the job and does not reverse it.
 */
export async function findRun(ctx: Context, id?: string, { sites, rulesOnly }: RunFilter = {}): Promise<JournalRun> {
  const journal = openJournal(ctx)
  for (const candidate of id === undefined ? await journal.listIds() : [id.trim()]) {
    const run = await journal.read(candidate)
    if (!run) continue
    if (id !== undefined) return run
    // A run whose first line is lost may have been an undo, so the user has to name it.
    if (run.damage) throw createDamageError(run, run.damage)
    const part = narrow(run, sites)
    if (!run.undoes && part.sites.length > 0 && mayHaveChanged(part) && (!rulesOnly || isAboutRules(run))) return run
  }
  const none = `There is no run to undo${sites ? ` on ${siteNames(sites)}` : rulesOnly ? ' on IP rules' : ''}.`
  throw new AstraError('not_found', id === undefined ? none : `There is no run "${id}".`, {
    hint: advice`${astra('firewall history')} lists the runs made from this machine, with this profile and API address.`,
  })
}

/** Yields the runs, newest first, skipping damaged files. */
export async function* listReadableRuns(ctx: Context, most?: number): AsyncIterable<JournalRun> {
  const journal = openJournal(ctx)
  for (const id of (await journal.listIds()).slice(0, most)) {
    const run = await unlessCode(journal.read(id), 'damaged_file')
    if (run) yield run
  }
}

/** Returns the id of the job's last run, if that run was killed or interrupted and has not been undone. */
export async function findStoppedRun(ctx: Context, job: string): Promise<string | undefined> {
  const undone = new Set<string | null>()
  for await (const run of listReadableRuns(ctx, RECENT_RUNS)) {
    undone.add(run.undoes)
    if (run.job !== job) continue
    const isStopped = !run.ending || run.ending.status === 'interrupted'
    return isStopped && !undone.has(run.id) ? run.id : undefined
  }
  return undefined
}

/** Returns the steps of every later run that can still be read, oldest run first. */
export async function listStepsSince(ctx: Context, run: JournalRun): Promise<JournalStep[]> {
  const later: JournalStep[][] = []
  for await (const { id, steps } of listReadableRuns(ctx)) {
    if (Number(id) <= Number(run.finishes ?? run.id)) break
    later.unshift(steps)
  }
  return later.flat()
}

/** Lists the ids of the runs that finished before `time`, oldest first. Killed and running runs are excluded. */
export async function listRunsFinishedBefore(ctx: Context, time: number): Promise<string[]> {
  const ids: string[] = []
  for await (const { id, ending, damage } of listReadableRuns(ctx))
    if (!damage && (parseTimestamp(ending?.finishedAt) ?? Infinity) < time) ids.push(id)
  return ids.reverse()
}
