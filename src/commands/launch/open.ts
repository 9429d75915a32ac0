import { invalid } from '../../base/errors'
import { entryOf } from '../../base/json'
import { standaloneCommand } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { text, type Values } from '../../cli/input'
import { parseAddress, projectPath, PROJECTS_PATH, sitePath, SITES_PATH } from '../../core/dashboard'
import { audit, resolveAuditPage, project, resolveProjectInput, site, resolveSiteInput } from '../targets'

const PLAIN_PAGES = {
  sites: SITES_PATH,
  projects: PROJECTS_PATH,
  gc: '/gc',
  account: '/my-account/information',
  security: '/my-account/security',
  subscriptions: '/my-account/subscriptions',
  alerts: '/my-account/communication',
  teams: '/my-account/teams',
  checkout: '/checkout',
  'getting-started': '/getting-started',
  signup: '/signup',
}
const SITE_PAGES = {
  site: 'dashboard',
  threats: 'threats',
  malware: 'malware-scan',
  boosters: 'boosters',
  logins: 'login-protection',
  'site-settings': 'settings',
  'site-setup': 'getting-started',
}
const PROJECT_PAGES = {
  project: 'web-scan',
  audits: 'scans',
  issues: 'vulnerabilities',
  compliance: 'compliances',
  'test-cases': 'test-cases',
  integrations: 'integrations',
  'project-settings': 'settings',
  'project-setup': 'scanner-setup',
}
const PAGE_NAMES = Object.keys({ ...PLAIN_PAGES, ...SITE_PAGES, ...PROJECT_PAGES })

const inputs = { page: { ...text('[page]', 'A dashboard path, or a page'), choices: PAGE_NAMES }, site, project, audit }

async function resolvePagePath(ctx: CliContext, input: Values<typeof inputs>): Promise<string> {
  const namesProject = input.project !== undefined || input.audit !== undefined
  const page = input.page ?? (input.site !== undefined ? 'site' : namesProject ? 'project' : '/')
  const ofSite = entryOf(SITE_PAGES, page)
  const ofProject = entryOf(PROJECT_PAGES, page)
  // Only the path of a URL is kept, so this opens nothing but the dashboard.
  const url = parseAddress(page)
  const plain = url ? url.pathname + url.search + url.hash : entryOf(PLAIN_PAGES, page)
  if (!plain && !ofSite && !ofProject)
    throw invalid(`There is no page "${page}".`, `Give a path, or one of: ${PAGE_NAMES.join(', ')}.`)
  if (input.site !== undefined && !ofSite) throw invalid(`"${page}" is not a page of a site.`, 'Leave out --site.')
  if (namesProject && !ofProject)
    throw invalid(`"${page}" is not a page of a project.`, 'Leave out --project and --audit.')
  if (plain) return plain
  if (!ofProject) return sitePath((await resolveSiteInput(ctx, input.site)).id, ofSite)
  return input.audit === undefined
    ? projectPath((await resolveProjectInput(ctx, input.project)).id, ofProject)
    : resolveAuditPage(ctx, input, ofProject)
}

export const commands = standaloneCommand({
  name: 'open',
  summary: 'Open a page of the web dashboard',
  details: 'In a pipe, or where there is no browser, it prints the address.',
  examples: ['astra open', 'astra open threats --site shop.example.com', 'astra open /my-account/security'],
  inputs,
  run: async (run, input) => run.browse(await resolvePagePath(await run.createContext(), input)),
})
