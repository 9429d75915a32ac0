// The parts of a report that are about firewall sites.
import { compareNaturally, plural, withCommas } from '../../base/text'
import { countryName } from '../../core/firewall/countries'
import { siteName } from '../../core/names'
import { UNREAD_TEXTS } from '../../core/report/parts'
import type { AttackDay, SiteFigures, TopList } from '../../core/report/sites'
import {
  formatCount,
  formatDate,
  sumKnown,
  UNKNOWN,
  type KeyFigure,
  type ReportBlock,
  type DocumentSection,
  type ReportTable,
  type ReportTone,
} from './document'

/** A longer period is charted in groups of days. */
const MAX_BARS = 93
const MAX_PATH_LENGTH = 60

interface Label {
  text: string
  tone?: ReportTone | undefined
}

const PROTECTION_LABELS: Record<NonNullable<SiteFigures['protection']>, Label> = {
  blocking: { text: 'Blocking', tone: 'good' },
  monitoring: { text: 'Monitoring', tone: 'medium' },
  off: { text: 'Off', tone: 'critical' },
}

/** The setting means nothing while the plugin is not connected, so the connection is reported first. */
function describeProtection({ state, protection, unread }: SiteFigures): Label {
  if (state === 'disconnected') return { text: 'Disconnected', tone: 'critical' }
  if (unread.includes('protection')) return { text: UNKNOWN }
  return protection ? PROTECTION_LABELS[protection] : { text: 'Not set up', tone: 'critical' }
}

function describeMalware({ malware }: SiteFigures): Label {
  if (!malware) return { text: UNKNOWN }
  if (malware.findings > 0) return { text: plural(malware.findings, 'finding'), tone: 'critical' }
  return malware.lastScanAt ? { text: `Clean on ${formatDate(malware.lastScanAt)}` } : { text: 'Not scanned' }
}

/** Puts the sites that need attention first, and then the most attacked. */
export function sortSites(sites: readonly SiteFigures[]): SiteFigures[] {
  const isFine = (site: SiteFigures): number =>
    Number(describeProtection(site).tone === 'good' && !site.malware?.findings && site.unread.length === 0)
  return sites.toSorted(
    (a, b) =>
      isFine(a) - isFine(b) || (b.attacks ?? 0) - (a.attacks ?? 0) || compareNaturally(siteName(a), siteName(b)),
  )
}

export function buildSiteTotals(sites: readonly SiteFigures[]): KeyFigure[] {
  const sum = (field: 'attacks' | 'stopped' | 'monitored'): number | null => sumKnown(sites.map((site) => site[field]))
  const attacks = sum('attacks')
  const stopped = sum('stopped')
  const monitored = sum('monitored')
  // The share is rounded down, so that 100% means every attack.
  const share = attacks && stopped !== null ? `${Math.floor((stopped * 100) / attacks)}% of attacks` : undefined
  const blocking = sites.filter((site) => describeProtection(site).tone === 'good').length
  const unknown = sites.filter((site) => describeProtection(site).text === UNKNOWN).length
  return [
    { label: 'Attacks', value: formatCount(attacks) },
    { label: 'Stopped', value: formatCount(stopped), note: share },
    {
      label: 'Only monitored',
      value: formatCount(monitored),
      ...(monitored ? { note: 'recorded, not stopped', tone: 'medium' } : {}),
    },
    {
      label: 'Sites blocking now',
      value: `${withCommas(blocking)} of ${withCommas(sites.length)}`,
      note: unknown > 0 ? `${withCommas(unknown)} unknown` : undefined,
    },
  ]
}

