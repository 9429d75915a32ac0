import type { Listing } from '../../../api/listing'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode, unlessCode } from '../../../base/errors'
import { timeOf } from '../../../base/time'
import { Journal, type JournalRun, type JournalStep } from '../../../store/firewall/journal'
import type { Context } from '../../context'

export interface RunSummary {
  id: string
  command: string
  startedAt: string | null
  /** `unfinished`: it is still going, or was killed. */
  status: 'done' | 'partial' | 'failed' | 'interrupted' | 'unfinished' | 'damaged'
  sites: { id: string; name: string }[]
  sources: string[]
  tag: string | null
  added: number
  updated: number
  removed: number
  /** Writes that may or may not have arrived. */
  unconfirmed: number
  undoes: string | null
  undoneBy: string | null
}

/** How many of the newest runs are looked at for what a stopped run has left behind. */
export const RECENT_RUNS = 20

export function journalOf({ config, settings }: Context): Journal {
  return new Journal(config.dir, settings.profile, settings.origin)
}

function actionOf({ before, after }: { before: unknown; after: unknown }): 'add' | 'update' | 'remove' {
  return !before ? 'add' : after ? 'update' : 'remove'
}

function summarise(id: string, run: JournalRun | undefined, undoneBy: string | undefined): RunSummary {
  const { command = '', startedAt = null, sites = [], sources = [], tag = null, undoes = null, steps = [] } = run ?? {}
  const all = [
    ...steps,
    ...(run?.siteSteps ?? []).map(({ outcome, change }) => ({ outcome, before: change.from, after: change.to })),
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

function damageOf({ id, siteSteps }: JournalRun, { code, message }: AstraError): AstraError {
  const undo = astra(siteSteps.length > 0 ? 'firewall undo' : 'ip-rules undo', id)
  return new AstraError(code, message, {
    hint: advice`Its first line is lost, but its steps can be read. To see them, and to reverse them: ${undo}`,
  })
}

/** Newest first. A damaged file is listed as such and reported, and hides none of the others. */
export async function* listRuns(
  ctx: Context,
  onDamage: (error: AstraError) => void,
  site?: string,
): Listing<RunSummary> {
  const journal = journalOf(ctx)
  const undoneBy = new Map<string, string>()
  for (const id of await journal.ids()) {
    try {
      const run = await journal.read(id)
      if (run?.damage) onDamage(damageOf(run, run.damage))
      if (run?.undoes && run.ending?.status === 'done' && !undoneBy.has(id)) undoneBy.set(run.undoes, id)
      const undo = undoneBy.get(id)
      if (run?.finishes && undo) undoneBy.set(run.finishes, undo)
      if (run && (site === undefined || run.sites.some((touched) => touched.id === site)))
        yield { rows: [summarise(id, run, undoneBy.get(id))], total: null }
    } catch (error) {
      if (!hasCode(error, 'damaged_file')) throw error
      onDamage(error)
      yield { rows: [summarise(id, undefined, undefined)], total: null }
    }
  }
  yield { rows: [], total: null, end: { complete: true } }
}

/**
 * The named run, else the last that may have changed something. An undo is never the default, so that running
 * `undo` again finishes the job and does not reverse it. With `command`, the default is the last of that command.
 */
export async function findRun(ctx: Context, id?: string, command?: string): Promise<JournalRun> {
  const journal = journalOf(ctx)
  for (const candidate of id === undefined ? await journal.ids() : [id.trim()]) {
    const run = await journal.read(candidate)
    // It may have been an undo, or another kind of run than is meant, so it has to be named.
    if (id === undefined && run?.damage) throw damageOf(run, run.damage)
    if (id === undefined && command !== undefined && run?.command !== command) continue
    const didSomething =
      run && (run.lost.length > 0 || [...run.steps, ...run.siteSteps].some((step) => step.outcome !== 'failed'))
    if (run && (id !== undefined || (!run.undoes && didSomething))) return run
  }
  throw new AstraError('not_found', id === undefined ? 'There is no run to undo.' : `There is no run "${id}".`, {
    hint: advice`${astra('ip-rules history')} lists the runs made from this machine, with this profile and API address.`,
  })
}

/** Newest first, without those that are damaged. */
export async function* readableRuns(ctx: Context, most?: number): AsyncIterable<JournalRun> {
  const journal = journalOf(ctx)
  for (const id of (await journal.ids()).slice(0, most)) {
    const run = await unlessCode(journal.read(id), 'damaged_file')
    if (run) yield run
  }
}

/** The job's last run, if it was killed or interrupted and has not been undone. */
export async function stoppedRunOf(ctx: Context, job: string): Promise<string | undefined> {
  const undone = new Set<string | null>()
  for await (const run of readableRuns(ctx, RECENT_RUNS)) {
    undone.add(run.undoes)
    if (run.job !== job) continue
    const isStopped = !run.ending || run.ending.status === 'interrupted'
    return isStopped && !undone.has(run.id) ? run.id : undefined
  }
  return undefined
}

/** The steps of every later run that can still be read, oldest run first. */
export async function stepsSince(ctx: Context, run: JournalRun): Promise<JournalStep[]> {
  const later: JournalStep[][] = []
  for await (const { id, steps } of readableRuns(ctx)) {
    if (Number(id) <= Number(run.finishes ?? run.id)) break
    later.unshift(steps)
  }
  return later.flat()
}

/** Oldest first. A run that was killed, or is still going, has not finished. */
export async function runsFinishedBefore(ctx: Context, time: number): Promise<string[]> {
  const ids: string[] = []
  for await (const { id, ending, damage } of readableRuns(ctx))
    if (!damage && (timeOf(ending?.finishedAt) ?? Infinity) < time) ids.push(id)
  return ids.reverse()
}
