import type { User } from '../../api/account/users'
import type { Settings } from '../../core/config/settings'
import { unreadBadge } from '../../core/inbox/notification-routing'
import { auditName, personName, projectName, siteName } from '../../core/names'
import { bold, muted, toned, type Span } from '../../present/kit/document'
import { clip, lineWidth, type Line } from '../../present/kit/layout'
import type { PageRecords, Place } from '../pages'
import { areasFor, menuOf, menuPageOf } from '../router'
import { spread } from '../widgets/panel'

/** What a site's name, or a project's and an audit's, usually take. */
const NAMES_WIDTH = { site: 24, project: 34 }

interface Facts {
  user: User
  place: Place
  records: PageRecords
  hasSites: boolean
  unread: number | undefined
  settings: Settings
}

/** Brackets mark the current one where there is no colour. */
export function tab(title: string, current: boolean): Span {
  return current ? bold(`[${title}]`, 'accent') : ` ${title} `
}

function widthOfSpans(spans: Span[]): number {
  return lineWidth(clip(spans, 1000))
}

function areaLine({ user, place, unread, settings }: Facts, width: number): Line {
  const areas = [bold(' astra  '), ...areasFor(user).map((area) => tab(area.title, area === place.area))]
  const modes = [settings.demo && 'demo', settings.readOnly && 'read-only'].flatMap((mode) =>
    mode ? [toned(`${mode}  `, 'warn')] : [],
  )
  const bell = unread ? [bold(`${unreadBadge(unread)} unread `, 'accent')] : []
  const who = muted(`${user.email ?? personName(user)}${unread ? '  ' : ' '}`)
  const whole = [...modes, who, ...bell]
  return spread(areas, widthOfSpans([...areas, ...whole]) < width ? whole : [...modes, ...bell], width)
}

/** The names that the switchers change. */
function chosenNames({ site, project, audit }: PageRecords, place: Place): string[] {
  if (site) return [siteName(site)]
  if (!project) return []
  if (audit && place.page?.showsStanding && !place.audit) return [projectName(project), 'All that stands']
  const isCurrent = !project.currentAudit || project.currentAudit.id === audit?.id
  return [projectName(project), ...(audit ? [auditName(audit) + (isCurrent ? '' : ' (not current)')] : [])]
}

/** The names and the pages share a line where they fit. Otherwise the pages get their own, and shrink from the far ends. */
function pageLines({ place, records, hasSites }: Facts, width: number): Line[] {
  const entries = place.area ? menuOf(place.area, hasSites).filter(({ key }) => key) : []
  const current = entries.findIndex(({ page }) => page === menuPageOf(place))
  const titles = (reach: number, isShort: boolean = false): string[] =>
    entries.map(({ page, key }, index) =>
      Math.abs(index - current) > reach ? `${key}` : `${key}:${(isShort && page.short) || page.title}`,
    )
  const names = chosenNames(records, place)
  const crumbs = (most: number): Span[] =>
    names.flatMap((name, index) => [muted(index > 0 ? ' › ' : ' '), ...clip([bold(name)], most), muted(' ▾')])
  const fits = (spans: Span[]): boolean => widthOfSpans(spans) <= width

  const roomy = titles(Infinity).map((title, index) => tab(title, index === current))
  const shared = [...crumbs(40), names.length > 0 ? '  ' : ' ', ...roomy]
  // Judged as if the names were there already, so that the page does not jump when they have loaded.
  const reserved = ' '.repeat(place.area?.about ? NAMES_WIDTH[place.area.about] : 0)
  if (fits(shared) && fits([reserved, ...roomy])) return [clip(shared, width)]
  const tight = (reach: number, isShort: boolean = true): Span[] =>
    titles(reach, isShort).flatMap((title, index) => (index === current ? [' ', tab(title, true)] : [` ${title}`]))
  const reach = entries.map((_, index) => index).findLast((most) => fits(tight(most))) ?? 0
  const menu = [roomy, tight(Infinity, false)].find(fits) ?? tight(reach)
  const about = place.area?.about
  if (!about) return [clip(menu, width)]
  const chosen =
    names.length > 0
      ? crumbs(Math.floor(width / names.length) - 5)
      : [muted(` Choose a ${about} with ${about.charAt(0)}`)]
  return [clip(chosen, width), clip(menu, width)]
}

export function headerLines(facts: Facts, width: number): Line[] {
  return [areaLine(facts, width), ...pageLines(facts, width)]
}
