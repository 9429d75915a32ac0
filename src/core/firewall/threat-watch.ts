// The attacks that arrive on some sites, each once. Every site has its own place, so one that fails catches up later.
import type { Site } from '../../api/firewall/sites'
import type { Threat } from '../../api/firewall/threats'
import { collect, incomplete } from '../../api/listing'
import { invalid } from '../../base/errors'
import { isoSeconds, newestFirst, timeOf } from '../../base/time'
import { readCursor, writeCursor, type Cursor } from '../../store/cursor-file'
import { withLock } from '../../store/lock'
import type { Context } from '../context'
import { fleetError, onSite, readSites, type OnSite } from '../fleet'
import type { Feed } from '../follow'
import { siteName } from '../names'
import { payloadOf, threatsOf } from './attacks'
import { advanced, agrees, isBefore, lateAmong, placeAt, type Place } from './threat-place'

export type Attack = OnSite<Threat> & { payload: string | null }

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

interface Reading {
  /** Those to print, oldest first. */
  rows: Attack[]
  /** All those before the place, if they had to be read. */
  earlier: Threat[] | undefined
  problem: string | null
}

/** Reads from the site's place, or from the start if the server's tally shows that the time before has changed. */
async function readNew(ctx: Context, site: Site, start: string, place: Place): Promise<Reading> {
  const { from, printed } = place
  const isSettled = from === start || agrees(place, await ctx.api.threats.tally(site.id, start, from))
  const { rows, problem } = await collect(threatsOf(ctx, { site: site.id, from: Date.parse(isSettled ? from : start) }))
  const earlier = rows.filter((row) => isBefore(from, row))
  const { late, repeated } = lateAmong(place, earlier)
  for (const day of repeated)
    ctx.api.client.notify(
      `An attack on ${siteName(site)} was listed late, so all those of ${day} are printed again. Tell the repeats by id.`,
    )
  const unseen = [...rows.filter((row) => !isBefore(from, row)), ...late].filter(
    ({ id }) => !Object.hasOwn(printed, id),
  )
  return {
    rows: unseen.reverse().map((row) => ({ ...onSite(site, row), payload: payloadOf(row) })),
    earlier: isSettled ? undefined : earlier,
    problem,
  }
}

/** `sitesNow` is asked at each look, so that a site which is added meanwhile is watched too. */
export function threatFeed(ctx: Context, sitesNow: () => Promise<Site[]>, { cursor, save }: Bookmark): Feed<Attack> {
  const placeOf = (id: string): Place => (cursor.sites[id] ??= placeAt(cursor.start))
  return async () => {
    const sites = await sitesNow()
    const { done, failed } = await readSites(ctx, sites, (site) => readNew(ctx, site, cursor.start, placeOf(site.id)))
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
            cursor.sites[item.id] = advanced(place, result.earlier, ctx.now())
        }
        await save()
      },
    }
  }
}