/** Charts the attacks on these sites together. There is no chart if a site's attacks are unknown, or all are zero. */
export function buildAttackChart(sites: readonly SiteFigures[], title: string): ReportBlock[] {
  if (!sumKnown(sites.map(({ attacks }) => attacks))) return []
  const days = sites[0]?.byDay ?? []
  const size = Math.ceil(days.length / MAX_BARS)
  const hasUnknown = sites.some(({ unread }) => unread.includes('attackOutcomes'))
  const bars = Array.from({ length: Math.ceil(days.length / size) }, (_, at) => {
    const group = sites.flatMap(({ byDay }) => byDay?.slice(at * size, (at + 1) * size) ?? [])
    const sum = (field: keyof Omit<AttackDay, 'day'>): number => group.reduce((total, day) => total + day[field], 0)
    const other = sum('attacks') - sum('stopped') - sum('monitored')
    const label = formatDate(group[0]?.day ?? null, days.length > 366)
    return { label, values: [sum('stopped'), sum('monitored'), ...(hasUnknown ? [other] : [])] }
  })
  const series = [
    { name: 'Stopped', tone: 'stopped' as const },
    { name: 'Only monitored', tone: 'monitored' as const },
    ...(hasUnknown ? [{ name: UNKNOWN, tone: 'unknown' as const }] : []),
  ]
  const note = size > 1 ? `Each total covers ${size} days, starting on the day shown.` : undefined
  return [{ kind: 'chart', title, note, axis: 'Day', series, bars }]
}

/** A site with nothing to detail appears only in the summary's table. */
function hasDetails({ attacks, logins, malware, unread }: SiteFigures): boolean {
  return Boolean(attacks || unread.length || malware?.findings || (logins && sumKnown(Object.values(logins))))
}

export function buildSitesTable(sites: readonly SiteFigures[]): ReportTable {
  return {
    kind: 'table',
    title: 'Websites',
    columns: [
      ['Site', 'text'],
      ['Protection'],
      ['Malware'],
      ['Attacks', 'number'],
      ['Stopped', 'number'],
      ['Monitored', 'number'],
    ],
    rows: sites.map((site) => [
      { text: siteName(site), anchor: hasDetails(site) ? `site-${site.id}` : undefined },
      describeProtection(site),
      describeMalware(site),
      ...[site.attacks, site.stopped, site.monitored].map(formatCount),
    ]),
  }
}

function buildTopTable(title: string, header: string, top: TopList | null, name: (key: string) => string): ReportTable {
  const rows = (top ?? []).map(({ key, count }) => [key === null ? UNKNOWN : name(key), withCommas(count)])
  return {
    kind: 'table',
    title,
    columns: [
      [header, 'text'],
      ['Attacks', 'number'],
    ],
    rows,
  }
}

export function buildSiteSections(site: SiteFigures, isAlone: boolean): DocumentSection[] {
  if (!hasDetails(site) && !isAlone) return []
  const { logins, malware } = site
  const protection = describeProtection(site)
  const loginCount = logins && sumKnown(Object.values(logins))
  const found = describeMalware(site)
  const isConnected = site.state === null || site.state === 'connected'
  const shorten = (path: string): string =>
    path.length > MAX_PATH_LENGTH ? `${path.slice(0, MAX_PATH_LENGTH)}…` : path
  const tables = [
    buildTopTable('Top sources', 'Address', site.topSources, String),
    buildTopTable('Top countries', 'Country', site.topCountries, countryName),
    buildTopTable('Top paths', 'Path', site.topPaths, shorten),
  ]
  return [
    {
      anchor: `site-${site.id}`,
      category: 'Website',
      title: siteName(site),
      callouts: [
        ...(isConnected ? [] : ['The firewall plugin is not connected, so attacks may have gone unrecorded.']),
        ...site.unread.map((part) => UNREAD_TEXTS[part]),
      ],
      figures: [
        {
          label: 'Attacks',
          value: formatCount(site.attacks),
          note: site.attacks
            ? `${formatCount(site.stopped)} stopped, ${formatCount(site.monitored)} only monitored`
            : undefined,
        },
        { label: 'Protection now', value: protection.text, tone: protection.tone },
        {
          label: 'Logins',
          value: formatCount(loginCount),
          note:
            logins && loginCount
              ? Object.entries(logins)
                  .map(([result, count]) => `${withCommas(count)} ${result}`)
                  .join(', ')
              : undefined,
        },
        {
          label: 'Malware',
          value: malware?.lastScanAt && malware.findings === 0 ? 'None found' : found.text,
          tone: found.tone,
          note: malware?.lastScanAt
            ? `${plural(malware.scans, 'scan')} in the period; latest ${formatDate(malware.lastScanAt)}`
            : undefined,
        },
      ],
      blocks: [
        ...buildAttackChart([site], 'Attacks by day'),
        ...(site.attacks ? [{ kind: 'row' as const, tables }] : []),
      ],
    },
  ]
}
