// Reads the status: everything that needs the user's attention, across the sites and projects of the account.
import type { Site } from '../../api/firewall/sites'
import type { Project } from '../../api/pentest/projects'
import { collect, createIncompleteListError, createListing, type Listing } from '../../api/listing'
import type { Severity } from '../../api/vocabulary'
import { mapInParallel } from '../../base/async'
import { hasCode, type AstraError } from '../../base/errors'
import type { OnProgress } from '../bulk'
import type { Context } from '../context'
import type { Verdict } from '../pentest/gate/judge'
import { severityRank } from '../pentest/issues'
import { readAccount, type AccountReading } from './account'
import { buildAttackItem, checkAttacks, type AttackCheck } from './attacks'
import { Collector, classifyHealth, isPartialFailure, worstFirst, type StatusItems } from './items'
import { checkLeftOutArea } from './left-out'
import { readProject, type ProjectStatus } from './projects'
import { createSiteReader, type SiteStatus } from './sites'

const NOTHING_READ: AccountReading = { items: [], diagnostics: [], assigned: new Map(), certificates: [] }

export interface StatusOptions {
  /**
   * Asks for a verdict, which an area that is left out can make inconclusive. Open issues become items from `high` upward.
   * A lower `failOn` lowers that limit, so the cause of a failure is listed.
   */
  failOn?: Severity | undefined
  /** Reads these sites in place of all sites. An empty array leaves the sites unread. */
  sites?: Site[] | undefined
  /** Reads these projects in place of all projects. Items that belong to no chosen project are then left out. */
  projects?: Project[] | undefined
  /** For a caller that runs `checkAttacks` itself, more often than the rest, and merges the result with `addAttacks`. */
  skipsAttacks?: true
  /** Reads a project with very many issues through the server's filters, and marks it as provisional. For screens only. */
  quick?: true
  /** `onSite` and `onProject` are called as soon as each site or project has been read. */
  onSite?: (site: SiteStatus) => void
  onProject?: (project: ProjectStatus) => void
  onProgress?: OnProgress
}

/** The top-level `items` and `diagnostics` include the items and diagnostics of every project and site. */
export interface AccountStatus extends StatusItems {
  projects: ProjectStatus[]
  sites: SiteStatus[]
  /** The lists that the account has no permission to read. */
  leftOut: ('sites' | 'projects')[]
  /** True if the account may have sites or projects that were not read. */
  isPartOfAccount: boolean
}

/** Throws only if the sign-in fails, or if neither the sites nor the projects can be listed. */
export async function readStatus(ctx: Context, options: StatusOptions = {}): Promise<AccountStatus> {
  const { failOn = 'high', quick, onSite, onProject, onProgress } = options
  const lowest = severityRank(failOn) > severityRank('high') ? failOn : 'high'
  const found = new Collector()
  if (options.projects?.length !== 0) ctx.api.users.prefetchMe()
  const [siteList, projectList] = await Promise.all([
    listArea(options.sites ? createListing(options.sites) : ctx.api.sites.list(), 'sites', found),
    listArea(options.projects ? createListing(options.projects) : ctx.api.projects.list(), 'projects', found),
  ])
  if (siteList.failure && projectList.failure) throw siteList.isLeftOut ? projectList.failure : siteList.failure

  let done = 0
  const announce = <T>(status: T, listener: ((status: T) => void) | undefined): T => {
    listener?.(status)
    onProgress?.(++done, siteList.rows.length + projectList.rows.length)
    return status
  }
  const readSite = createSiteReader(ctx, siteList.rows)
  const reading =
    options.projects?.length === 0
      ? Promise.resolve(NOTHING_READ)
      : readAccount(ctx, projectList.isLeftOut ? undefined : projectList.rows)
  const [attacks, account, projects, sites] = await Promise.all([
    checkAttacks(ctx, options.skipsAttacks ? [] : siteList.rows),
    reading,
    mapInParallel(projectList.rows, async (project) =>
      announce(await readProject(ctx, project, reading, { lowest, quick }), onProject),
    ),
    mapInParallel(siteList.rows, async (site) => announce(await readSite(site), onSite)),
  ])
  const leftOut = [siteList, projectList].filter(({ isLeftOut }) => isLeftOut).map(({ noun }) => noun)
  if (options.failOn) await Promise.all(leftOut.map((area) => checkLeftOutArea(ctx, area, found)))
  const listed = new Set(projects.map(({ id }) => id))
  const accountItems = options.projects
    ? []
    : account.items.filter(({ project }) => !project || !listed.has(project.id))
  const status: AccountStatus = {
    items: [...accountItems, ...[...projects, ...sites].flatMap(({ items }) => items)].sort(worstFirst),
    diagnostics: [...new Set([found, account, ...projects, ...sites].flatMap(({ diagnostics }) => diagnostics))],
    projects,
    sites,
    leftOut,
    isPartOfAccount: options.sites !== undefined || options.projects !== undefined || found.diagnostics.length > 0,
  }
  return addAttacks(status, attacks)
}

/** Merges the result of `checkAttacks` into a status and its sites. If the check was inconclusive, no site is OK. */
export function addAttacks(status: AccountStatus, { attacks, diagnostics }: AttackCheck): AccountStatus {
  if (attacks.length + diagnostics.length === 0) return status
  const levels = new Map(status.sites.map(({ id, protection }) => [id, protection]))
  const items = new Map(
    attacks.map(({ site, summary }) => [site.id, buildAttackItem(site, summary, levels.get(site.id))]),
  )
  const sites = status.sites.map((site) => {
    const item = items.get(site.id)
    const merged = {
      items: item ? [item, ...site.items].sort(worstFirst) : site.items,
      diagnostics: [...site.diagnostics, ...diagnostics],
    }
    return { ...site, ...merged, health: classifyHealth(merged) }
  })
  return {
    ...status,
    sites,
    items: [...items.values(), ...status.items].sort(worstFirst),
    diagnostics: [...status.diagnostics, ...diagnostics],
  }
}

interface AreaList<T> {
  noun: 'sites' | 'projects'
  rows: T[]
  failure?: AstraError
  isLeftOut?: boolean
}

/** Only a 403 leaves an area out. A 404 may mean that astra has the wrong path. */
async function listArea<T>(listing: Listing<T>, noun: AreaList<T>['noun'], found: Collector): Promise<AreaList<T>> {
  try {
    const { rows, problem } = await collect(listing)
    if (problem) found.addInconclusive(createIncompleteListError(noun, problem).message)
    return { noun, rows }
  } catch (error) {
    if (!isPartialFailure(error)) throw error
    const isLeftOut: boolean = hasCode(error, 'forbidden')
    if (!isLeftOut) found.addFailure(`The ${noun}`, error)
    return { noun, rows: [], failure: error, isLeftOut }
  }
}

/** An item at `failOn` or above fails the status, even when another part could not be read. */
export function judgeStatus({ items, diagnostics }: StatusItems, failOn: Severity | undefined): Verdict {
  if (failOn && items.some(({ severity }) => severityRank(severity) <= severityRank(failOn))) return 'fail'
  return diagnostics.length > 0 ? 'inconclusive' : 'pass'
}
