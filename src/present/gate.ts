import { SEVERITIES } from '../api/vocabulary'
import type { AuditDiff } from '../core/gate/diff'
import { withStanding, type WaiverUse } from '../core/gate/judge'
import { subjectName, type GateResult, type LinkedRuling } from '../core/gate/result'
import { STANDING_TITLES } from '../core/gate/wording'
import { auditName, issueName } from '../core/names'
import { auditColumns } from './audits'
import {
  bold,
  firstOf,
  heading,
  indented,
  line,
  muted,
  table,
  warning,
  type Block,
  type Column,
  type Format,
  type Span,
} from './document'
import { words } from './format'
import { issueColumns, severityLabel } from './issues'

const VERDICTS = {
  pass: bold('PASS', 'good'),
  fail: bold('FAIL', 'danger'),
  inconclusive: bold('INCONCLUSIVE', 'warn'),
}

const waiverColumns: Column<WaiverUse>[] = [
  { header: 'For', value: (waiver) => waiver.issue, shrinkTo: 16 },
  { header: 'Until', value: (waiver) => waiver.until },
  { header: 'Excused', value: ({ state, excused }) => (state === 'used' ? excused.join(', ') : `nothing (${state})`) },
  { header: 'Reason', value: (waiver) => waiver.reason, shrinkTo: 20 },
]

function section(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [heading(title), ...blocks, ''] : []
}

function tableSection<T>(title: string, columns: Column<T>[], rows: T[], format: Format): Block[] {
  return section(title, rows.length > 0 ? [table(columns, rows, format, 2)] : [])
}

/** The verdict comes last, where the tail of a log shows it, with what blocks just above. */
export function gateBlocks(result: GateResult, format: Format): Block[] {
  const { verdict, reason, audits, rulings, waivers, doubts, notes, rules, next } = result
  const warnings = [...notes, ...doubts.filter((doubt) => doubt !== reason)]
  return [
    ...tableSection('Audits judged', auditColumns.slice(0, -1), audits, format),
    ...section(STANDING_TITLES.below_threshold, belowThreshold(withStanding(rulings, 'below_threshold'))),
    ...tableSection('Waivers', waiverColumns, waivers, format),
    ...(['excused', 'unsure', 'blocking'] as const).flatMap((standing) =>
      section(STANDING_TITLES[standing], withStanding(rulings, standing).flatMap(rulingBlocks)),
    ),
    ...(warnings.length > 0 ? [...firstOf(warnings, warning), ''] : []),
    line(muted(`Rules: ${rules.join('; ')}.`)),
    line(VERDICTS[verdict], ` ${subjectName(result)}: ${reason}`),
    ...(next ? [line(muted(`Next: ${next}`))] : []),
  ]
}

function rulingBlocks({ issue, audit, why, url, next }: LinkedRuling): Block[] {
  const detail = (...spans: Span[]): Block => ({ kind: 'text', spans, indent: 4 })
  return [
    {
      kind: 'text',
      spans: [
        muted(issue.id),
        '  ',
        severityLabel(issue.severity),
        '  ',
        bold(issueName(issue)),
        muted(`  in audit ${audit.id}`),
      ],
      indent: 2,
      hanging: 2,
    },
    detail(why),
    detail(muted(url)),
    detail(muted(`$ ${next}`)),
  ]
}

/** They are many and decide nothing, so the log counts them and the reports list them. */
function belowThreshold(rulings: LinkedRuling[]): Block[] {
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = rulings.filter(({ issue }) => issue.severity === severity)
    return length > 0 ? `${length} ${severity}` : []
  })
  return counts.length > 0 ? [indented(counts.join(', '))] : []
}

const changeColumns: Column<AuditDiff['changed'][number]>[] = [
  { header: 'ID', value: ({ issue }) => issue.id, show: ({ issue }) => muted(issue.id) },
  { header: 'Was', value: ({ from }) => from, show: ({ from }) => severityLabel(from) },
  { header: 'Now', value: ({ to }) => to, show: ({ to }) => severityLabel(to) },
  { header: 'Title', value: ({ issue }) => issue.title, shrinkTo: 28 },
]

export function diffBlocks(diff: AuditDiff, format: Format): Block[] {
  const { from, to, changed, fixed, returned, dismissed } = diff
  // A fixed issue may be the earlier audit's copy, whose status would mislead.
  const [brief, withStatus] = [issueColumns.slice(0, 3), issueColumns.slice(0, 4)]
  const gone = diff.notes.length > 0 ? 'fixed or untested' : 'fixed'
  const counts = [
    `${diff.new.length} new`,
    `${returned.length} returned`,
    `${changed.length} changed in severity`,
    `${fixed.length} ${gone}`,
    ...(dismissed.length > 0 ? [`${dismissed.length} dismissed`] : []),
    `${diff.unchanged} unchanged`,
  ]
  return [
    line(
      'From ',
      bold(auditName(from)),
      muted(` (audit ${from.id})`),
      ' to ',
      bold(auditName(to)),
      muted(` (audit ${to.id})`),
    ),
    '',
    ...tableSection('New', withStatus, diff.new, format),
    ...tableSection('Returned', withStatus, returned, format),
    ...tableSection('Changed in severity', changeColumns, changed, format),
    ...tableSection(words(gone), brief, fixed, format),
    ...tableSection('Dismissed', withStatus, dismissed, format),
    ...diff.notes.map(warning),
    `${counts.join(', ')}.`,
  ]
}
