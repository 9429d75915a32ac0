// Decides which dashboard pages a user may open, and which changes the user may make.
import type { User } from '../../api/account/users'
import type { Site } from '../../api/firewall/sites'
import { readOnlyFlagRefusal, checkRoleCanWrite } from '../../api/http/read-only'
import { routes, type RouteName } from '../../api/wire'
import { entryOf } from '../../base/json'
import type { Context } from '../context'
import { HOME_PATH, splitDashboardPath, projectPath, PROJECTS_PATH, sitePath, SITES_PATH } from '../dashboard'
import { isSetUp } from '../firewall/jobs'
import { siteName } from '../names'
import { seesGroundControl } from './roles'

export const GROUND_CONTROL_PATH = '/gc'
export const ACCOUNT_PATH = '/my-account/information'

const SHORTCUTS = {
  _app: HOME_PATH,
  login: HOME_PATH,
  waf: SITES_PATH,
  'my-websites': SITES_PATH,
  vapt: PROJECTS_PATH,
  integrations: PROJECTS_PATH,
  'my-projects': PROJECTS_PATH,
  'my-account': ACCOUNT_PATH,
}

export interface Redirect {
  to: string
  /** Set if the user was refused access. An ordinary redirect has no reason. */
  why?: string
}

export function findRedirect(url: URL, user: User): Redirect | undefined {
  const [area = '', id, page] = splitDashboardPath(url)
  if (area === 'gc' && !seesGroundControl(user)) return { to: '/', why: 'Ground Control is for analysts.' }
  const project = area === 'integrations' && url.searchParams.get('project')
  if (project) return { to: projectPath(project, 'integrations') }
  const shortcut = id === undefined ? entryOf(SHORTCUTS, area) : undefined
  if (shortcut) return { to: shortcut }
  if (id === undefined || page !== undefined) return undefined
  if (area === 'waf' && id !== 'my-websites') return { to: sitePath(id) }
  return area === 'vapt' && id !== 'my-projects' ? { to: projectPath(id) + url.search } : undefined
}

/** Returns the reason why a site's pages cannot be opened, if any. */
export function checkSiteAccess(site: Site): string | undefined {
  if (isSetUp(site)) return undefined
  return `${siteName(site)} is not connected yet, so it has no pages. Finish setting it up first.`
}

/** Returns the reason why this user cannot write to a route, if that is known without asking the server. */
export function checkWriteAccess(ctx: Context, user: User, route: RouteName): string | undefined {
  // The route's default path identifies its area, even if a correction has moved the route.
  const { path } = routes[route]
  return (ctx.settings.readOnly ? readOnlyFlagRefusal() : checkRoleCanWrite(path, user.roles))?.message
}
