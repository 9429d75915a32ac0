// Resolves the site, project, audit or issue that the user named, or else the default.
import type { Site } from '../api/firewall/sites'
import { collectAll, distinct, createListing, type Listing } from '../api/listing'
import type { Audit } from '../api/pentest/audits'
import type { Issue } from '../api/pentest/issues'
import type { Project } from '../api/pentest/projects'
import { advice, astra, option } from '../base/advice'
import { mapInParallel } from '../base/async'
import { AstraError, hasCode, invalid, orMissing } from '../base/errors'
import { entryOf } from '../base/json'
import { newestFirst } from '../base/time'
import type { Context } from './context'
import { parseDashboardIds, parseAddress } from './dashboard'
import {
  listCandidateLines,
  find,
  findAmong,
  findById,
  findEach,
  findOnly,
  fold,
  looksLikeId,
  type RecordKind,
} from './find'
import {
  isGlob,
  isSitePattern,
  listDomainForms,
  matchesSite,
  selectSites,
  type GroupSource,
} from './firewall/site-patterns'
import { auditName, issueName, projectName, siteName } from './names'

const DEFAULTS = { site: 'ASTRA_SITE', project: 'ASTRA_PROJECT_ID' } as const

/**
 * Finds the default record. It tries the environment, `.astra.yml`, the `use` command, and then the account's only
 * record.
 */
async function findDefault<T extends { id: string }>(
  ctx: Context,
  kind: RecordKind<T>,
  key: 'site' | 'project',
): Promise<T> {
  const named = ctx.env[DEFAULTS[key]] || (await ctx.projectFile())[key]
  if (named) return find(kind, named)
  const use = astra(`${key}s use`, 'NAME')
  const chosen = ctx.profile.here[key]
  if (chosen) return findById(kind, chosen.id, advice`It was the default ${key}. Choose another with: ${use}`)
  const sample = ctx.demo && (await orMissing(find(kind, ctx.demo.defaults[key])).catch(() => undefined))
  return sample ?? findOnly(kind, 'has', advice`Pass ${option(key)}, or set a default with: ${use}`)
}

/**
 * Returns the id of the site or project that a lookup will try first, if that is known without a request. Use it only to
 * prefetch, because the lookup may still find another record or fail.
 */
export async function predictId(ctx: Context, key: 'site' | 'project', typed?: string): Promise<string | undefined> {
  const named = typed ?? (ctx.env[DEFAULTS[key]] || (await ctx.projectFile().catch(() => undefined))?.[key])
  if (typed === undefined && !named) return ctx.profile.here[key]?.id ?? ctx.demo?.defaults[key]
  return named && looksLikeId(named) ? named : undefined
}

/** Prefetches the project's list of audits, so that it is read together with the project and not after it. */
export async function prefetchAudits(ctx: Context, typed: string | undefined): Promise<void> {
  const project = await predictId(ctx, 'project', typed)
  if (project) ctx.api.prefetch(() => ctx.api.audits.list({ project }))
}

function siteKind({ api }: Context): RecordKind<Site> {
  return {
    noun: 'site',
    inUrl: 'site',
    view: api.sites.view,
    list: () => api.sites.list(),
    search: (name) => api.sites.search(name),
    names: (site) => [...(site.domain ? listDomainForms(site.domain) : []), site.name],
    label: siteName,
  }
}

export async function findSite(ctx: Context, typed?: string): Promise<Site> {
  if (typed === undefined) return findDefault(ctx, siteKind(ctx), 'site')
  try {
    return await find(siteKind(ctx), typed)
  } catch (error) {
    if (!hasCode(error, 'not_found') || !isSitePattern(typed)) throw error
    throw new AstraError('not_found', `"${typed.trim()}" can match several sites, and this takes only one.`, {
      hint: error.hint,
    })
  }
}

/** Returns the groups of the profile and of `.astra.yml`. */
export async function loadSiteGroups(ctx: Context): Promise<GroupSource[]> {
  const file = await ctx.projectFile()
  return [
    { name: ctx.config.path, groups: entryOf(ctx.config.current.profiles, ctx.settings.profile)?.groups },
    { name: file.name ?? '.astra.yml', groups: file.groups },
  ]
}

/**
 * Finds the named sites, all sites, or the default site. Every name and glob must match a site, in an exclusion too,
 * because a misspelt exclusion would change the very site that it was meant to spare.
 */
