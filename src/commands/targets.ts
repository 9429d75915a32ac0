// The flags that say which site, project or audit a command is about, and the lookups that go with them.
import type { Site } from '../api/firewall/sites'
import type { Listing } from '../api/listing'
import type { Audit } from '../api/pentest/audits'
import type { Project } from '../api/pentest/projects'
import { invalid } from '../base/errors'
import { refuseTogether } from '../base/validate'
import { actionCommand, type Command } from '../cli/command'
import type { CliContext } from '../cli/host'
import { required, text, texts, toggle, type Values } from '../cli/input'
import { projectPath } from '../core/dashboard'
import type { Fleet } from '../core/firewall/fleet'
import { isExclusion, isSitePattern } from '../core/firewall/site-patterns'
import { findAudit, findProject, findSite, findSites, predictId, type ProjectAndAudit } from '../core/lookup'

export const site = text('-s, --site <site>', 'Id, domain, name or dashboard URL of the site')
export const project = text('-p, --project <project>', 'Id, name or dashboard URL of the project')
export const audit = text(
  '-a, --audit <audit>',
  "Id, name or dashboard URL of the audit (default: the project's current one)",
)

/** The flags of a command that can work on several sites at once. */
export const severalSites = {
  site: texts(
    '-s, --site <site>',
    "Id, domain, name or dashboard URL of a site, a glob such as '*.example.com', a @group, or '!' and any of these to exclude it; may be repeated",
  ),
  allSites: toggle('--all-sites', 'Every site of the account'),
}

export async function resolveSiteInput(ctx: CliContext, typed: string | undefined): Promise<Site> {
  return findSite(ctx, await ctx.io.readId(typed))
}

/** Returns what was given as `--site`. With `--all-sites`, only exclusions are allowed. */
export async function readSiteInputs(
  ctx: CliContext,
  { site, allSites }: Values<typeof severalSites>,
): Promise<string[]> {
  refuseTogether({ '--site': site.filter((term) => !isExclusion(term)), '--all-sites': allSites })
  return [...new Set(await ctx.io.readIds(site))]
}

export async function resolveFleetInput(ctx: CliContext, input: Values<typeof severalSites>): Promise<Fleet> {
  const { allSites } = input
  const typed = await readSiteInputs(ctx, input)
  const sites = await findSites(ctx, typed.length > 0 ? typed : allSites ? 'all' : undefined)
  const byPattern = allSites || typed.some(isSitePattern)
  // The output's shape depends on what was typed and not on how many sites matched, so that a script always gets the
  // same shape.
  return { sites, byPattern, only: byPattern || typed.length > 1 ? undefined : sites[0] }
}

/** Prefetches a read about the command's site, if there is only one site and its id is known. */
export async function prefetchForSite(
  ctx: CliContext,
  { site: [typed, other], allSites }: Values<typeof severalSites>,
  read: (siteId: string) => Promise<unknown> | Listing<unknown>,
): Promise<void> {
  const id = allSites || other !== undefined ? undefined : await predictId(ctx, 'site', typed)
  if (id) ctx.api.prefetch(() => read(id))
}

export async function resolveSitesInput(ctx: CliContext, input: Values<typeof severalSites>): Promise<Site[]> {
  return (await resolveFleetInput(ctx, input)).sites
}

export async function resolveProjectInput(ctx: CliContext, typed: string | undefined): Promise<Project> {
  return findProject(ctx, await ctx.io.readId(typed))
}

export async function resolveScopeInput(ctx: CliContext, typed: ProjectAndAudit): Promise<ProjectAndAudit> {
  return { project: await ctx.io.readId(typed.project), audit: await ctx.io.readId(typed.audit) }
}

export async function resolveAuditInput(ctx: CliContext, typed: ProjectAndAudit): Promise<Audit> {
  return findAudit(ctx, await resolveScopeInput(ctx, typed))
}

/** Defines `sites use` and `projects use`. */
export function useCommand<T extends { id: string }>(spec: {
  key: 'site' | 'project'
  variable: string
  example: string
  find: (ctx: CliContext, typed: string) => Promise<T>
  name: (record: T) => string
}): Command {
  const { key } = spec
  return actionCommand({
    name: 'use',
    summary: `Choose the default ${key}`,
    examples: [`astra ${key}s use ${spec.example}`],
    inputs: { target: required(text(`<${key}>`, 'Id, name or dashboard URL')) },
    async run(ctx, { target }, perform) {
      const [record, { chooseDefault }] = await Promise.all([
        spec.find(ctx, target),
        import('../actions/config/settings'),
      ])
      return perform(chooseDefault(key, spec.variable), { record, name: spec.name(record) })
    },
  })
}

/** Returns the target of a command that takes it either as an argument or as a flag. */
export function takeArgumentOrFlag(argument: string | undefined, flag: string | undefined): string | undefined {
  if (argument === undefined || flag === undefined || argument === flag) return argument ?? flag
  throw invalid(`Both "${argument}" and "${flag}" were named.`, 'Give the argument or the flag, not both.')
}

/** Returns the dashboard path of one of an audit's pages. */
export async function resolveAuditPage(ctx: CliContext, typed: ProjectAndAudit, page: string): Promise<string> {
  const found = await resolveAuditInput(ctx, typed)
  return projectPath(found.project?.id ?? (await resolveProjectInput(ctx, typed.project)).id, page, found.id)
}

/** Returns the `--web` handler for one of a project's pages. */
export function projectPage(page?: string): (ctx: CliContext, input: ProjectAndAudit) => Promise<string> {
  return async (ctx, input) => projectPath((await resolveProjectInput(ctx, input.project)).id, page)
}
