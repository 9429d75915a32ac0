import type { RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { astra, type FormatAdvice } from '../../base/advice'
import { firstFew, plural } from '../../base/text'
import type { MachineCheck } from '../../core/doctor/checks'
import type { CorrectionChange, Repair } from '../../core/doctor/fix'
import type { JobName, UnconfirmedJob } from '../../core/doctor/job-needs'
import type { Job, JobStatus } from '../../core/doctor/jobs'
import type { RouteReport, RouteStatus } from '../../core/doctor/probe'
import {
  showFirst,
  heading,
  indented,
  line,
  muted,
  table,
  toned,
  warning,
  type Block,
  type Format,
  type Span,
} from '../kit/document'
import { createAdviceFormatter, formatCommandLine } from '../kit/next-steps'

const TITLES: Record<MachineCheck['check'], string> = {
  node: 'Node',
  config: 'Config',
  keychain: 'Keychain',
  proxy: 'Proxy, TLS',
  connection: 'Connection',
  'sign-in': 'Account',
}
const JOBS: Record<JobName, string> = {
  'sign-in': 'Sign in',
  gate: 'Gate',
  triage: 'Triage',
  'ip-rules': 'IP rules',
  assign: 'Assign',
}
const MARKS = { ok: toned('✓ ', 'good'), problem: toned('✗ ', 'danger'), skipped: muted('- ') }
const VERDICTS: Record<JobStatus, [Span, string]> = {
  works: [MARKS.ok, 'works'],
  unchecked: [toned('? ', 'warn'), 'not checked'],
  forbidden: [MARKS.skipped, 'not allowed'],
  broken: [MARKS.problem, 'does not work'],
}
const INDENT = 14
const MOST_REASONS = 3
const MOST_ROUTES = 8

function row(mark: Span, title: string, ...spans: Span[]): Block {
  return { kind: 'text', spans: [mark, title.padEnd(INDENT - 2), ...spans], hanging: INDENT }
}

export function jobBlocks(jobs: Job[]): Block[] {
  return jobs.map(({ job, status, reasons }) => {
    const [mark, verdict] = VERDICTS[status]
    return row(
      mark,
      JOBS[job],
      verdict,
      muted(reasons.length > 0 ? `: ${firstFew(reasons, MOST_REASONS, String).join('; ')}` : ''),
    )
  })
}

export function checkBlocks(checks: MachineCheck[], formatAdvice: FormatAdvice): Block[] {
  return checks.flatMap(({ check, status, detail, advice }): Block[] => {
    if (status !== 'problem')
      return [row(MARKS[status], TITLES[check], detail, ...advice.map((text) => muted(`, ${formatAdvice(text)}`)))]
    const [first = detail, ...rest] = advice.map(formatAdvice)
    return [
      row(MARKS.problem, TITLES[check], first),
      ...rest.map((text): Block => ({ kind: 'text', spans: [text], indent: INDENT })),
    ]
  })
}

const COUNTED: [RouteStatus, string][] = [
  ['working', 'working'],
  ['no_data', 'with no data to try'],
  ['forbidden', 'forbidden'],
  ['skipped', 'not tried'],
]

export function routeBlocks(reports: RouteReport[]): Block[] {
  const having = (...statuses: RouteStatus[]): RouteReport[] =>
    reports.filter(({ status }) => statuses.includes(status))
  const counts = COUNTED.flatMap(([status, label]) =>
    having(status).length > 0 ? `${having(status).length} ${label}` : [],
  )
  const lost = having('path_not_found').map(({ route }) => route)
  const faulty = having('different_shape', 'failed')
  return [
    ...(counts.length > 0
      ? [row(having('working').length > 0 ? MARKS.ok : MARKS.skipped, 'Reads', counts.join(', '))]
      : []),
    ...(lost.length > 0 ? [row(MARKS.problem, 'No path', firstFew(lost, MOST_ROUTES, String).join(', '))] : []),
    ...showFirst(
      faulty,
      ({ route, status, detail }) =>
        row(MARKS.problem, status === 'failed' ? 'Failed' : 'Different', `${route}: `, muted(detail ?? '')),
      MOST_ROUTES,
    ),
  ]
}

export function choiceLabel(choice: Corrections): string {
  const [key, value] = Object.entries(choice)[0] ?? []
  return `${key} = ${value}`
}

/** Shows a repair's open questions and warnings. */
export function unsettledBlocks({ questions, diagnostics }: Repair, { formatAdvice }: Format): Block[] {
  const asked = questions.flatMap(({ about, choices, examples = [] }) => [
    warning(about),
    ...examples.map((example) => indented(muted(`Such as: ${example}`))),
    ...choices.flatMap((choice, index) =>
      Object.entries(choice).map(([key, value], part) => {
        const lead = part > 0 ? 'And' : index > 0 ? 'Or' : choices.length > 1 ? 'Either' : 'Perhaps'
        return indented(`${lead}: ${formatAdvice(astra('config set', key, value))}`)
      }),
    ),
  ])
  return [...asked, ...diagnostics.map(({ message }) => warning(formatAdvice(message)))]
}

/** Formats advice without the profile or API URL, because the JSON output goes into bug reports. */
export const formatPublicAdvice: FormatAdvice = createAdviceFormatter((step) =>
  formatCommandLine(step, { accountOptions: {}, env: {} }),
)

export type RepairData = Pick<Repair, 'questions'> & {
  notes: string[]
  fixed: Repair['moves']
  corrections: CorrectionChange[]
}

/** Builds a repair's JSON. A question's examples are omitted, because they are titles of findings. */
export function toRepairData(repair: Repair | undefined): RepairData {
  const { moves = [], diagnostics = [], changes = [], questions = [] } = repair ?? {}
  return {
    fixed: moves,
    notes: diagnostics.map(({ message }) => formatPublicAdvice(message)),
    corrections: changes,
    questions: questions.map(({ about, choices }) => ({ about, choices })),
  }
}

export function changeBlocks({ changes }: Repair, format: Format): Block[] {
  if (changes.length === 0) return [line('No correction was found.')]
  const columns = [
    { header: 'correction', value: ({ name }: CorrectionChange) => name },
    { header: 'on this server', value: ({ to }: CorrectionChange) => to ?? '(the default again)' },
  ]
  return [heading(`This server needs ${plural(changes.length, 'correction')}:`), table(columns, changes, format, 2)]
}

/** What to do in the dashboard so that it calls each route. */
const VISITS: Partial<Record<RouteName, string>> = {
  'projects.list': 'list the projects',
  'audits.list': 'list the scans',
  'audits.view': 'open a scan',
  'issues.list': 'list the vulnerabilities',
  'issues.view': 'open a vulnerability',
  'comments.list': 'read its comments',
  'comments.create': 'add a comment',
  'issues.set-state': 'change its status',
  'sites.list': 'list the sites',
  'ip-rules.list': 'list the IP rules',
  'ip-rules.create': 'add a rule',
  'ip-rules.delete': 'remove it',
}

/** Describes the jobs that a live browser has not confirmed yet, with the next thing to do for each. */
export function describeUnconfirmedJobs(jobs: readonly UnconfirmedJob[]): string {
  if (jobs.length === 0) return 'Every job has been seen. You can close the window.'
  const described = jobs.map(({ job, routes }) => {
    const visit = routes.map((route) => VISITS[route]).find(Boolean)
    return job === 'assign' ? `${JOBS[job]} (analysts only)` : `${JOBS[job]}${visit ? ` (${visit})` : ''}`
  })
  return `Not seen yet: ${described.join(', ')}`
}