export async function findSites(
  ctx: Context,
  typed: readonly string[] | 'all' | undefined,
  moreGroups: readonly GroupSource[] = [],
): Promise<Site[]> {
  if (typed === 'all') return collectAll(ctx.api.sites.list(), 'sites')
  if (typed === undefined) return [await findSite(ctx)]
  const kind = siteKind(ctx)
  if (!typed.some(isSitePattern)) return findEach(kind, typed)

  const sources = typed.some((term) => term.includes('@')) ? [...(await loadSiteGroups(ctx)), ...moreGroups] : []
  const all = await findSites(ctx, 'all')
  const sites = selectSites(typed, all, sources, (term, group) => {
    try {
      return isGlob(term) ? matchGlob(kind, term, all) : [findAmong(kind, term, all)]
    } catch (error) {
      if (group === undefined || !(error instanceof AstraError)) throw error
      throw new AstraError(error.code, `In the group @${group}: ${error.message}`, { hint: error.hint })
    }
  })
  if (sites.length > 0) return sites
  throw new AstraError('not_found', 'The exclusions leave no site.', { hint: `Check: ${typed.join(' ')}` })
}

function matchGlob(kind: RecordKind<Site>, glob: string, all: Site[]): Site[] {
  const matching = all.filter((site) => matchesSite(glob, site) || fold(site.name ?? '') === fold(glob))
  if (matching.length > 0) return matching
  throw new AstraError('not_found', `No site's domain matches "${glob}".`, {
    hint: all.length > 0 ? ['Choose from:', ...listCandidateLines(kind, all)] : 'This account has no sites.',
  })
}

export async function findProject(ctx: Context, typed?: string): Promise<Project> {
  const { projects } = ctx.api
  const kind: RecordKind<Project> = {
    noun: 'project',
    inUrl: 'project',
    view: projects.view,
    list: () => projects.list(),
    search: (name) => projects.list({ name }),
    names: (project) => [project.name],
    label: projectName,
  }
  if (typed === undefined) return findDefault(ctx, kind, 'project')
  // A link to a scan names only an audit, so the project is found through that audit.
  const url = parseAddress(typed.trim())
  const inUrl = url ? parseDashboardIds(url) : {}
  const audit = inUrl.audit && !inUrl.project && (await findById(auditKind(ctx, undefined), inUrl.audit))
  return audit && audit.project ? findById(kind, audit.project.id) : find(kind, typed)
}

/** Where to look for an audit or an issue that is named by something other than its id. */
export interface ProjectAndAudit {
  project?: string | undefined
  audit?: string | undefined
}

/**
 * Finds the named audit, or else the project's current audit. A project URL without an audit means the current audit.
 */
export async function findAudit(ctx: Context, scope: ProjectAndAudit): Promise<Audit> {
  const url = parseAddress(scope.audit ?? scope.project ?? '')
  const inUrl = url ? parseDashboardIds(url) : {}
  const kind = auditKind(ctx, scope.project)
  if (scope.audit === undefined && !inUrl.audit) return findCurrentAudit(ctx, await findProject(ctx, scope.project))

  const named = async (typed: string): Promise<Audit> => {
    if (inUrl.audit) return findById(kind, inUrl.audit)
    return url ? findCurrentAudit(ctx, await findProject(ctx, typed)) : find(kind, typed)
  }
  const [audit, project] = await Promise.all([
    named(scope.audit ?? ''),
    scope.project === undefined ? undefined : findProject(ctx, scope.project),
  ])
  if (project && audit.project && audit.project.id !== project.id) {
    throw invalid(
      `Audit ${audit.id} belongs to ${projectName(audit.project)}, not to ${projectName(project)}.`,
      advice`Leave out ${option('project')}, or name one of its audits.`,
    )
  }
  return audit
}

export function auditKind(ctx: Context, project: string | undefined): RecordKind<Audit> {
  const { audits } = ctx.api
  return {
    noun: 'audit',
    inUrl: 'audit',
    view: audits.view,
    list: async () => audits.list({ project: (await findProjectInScope(ctx, project))?.id }),
    search: async (name) => audits.list({ project: (await findProjectInScope(ctx, project))?.id, name }),
    names: (audit) => [audit.name],
    label: (audit) => (audit.project ? `${auditName(audit)} (${projectName(audit.project)})` : auditName(audit)),
  }
}

