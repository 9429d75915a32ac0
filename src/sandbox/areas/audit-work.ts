import * as z from 'zod'
import { itemOf, requireRole, resolveIri, validate, type Call } from '../engine/call'
import { byId } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'
import type { Row } from '../state'
import { DELIVERY, PROGRESS, SEVERITIES } from '../tables/fields'
import { OPEN, STAFF_ROLES } from './issues'
import { weigh } from './pentest'

const STATUSES = [...OPEN, 'wont_fix', 'false_positive', 'solved']
const REAUDITS_IN_PLAN = 2

export const isReported = (audit: Row<'audits'>): boolean =>
  ['reported', 'reaudit', 'completed'].includes(audit.progress)

export function publishedIssues(call: Call): Row<'issues'>[] {
  const { id } = itemOf(call, 'audits')
  return call.world.state.issues.filter((issue) => issue.audit === id && issue.status !== 'draft')
}

function tally(keys: string[], values: string[]): Record<string, number> {
  return Object.fromEntries(keys.map((key) => [key, values.filter((value) => value === key).length]))
}

function setProgress(call: Call): unknown {
  requireRole(call, ...STAFF_ROLES)
  const audit = itemOf(call, 'audits')
  const { state } = validate(z.object({ state: z.enum(PROGRESS) }), call.body)
  if (audit.cancelledAt || audit.progress === 'completed') throw violation('state', 'This audit is closed.')
  if (audit.mode === 'automated') throw violation('state', 'The scanner sets the progress of an automated scan.')
  audit.progress = state
  for (const row of call.world.state.reaudits)
    if (row.audit === audit.id && state !== 'reaudit') row.state = 'completed'
  return serialize(call.world, 'audits', audit)
}

function setDelivery(call: Call): unknown {
  const audit = itemOf(call, 'audits')
  const { state } = validate(z.object({ state: z.enum(DELIVERY) }), call.body)
  if (state !== 'cancelled') requireRole(call, ...STAFF_ROLES)
  else if (isReported(audit) || audit.cancelledAt) throw violation('state', 'Only a running audit can be cancelled.')
  if (audit.cancelledAt) throw violation('state', 'This audit was cancelled.')
  audit.deliveryStatus = state
  if (state === 'cancelled') audit.cancelledAt = call.world.ago(0)
  return serialize(call.world, 'audits', audit)
}

export function serveAuditWork(router: Router): void {
  const get = (name: string, handler: (call: Call) => unknown): unknown =>
    router.on('GET', `/api/vapt/audits/:id/${name}`, handler)
  router.on('PATCH', '/api/vapt/audits/:id/state-audit-progress', setProgress)
  router.on('PATCH', '/api/vapt/audits/:id/state-audit-delivery', setDelivery)

  const openIssues = (call: Call): Row<'issues'>[] =>
    publishedIssues(call).filter(({ status }) => OPEN.includes(status))
  get('issue-stats', (call) => ({
    total: publishedIssues(call).length,
    open: openIssues(call).length,
    solved: publishedIssues(call).filter(({ status }) => status === 'solved').length,
  }))
  for (const name of ['severity-count', 'severity-chart-data'])
    get(name, (call) =>
      tally(
        SEVERITIES,
        openIssues(call).map(({ severity }) => severity),
      ),
    )
  get('status-count', (call) =>
    tally(
      STATUSES,
      publishedIssues(call).map(({ status }) => status),
    ),
  )
  get('security-score-improvement', (call) => {
    const { id, progress } = itemOf(call, 'audits')
    if (progress === 'pending') return []
    const score = (statuses: string[]): number => Math.max(0, 100 - weigh(call.world, id, statuses))
    const [initialScore, currentScore] = [score([...OPEN, 'solved']), score(OPEN)]
    return { initialScore, currentScore, improvement: currentScore - initialScore }
  })

  router.resource('reaudits', {
    filters: { audit: byId },
    create: (call) => {
      const { world, body, user } = call
      const audit = resolveIri(call, 'audits', body.audit)
      const fields = validate(z.object({ note: z.string().optional() }), body)
      if (audit.mode === 'automated' || audit.progress !== 'reported')
        throw violation('audit', 'Only a reported pentest can be audited again.')
      if (world.state.reaudits.filter((row) => row.audit === audit.id).length >= REAUDITS_IN_PLAN)
        throw violation('audit', 'The plan has no re-audits left.')
      audit.progress = 'reaudit'
      return world.insert('reaudits', { ...fields, audit: audit.id, state: 'requested', createdBy: user.id })
    },
  })
}
