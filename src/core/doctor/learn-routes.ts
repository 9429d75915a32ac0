// Finds the item and action routes of a collection whose path is known. None of those routes is called.
import { resolveRouteMethod, resolveRoutePath } from '../../api/http/paths'
import { routes, type Method, type RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { distinctBy } from '../../base/json'
import { succeeded } from './recording'
import type { Lessons } from './lessons'
import { isUnder, placeOf, plainPath, listPathStyles, tailOf, type Root } from './roots'
import type { Server } from './server'

interface Address {
  method: Method
  path: string
}

function formatAddress(name: RouteName, { method, path }: Address): string {
  return method === routes[name].method ? path : `${method} ${path}`
}

/** Returns the corrections that move a root. Moving a list route also moves the routes under it. */
export function buildRouteCorrections(root: Root, place: string): Corrections {
  const names = root.isList ? root.routes.slice(0, 1) : root.routes
  return Object.fromEntries(names.map((name) => [`routes.${name}`, place + tailOf(root, name)]))
}

async function findCandidates(
  server: Server,
  root: Root,
  name: RouteName,
  place: string,
  id?: string,
): Promise<Address[]> {
  const { method, writes } = routes[name]
  const tail = tailOf(root, name)
  const listed = [...server.docs, ...(server.recording?.exchanges.filter(succeeded) ?? [])].filter(
    ({ path }) => isUnder(path, place) && plainPath(path.slice(place.length)) === plainPath(tail),
  )
  const paths = new Set([...listPathStyles(tail).map((one) => place + one), ...listed.map(({ path }) => path)])
  const served = async (addresses: Address[]): Promise<Address[]> => {
    const answers = await Promise.all(addresses.map((one) => server.has(one.method, one.path, id)))
    return addresses.filter((_, index) => answers[index] === 'yes')
  }
  if ((await server.has(method, place + tail, id)) === 'yes') return [{ method, path: place + tail }]
  const same = await served([...paths].map((path) => ({ method, path })))
  if (same.length > 0 || !writes || method === 'DELETE' || tail === '') return same
  // An OPTIONS request cannot distinguish an action such as /notifications/mark-all-read from an item, and returns the
  // item's methods.
  const isTold = (one: Address): boolean =>
    tail.startsWith('/{id}') || listed.some((other) => other.method === one.method && other.path === one.path)
  const methods: Method[] = tail !== '/{id}' ? ['POST', 'PATCH', 'PUT'] : method === 'PATCH' ? ['PUT'] : []
  return served([...paths].flatMap((path) => methods.map((other) => ({ method: other, path }))).filter(isTold))
}

/** The addresses at which the recorded dashboard used a route. */
function findRecorded(server: Server, root: Root, name: RouteName, place: string): Address[] {
  const tail = tailOf(root, name)
  const { method: usual, writes } = routes[name]
  const canDiffer = writes && usual !== 'GET' && tail.startsWith('/{id}/')
  const calls = server.observed.filter(
    ({ method, path }) =>
      isUnder(path, place) &&
      plainPath(path.slice(place.length)) === plainPath(tail) &&
      (method === usual || (canDiffer && (method === 'POST' || method === 'PATCH'))),
  )
  return distinctBy(calls, (call) => formatAddress(name, call)).map(({ method, path }) => ({ method, path }))
}

export async function placeRoutes(
  server: Server,
  lessons: Lessons,
  root: Root,
  place: string,
  id?: string,
): Promise<void> {
  const before = lessons.corrections
  const from = placeOf(root, before)
  const addressOf = (name: RouteName, corrections: Corrections): Address => ({
    method: resolveRouteMethod(name, corrections),
    path: resolveRoutePath(name, corrections),
  })
  /**
   * The routes that only traffic has confirmed. Each is stored even at its default, so that the docs do not move it
   * later.
   */
  const remembered = new Set<RouteName>()
  const find = async (name: RouteName): Promise<Address[]> => {
    const now = addressOf(name, before)
    if (root.isList && name === root.routes[0]) return [{ ...now, path: place }]
    if (name === 'users.me') return [{ ...now, path: place }]
    // A route with its own path outside the collection stays there. Any other route moves with the collection.
    const moved = isUnder(now.path, from) ? { ...now, path: place + now.path.slice(from.length) } : now
    // Traffic outranks the docs, unless the server itself confirms the current address.
    const [recorded, ...rivals] = findRecorded(server, root, name, place)
    if (recorded && rivals.length === 0 && (await server.has(recorded.method, recorded.path, id)) === 'yes') {
      const methods = await server.readMethods(moved.path, id)
      const isUndocumented =
        server.docs.length > 0 && !server.docs.some((one) => formatAddress(name, one) === formatAddress(name, recorded))
      if (!methods && isUndocumented) remembered.add(name)
      if (!methods?.includes(moved.method)) return [recorded]
    }
    const answer = await server.has(moved.method, moved.path, id)
    // The docs alone never replace a correction that is in force.
    const isPinned = !isUnder(moved.path, place) || (lessons.has(`routes.${name}`) && place === from)
    if (answer === 'yes' || (answer === 'unknown' && isPinned)) return [moved]
    const found = await findCandidates(server, root, name, place, id)
    const [first, second] = found
    // A PUT is never chosen automatically, because it may replace the whole record with the few fields that are sent.
    if (first && !second && first.method !== 'PUT') return [first]
    return [place === root.path && place !== from ? addressOf(name, {}) : moved, ...found]
  }
  const outcomes = await Promise.all(root.routes.map(async (name) => ({ name, addresses: await find(name) })))
  for (const { name, addresses } of outcomes) {
    const [wanted, ...choices] = addresses
    const key = `routes.${name}`
    const isRight = (): boolean =>
      !wanted || formatAddress(name, addressOf(name, lessons.corrections)) === formatAddress(name, wanted)
    if (!isRight()) lessons.set(key, undefined)
    if (wanted && (!isRight() || remembered.has(name))) lessons.set(key, formatAddress(name, wanted))
    const warning = choices.some(({ method }) => method === 'PUT')
      ? ' A PUT may clear the fields that are not sent.'
      : ''
    lessons.ask(
      `Which is ${name}?${warning}`,
      choices.map((choice) => ({ [key]: formatAddress(name, choice) })),
    )
  }
}
