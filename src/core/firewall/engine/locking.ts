// Locks sites, so that runs that share a config folder change a site one at a time, whatever their profile.
import { join } from 'node:path'
import { AstraError, unlessCode } from '../../../base/errors'
import { SECOND } from '../../../base/time'
import { folderFor } from '../../../store/files'
import { Journal } from '../../../store/firewall/journal'
import { withLocks } from '../../../store/lock'
import type { Context } from '../../context'
import { RECENT_RUNS } from './history'
import { LINGER } from './sender'

interface Turn {
  /** Identifies the newest run of each profile. The value changes when another run begins. */
  lastRuns: string
  /** Throws if this process was paused for so long that another run took over the lock. */
  assertHeld: () => void
}

/** Waits for a stopped run's writes that may still be in flight. A plan that missed those writes would repeat them. */
async function waitForStoppedRuns(ctx: Context, journal: Journal, siteIds: readonly string[]): Promise<void> {
  for (const id of (await journal.listIds()).slice(0, RECENT_RUNS)) {
    const left = (await journal.readWriteTime(id)) + LINGER - ctx.now()
    const run = left > 0 ? await unlessCode(journal.read(id), 'damaged_file') : undefined
    if (!run || (run.ending && run.ending.status !== 'interrupted')) continue
    if ([...run.steps, ...run.siteSteps].some(({ site, outcome }) => outcome === 'unknown' && siteIds.includes(site)))
      await ctx.wait(Math.min(left, LINGER), ctx.signal)
  }
}

/** Runs `work` while holding the sites' locks. It waits without a time limit for other runs to release them. */
function withSiteLocks<T>(
  ctx: Context,
  siteIds: readonly string[],
  signal: AbortSignal,
  work: (turn: Turn) => Promise<T>,
): Promise<T> {
  const { dir } = ctx.config
  const { origin } = ctx.settings
  const paths = siteIds.map((id) => join(dir, 'turns', folderFor(origin), encodeURIComponent(id)))
  let isLost = false
  const assertHeld = (): void => {
    if (isLost)
      throw new AstraError('storage', 'This run was paused for too long, and another run has taken over the site.')
  }
  const text = 'Waiting for another run to finish with the same site.'
  const onWait = (): void => ctx.api.client.pacer.onWait?.({ text, ms: 10 * SECOND, hasEstimate: false })
  return withLocks(paths, { signal, patience: Infinity, onWait, onLost: () => (isLost = true) }, async () => {
    const newest = []
    for (const journal of await Journal.listForEveryProfile(dir, origin)) {
      await waitForStoppedRuns(ctx, journal, siteIds)
      newest.push(journal.dir, (await journal.listIds())[0])
    }
    return work({ lastRuns: newest.join(), assertHeld })
  })
}

export interface Turns<Plan> {
  shown: Plan
  /** Takes the locks again and runs `work`. `isStale` means that another run has begun since the plan was made. */
  toWrite: <T>(
    signal: AbortSignal,
    work: (isStale: boolean, assertHeld: Turn['assertHeld']) => Promise<T>,
  ) => Promise<T>
}

/** Locks the sites once to plan and again to write, so that no lock is held while the user is asked for consent. */
export async function planUnderLock<Plan>(
  ctx: Context,
  sites: readonly { id: string }[],
  plan: () => Promise<Plan>,
): Promise<Turns<Plan>> {
  const ids = sites.map(({ id }) => id)
  const { dryRun, readOnly } = ctx.api.client.options
  const planNow = async (turn?: Turn): Promise<[Plan, string | undefined]> => [await plan(), turn?.lastRuns]
  const needsLock = !dryRun && !readOnly && ids.length > 0
  const [shown, before] = await (needsLock ? withSiteLocks(ctx, ids, ctx.signal, planNow) : planNow())
  return {
    shown,
    toWrite: (signal, work) =>
      withSiteLocks(ctx, ids, signal, (turn) => work(turn.lastRuns !== before, turn.assertHeld)),
  }
}
