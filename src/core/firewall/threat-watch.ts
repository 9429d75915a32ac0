// Reports each new attack on a set of sites once. Each site has its own position, so a site that fails catches up later.
import type { Threat } from '../../api/firewall/attacks'
import type { Site } from '../../api/firewall/sites'
import { collect, createIncompleteListError } from '../../api/listing'
import { invalid } from '../../base/errors'
import { groupBy } from '../../base/json'
import { HOUR, isoDay, isoSeconds, newestFirst, parseTimestamp } from '../../base/time'
import { readCursor, writeCursor, type ThreatCursor } from '../../store/firewall/cursor-file'
import { withLock } from '../../store/lock'
import type { Context } from '../context'
import { siteName } from '../names'
import type { ArrivalPoller } from '../poll'
import { decodePayload, listThreats } from './attacks'
import { combineSiteErrors, onSite, readSites, type OnSite } from './fleet'

const KNOWN_BY_ID = HOUR

/**
 * How far a watch has got on one site. A position stores the ids of the last hour's attacks. For earlier attacks it
 * stores a count per day and the highest id, which is enough to detect an attack that the server lists late.
 */
type Position = ThreatCursor['sites'][string]
type Dated = Pick<Threat, 'id' | 'createdAt'>

function createPosition(from: string): Position {
  return { from, days: {}, top: null, printed: {} }
}

function dayOf({ createdAt }: Dated): string {
  return isoDay(parseTimestamp(createdAt) ?? 0)
}

/** Compares numeric ids by value. Other ids get an arbitrary but fixed order, in which an id above `top` is still new. */
function isAbove(id: string, top: string | null): boolean {
  return top === null || (id.length === top.length ? id > top : id.length > top.length)
}

function isBefore(time: string, { createdAt }: Dated): boolean {
  return (parseTimestamp(createdAt) ?? Infinity) < Date.parse(time)
}

/** Whether the server's count and highest id for the time before the position match the attacks that were printed. */
function matchesTally({ days, top }: Position, server: { count: number | null; top: string | undefined }): boolean {
  const count = Object.values(days).reduce((sum, one) => sum + one, 0)
  return server.count === count && (server.top === undefined || !isAbove(server.top, top))
}

/**
 * Finds the attacks before the position that still need printing. If a day's count grew but the ids do not show which
 * attack is new, all of that day's attacks are returned, and the day is listed in `repeated`.
 */
function findLateAttacks<T extends Dated>(
  { days, top }: Position,
  earlier: readonly T[],
): { late: T[]; repeated: string[] } {
  const known = groupBy(
    earlier.filter(({ id }) => !isAbove(id, top)),
    dayOf,
  )
  const grown = [...known].flatMap(([day, { length }]) => (length > (days[day] ?? 0) ? day : []))
  return {
    late: earlier.filter((row) => isAbove(row.id, top) || grown.includes(dayOf(row))),
    repeated: grown.filter((day) => day in days),
  }
}

/** Returns the position after all attacks read have been printed. `earlier` is set if older attacks were read again. */
function advance(position: Position, earlier: readonly Dated[] | undefined, now: number): Position {
  const printed = Object.entries(position.printed).map(([id, createdAt]) => ({ id, createdAt }))
  // A date in the future must not move the position past attacks that are still to come.
  const newest = printed.reduce((most, { createdAt }) => {
    const time = parseTimestamp(createdAt) ?? 0
    return time <= now ? Math.max(most, time) : most
  }, 0)
  const from = isoSeconds(Math.max(Date.parse(position.from), newest - KNOWN_BY_ID))
  const next: Position = { from, days: earlier ? {} : { ...position.days }, top: position.top, printed: {} }
  for (const row of [...(earlier ?? []), ...printed.filter((one) => !isBefore(position.from, one))]) {
    if (isBefore(from, row)) {
      next.days[dayOf(row)] = (next.days[dayOf(row)] ?? 0) + 1
      if (isAbove(row.id, next.top)) next.top = row.id
    } else next.printed[row.id] = row.createdAt
  }
  return next
}

export type Attack = OnSite<Threat> & { payload: string | null }

export interface Bookmark {
  cursor: ThreatCursor
  /** True when the cursor continues an earlier run. The requested start time is then ignored. */
  isResumed: boolean
  save: () => Promise<void>
}

