// Reads the figures of a report: what happened to the chosen sites and projects in a period, and their state now.
import type { Site } from '../../api/firewall/sites'
import { collectAll, distinct } from '../../api/listing'
import type { Project } from '../../api/pentest/projects'
import type { Severity } from '../../api/vocabulary'
import { mapInParallel, once } from '../../base/async'
import { AstraError, unlessCode } from '../../base/errors'
import { isoSeconds } from '../../base/time'
import type { OnProgress } from '../bulk'
import type { Context } from '../context'
import { findProject, findSites } from '../lookup'
import { projectName, siteName } from '../names'
import type { Grace } from '../pentest/gate/options'
import { formatTypedDuration } from '../pentest/gate/wording'
import { readStateChanges } from './fixes'
import { UNREAD_TEXTS } from './parts'
import type { ReportPeriod } from './period'
import { readProjectFigures, type ProjectFigures } from './projects'
import { createMalwareSource } from '../firewall/malware'
import { readSiteFigures, type SiteFigures } from './sites'

export interface ReportFigures {
  /** The start of the period, which is included. */
  from: string
  /** The end of the period, which is not included. */
  to: string
  generatedAt: string
  /** The time allowed to fix an issue of each severity, such as `7d`. */
  sla: Partial<Record<Severity, string>>
  /** A sentence for each part that could not be read. */
  doubts: string[]
  sites: SiteFigures[]
  projects: ProjectFigures[]
}

export interface ReportScope {
  sites: Site[]
  projects: Project[]
}

/** Finds the named sites and projects. If neither is named, finds everything that the account may read. */
export async function findReportScope(
  ctx: Context,
  sites: readonly string[] | 'all',
  projects: readonly string[] | 'all',
): Promise<ReportScope> {
  const listProjects = (): Promise<Project[]> => collectAll(ctx.api.projects.list(), 'projects')
  if (sites.length > 0 || projects.length > 0) {
    const [foundSites, foundProjects] = await Promise.all([
      sites.length > 0 ? findSites(ctx, sites) : [],
      projects === 'all' ? listProjects() : mapInParallel(projects, (name) => findProject(ctx, name)),
    ])
    return requireSome({ sites: distinct(foundSites), projects: distinct(foundProjects) })
  }
  const siteList = findSites(ctx, 'all')
  const [allSites, allProjects] = await Promise.all([
    unlessCode(siteList, 'forbidden'),
    unlessCode(listProjects(), 'forbidden'),
  ])
  // An account may have only one of the two products. If both lists are refused, awaiting one again throws its error.
  return requireSome({ sites: allSites ?? (allProjects ? [] : await siteList), projects: allProjects ?? [] })
}

function requireSome(scope: ReportScope): ReportScope {
  if (scope.sites.length + scope.projects.length > 0) return scope
  throw new AstraError('not_found', 'There is no site or project to report on.', {
    hint: 'Check that you are signed in to the right account, and that it may read them.',
  })
}

/** Without `sla`, the deadlines are the gate's grace periods in `.astra.yml`. */
export async function readReport(
  ctx: Context,
  scope: ReportScope,
  { period, sla: given, onProgress }: { period: ReportPeriod; sla?: Grace | undefined; onProgress?: OnProgress },
): Promise<ReportFigures> {
  const now = ctx.now()
  const sla = given ?? (await ctx.projectFile()).gate?.grace ?? {}
  const options = { period, sla, now, readChanges: once(() => readStateChanges(ctx)) }
  const malware = createMalwareSource(ctx, scope.sites)
  let done = 0
  const countDone = (): void => onProgress?.(++done, scope.sites.length + scope.projects.length)
  const [sites, projects] = await Promise.all([
    mapInParallel(scope.sites, (site) => readSiteFigures(ctx, site, period, malware).finally(countDone)),
    mapInParallel(scope.projects, (one) => readProjectFigures(ctx, one, options).finally(countDone)),
  ])
  return {
    from: isoSeconds(period.from),
    to: isoSeconds(period.to),
    generatedAt: isoSeconds(now),
    sla: Object.fromEntries(Object.entries(sla).map(([severity, ms]) => [severity, formatTypedDuration(ms)])),
    doubts: [
      ...projects.flatMap((one) => one.unread.map((part) => `${projectName(one)}: ${UNREAD_TEXTS[part]}`)),
      ...sites.flatMap((one) => one.unread.map((part) => `${siteName(one)}: ${UNREAD_TEXTS[part]}`)),
    ],
    sites,
    projects,
  }
}
