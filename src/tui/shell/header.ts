import type { User } from '../../api/account/users'
import type { Settings } from '../../core/config/settings'
import { ALL_ISSUES_PATH, ALL_THREATS_PATH } from '../../core/dashboard'
import { unreadBadge } from '../../core/inbox/notification-routing'
import { auditName, personName, projectName, siteName } from '../../core/names'
import { bold, muted, type Span } from '../../present/kit/document'
import { clip, lineWidth, type Line } from '../../present/kit/layout'
import type { PageRecords, Place, ScreenArea, ScreenPage } from '../pages'
import { listVisibleAreas, listMenuEntries, findMenuPage } from '../router'
import type { Cell } from '../widgets/lines'
import { padLine, spread } from '../widgets/panel'

/** The width reserved for the site's name, or the project's and audit's names, when they share a line with the tabs. */
const NAMES_WIDTH = { site: 36, project: 56 }

export interface Navigation {
  openArea: (area: ScreenArea) => void
  openPage: (page: ScreenPage) => unknown
}

interface Facts extends Navigation {
  user: User
  place: Place
  records: PageRecords
  hasSites: boolean
  unread: number | undefined
  settings: Settings
  /** The key that opens the switcher of the current area. */
  switchKey: string
}

interface Header {
  lines: Line[]
  /** The modes are drawn as badges on the first line, starting at column `modesAt`. */
  modes: string[]
  modesAt: number
}

/** Brackets mark the current tab, so that it is visible without colour. */
export function tab(title: string, current: boolean, onClick?: () => unknown): Cell {
  return { ...(current ? bold(`[${title}]`, 'accent') : { text: ` ${title} ` }), onClick }
}

function widthOfSpans(spans: Span[]): number {
  return lineWidth(clip(spans, 1000))
}

function areaLine(
  { user, place, unread, settings, openArea }: Facts,
  width: number,
): Pick<Header, 'modes' | 'modesAt'> & { line: Line } {
  const areas = [
    bold(' astra  '),
    ...listVisibleAreas(user).map((area) => tab(area.title, area === place.area, () => openArea(area))),
  ]
  const modes = [...(settings.demo ? ['demo'] : []), ...(settings.readOnly ? ['read-only'] : [])]
  const room = modes.map((mode) => ' '.repeat(mode.length + 3))
  const bell = unread ? [bold(`${unreadBadge(unread)} unread `)] : []
  const whole = [...room, muted(`${user.email ?? personName(user)}${unread ? '  ' : ' '}`), ...bell]
  const brief = [...room, ...bell]
  const right = [whole, brief, room].find((spans) => widthOfSpans([...areas, ...spans]) < width) ?? brief
  return { line: spread(areas, right, width), modes, modesAt: width - widthOfSpans(right) }
}

/** Shows the selected site, or the selected project and audit. */
function buildBreadcrumbs(
  { records: { site, project, audit }, place, switchKey }: Facts,
  about: 'site' | 'project',
  width: number,
): Line {
  const crumb = (name: string, room: number, note: string = ''): Span[] => [
    ...clip([bold(name)], room - note.length - 2),
    bold(note),
    muted(' ▾'),
  ]
  if (place.page?.pattern === ALL_ISSUES_PATH) return clip([' ', ...crumb('All projects', width - 2)], width)
  if (place.page?.pattern === ALL_THREATS_PATH) return clip([' ', ...crumb('All sites', width - 2)], width)
  if (site) return clip([' ', ...crumb(siteName(site), width - 2)], width)
  if (!project) return clip([muted(` Choose a ${about} with ${switchKey}`)], width)
  if (!audit || !place.page?.needs) return clip([' ', ...crumb(projectName(project), width - 2)], width)
  const first = [' ', ...crumb(projectName(project), Math.floor(width * 0.45))]
  const isCurrent = !project.currentAudit || project.currentAudit.id === audit.id
  const room = width - widthOfSpans(first) - 4
  const second =
    place.page?.showsStanding && !place.audit
      ? crumb('All standing audits', room)
      : crumb(auditName(audit), room, isCurrent ? '' : ' (not current)')
  return clip([...first, muted(' › '), ...second], width)
}

/** Lays out tabs with a single space between them, on as many lines as they need. */
function packTabs(tabs: Cell[], width: number): Line[] {
  const lines: Span[][] = []
  let room = 0
  for (const cell of tabs) {
    // The brackets are not counted, so that a tab is on the same line whichever tab is current.
    const cost = cell.text.length - 1
    if (cost > room) {
      lines.push([])
      room = width - 2
    }
    room -= cost
    lines.at(-1)?.push(' ', { ...cell, text: cell.text.trim() })
  }
  return lines.map((line) => clip(line, width))
}

/**
 * Builds the page tabs. The layout depends only on the area and the width, and never on a record's name.
 */
function pageLines(facts: Facts, width: number): Line[] {
  const { place, hasSites } = facts
  const entries = place.area ? listMenuEntries(place.area, hasSites).filter(({ key }) => key) : []
  // An area with one page needs no tabs, because the page's panel shows its name.
  if (entries.length === 1 && !place.area?.about) return []
  const current = entries.findIndex(({ page }) => page === findMenuPage(place))
  const full = entries.map(({ page, key }) => `${key}:${page.title}`)
  const short = entries.map(({ page, key }) => `${key}:${page.short ?? page.title}`)
  const roomy = (titles: string[]): Cell[] =>
    entries.map(({ page }, index) => tab(titles[index] ?? '', index === current, () => facts.openPage(page)))
  const about = place.area?.about

  if (about && NAMES_WIDTH[about] + widthOfSpans(roomy(full)) <= width) {
    const names = padLine(buildBreadcrumbs(facts, about, NAMES_WIDTH[about]), NAMES_WIDTH[about])
    return [clip([...names, ...roomy(full)], width)]
  }
  const fitting = [roomy(full), roomy(short)].find((tabs) => widthOfSpans(tabs) <= width)
  const menu = fitting ? [clip(fitting, width)] : packTabs(roomy(short), width)
  return about ? [buildBreadcrumbs(facts, about, width), ...menu] : menu
}

export function buildHeader(facts: Facts, width: number): Header {
  const { line, ...modes } = areaLine(facts, width)
  return { lines: [line, ...pageLines(facts, width)], ...modes }
}
