// Pairs the client's collections with those that a server's entry point lists, by name alone.
import type { Corrections } from '../../api/corrections'
import { pathOf } from '../../api/paths'
import { routes, type RouteName } from '../../api/wire'
import { isRecord, keysOf } from '../../base/json'

export interface Collection {
  name: string
  path: string
}

const LIST_OR_VIEW = /^(.+)\.(list|view)$/

/** `ipRule`, `ip-rules` and `IP_RULES` are one name. */
function plainName(word: string): string {
  return word
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '')
    .replace(/ies$/, 'y')
    .replace(/s$/, '')
}

function isUnder(path: string, collection: string): boolean {
  return path === collection || path.startsWith(`${collection}/`)
}

/** Each with its default path. Only a list or a view lends it a name: a ticket is sent to a path among the users. */
export function ourCollections(): Collection[] {
  const all = keysOf(routes)
    .filter((name) => !routes[name].signIn && name !== 'api.entry-point' && routes[name].path.startsWith('/api/'))
    .sort((a, b) => Number(LIST_OR_VIEW.test(b)) - Number(LIST_OR_VIEW.test(a)))
    .map((name) => ({ name: LIST_OR_VIEW.exec(name)?.[1] ?? '', path: routes[name].path.replace(/\/\{id\}.*/, '') }))
  return all.filter(
    (one, index) => !all.some(({ path }, other) => (path === one.path ? other < index : isUnder(one.path, path))),
  )
}

/** Only plain paths are taken, so an entry point cannot send the client to another origin. */
export function theirCollections(entryPoint: unknown, origin: string): Collection[] {
  return Object.entries(isRecord(entryPoint) ? entryPoint : {}).flatMap(([name, link]) => {
    const path = typeof link === 'string' && link.startsWith(`${origin}/`) ? link.slice(origin.length) : link
    return !name.startsWith('@') && typeof path === 'string' && /^(\/[\w-][\w.-]*)+$/.test(path) ? [{ name, path }] : []
  })
}

/** Zero when the names differ. More shared words tell the pentest's issues from the malware scanner's. */
function likeness(ours: Collection, theirs: Collection): number {
  if (ours.path === theirs.path) return Infinity
  const [a, b] = [ours.path.split('/').map(plainName), theirs.path.split('/').map(plainName)]
  const theirNames = [b.at(-1), plainName(theirs.name)]
  const sameNames = [a.at(-1), plainName(ours.name)].filter((name) => name && theirNames.includes(name)).length
  if (sameNames === 0) return 0
  const [ourPrefix, theirPrefix] = [a.slice(1, -1), b.slice(1, -1)]
  const shared = ourPrefix.filter((word) => theirPrefix.includes(word)).length
  // The last term only breaks ties, in favour of a path of the same depth.
  return sameNames + shared + 1 / (2 + Math.abs(a.length - b.length))
}

function best<T>(items: T[], score: (item: T) => number): T[] {
  const top = Math.max(...items.map(score))
  return top > 0 ? items.filter((item) => score(item) === top) : []
}

export interface Match {
  ours: Collection
  /** More than one means that the name is ambiguous, and none is chosen. */
  candidates: Collection[]
}

/** A pair must prefer each other: a wrong one would read, and delete from, the wrong collection. */
export function matchCollections(all: Collection[], theirs: Collection[]): Match[] {
  return all.map((ours) => {
    const free = theirs.filter((one) => {
      const [first, second] = best(all, (other) => likeness(other, one))
      return first === ours && second === undefined
    })
    return { ours, candidates: best(free, (one) => likeness(ours, one)) }
  })
}

/** The routes of a collection, with its list first. */
export function routesUnder({ path }: Collection): RouteName[] {
  return keysOf(routes)
    .filter((name) => isUnder(routes[name].path, path))
    .sort((a, b) => Number(b.endsWith('.list')) - Number(a.endsWith('.list')))
}

/** The fewest overrides that move a collection. One that the user has set on a single route stays. */
export function overridesFor(ours: Collection, to: string, current: Corrections): Record<string, string> {
  const added: Record<string, string> = {}
  const names = routesUnder(ours)
  const tail = (name: RouteName): string => routes[name].path.slice(ours.path.length)
  const from = names[0] && pathOf(names[0], current).replace(/\/\{id\}.*/, '')
  for (const name of names) {
    const [path, wanted] = [
      pathOf(name, {
        ...current,
        ...Object.fromEntries(Object.entries(added).map(([one, to]) => [`routes.${one}`, to])),
      }),
      to + tail(name),
    ]
    if (path !== wanted && (!(`routes.${name}` in current) || path === from + tail(name))) added[name] = wanted
  }
  return added
}
