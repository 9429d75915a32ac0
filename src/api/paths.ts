import { invalid } from '../base/errors'
import { entryOf, keysOf } from '../base/json'
import { routes, type Method, type RouteName } from './routes'

/** The user's corrections to the route table: a path for a route's name. */
export type RouteOverrides = Readonly<Record<string, string>>

export type QueryValue = string | number | boolean | readonly string[] | null | undefined
export type Query = Readonly<Record<string, QueryValue>>

/** A route's path after overrides. Items and sub-resources follow a collection that has moved. */
export function pathOf(name: RouteName, overrides: RouteOverrides): string {
  const own = entryOf(overrides, name)
  if (own) return own
  const { path } = routes[name]
  for (const other of keysOf(routes)) {
    const moved = other.endsWith('.list') ? entryOf(overrides, other) : undefined
    const collection = routes[other].path
    if (moved && (path === collection || path.startsWith(`${collection}/`)))
      return moved + path.slice(collection.length)
  }
  return path
}

export function fillPath(template: string, id: string | undefined): string {
  if (!template.includes('{id}')) return template
  // Dots alone survive encoding, and would climb to another resource.
  if (!id || /^\.+$/.test(id)) throw invalid(`"${id ?? ''}" is not an id.`)
  return template.replace('{id}', encodeURIComponent(id))
}

/** A list goes out as `a[]=1&a[]=2`: of a repeated plain key, the server reads only the last. */
export function withQuery(url: URL, query: Query = {}): URL {
  const result = new URL(url)
  for (const [key, value] of Object.entries(query)) {
    if (value === undefined || value === null) continue
    if (typeof value === 'object') for (const item of value) result.searchParams.append(`${key}[]`, item)
    else result.searchParams.set(key, String(value))
  }
  return result
}

/** A path as the server's router sees it, so that another spelling does not slip past a guard. */
export function routedPath(pathname: string): string {
  const decoded = pathname.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
  return decoded
    .toLowerCase()
    .replace(/\/+/g, '/')
    .replace(/(\.json(ld)?|\/)$/, '')
}

/** The route that a hand-written request reaches, if we know it. */
export function matchRoute(method: Method, pathname: string, overrides: RouteOverrides): RouteName | undefined {
  const parts = routedPath(pathname).split('/')
  const fits = (template: string): boolean => {
    const wanted = template.toLowerCase().split('/')
    return wanted.length === parts.length && wanted.every((part, index) => part === '{id}' || part === parts[index])
  }
  return keysOf(routes).find(
    (name) => routes[name].method === method && (fits(pathOf(name, overrides)) || fits(routes[name].path)),
  )
}
