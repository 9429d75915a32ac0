import type { Api } from '../../api'
import { readCollection } from '../../api/hydra'
import { pathOf } from '../../api/paths'
import { AstraError, hasCode } from '../../base/errors'
import { mapInParallel } from '../../base/parallel'
import { matchCollections, ourCollections, overridesFor, routesUnder, theirCollections, type Match } from './match'

export interface Move {
  from: string
  to: string
  overrides: Record<string, string>
}

export interface Repair {
  moves: Move[]
  /** What was found and not taken, and why. */
  notes: string[]
}

/** `unreadable`: the route is there, but this account may not list it, or it takes writes alone. */
async function look(api: Api, path: string): Promise<'list' | 'unreadable' | 'missing' | 'unknown'> {
  try {
    readCollection(await api.client.json(api.client.targetAt('GET', `${path}?itemsPerPage=1`)))
    return 'list'
  } catch (error) {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted', 'not_signed_in')) throw error
    if (error.status === 404) return 'missing'
    return [400, 403, 405, 422].includes(error.status ?? 0) ? 'unreadable' : 'unknown'
  }
}

async function consider(api: Api, { ours, candidates }: Match): Promise<Move | string | undefined> {
  const { corrections: overrides } = api.client.options
  const [[route], [theirs, rival]] = [routesUnder(ours), candidates]
  if (!route || !theirs) return undefined
  const from = pathOf(route, overrides).replace(/\/\{id\}.*/, '')
  // What works is left alone.
  if (from === theirs.path || (await look(api, from)) !== 'missing') return undefined
  if (rival) return `${from} could be ${candidates.map(({ path }) => path).join(' or ')}, so it was left alone.`
  const found = await look(api, theirs.path)
  if (found === 'missing' || found === 'unknown')
    return `${from} is listed at ${theirs.path}, but a read there did not confirm it.`
  return { from, to: theirs.path, overrides: overridesFor(ours, theirs.path, overrides) }
}

/** Reads only. Storing the overrides is the caller's step, after consent. */
export async function planRepair(writable: Api): Promise<Repair> {
  const api = writable.with({ readOnly: true })
  const entryPoint = await api.client.call('api.entry-point').catch((error: unknown) => {
    if (hasCode(error, 'no_route', 'not_found', 'forbidden', 'bad_reply', 'server')) return undefined
    throw error
  })
  const theirs = theirCollections(entryPoint, api.client.options.origin)
  if (theirs.length === 0)
    return { moves: [], notes: ['The server does not list its collections, so paths have to be set by hand.'] }
  const outcomes = await mapInParallel(matchCollections(ourCollections(), theirs), (match) => consider(api, match), 6)
  return {
    moves: outcomes.filter((outcome) => typeof outcome === 'object'),
    notes: outcomes.filter((outcome) => typeof outcome === 'string'),
  }
}
