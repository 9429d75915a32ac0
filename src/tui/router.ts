import type { User } from '../api/resources/users'
import { idsIn, parseAddress, pathParts, type DashboardIds } from '../core/dashboard'
import { redirectOf } from '../core/guards'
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
  /** Undefined past the ninth page, which only the command bar reaches. */
  key: string | undefined
}

/** For a user with no sites, the firewall's menu is the list alone. */
export function menuOf(area: Area, hasSites: boolean): MenuEntry[] {
  return area.pages
    .filter((page) => page.command && (hasSites || page.needs !== 'site'))
    .map((page, index) => ({ page, number: area.about ? index : index + 1 }))
    .map(({ page, number }) => ({ page, key: number < 10 ? String(number) : undefined }))
}

/** The page of the menu that a place belongs to: an issue belongs to Issues. */
export function menuPageOf({ area, page }: Place): Page | undefined {
  return page?.command ? page : area?.pages.find((other) => page?.pattern.startsWith(`${other.pattern}/`))
}
