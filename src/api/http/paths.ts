import { advice, astra } from '../../base/advice'
import { invalid, type AstraError } from '../../base/errors'
import { entryOf, getOrInsert, isOneOf, keysOf } from '../../base/json'
import { foldName } from '../../base/text'
import { METHODS, routes, type Method, type RouteName } from '../wire'

type Corrections = Readonly<Record<string, string>>

export type QueryValue = string | number | boolean | readonly string[] | null | undefined
export type Query = Readonly<Record<string, QueryValue>>

const MAX_PATH_LENGTH = 2048

const COLLECTIONS = keysOf(routes).flatMap((name) =>
  name.endsWith('.list') ? [{ name, path: routes[name].path }] : [],
)

const collectionsAbove = new Map<string, typeof COLLECTIONS>()

function findCollectionsAbove(path: string): typeof COLLECTIONS {
  return getOrInsert(collectionsAbove, path, () => COLLECTIONS.filter((one) => `${path}/`.startsWith(`${one.path}/`)))
}

/** Parses a route's correction. It is a path, and for a write it may start with a method: `PUT /api/issues/{id}`. */
function parseRouteCorrection(name: RouteName, corrections: Corrections): { method?: string; path?: string } {
  const text = entryOf(corrections, `routes.${name}`)
  return (text ? /^(?:(?<method>[A-Z]+) +)?(?<path>.+)$/s.exec(text)?.groups : undefined) ?? {}
}

/** Returns a route's path after corrections. Items and sub-resources move with their collection. */
export function resolveRoutePath(name: RouteName, corrections: Corrections): string {
  const own = parseRouteCorrection(name, corrections).path
  if (own) return own
  const { path } = routes[name]
  for (const collection of findCollectionsAbove(path)) {
    const moved = parseRouteCorrection(collection.name, corrections).path
    if (moved) return moved + path.slice(collection.path.length)
  }
  return path
}

export function resolveRouteMethod(name: RouteName, corrections: Corrections): Method {
  const { method } = parseRouteCorrection(name, corrections)
  return routes[name].writes && isOneOf(METHODS, method) ? method : routes[name].method
}

export function fillPath(template: string, id: string | undefined): string {
  if (!template.includes('{id}')) return template
  // An id made only of dots is not escaped, and would resolve to a parent path.
  if (!id || /^\.+$/.test(id)) throw invalid(`"${id ?? ''}" is not an id.`)
  return template.replace('{id}', encodeURIComponent(id))
}

/**
 * Adds a query to a URL. A list is sent as `a[]=1&a[]=2`, because the server reads only the last value of a repeated
 * key.
 */
export function withQuery(url: URL, query: Query = {}): URL {
  const result = new URL(url)
  for (const [key, value] of Object.entries(query)) {
    if (value === undefined || value === null) continue
    if (typeof value === 'object') for (const item of value) result.searchParams.append(`${key}[]`, item)
    else result.searchParams.set(key, String(value))
  }
  return result
}

/** Normalises a path as the server's router does, so that another form of the path cannot bypass a guard. */
export function routedPath(pathname: string): string {
  const decoded = pathname.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
  return decoded
    .toLowerCase()
    .replace(/\/+/g, '/')
    .replace(/(\.json(ld)?|\/)$/, '')
}

/** Returns a function that tests whether the path matches a template. */
function createPathMatcher(pathname: string): (template: string) => boolean {
  const parts = routedPath(pathname).split('/')
  return (template) => {
    const wanted = template.toLowerCase().split('/')
    return wanted.length === parts.length && wanted.every((part, index) => part === '{id}' || part === parts[index])
  }
}

/** Finds the known route that a raw request would reach, if any. */
export function matchRoute(method: Method, pathname: string, corrections: Corrections): RouteName | undefined {
  const fits = createPathMatcher(pathname)
  return keysOf(routes).find(
    (name) =>
      (resolveRouteMethod(name, corrections) === method && fits(resolveRoutePath(name, corrections))) ||
      (routes[name].method === method && fits(routes[name].path)),
  )
}

