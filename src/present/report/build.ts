// Arranges a report's figures as a document.
import { plural } from '../../base/text'
import { dateFormat, DAY, isoSeconds, parseDuration } from '../../base/time'
import type { ReportFigures } from '../../core/report'
import { dropEmptyTables, formatDate, type ReportDocument, type DocumentSection } from './document'
import { buildProjectSections, buildProjectsTable, buildProjectTotals, sortProjects } from './projects'
import { buildAttackChart, buildSiteSections, buildSitesTable, buildSiteTotals, sortSites } from './sites'

export function describePeriod({ from, to }: ReportFigures): string {
  const start = Date.parse(from)
  const end = Date.parse(to)
  const isMonthStart = (date: string): boolean => date.endsWith('-01T00:00:00Z')
  if (isMonthStart(from) && isMonthStart(to) && end - start <= 31 * DAY)
    return dateFormat({ month: 'long', year: 'numeric', timeZone: 'UTC' }).format(start)
  return [...new Set([formatDate(from), formatDate(isoSeconds(end - 1))])].join(' to ')
}

export function buildSummary({ sites, projects, sla, doubts }: ReportFigures): DocumentSection {
  const untested = projects.filter(({ tested }) => tested === false).length
  return {
    anchor: 'summary',
    title: 'Summary',
    callouts: [
      ...(doubts.length > 0 ? [`This report is incomplete: ${plural(doubts.length, 'part')} could not be read.`] : []),
      ...(untested > 0 ? [`${plural(untested, 'project has', 'projects have')} not been fully tested.`] : []),
    ],
    figures: [
      ...(projects.length > 0 ? buildProjectTotals(projects, sla) : []),
      ...(sites.length > 0 ? buildSiteTotals(sites) : []),
    ],
    blocks: dropEmptyTables([
      ...(sites.length > 1 ? buildAttackChart(sites, 'Attacks by day, on all sites') : []),
      buildProjectsTable(sortProjects(projects), sla),
      buildSitesTable(sortSites(sites)),
    ]),
  }
}

function describeMethods({ sites, projects, sla, generatedAt }: ReportFigures): string[] {
  const today = formatDate(generatedAt)
  const deadlines = Object.entries(sla).map(([severity, text]) => {
    const days = parseDuration(text, 'The deadline') / DAY
    return `${severity} ${Number.isInteger(days) ? plural(days, 'day') : text}`
  })
  const aboutProjects = [
    `Open issues, their ages, overdue issues and accepted risks are as of ${today}. An issue's age counts from its first appearance in any audit.`,
    'The service does not record when an issue was fixed. A date from a notification is when the issue was marked as solved. A date from an audit is that of the first audit that shows the issue as solved or no longer finds it, so it is treated as an upper bound, marked "By" or "≤". Other dates are unknown.',
    ...(deadlines.length > 0 ? [`Time allowed for a fix, from first appearance: ${deadlines.join(', ')}.`] : []),
  ]
  const aboutSites = [
    `Protection and malware findings are as of ${today}. Attacks and logins are those that the service still holds for the period. An attack that was only monitored was recorded, but not stopped.`,
  ]
  return [
    ...(projects.length > 0 ? aboutProjects : []),
    ...(sites.length > 0 ? aboutSites : []),
    'All dates are in UTC.',
  ]
}

export function buildDocument(report: ReportFigures, title: string = 'Security report'): ReportDocument {
  const { sites, projects, sla } = report
  const isAlone = sites.length + projects.length === 1
  const covered = [
    ...(projects.length > 0 ? [plural(projects.length, 'pentest project')] : []),
    ...(sites.length > 0 ? [plural(sites.length, 'website')] : []),
  ]
  return {
    title,
    period: describePeriod(report),
    subtitle: `Covers ${covered.join(' and ')}. Prepared on ${formatDate(report.generatedAt)}.`,
    sections: [
      ...(isAlone ? [] : [buildSummary(report)]),
      ...sortProjects(projects).flatMap((project) => buildProjectSections(project, sla, isAlone)),
      ...sortSites(sites).flatMap((site) => buildSiteSections(site, isAlone)),
    ],
    methods: describeMethods(report),
  }
}
