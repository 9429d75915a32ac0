// The attacks that arrive on some sites, each once. Every site has its own place, so one that fails catches up later.
import type { Site } from '../../api/firewall/sites'
import type { Threat } from '../../api/firewall/threats'
import { collect, incomplete } from '../../api/listing'
import { invalid } from '../../base/errors'
import { HOUR, isoSeconds, newestFirst, timeOf } from '../../base/time'
import { readCursor, writeCursor, type Cursor } from '../../store/cursor-file'
import { withLock } from '../../store/lock'
import type { Context } from '../context'
import { fleetError, onSite, readSites, type OnSite } from '../fleet'
import type { Feed } from '../follow'
import { payloadOf, threatsOf } from './attacks'

/** An attack can be listed after a later one of its site. Each look goes back this far from the newest. */
const OVERLAP = HOUR

export type Attack = OnSite<Threat> & { payload: string | null }
type Place = Cursor['sites'][string]

export interface Bookmark {
  cursor: Cursor
  /** It goes on from an earlier run, so the start that was asked for does not apply. */
  isResumed: boolean
  save: () => Promise<void>
}

/** Runs `work` with the cursor in `path`, which no other run can use meanwhile. With no path, nothing is kept. */
export function withBookmark<T>(
  ctx: Context,
  { path, start }: { path: string | undefined; start: number },
  work: (bookmark: Bookmark) => Promise<T>,
): Promise<T> {
  const { origin } = ctx.settings
  const fresh: Cursor = { origin, start: isoSeconds(Math.max(0, start)), sites: {} }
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
    // Saved before the first request, so that a first run that fails still fixes the start.
    await save()
    return work({ cursor, isResumed, save })
  }
  return withLock(path, locked, ctx.signal)
}

/** Moves up to the overlap behind the newest attack, and forgets what is before that. */
function advanced({ from, printed }: Place, now: number): Place {
  const dates = Object.entries(printed)
  // A date in the future must not carry the place past attacks that are still to come.
  const newest = dates.reduce((most, [, date]) => {
    const time = timeOf(date) ?? 0
    return time <= now ? Math.max(most, time) : most
  }, 0)
  const next = Math.max(Date.parse(from), newest - OVERLAP)
  return {
    from: isoSeconds(next),
    printed: Object.fromEntries(dates.filter(([, date]) => (timeOf(date) ?? next) >= next)),
  }
}

/** `sitesNow` is asked at each look, so that a site which is added meanwhile is watched too. */
export function threatFeed(ctx: Context, sitesNow: () => Promise<Site[]>, { cursor, save }: Bookmark): Feed<Attack> {
  const placeOf = (id: string): Place => (cursor.sites[id] ??= { from: cursor.start, printed: {} })
  async function readNew(site: Site): Promise<{ rows: Attack[]; problem: string | null }> {
    const { from, printed } = placeOf(site.id)
    const { rows, problem } = await collect(threatsOf(ctx, { site: site.id, from: Date.parse(from) }))
    const unseen = rows.filter(({ id }) => !Object.hasOwn(printed, id)).reverse()
    return { rows: unseen.map((row) => ({ ...onSite(site, row), payload: payloadOf(row) })), problem }
  }

  return async () => {
    const sites = await sitesNow()
    const { done, failed } = await readSites(ctx, sites, readNew)
    const short = done.flatMap(({ item, result: { problem } }) =>
      problem ? [{ item, error: incomplete('threats', problem) }] : [],
    )
    return {
      rows: done.flatMap(({ result }) => result.rows).sort((a, b) => newestFirst(b, a)),
      trouble: fleetError([...failed, ...short], sites.length),
      async remember(delivered) {
        for (const { site, id, createdAt } of delivered) {
          const time = timeOf(createdAt)
          placeOf(site.id).printed[id] = time === null ? null : isoSeconds(time)
        }
        // A place moves only when all that came before it was read and printed.
        for (const { item, result } of done) {
          const place = placeOf(item.id)
          if (!result.problem && result.rows.every(({ id }) => Object.hasOwn(place.printed, id)))
            cursor.sites[item.id] = advanced(place, ctx.now())
        }
        await save()
      },
    }
  }
}
