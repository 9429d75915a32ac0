// Finds the path of each collection on the server. Working paths are unchanged, and uncertain matches become questions.
import { contextOf, readCollection } from '../../api/http/hydra'
import { resolveRouteMethod, resolveRoutePath } from '../../api/http/paths'
import { extractIdFromIri } from '../../api/records/source'
import { resources, routes } from '../../api/wire'
import { findSimilarNames } from '../../api/wire/similar-names'
import { mapInParallel } from '../../base/async'
import { isRecord, valueAt } from '../../base/json'
import { foldName } from '../../base/text'
import { succeeded } from './recording'
import { buildRouteCorrections, placeRoutes } from './learn-routes'
import type { Lessons } from './lessons'
import { isPlainPath, extractLinks, parentOf } from './links'
import { tryReadMembers } from './probe'
import {
  guessPaths,
  scorePathLikeness,
  LIKENESS,
  listNamespaces,
  listRouteRoots,
  placeOf,
  rootOf,
  listPathStyles,
  tailOf,
  type Root,
} from './roots'
import type { ProbeAnswer, Reply, Server } from './server'

const ROWS = 10

/** How well a collection's fields match the fields that every record of the resource should have. */
type Shape = 'fits' | 'doubtful' | 'foreign' | 'unknown'

class Finder {
  private readonly roots = listRouteRoots()
  /** Paths that are known to be collections, and so safe to read. */
  private readonly collections = new Set<string>()
  private readonly others = new Set<string>()
  /** The entry point's name for each collection path. The name may match a resource even when the path does not. */
  private readonly titles = new Map<string, string>()
  private readonly ids = new Map<string, string>()
  private readonly places = new Map<Root, string>()
  private readonly uncertainPaths = new Map<Root, string[]>()

  constructor(
    private readonly server: Server,
    private readonly lessons: Lessons,
  ) {}

  async run(): Promise<void> {
    await this.gatherPaths()
    const { corrections } = this.lessons
    const lost: Root[] = []
    await this.forEachRoot(this.roots, async (root) => {
      const place = placeOf(root, corrections)
      const answer = await this.isAt(root, place)
      if (answer === 'yes' || (answer === 'unknown' && root.isList)) this.places.set(root, place)
      else if (place !== root.path && (await this.isAt(root, root.path)) === 'yes') this.places.set(root, root.path)
      else lost.push(root)
    })
    await this.followLeads(lost)
    // If the server has docs, they list every path and no guessing is needed.
    if (this.server.docs.length === 0) {
      const unheardOf = lost.filter((root) => !this.places.has(root) && !this.uncertainPaths.has(root))
      const namespaces = this.namespaces()
      await this.forEachRoot(unheardOf, (root) => this.search(root, guessPaths(root, namespaces)))
      await this.followLeads(lost)
    }
    for (const root of this.roots) {
      const place = this.places.get(root)
      if (place !== undefined) await placeRoutes(this.server, this.lessons, root, place, this.ids.get(place))
      else
        this.lessons.ask(
          `Where is ${placeOf(root, corrections)}?`,
          (this.uncertainPaths.get(root) ?? []).map((path) => buildRouteCorrections(root, path)),
        )
    }
  }

  private async forEachRoot(roots: Root[], work: (root: Root) => Promise<void>): Promise<void> {
    await mapInParallel(roots, work)
  }

  private async gatherPaths(): Promise<void> {
    const { docs, recording, api } = this.server
    const { body } = await this.server.read(resolveRoutePath('api.entry-point', this.lessons.corrections))
    for (const [title, link] of Object.entries(isRecord(body) ? body : {})) {
      const path = typeof link === 'string' ? link.replace(api.client.options.origin, '') : undefined
      if (title.startsWith('@') || !isPlainPath(path)) continue
      this.collections.add(path)
      this.titles.set(path, title)
    }
    for (const { path, isList } of docs)
      (isList && rootOf(path) === path ? this.collections : this.others).add(rootOf(path))
    for (const { path, reply, method } of recording?.exchanges.filter(succeeded) ?? []) {
      const isList = method === 'GET' && tryReadMembers(reply) !== undefined
      if (isPlainPath(path)) (isList || rootOf(path) !== path ? this.collections : this.others).add(rootOf(path))
    }
  }

  /** Searches the known paths repeatedly, because each collection that is found may link to more collections. */
  private async followLeads(lost: Root[]): Promise<void> {
    for (let tried = -1; tried < this.collections.size;) {
      tried = this.collections.size
      const collections = [...this.collections]
      const all = [...new Set([...this.collections, ...this.others])]
      const left = lost.filter((root) => !this.places.has(root))
      await this.forEachRoot(left, (root) =>
        this.search(root, [...(root.isList ? collections : all), ...(this.uncertainPaths.get(root) ?? [])]),
      )
    }
  }

  private namespaces(): string[] {
    return listNamespaces([...this.collections], this.roots)
  }