/** Returns the project to search in. Undefined means all projects, when none is named and there is no default. */
async function findProjectInScope(ctx: Context, typed: string | undefined): Promise<Project | undefined> {
  const hasDefault = ctx.env.ASTRA_PROJECT_ID || (await ctx.projectFile()).project || ctx.profile.here.project
  return typed !== undefined || hasDefault ? findProject(ctx, typed) : undefined
}

export async function findCurrentAudit(ctx: Context, project: Project): Promise<Audit> {
  if (project.currentAudit) return ctx.api.audits.view(project.currentAudit.id)
  await ctx.api.notifyOfBlankFields([project], 'currentAudit')
  const [newest] = (await collectAll(ctx.api.audits.list({ project: project.id }), 'audits')).sort(newestFirst)
  if (newest) return newest
  throw createNoAuditError(project)
}

export function createNoAuditError(project: Project): AstraError {
  return new AstraError('not_found', `${projectName(project)} has no audit yet.`, {
    hint: advice`Start a scan, or choose another project with ${option('project')}.`,
  })
}

/** Lists the issues to search for a title. A match in the current audit takes priority over other standing audits. */
async function listIssuesToSearch(ctx: Context, scope: ProjectAndAudit, typed: string): Promise<Listing<Issue>> {
  const audit = await findAudit(ctx, scope)
  const own = await collectAll(ctx.api.issues.list({ audit: audit.id }), 'issues')
  const isNamed = ({ title, slug }: Issue): boolean => [title, slug].some((name) => name && fold(name) === fold(typed))
  if (scope.audit !== undefined || !audit.project || own.some(isNamed)) return createListing(own)
  const { readStanding } = await import('./pentest/standing')
  return createListing([...own, ...(await readStanding(ctx, audit.project, { unread: audit })).issues])
}

function issueKind(ctx: Context, scope: ProjectAndAudit, typed: string): RecordKind<Issue> {
  const { issues } = ctx.api
  return {
    noun: 'issue',
    inUrl: 'issue',
    view: issues.view,
    list: () => listIssuesToSearch(ctx, scope, typed),
    names: (issue) => [issue.title, issue.slug],
    label: issueName,
  }
}

export async function findIssue(ctx: Context, typed: string, scope: ProjectAndAudit = {}): Promise<Issue> {
  const issue = await lookUpIssue(ctx, typed, scope)
  await checkInScope(ctx, [issue], scope)
  return issue
}

export async function findIssues(
  ctx: Context,
  typed: readonly string[],
  scope: ProjectAndAudit = {},
): Promise<Issue[]> {
  const issues = distinct(await mapInParallel(new Set(typed), (name) => lookUpIssue(ctx, name, scope)))
  await checkInScope(ctx, issues, scope)
  return issues
}

async function lookUpIssue(ctx: Context, typed: string, scope: ProjectAndAudit): Promise<Issue> {
  const word = typed.trim()
  const kind = issueKind(ctx, scope, word)
  // An id is never a title, and a title search would require a project that the user should not need to give.
  if (looksLikeId(word)) return findById(kind, word)
  // Ids are opaque, so a word that matches no name in the scope may still be an id from outside it.
  return (/^[\w-]+$/.test(word) && (await orMissing(ctx.api.issues.view(word)))) || find(kind, typed)
}

/** Throws if the user named a project or an audit and an issue is outside it. An id alone finds an issue anywhere. */
async function checkInScope(ctx: Context, issues: readonly Issue[], scope: ProjectAndAudit): Promise<void> {
  if (scope.audit === undefined && scope.project === undefined) return
  const audit = scope.audit === undefined ? undefined : await findAudit(ctx, scope)
  const project = audit ? undefined : await findProject(ctx, scope.project)
  const audits = audit ? [audit] : await collectAll(ctx.api.audits.list({ project: project?.id }), 'audits')
  const stray = issues.find((issue) => issue.audit && !audits.some(({ id }) => id === issue.audit?.id))
  if (!stray) return
  const [flag, name] = audit
    ? [option('audit'), auditName(audit)]
    : [option('project'), project && projectName(project)]
  throw invalid(`Issue ${stray.id} does not belong to ${name}.`, advice`Check the id, or leave out ${flag}.`)
}
