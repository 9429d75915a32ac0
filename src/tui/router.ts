import type { User } from '../api/account/users'
import { findRedirect } from '../core/account/guards'
import { parseDashboardIds, parseAddress, splitDashboardPath } from '../core/dashboard'
import type { ScreenArea, ScreenPage, Place } from './pages'
import { AREAS } from './screens'

function fitsPattern(pattern: string, parts: string[]): boolean {
  const wanted = pattern.split('/').filter(Boolean)
  return wanted.length === parts.length && wanted.every((part, index) => part.startsWith(':') || part === parts[index])
}

/** Follows redirects and finds the screen for an address. */
export function locate(address: string, user: User, refusal?: string): Place {
  const url = parseAddress(address)
  if (!url) return locate('/', user, `"${address}" is not a dashboard URL or path.`)
  const redirect = findRedirect(url, user)
  if (redirect) return locate(redirect.to, user, refusal ?? redirect.why)
  const parts = splitDashboardPath(url)
  const page = AREAS.flatMap((area) => area.pages).find(({ pattern }) => fitsPattern(pattern, parts))
  return {
    ...(page?.needs && parseDashboardIds(url)),
    path: url.pathname + url.search + url.hash,
    url,
    area: page && AREAS.find((area) => area.pages.includes(page)),
    page,
    item: page && parts[page.pattern.split('/').indexOf(':item') - 1],
    refusal,
  }
}

export function pathTo(page: ScreenPage, id: string = '', audit?: string): string {
  const path = page.pattern.replace(':id', () => encodeURIComponent(id))
  return audit && page.needs !== 'site' ? `${path}?audit=${encodeURIComponent(audit)}` : path
}

export function listVisibleAreas(user: User): ScreenArea[] {
  return AREAS.filter((area) => area.isFor?.(user) ?? true)
}

export interface MenuEntry {
  page: ScreenPage
  /** The page's number key. A page that is nested under another page has no key. */
  key: string | undefined
}

/** Lists an area's named pages. If the user has no sites, the Firewall area has only the list of sites. */
export function listMenuEntries(area: ScreenArea, hasSites: boolean): MenuEntry[] {
  const pages = area.pages.filter((page) => page.command && (hasSites || page.needs !== 'site'))
  const numbered = pages.filter((page) => !page.under)
  return pages.map((page) => ({
    page,
    key: page.under ? undefined : String(numbered.indexOf(page) + (area.about ? 0 : 1)),
  }))
}

/** Returns the menu page that a place belongs to. For example, an issue belongs to Issues. */
export function findMenuPage({ area, page }: Place): ScreenPage | undefined {
  const pattern = page?.under ?? page?.pattern
  return area?.pages.find((other) => other.command && `${pattern}/`.startsWith(`${other.pattern}/`))
}
