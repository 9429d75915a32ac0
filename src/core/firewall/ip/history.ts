import type { Site } from '../../../api/firewall/sites'
import type { Listing } from '../../../api/listing'
import { advice, astra } from '../../../base/advice'
import { AstraError, hasCode } from '../../../base/errors'
import { DAY, timeOf } from '../../../base/time'
import { Journal, type JournalRun, type JournalStep } from '../../../store/journal'
import type { Context } from '../../context'
import type { Plan } from './plan'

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

export function journalOf({ config, settings }: Context): Journal {
  return new Journal(config.dir, settings.profile, settings.origin)
}

function actionOf({ before, after }: JournalStep): 'add' | 'update' | 'remove' {
  return !before ? 'add' : after ? 'update' : 'remove'
}

function summarise(id: string, run: JournalRun | undefined, undoneBy: string | undefined): RunSummary {
  const { command = '', startedAt = null, sites = [], sources = [], tag = null, undoes = null, steps = [] } = run ?? {}
  const count = (action: string): number =>
    steps.filter((step) => step.outcome === 'done' && actionOf(step) === action).length
  return {
    id,
    command,
    startedAt,
    status: run ? (run.ending?.status ?? 'unfinished') : 'damaged',
    sites,
    sources,
    tag,
    added: count('add'),
    updated: count('update'),
    removed: count('remove'),
    unconfirmed: steps.filter((step) => step.outcome === 'unknown').length,
    undoes,
    undoneBy: undoneBy ?? null,
  }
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
      if (run?.undoes && run.ending?.status === 'done' && !undoneBy.has(id)) undoneBy.set(run.undoes, id)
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
 * `undo` again finishes the job and does not reverse it.
 */
export async function findRun(ctx: Context, id?: string): Promise<JournalRun> {
  const journal = journalOf(ctx)
  for (const candidate of id === undefined ? await journal.ids() : [id.trim()]) {
    const run = await journal.read(candidate)
    if (run && (id !== undefined || (!run.undoes && run.steps.some((step) => step.outcome !== 'failed')))) return run
  }
  throw new AstraError('not_found', id === undefined ? 'There is no run to undo.' : `There is no run "${id}".`, {
    hint: advice`${astra('ip-rules history')} lists the runs made from this machine, with this profile and API address.`,
  })
}

/** Newest first, without those that are damaged. */
async function* readableRuns(ctx: Context): AsyncIterable<JournalRun> {
  const journal = journalOf(ctx)
  for (const id of await journal.ids()) {
    const run = await journal.read(id).catch((error: unknown) => {
      if (!hasCode(error, 'damaged_file')) throw error
    })
    if (run) yield run
  }
}

/** The steps of every later run that can still be read, oldest run first. */
export async function stepsSince(ctx: Context, run: JournalRun): Promise<JournalStep[]> {
  const later: JournalStep[][] = []
  for await (const { id, steps } of readableRuns(ctx)) {
    if (Number(id) <= Number(run.id)) break
    later.unshift(steps)
  }
  return later.flat()
}

/** The plan's sites whose last run was stopped before its push. After a day the plugin has caught up by itself. */
export async function sitesOwedAPush(ctx: Context, { snapshots }: Plan): Promise<Site[]> {
  const open = new Map(snapshots.map(({ site }) => [site.id, site]))
  const owed: Site[] = []
  for await (const { startedAt, ending, sites } of readableRuns(ctx)) {
    if (ctx.now() - (timeOf(startedAt) ?? 0) > DAY) break
    for (const { id } of sites) {
      const site = open.get(id)
      if (site && (!ending || ending.status === 'interrupted')) owed.push(site)
      open.delete(id)
    }
    if (open.size === 0) break
  }
  return owed
}
