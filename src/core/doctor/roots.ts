// Groups the routes by their root path, and scores how similar a server's path is to a root, by name only.
import { resolveRoutePath } from '../../api/http/paths'
import { resources, routes, type ResourceName, type RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { splitWireName } from '../../api/wire/similar-names'
import { keysOf } from '../../base/json'
import { foldName } from '../../base/text'
import { parentOf } from './links'

export interface Root {
  /** The root's default path. */
  path: string
  /** The routes under the root, with the list route first. */
  routes: [RouteName, ...RouteName[]]
  isList: boolean
  resource: ResourceName | undefined
}

const AREAS = [
  ['vapt', 'pentest'],
  ['waf', 'firewall'],
]
const NAMES_OF_ME = /^((user|account|auth) )?(me|current user|profile)$|^user current$/

export function rootOf(path: string): string {
  return path.replace(/\/\{id\}.*/, '')
}

export function isUnder(path: string, root: string): boolean {
  return path === root || path.startsWith(`${root}/`)
}

export function listRouteRoots(): Root[] {
  const names = keysOf(routes).filter((name) => routes[name].path.startsWith('/api/'))
  const lists = names.filter((name) => name.endsWith('.list'))
  const roots = new Map<string, Root>()
  for (const name of new Set([...lists, ...names])) {
    const { path: whole, of } = routes[name]
    const path = lists.map((list) => routes[list].path).find((list) => isUnder(whole, list)) ?? rootOf(whole)
    const known = roots.get(path)
    if (known) known.routes.push(name)
    else roots.set(path, { path, routes: [name], isList: lists.includes(name), resource: of })
  }
  return [...roots.values()]
}

/** Returns a root's path after corrections. */
export function placeOf(root: Root, corrections: Corrections): string {
  return rootOf(resolveRoutePath(root.routes[0], corrections))
}

export function tailOf(root: Root, name: RouteName): string {
  return routes[name].path.slice(root.path.length)
}

/** Lists a path's variants: with hyphens, with underscores and in camel case. */
export function listPathStyles(path: string): string[] {
  const camel = path.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())
  return [...new Set([path, path.replaceAll('-', '_'), camel])]
}

export function plainPath(path: string): string {
  return foldName(splitWireName(path).join(''))
}

const lastPart = (path: string): string => path.slice(parentOf(path).length + 1)
const areaOf = (path: string): string[] | undefined =>
  AREAS.find((area) => splitWireName(path).some((word) => area.includes(word)))

/** Returns the words of a path that name its resource, without the API prefix, version or area. */
function listDistinctiveWords(path: string): string[] {
  return splitWireName(path).filter((word) => !/^(api|v\d+)$/.test(word) && !AREAS.flat().includes(word))
}

/** Lists the resources that a collection links to. Their names may prefix its name, as in `issue_comments`. */
function ownersOf({ resource }: Root): string[] {
  return Object.values(resource ? resources[resource].fields : {}).flatMap(({ to }) => (to ? splitWireName(to) : []))
}

export const LIKENESS = { none: 0, loose: 1, close: 2, same: 3 } as const

/** Scores a path's similarity to a root. `namespaces` are prefixes that several collections share, and are ignored. */
export function scorePathLikeness(root: Root, path: string, namespaces: readonly string[] = []): number {
  const ourArea = areaOf(root.path)
  const theirArea = areaOf(path)
  if (ourArea && theirArea && ourArea !== theirArea) return LIKENESS.none
  const namespace = namespaces.find((one) => path.startsWith(`${one}/`)) ?? ''
  const ours = listDistinctiveWords(root.path)
  const theirs = listDistinctiveWords(path.slice(namespace.length))
  if (ours.join('') === theirs.join('')) return LIKENESS.same
  if (root.routes[0] === 'users.me') return NAMES_OF_ME.test(theirs.join(' ')) ? LIKENESS.close : LIKENESS.none
  const name = splitWireName(lastPart(root.path))
  if (!root.isList || theirs.slice(-name.length).join(' ') !== name.join(' ')) return LIKENESS.none
  const related = [...ours, ...ownersOf(root)]
  return theirs.every((word) => related.includes(word)) ? LIKENESS.close : LIKENESS.loose
}

export function listNamespaces(paths: readonly string[], roots: readonly Root[]): string[] {
  const names = new Set(roots.filter(({ isList }) => isList).map(({ path }) => plainPath(lastPart(path))))
  const parents = paths.filter((path) => names.has(plainPath(lastPart(path)))).map(parentOf)
  const shared = parents.filter((parent) => parents.filter((other) => other === parent).length >= 3)
  return [...new Set(shared)].sort((a, b) => b.length - a.length)
}

/** Lists the paths to try if the server names none: a few prefixes, each with a few variants of the name. */
export function guessPaths(root: Root, namespaces: readonly string[]): string[] {
  if (root.routes[0] === 'users.me')
    return ['/api/users/me', '/api/user/me', '/api/auth/me', '/api/v1/me', '/api/v2/me']
  const area = areaOf(root.path) ?? []
  const name = root.path.replace(/^\/api(\/(vapt|waf))?\//, '')
  const near = [root.path.slice(0, -name.length - 1), '/api']
  const far = ['/api/v1', '/api/v2', ...area.map((word) => `/api/${word}`), ...namespaces.slice(0, 3)]
  const plural = name.endsWith('s') ? name : `${name}s`
  const owners = root.isList && !/[/-]/.test(name) ? [...area.slice(0, 1), ...ownersOf(root).slice(0, 2), 'user'] : []
  const under = (prefixes: string[], names: string[]): string[] =>
    prefixes.flatMap((prefix) => names.flatMap((one) => [`${prefix}/${one}`, `${prefix}/${one.replaceAll('-', '_')}`]))
  const guesses = [
    ...under([...near, ...far], [name]),
    ...under(near, [plural, ...owners.map((owner) => `${owner}-${plural}`)]),
  ]
  return [...new Set(guesses)].filter((path) => scorePathLikeness(root, path, namespaces) >= LIKENESS.close)
}