interface WriteAddresses {
  name: RouteName
  methods: Method[]
  paths: string[]
}

const writesByCorrections = new WeakMap<Corrections, WriteAddresses[]>()

/** Lists the default and the corrected address of each write. Every corrected read is checked against this list. */
function listWrites(corrections: Corrections): WriteAddresses[] {
  const writes =
    writesByCorrections.get(corrections) ??
    keysOf(routes)
      .filter((name) => routes[name].writes)
      .map((name) => ({
        name,
        methods: [routes[name].method, resolveRouteMethod(name, corrections)],
        paths: [routes[name].path, resolveRoutePath(name, corrections)],
      }))
  writesByCorrections.set(corrections, writes)
  return writes
}

/**
 * Finds the write route that this method and path could trigger, at the route's current path or under another prefix.
 */
export function findWriteRoute(method: Method, path: string, corrections: Corrections): RouteName | undefined {
  const lastWords = (template: string): string => foldName(routedPath(template).split('/').at(-1) ?? '')
  const fits = createPathMatcher(path)
  const ending = lastWords(path)
  const reaches = (template: string): boolean =>
    fits(template) || (!template.endsWith('{id}') && lastWords(template) === ending)
  return listWrites(corrections).find(({ methods, paths }) => methods.includes(method) && paths.some(reaches))?.name
}

/**
 * Refuses a read route that was corrected to a write's path. Reads are retried, and run under --dry-run and
 * --read-only.
 */
export function checkReadPath(name: RouteName, corrections: Corrections): AstraError | undefined {
  const { writes, method, path: usual } = routes[name]
  const path = resolveRoutePath(name, corrections)
  const write = !writes && path !== usual && findWriteRoute(method, path, corrections)
  if (!write) return undefined
  return invalid(`${name} only reads, and ${path} is the path of ${write}, which writes.`, [
    advice`Give a path that reads, or return to the default with: ${astra('config unset', `routes.${name}`)}`,
  ])
}

/** Throws if any route correction among `keys` is invalid. */
export function checkRoutes(corrections: Corrections, keys: readonly string[]): void {
  const changed = keysOf(routes).filter((name) => keys.includes(`routes.${name}`))
  for (const name of changed) {
    const { method, path = '' } = parseRouteCorrection(name, corrections)
    const needsId = routes[name].path.includes('{id}')
    if (method !== undefined && method !== resolveRouteMethod(name, corrections))
      throw invalid(
        `${method} cannot be the method of ${name}.`,
        routes[name].writes ? `Use one of: ${METHODS.join(', ')}.` : 'The method of a read cannot be corrected.',
      )
    const isPath = /^(\/(?!(\.|%2e){1,2}(\/|$))[^\s/?#\\]+)+$/i.test(path) && path.length <= MAX_PATH_LENGTH
    if (!isPath || path.includes('{id}') !== needsId)
      throw invalid(
        `"${path.slice(0, 200)}" cannot be the path of ${name}.`,
        `Give a path that starts with /, ${needsId ? 'with' : 'without'} {id} in it, like its default: ${routes[name].path}`,
      )
  }
  const without = Object.fromEntries(Object.entries(corrections).filter(([key]) => !keys.includes(key)))
  for (const name of changed.length > 0 ? keysOf(routes) : []) {
    const refusal = checkReadPath(name, corrections)
    if (refusal && !checkReadPath(name, without)) throw refusal
  }
}

/** `/auth/me` is excluded because it may be the account's own record. */
const SIGN_IN_PATH =
  /\/(oauth2?|connect|2fa|otp|session|token|refresh([_-]?token)?|login|login[_-]check|logout|sign[_-]?in|auth(?!\/me\/?$))(\/|$)/i

/** Says whether a browser's request to this path signs in, renews or signs out, and so carries secrets. */
export function isSignInPath(path: string): boolean {
  return SIGN_IN_PATH.test(path)
}
