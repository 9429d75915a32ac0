import type { User } from '../api/account/users'
import { redirectOf } from '../core/account/guards'
import { idsIn, parseAddress, pathParts, type DashboardIds } from '../core/dashboard'
import type { Area, Page } from './pages'
import { AREAS } from './screens'

/** Where the user is. */
export interface Place extends Pick<DashboardIds, 'site' | 'project' | 'audit'> {
  /** With its query and anchor. */
  path: string
  url: URL
  /** Both are undefined for a path that has no screen. */
  area: Area | undefined
  page: Page | undefined
  /** What `:item` in the page's pattern stood for. */
  item: string | undefined
  /** Why this is not where the user asked to go. */
  refusal: string | undefined
}

function fitsPattern(pattern: string, parts: string[]): boolean {
  const wanted = pattern.split('/').slice(1)
  return wanted.length === parts.length && wanted.every((part, index) => part.startsWith(':') || part === parts[index])
}

/** Follows redirects, and finds the screen. */
export function locate(address: string, user: User, refusal?: string): Place {
  const url = parseAddress(address)
  if (!url) return locate('/', user, `"${address}" is not a dashboard URL or path.`)
  const redirect = redirectOf(url, user)
  if (redirect) return locate(redirect.to, user, refusal ?? redirect.why)
  const parts = pathParts(url)
  const page = AREAS.flatMap((area) => area.pages).find(({ pattern }) => fitsPattern(pattern, parts))
  return {
    ...(page?.needs && idsIn(url)),
    path: url.pathname + url.search + url.hash,
    url,
    area: page && AREAS.find((area) => area.pages.includes(page)),
    page,
    item: page && parts[page.pattern.split('/').indexOf(':item') - 1],
    refusal,
  }
}

export function pathTo(page: Page, id: string = '', audit?: string): string {
  const path = page.pattern.replace(':id', () => encodeURIComponent(id))
  return audit && page.needs !== 'site' ? `${path}?audit=${encodeURIComponent(audit)}` : path
}

export function areasFor(user: User): Area[] {
  return AREAS.filter((area) => area.isFor?.(user) ?? true)
}

export interface MenuEntry {
  page: Page
  /** Undefined for a page that stands under another. */
  key: string | undefined
}

/** The pages that have a name. For a user with no sites, the firewall has the list alone. */
export function menuOf(area: Area, hasSites: boolean): MenuEntry[] {
  const pages = area.pages.filter((page) => page.command && (hasSites || page.needs !== 'site'))
  const numbered = pages.filter((page) => !page.under)
  return pages.map((page) => ({
    page,
    key: page.under ? undefined : String(numbered.indexOf(page) + (area.about ? 0 : 1)),
  }))
}

/** The page of the menu that a place belongs to: an issue belongs to Issues. */
export function menuPageOf({ area, page }: Place): Page | undefined {
  const pattern = page?.under ?? page?.pattern
  return area?.pages.find((other) => other.command && `${pattern}/`.startsWith(`${other.pattern}/`))
}
