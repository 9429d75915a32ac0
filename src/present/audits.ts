import type { Auditor } from '../api/resources/auditors'
import type { Audit } from '../api/resources/audits'
import { entryOf } from '../base/json'
import { isCancelled, isFinished } from '../core/audits'
import { auditName, personName, projectName } from '../core/names'
import { DAY, timeOf } from '../core/time'
import { bold, fields, line, muted, toned, warning, type Block, type Column, type Format, type Span } from './document'
import { calendar, dateColumn, idColumn, relative, words } from './format'

const STAGE_NAMES = { automated: 'Scanning', manual: 'Testing', reaudit: 'Re-audit' }

export function stageName(progress: string | null): string {
  return entryOf(STAGE_NAMES, progress) ?? words(progress)
}

export function progressLabel(audit: Audit): Span {
  if (isCancelled(audit)) return toned('Cancelled', 'warn')
  return toned(stageName(audit.progress), isFinished(audit) ? 'good' : 'accent')
}

export function auditKind(audit: Audit): string {
  return audit.mode === 'automated' && audit.automatedScanType
    ? `${words(audit.automatedScanType)} scan`
    : words(audit.mode)
}

export function auditorNames(audit: Audit): string {
  return audit.auditors
    .map((auditor) => (auditor.userAccount ? personName(auditor.userAccount) : `assignment ${auditor.id}`))
    .join(', ')
}

export const auditColumns: Column<Audit>[] = [
  idColumn,
  { header: 'Name', value: (audit) => audit.name, shrinkTo: 18 },
  { header: 'Mode', value: (audit) => audit.mode, show: auditKind },
  { header: 'Progress', value: (audit) => (isCancelled(audit) ? 'cancelled' : audit.progress), show: progressLabel },
  { header: 'Issues', value: (audit) => audit.totalIssueCount, align: 'right' },
  dateColumn('Started', (audit) => audit.createdAt),
  { header: 'Auditors', value: auditorNames, shrinkTo: 13, optional: true },
]

export const auditorColumns: Column<Auditor>[] = [idColumn, { header: 'Name', value: personName }]

export function cancelledNotice(audit: Audit, format: Format): string {
  const time = timeOf(audit.cancelledAt)
  const when =
    time === null
      ? ''
      : format.now - time < DAY
        ? ` ${relative(audit.cancelledAt, format)}`
        : ` on ${calendar(audit.cancelledAt, format)}`
  return `This audit was cancelled${when}, so its results may be incomplete.`
}

export function auditDetail(audit: Audit, format: Format): Block[] {
  return [
    line(bold(auditName(audit)), muted(`  audit ${audit.id}`)),
    fields(
      ['Project', audit.project && projectName(audit.project)],
      ['Mode', auditKind(audit)],
      ['Progress', progressLabel(audit)],
      ['Delivery', words(audit.deliveryStatus)],
      ['Issues', audit.totalIssueCount?.toString()],
      ['Auditors', audit.mode === 'automated' ? null : auditorNames(audit) || toned('None yet', 'warn')],
      ['Certificate', audit.certificate?.id],
      ['Started', calendar(audit.createdAt, format)],
      ['Due', audit.dueAt && `${calendar(audit.dueAt, format)} (${relative(audit.dueAt, format)})`],
    ),
    ...(isCancelled(audit) ? [warning(cancelledNotice(audit, format))] : []),
  ]
}
