import type { Check } from '../core/doctor/checks'
import type { Move } from '../core/doctor/fix'
import type { RouteReport, RouteStatus } from '../core/doctor/probe'
import { heading, line, muted, table, toned, type Block, type Span } from './document'

const TITLES = {
  node: 'Node',
  config: 'Config',
  keychain: 'Keychain',
  proxy: 'Proxy, TLS',
  connection: 'Connection',
  'sign-in': 'Sign-in',
}
const MARKS = { ok: toned('✓ ', 'good'), problem: toned('✗ ', 'danger'), skipped: muted('- ') }
const INDENT = 14

export function checkBlocks(checks: Check[]): Block[] {
  return checks.flatMap(({ check, status, detail, advice }): Block[] => {
    const [first, ...rest]: Span[] = status === 'problem' ? advice : [detail, ...advice.map(muted)]
    return [
      { kind: 'text', spans: [MARKS[status], TITLES[check].padEnd(INDENT - 2), first ?? detail], hanging: INDENT },
      ...rest.map((span): Block => ({ kind: 'text', spans: [span], indent: INDENT })),
    ]
  })
}

/** In the order that they are shown: what needs attention comes last, nearest to the prompt. */
const STATUSES: [RouteStatus, Span, string][] = [
  ['working', MARKS.ok, 'Working'],
  ['skipped', MARKS.skipped, 'Not tried'],
  ['no_data', MARKS.skipped, 'No data to try it with'],
  ['forbidden', MARKS.skipped, 'Forbidden to this account'],
  ['failed', MARKS.problem, 'Failed'],
  ['different_shape', MARKS.problem, 'Different in shape'],
  ['path_not_found', MARKS.problem, 'Path not found'],
]

export function routeBlocks(reports: RouteReport[]): Block[] {
  return STATUSES.flatMap(([status, mark, title]): Block[] => {
    const rows = reports.filter((report) => report.status === status)
    if (rows.length === 0) return []
    const text = (...spans: Span[]): Block => ({
      kind: 'text',
      spans,
      indent: 2,
      hanging: mark === MARKS.problem ? 2 : 0,
    })
    const width = Math.max(...rows.map(({ route }) => route.length)) + 2
    const reasons = status === 'working' ? [null] : [...new Set(rows.map(({ detail }) => detail))]
    const named = (reason: string | null): string =>
      rows.flatMap(({ route, detail }) => (status === 'working' || detail === reason ? [route] : [])).join(', ')
    const body =
      mark === MARKS.problem
        ? rows.map(({ route, path, detail }) => text(route.padEnd(width), muted(detail ?? path)))
        : reasons.map((reason) => text(muted(named(reason)), reason ? ` (${reason})` : ''))
    return ['', line(mark, `${title}: ${rows.length}`), ...body]
  })
}

export function moveBlocks(moves: Move[]): Block[] {
  const columns = (['from', 'to'] as const).map((key) => ({ header: key, value: (move: Move) => move[key] }))
  return [heading('These collections are served at other paths:'), table(columns, moves, { now: 0 }, 2)]
}