  private async search(root: Root, paths: string[]): Promise<void> {
    const namespaces = this.namespaces()
    const likenessOf = (one: Root, path: string): number => {
      const title = this.titles.get(path)
      const byTitle =
        title && one.isList ? scorePathLikeness(one, `${parentOf(path)}/${title}`, namespaces) : LIKENESS.none
      return Math.max(
        scorePathLikeness(one, path, namespaces),
        byTitle === LIKENESS.same ? LIKENESS.close : LIKENESS.none,
      )
    }
    const rivals = root.isList ? this.roots.filter((other) => other.isList && other !== root) : []
    const found: { path: string; isAlike: boolean; isSure: boolean }[] = []
    for (const path of new Set(paths)) {
      const ours = likenessOf(root, path)
      if (ours === LIKENESS.none) continue
      const theirs = Math.max(0, ...rivals.map((other) => likenessOf(other, path)))
      if (theirs > ours || rivals.some((other) => this.places.get(other) === path)) continue
      if (!root.isList && this.roots.some((other) => other.path === path && this.places.get(other) === path)) continue
      // OPTIONS rules out most guesses, so that few are read.
      const isKnown = this.collections.has(path) || this.others.has(path)
      if (!isKnown && root.isList && (await this.server.has('GET', path)) === 'no') continue
      if ((await this.isAt(root, path)) !== 'yes') continue
      const shape = root.isList ? await this.probeShape(root, path) : 'fits'
      if (shape === 'foreign') continue
      // A wrong match would make astra read from, and delete from, a different collection.
      const isShown = shape === 'fits' || (shape === 'unknown' && ours === LIKENESS.same)
      found.push({ path, isAlike: ours >= LIKENESS.close, isSure: ours >= LIKENESS.close && ours > theirs && isShown })
    }
    const alike = found.filter(({ isAlike }) => isAlike)
    const [first, second] = alike
    if (first?.isSure && !second) this.places.set(root, first.path)
    else if (found.length > 0) this.uncertainPaths.set(root, (first ? alike : found).map(({ path }) => path).sort())
  }

  private async isAt(root: Root, path: string): Promise<ProbeAnswer> {
    if (root.isList || root.routes[0] === 'users.me') {
      const { status, body } = await (root.isList ? this.list(path) : this.server.read(path))
      const isRight = root.isList
        ? tryReadMembers(body) !== undefined
        : valueAt(body, ['id']) !== undefined || valueAt(body, ['email']) !== undefined
      if (isRight && root.isList) this.collections.add(path)
      if (isRight) this.noteLinks(root.isList ? tryReadMembers(body) : body)
      // A refusal proves that the route exists, although this account may not list it or a filter may be required.
      if (isRight || (root.isList && [400, 403, 422].includes(status ?? 0))) return 'yes'
      return status === 404 || status === 405 ? 'no' : 'unknown'
    }
    let answer: ProbeAnswer = 'no'
    for (const name of root.routes)
      for (const tail of listPathStyles(tailOf(root, name))) {
        const method = routes[name].writes ? resolveRouteMethod(name, this.lessons.corrections) : routes[name].method
        const here = await this.server.has(method, path + tail, this.ids.get(path))
        if (here === 'yes') return here
        if (here === 'unknown') answer = here
      }
    return answer
  }

  private list(path: string): Promise<Reply> {
    return this.server.read(`${path}?itemsPerPage=${ROWS}`)
  }

  private noteLinks(records: unknown): void {
    // Only links under the API root count, because a finding's text may contain any path on the customer's site.
    const root = resolveRoutePath('api.entry-point', this.lessons.corrections)
    for (const link of extractLinks(records).filter((one) => one.startsWith(`${root}/`) && !one.endsWith('/me'))) {
      if (/\/\d|\d{2}/.test(parentOf(link))) continue
      this.collections.add(parentOf(link))
      if (!this.ids.has(parentOf(link))) this.ids.set(parentOf(link), extractIdFromIri(link))
    }
  }

  private async probeShape({ resource, routes: [list] }: Root, path: string): Promise<Shape> {
    const { body } = await this.list(path)
    const context = contextOf(body)
    const names = [
      ...((context && (await this.server.readContextFields(context))) || []),
      ...(tryReadMembers(body) ?? []).flatMap((row) => (isRecord(row) ? Object.keys(row) : [])),
      ...(this.server.docs.find((one) => one.isList && one.path === path)?.gives.map(({ name }) => name) ?? []),
    ].filter((name) => !/^(id$|@)/.test(name))
    if (!resource || names.length === 0) {
      // Even on a server with no docs, an empty list still names its filters.
      const offered = tryReadMembers(body) ? readCollection(body).filters : []
      const shared = Object.keys(routes[list].filters ?? {}).filter((filter) => offered.includes(filter))
      return shared.length > 1 ? 'fits' : 'unknown'
    }
    const vital = Object.entries(resources[resource].fields).filter(([, { always }]) => always)
    const absent = vital.filter(([name]) => {
      const corrected = this.lessons.corrections[`fields.${resource}.${name}`] ?? name
      return !names.map(foldName).includes(foldName(corrected)) && findSimilarNames(name, names).length === 0
    })
    if (absent.length > vital.length / 2) return vital.length > 1 ? 'foreign' : 'doubtful'
    return (absent.length >= vital.length / 2 && absent.length > 0) || absent.some(([, { kind }]) => kind === 'link')
      ? 'doubtful'
      : 'fits'
  }
}

export function learnPaths(server: Server, lessons: Lessons): Promise<void> {
  return new Finder(server, lessons).run()
}
