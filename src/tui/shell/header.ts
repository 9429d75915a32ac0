import type { User } from '../../api/resources/users'
import { auditName, personName, projectName, siteName } from '../../core/names'
import { unreadBadge } from '../../core/notification-routing'
import type { Settings } from '../../core/settings'
import { bold, muted, toned, type Span } from '../../present/document'
import { clip, lineWidth, type Line } from '../../present/layout'
import type { Scope } from '../pages'
import { areasFor, menuOf, menuPageOf, type Place } from '../router'
import { spread } from '../widgets/panel'

interface Facts {
  user: User
  place: Place
  scope: Scope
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
function chosenNames({ site, project, audit }: Scope): string[] {
  if (site) return [siteName(site)]
  if (!project) return []
  const isCurrent = !project.currentAudit || project.currentAudit.id === audit?.id
  return [projectName(project), ...(audit ? [auditName(audit) + (isCurrent ? '' : ' (not current)')] : [])]
}

function pageLine({ place, scope, hasSites }: Facts, width: number): Line {
  const entries = place.area ? menuOf(place.area, hasSites) : []
  const current = entries.findIndex(({ page }) => page === menuPageOf(place))
  const names = chosenNames(scope)
  const crumbs = (most: number): Span[] =>
    names.flatMap((name, index) => [muted(index > 0 ? ' › ' : ' '), ...clip([bold(name)], most), muted(' ▾')])
  /** Pages further than `reach` from the current one shrink to their numbers. */
  const menu = (reach: number): Span[] =>
    entries.map(({ page, key = '' }, index) =>
      tab(Math.abs(index - current) > reach ? key || '…' : `${key}:${page.title}`, index === current),
    )
  const tries: [most: number, reach: number][] = [
    [40, 10],
    [24, 10],
    [16, 10],
    [24, 3],
    [24, 2],
    [20, 1],
    [16, 0],
  ]
  const lines = [...tries, [8, 0] as const].map(([most, reach]) => [
    ...crumbs(most),
    names.length > 0 ? '  ' : ' ',
    ...menu(reach),
  ])
  return clip(lines.find((spans) => widthOfSpans(spans) <= width) ?? lines.at(-1) ?? [], width)
}

export function headerLines(facts: Facts, width: number): Line[] {
  return [areaLine(facts, width), pageLine(facts, width)]
}
