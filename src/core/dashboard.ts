// The web dashboard's paths. Pasted URLs, `--web`, links in reports and the interface's router all use them.
import { checkUrlLength } from '../base/validate'

const part = encodeURIComponent

export const HOME_PATH = '/'
export const SITES_PATH = '/waf/my-websites'
export const PROJECTS_PATH = '/vapt/my-projects'
/** A path that exists only in the interface. The dashboard has no such page. */
export const ALL_ISSUES_PATH = `${PROJECTS_PATH}/issues`
/** The threats of all sites. This page too exists only in the interface. */
export const ALL_THREATS_PATH = `${SITES_PATH}/threats`

export function sitePath(site: string, page: string = 'dashboard'): string {
  return `/waf/${part(site)}/${page}`
}

export function projectPath(project: string, page: string = 'web-scan', audit?: string): string {
  return `/vapt/${part(project)}/${page}${audit ? `?audit=${part(audit)}` : ''}`
}

export function issuePath(project: string, issue: string, audit?: string, page?: string): string {
  return projectPath(project, `vulnerabilities/${part(issue)}${page ? `/${page}` : ''}`, audit)
}

/** The ids that a dashboard address names. */
export interface DashboardIds {
  site?: string
  project?: string
  audit?: string
  issue?: string
}

/** Parses a URL or a bare path. Returns undefined if the text is neither. */
export function parseAddress(text: string): URL | undefined {
  if (!/^(https?:\/\/|\/)/i.test(text)) return undefined
  checkUrlLength(text)
  return URL.canParse(text, 'https://dashboard.invalid') ? new URL(text, 'https://dashboard.invalid') : undefined
}

export function splitDashboardPath(url: URL): string[] {
  return url.pathname
    .split('/')
    .filter(Boolean)
    .map((segment) => {
      try {
        return decodeURIComponent(segment)
      } catch {
        return segment
      }
    })
}

export function parseDashboardIds(url: URL): DashboardIds {
  const [area, id, page, item] = splitDashboardPath(url)
  if (area === 'waf' && id !== 'my-websites') return { site: id }
  // The CI webhook links to a scan in this short form.
  if (area === 'scans') return { audit: id }
  const audit = url.searchParams.get('audit') ?? undefined
  if (area === 'vapt' && id !== 'my-projects')
    return { project: id, audit, issue: page === 'vulnerabilities' ? item : undefined }
  return { project: url.searchParams.get('project') ?? undefined }
}
