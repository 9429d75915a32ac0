// How far a watch has got on one site. It knows the attacks of the last hour by their ids. Of the earlier ones it keeps
// a count for each day and the highest id, which is enough to notice one that the server lists late.
import type { Threat } from '../../api/firewall/threats'
import { groupBy } from '../../base/json'
import { HOUR, isoSeconds, timeOf } from '../../base/time'
import type { Cursor } from '../../store/cursor-file'

const KNOWN_BY_ID = HOUR

export type Place = Cursor['sites'][string]
type Dated = Pick<Threat, 'id' | 'createdAt'>

export function placeAt(from: string): Place {
  return { from, days: {}, top: null, printed: {} }
}

function dayOf({ createdAt }: Dated): string {
  return isoSeconds(timeOf(createdAt) ?? 0).slice(0, 10)
}

/** Numbers are in their order. Any other ids are in some order, which is all that a proof of being new takes. */
function isAbove(id: string, top: string | null): boolean {
  return top === null || (id.length === top.length ? id > top : id.length > top.length)
}

export function isBefore(time: string, { createdAt }: Dated): boolean {
  return (timeOf(createdAt) ?? Infinity) < Date.parse(time)
}

/** Whether the server's tally of the attacks before the place is that of those which were printed. */
export function agrees({ days, top }: Place, server: { count: number | null; top: string | undefined }): boolean {
  const count = Object.values(days).reduce((sum, one) => sum + one, 0)
  return server.count === count && (server.top === undefined || !isAbove(server.top, top))
}

/**
 * Of all the attacks before the place, those to print. Where a day has gained one whose id does not give it away, they
 * are the whole day's, and the day is among `repeated`.
 */
export function lateAmong<T extends Dated>(
  { days, top }: Place,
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

/** The place once all that was read has been printed. `earlier` are the attacks before it, if they were read again. */
export function advanced(place: Place, earlier: readonly Dated[] | undefined, now: number): Place {
  const printed = Object.entries(place.printed).map(([id, createdAt]) => ({ id, createdAt }))
  // A date in the future must not carry the place past attacks that are still to come.
  const newest = printed.reduce((most, { createdAt }) => {
    const time = timeOf(createdAt) ?? 0
    return time <= now ? Math.max(most, time) : most
  }, 0)
  const from = isoSeconds(Math.max(Date.parse(place.from), newest - KNOWN_BY_ID))
  const next: Place = { from, days: earlier ? {} : { ...place.days }, top: place.top, printed: {} }
  for (const row of [...(earlier ?? []), ...printed.filter((one) => !isBefore(place.from, one))]) {
    if (isBefore(from, row)) {
      next.days[dayOf(row)] = (next.days[dayOf(row)] ?? 0) + 1
      if (isAbove(row.id, next.top)) next.top = row.id
    } else next.printed[row.id] = row.createdAt
  }
  return next
}