/** Runs `work` while holding a lock on the cursor file at `path`. Without a path, the cursor is not saved. */
export function withBookmark<T>(
  ctx: Context,
  { path, start }: { path: string | undefined; start: number },
  work: (bookmark: Bookmark) => Promise<T>,
): Promise<T> {
  const { origin } = ctx.settings
  const fresh: ThreatCursor = { origin, start: isoSeconds(Math.max(0, start)), sites: {} }
  if (path === undefined) return work({ cursor: fresh, isResumed: false, save: () => Promise.resolve() })
  const locked = async (): Promise<T> => {
    const stored = await readCursor(path)
    if (stored && stored.origin !== origin)
      throw invalid(`${path} is a cursor for ${stored.origin}, not for ${origin}.`, 'Keep a file for each server.')
    const isResumed = stored !== undefined && Object.keys(stored.sites).length > 0
    const cursor = stored && (isResumed || stored.start < fresh.start) ? stored : fresh
    let saved = ''
    const save = async (): Promise<void> => {
      const text = JSON.stringify(cursor)
      if (text !== saved) await writeCursor(path, cursor)
      saved = text
    }
    // The cursor is saved before the first request, so that the start time is recorded even if the first run fails.
    await save()
    return work({ cursor, isResumed, save })
  }
  return withLock(path, locked, ctx.signal)
}

interface NewAttacks {
  /** The attacks to print, oldest first. */
  rows: Attack[]
  /** All attacks before the position, if they had to be read again. */
  earlier: Threat[] | undefined
  problem: string | null
}

/** Reads from the site's position, or from the start if the server's count of earlier attacks has changed. */
async function readNew(ctx: Context, site: Site, start: string, position: Position): Promise<NewAttacks> {
  const { from, printed } = position
  const isSettled = from === start || matchesTally(position, await ctx.api.threats.tally(site.id, start, from))
  const { rows, problem } = await collect(
    listThreats(ctx, { site: site.id, from: Date.parse(isSettled ? from : start) }),
  )
  const earlier = rows.filter((row) => isBefore(from, row))
  const { late, repeated } = findLateAttacks(position, earlier)
  for (const day of repeated)
    ctx.api.client.notify(
      `An attack on ${siteName(site)} was listed late, so all attacks of ${day} are printed again. Use the ids to remove duplicates.`,
    )
  const unseen = [...rows.filter((row) => !isBefore(from, row)), ...late].filter(
    ({ id }) => !Object.hasOwn(printed, id),
  )
  return {
    rows: unseen.reverse().map((row) => ({ ...onSite(site, row), payload: decodePayload(row) })),
    earlier: isSettled ? undefined : earlier,
    problem,
  }
}

/** `sitesNow` is called on every poll, so that a site added during the watch is included. */
export function createThreatPoller(
  ctx: Context,
  sitesNow: () => Promise<Site[]>,
  { cursor, save }: Bookmark,
): ArrivalPoller<Attack> {
  const getPosition = (id: string): Position => (cursor.sites[id] ??= createPosition(cursor.start))
  return async () => {
    const sites = await sitesNow()
    const { done, failed } = await readSites(ctx, sites, (site) =>
      readNew(ctx, site, cursor.start, getPosition(site.id)),
    )
    const short = done.flatMap(({ item, result: { problem } }) =>
      problem ? [{ item, error: createIncompleteListError('threats', problem) }] : [],
    )
    return {
      rows: done.flatMap(({ result }) => result.rows).sort((a, b) => newestFirst(b, a)),
      trouble: combineSiteErrors([...failed, ...short], sites.length),
      async remember(delivered) {
        for (const { site, id, createdAt } of delivered) {
          const time = parseTimestamp(createdAt)
          getPosition(site.id).printed[id] = time === null ? null : isoSeconds(time)
        }
        // A position advances only when every attack before it has been read and printed.
        for (const { item, result } of done) {
          const position = getPosition(item.id)
          if (!result.problem && result.rows.every(({ id }) => Object.hasOwn(position.printed, id)))
            cursor.sites[item.id] = advance(position, result.earlier, ctx.now())
        }
        await save()
      },
    }
  }
}
