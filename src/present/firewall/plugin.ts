import type { MalwareFinding, MalwareScan, UpdateJob } from '../../api/firewall/plugin'
import type { Site } from '../../api/firewall/sites'
import { plural, withCommas } from '../../base/text'
import { outcomeOf, type Outcome } from '../../core/firewall/jobs'
import { scanOutcome, scanProgress, type MalwareStatus, type MalwareVerdict } from '../../core/firewall/malware'
import type { PluginStatus } from '../../core/firewall/plugin'
import { cmsLabel } from '../../core/firewall/sites'
import type { Push } from '../../core/firewall/sync'
import { siteName } from '../../core/names'
import {
  fields,
  heading,
  line,
  muted,
  table,
  toned,
  type Block,
  type Column,
  type Format,
  type Span,
} from '../kit/document'
import { calendar, createdColumn, dateColumn, idColumn, labelColumn, relative, words } from '../kit/format'
import { severityLabel } from '../pentest/issues'
import { domainColumn, stateColumn } from './sites'

const OUTCOME_TONES = { running: 'active', done: 'good', failed: 'danger', unknown: 'muted' } as const

function outcomeLabel(state: string | null, outcome: Outcome): Span {
  return toned(words(state) || 'Unknown', OUTCOME_TONES[outcome])
}

export function versionLabel({ workerVersion, outdated }: PluginStatus): Span {
  return outdated ? toned(`${workerVersion} (outdated)`, 'warn') : (workerVersion ?? '')
}

/** A sentence, unless none arrived. */
export function pushSummary(pushes: readonly Push[]): string[] {
  const { length } = pushes.filter(({ outcome }) => outcome === 'pushed')
  if (length === 0) return []
  return [length === 1 ? 'Pushed to the plugin.' : `Pushed to the plugins of ${plural(length, 'site')}.`]
}

export const pluginColumns: Column<PluginStatus>[] = [
  idColumn,
  domainColumn,
  stateColumn,
  { header: 'Version', value: (status) => status.workerVersion, show: versionLabel },
  { header: 'Latest', value: (status) => status.latestVersion },
  {
    header: 'Synced',
    value: (status) => status.gkSync,
    show: ({ gkSync, missedPush }) =>
      gkSync === false ? toned('no', 'warn') : missedPush ? toned('push missed', 'warn') : gkSync ? 'yes' : '',
  },
  labelColumn('CMS', (status) => status.cms, cmsLabel, { optional: true }),
]

export const updateJobColumns: Column<UpdateJob>[] = [
  idColumn,
  { header: 'Status', value: (job) => job.status, show: (job) => outcomeLabel(job.status, outcomeOf(job.status)) },
  createdColumn('Started'),
]

export function updateLabel(job: UpdateJob, format: Format): Span {
  const text = `${words(job.status) || 'Unknown'}, started ${relative(job.createdAt, format)}`
  return toned(text, OUTCOME_TONES[outcomeOf(job.status)])
}

export const malwareFindingColumns: Column<MalwareFinding>[] = [
  idColumn,
  labelColumn('Severity', (finding) => finding.severity, severityLabel),
  { header: 'Type', value: (finding) => finding.type, optional: true },
  { header: 'Finding', value: (finding) => finding.shortMsg, shrinkTo: 16 },
  { header: 'Path', value: (finding) => finding.path, shrinkTo: 30 },
]

function filesScanned(scan: MalwareScan): string {
  const progress = scanOutcome(scan) === 'done' ? undefined : scanProgress(scan)
  if (progress) return `${withCommas(progress.done)} of ${plural(progress.total, 'file')}`
  return scan.fileCount === null ? '' : plural(scan.fileCount, 'file')
}

export function malwareSummary({ latest, finished, findings }: MalwareStatus, format: Format): Block[] {
  if (!latest) return ['This site has not been scanned for malware yet.']
  const found =
    findings.length > 0 ? toned(plural(findings.length, 'finding'), 'danger') : toned('Nothing found', 'good')
  return [
    fields(
      ['Latest scan', outcomeLabel(latest.state, scanOutcome(latest))],
      ['Started', calendar(latest.createdAt, format)],
      ['Scanned', filesScanned(latest)],
      ['Last finished', finished && finished.id !== latest.id ? calendar(finished.createdAt, format) : null],
      ['Result', finished ? found : muted('No scan has finished')],
    ),
  ]
}

export function malwareReport(site: Site, status: MalwareStatus, format: Format): Block[] {
  return [
    heading(`Malware scan of ${siteName(site)}`),
    ...malwareSummary(status, format),
    ...(status.findings.length > 0 ? ['', table(malwareFindingColumns, status.findings, format)] : []),
  ]
}

/** For a table with a row for each site. With no finished scan there is no count, since a 0 would read as clean. */
export const malwareStatusColumns: Column<MalwareStatus>[] = [
  {
    header: 'Latest scan',
    value: ({ latest }) => latest?.state,
    show: ({ latest }) => (latest ? outcomeLabel(latest.state, scanOutcome(latest)) : toned('Never', 'warn')),
  },
  dateColumn('Last finished', ({ finished }) => finished?.createdAt ?? null),
  { header: 'Findings', value: ({ finished, findings }) => finished && findings.length, align: 'right' },
  labelColumn('Worst', ({ findings: [worst] }) => worst?.severity, severityLabel),
]

const VERDICT_TONES = { pass: 'good', fail: 'danger', inconclusive: 'warn' } as const

function verdictLabel({ verdict }: MalwareVerdict): Span {
  return toned(words(verdict), VERDICT_TONES[verdict])
}

export const malwareVerdictColumns: Column<MalwareVerdict>[] = [
  ...malwareStatusColumns.map((column) => ({ ...column, optional: true as const })),
  { header: 'Verdict', value: ({ verdict }) => verdict, show: verdictLabel },
  { header: 'Reason', value: ({ reason }) => reason, shrinkTo: 24 },
]

export function malwareVerdictLine(judged: MalwareVerdict): Block {
  return line(verdictLabel(judged), `: ${judged.reason}`)
}
