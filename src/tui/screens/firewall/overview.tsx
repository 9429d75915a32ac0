import type { ReactElement } from 'react'
import type { Threat } from '../../../api/firewall/attacks'
import type { Site } from '../../../api/firewall/sites'
import { collect, createIncompleteListError } from '../../../api/listing'
import { DAY } from '../../../base/time'
import type { Context } from '../../../core/context'
import { countAttacksPerDay, listThreats, type DayCount } from '../../../core/firewall/attacks'
import { countryName } from '../../../core/firewall/countries'
import { protectionOf } from '../../../core/firewall/protection'
import { cmsLabel } from '../../../core/firewall/sites'
import { dayPeriods, threatColumns } from '../../../present/firewall/attacks'
import { PROTECTION_MEANS, protectionLabel, siteStateLabel } from '../../../present/firewall/sites'
import { barChart, columnChart } from '../../../present/kit/charts'
import { fields, line, muted, table, toned, type Format } from '../../../present/kit/document'
import { formatCompactNumber, formatRelativeDate } from '../../../present/kit/format'
import { layout, safe, type Line } from '../../../present/kit/layout'
import { useData } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { useRememberedChoice, useSize, useUi, type Size } from '../../ui'
import { Lines } from '../../widgets/lines'
import { beside, inside, panel, split } from '../../widgets/panel'
import { useSubject } from '../../widgets/subject'
import { shownColumns } from '../../widgets/table'
import { loadedLines, stack } from '../../widgets/tiles'
import { PROTECTION_KEY, ProtectionMenu } from './site-actions'
import { QUIET, useTopAttackers } from './top-attackers'

const KEYS = defineKeys('Firewall', 'Site overview', {
  protection: PROTECTION_KEY,
  period: { keys: ['d'], does: 'Chart the last 7, 14, 30 or 90 days', hint: 'days', command: 'period' },
})

const PERIODS = [7, 14, 30, 90]
/** The chart counts individual attacks. This limit keeps it fast on a heavily attacked site. */
const MAX_ATTACKS = 20_000

interface History {
  counts: DayCount[]
  latest: Threat[]
  cut: boolean
}

async function readHistory(ctx: Context, site: Site, days: number, timeZone?: string): Promise<History> {
  const { rows, more, problem } = await collect(listThreats(ctx, { site: site.id, sinceMs: days * DAY }), MAX_ATTACKS)
  if (problem) throw createIncompleteListError('attacks', problem)
  return { counts: countAttacksPerDay(rows, days, ctx.now(), timeZone), latest: rows.slice(0, 100), cut: more }
}

function statusLines(site: Site, format: Format, width: number): Line[] {
  const level = protectionOf(site.options)
  const facts = fields(
    ['State', siteStateLabel(site.state)],
    ['Plugin', [site.workerVersion, site.cms && cmsLabel(site.cms)].filter(Boolean).join(' on ')],
    ['Synced', site.gkSync === false ? toned('No', 'warn') : formatRelativeDate(site.lastSyncedAt, format)],
  )
  const mode = line({ ...safe(protectionLabel(level)), bold: true })
  return layout([mode, line(muted(level ? PROTECTION_MEANS[level] : '')), '', facts], width)
}

function latestPanel(threats: Threat[], format: Format, size: Size): Line[] {
  const { width, height } = inside(size)
  const rows = table(shownColumns(threatColumns), threats.slice(0, height - 1), format)
  return panel({ title: 'Latest attacks', lines: threats.length > 0 ? layout([rows], width) : [] }, size)
}

export function SiteOverview({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const [days, nextPeriod] = useRememberedChoice('period', PERIODS, 14)
  const about = [site.id, days]
  const attacks = useData({
    key: ['attacks', ...about],
    load: (ctx) => readHistory(ctx, site, days, ui.format().timeZone),
  })
  const origins = useData({ key: ['origins', ...about], load: ({ api }) => api.threats.listOrigins(site.id, days) })

  const room = useSize()
  // On a short terminal the top row gets only half of the page, so that the charts below it still have bars.
  const [top, rest] = stack(room, Math.min(Math.max(9, Math.round(room.height * 0.3)), Math.ceil(room.height / 2)))
  // A tall terminal has room to list the latest attacks.
  const [bottom, latestSize] = rest.height >= 17 ? stack(rest, 11) : [rest]
  const [statusSize, chartSize] = split(top, room.width >= 120 ? 0.28 : 0.38)
  const [attackerSize, originSize] = split(bottom, 0.58)
  const chartRoom = inside(chartSize)
  const originRoom = inside(originSize)

  const attackers = useTopAttackers(site, days, attackerSize)
  useKeys(KEYS, {
    protection: () => ui.open(<ProtectionMenu site={site} />),
    period: nextPeriod,
  })
  useSubject({ ids: [site.id], command: ['sites', 'view', site.id] })

  const total = attacks.data?.counts.reduce((sum, { count }) => sum + count, 0)
  const chart = loadedLines(attacks, chartRoom, ({ counts }) =>
    total === 0 ? QUIET : columnChart(dayPeriods(counts), chartRoom.width, chartRoom.height),
  )
  const originBars = loadedLines(origins, originRoom, (rows) => {
    const bars = rows.map(({ country, count }) => ({ label: countryName(country) || 'Unknown', value: count ?? 0 }))
    return bars.length === 0 ? QUIET : barChart(bars, originRoom.width, { height: originRoom.height - 1 })
  })
  const sum = attacks.data?.cut
    ? toned(`the latest ${formatCompactNumber(MAX_ATTACKS)} only`, 'warn')
    : total !== undefined && muted(`${formatCompactNumber(total)} in ${days} days`)
  const lines = [
    ...beside(
      panel({ title: 'Protection', lines: statusLines(site, ui.format(), inside(statusSize).width) }, statusSize),
      panel({ title: 'Attacks', facts: [sum], lines: chart }, chartSize),
    ),
    ...beside(attackers, panel({ title: 'Origins', lines: originBars }, originSize)),
    ...(latestSize ? latestPanel(attacks.data?.latest ?? [], ui.format(), latestSize) : []),
  ]
  return <Lines lines={lines} />
}
