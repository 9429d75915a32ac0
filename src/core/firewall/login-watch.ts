// Reports each new login attempt on a set of sites once.
import type { Login } from '../../api/firewall/attacks'
import type { Site } from '../../api/firewall/sites'
import { collect, createIncompleteListError } from '../../api/listing'
import { getOrInsert } from '../../base/json'
import { HOUR, parseTimestamp } from '../../base/time'
import type { Context } from '../context'
import type { ArrivalPoller } from '../poll'
import { listLogins, type LoginsWanted } from './attacks'
import { combineSiteErrors, onSite, readSites, type OnSite } from './fleet'

/** Each poll reaches this far back before the last complete poll, to find logins that the server lists late. */
const OVERLAP = HOUR

interface Position {
  from: number
  /** The time of each login since `from` that has been reported, by id. */
  reported: Map<string, number>
}

const getTime = ({ loggedAt }: Login): number => parseTimestamp(loggedAt) ?? 0

/** Each site has its own position, so a site that fails catches up later. `sitesNow` is called on every poll. */
export function createLoginPoller(
  ctx: Context,
  sitesNow: () => Promise<Site[]>,
  filter: LoginsWanted & { from: number },
): ArrivalPoller<OnSite<Login>> {
  const positions = new Map<string, Position>()
  const getPosition = (id: string): Position =>
    getOrInsert(positions, id, () => ({ from: filter.from, reported: new Map<string, number>() }))
  return async () => {
    const started = ctx.now()
    const sites = await sitesNow()
    const { done, failed } = await readSites(ctx, sites, ({ id }) =>
      collect(listLogins(ctx, { ...filter, site: id, from: getPosition(id).from })),
    )
    const short = done.flatMap(({ item, result: { problem } }) =>
      problem ? [{ item, error: createIncompleteListError('logins', problem) }] : [],
    )
    const rows = done.flatMap(({ item: site, result }) => {
      const position = getPosition(site.id)
      const fresh = result.rows.filter(({ id }) => !position.reported.has(id)).reverse()
      for (const login of fresh) position.reported.set(login.id, getTime(login))
      if (!result.problem) position.from = Math.max(position.from, started - OVERLAP)
      for (const [id, time] of position.reported) if (time < position.from) position.reported.delete(id)
      return fresh.map((login) => onSite(site, login))
    })
    return {
      rows: rows.sort((a, b) => getTime(a) - getTime(b)),
      trouble: combineSiteErrors([...failed, ...short], sites.length),
    }
  }
}
