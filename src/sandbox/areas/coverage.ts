// What an audit covered. These rows are worked out from its issues for each request, so they always agree with them.
import type { Call } from '../engine/call'
import { byId, exact, partial, related, withIds } from '../engine/collection'
import type { Router } from '../engine/router'
import { STANDARDS, weaknessTests } from '../sample/weaknesses'
import type { AnyRow, Row } from '../state'
import type { World } from '../world'
import { isReported } from './audit-work'
import { OPEN } from './issues'

const STAGES = ['job_tech_detection', 'job_tls', 'job_dast', 'job_http']

const begun = (world: World): Row<'audits'>[] => world.state.audits.filter(({ progress }) => progress !== 'pending')

function rowOf(audit: Row<'audits'>, index: number = 0): AnyRow & { audit: string } {
  return { id: String(Number(audit.id) * 1000 + index), audit: audit.id, createdAt: audit.createdAt }
}

function testCases(world: World, audit: Row<'audits'>): Row<'testCases'>[] {
  const failing = world.state.issues.filter(
    (issue) => issue.audit === audit.id && [...OPEN, 'wont_fix'].includes(issue.status),
  )
  return weaknessTests().map(({ title, category, description, alertReference }, index) => ({
    ...rowOf(audit, index),
    title,
    category,
    description,
    result: failing.some((issue) => issue.alertReference === alertReference) ? 'failed' : 'passed',
  }))
}

function complianceChecks(world: World, audit: Row<'audits'>): Row<'complianceChecks'>[] {
  const cases = testCases(world, audit)
  return Object.keys(STANDARDS).flatMap((compliance, rank) =>
    cases
      .filter((_, index) => (weaknessTests()[index]?.standards ?? 0) > rank)
      .map(({ title, result }, index) => ({ ...rowOf(audit, rank * 100 + index), compliance, title, result })),
  )
}

function pipeline(world: World, audit: Row<'audits'>): Row<'pipelines'> {
  const run = world.state.scanRuns.find((row) => row.audit === audit.id)
  const scanned = isReported(audit) || ['manual', 'review'].includes(audit.progress)
  const share = run ? (world.now() - run.startedAt) / world.scanMs : 0.5
  const at = scanned ? STAGES.length : Math.min(STAGES.length - 1, Math.floor(share * STAGES.length))
  const current = audit.cancelledAt ? 'failed' : 'running'
  const jobs = STAGES.slice(0, at + 1).map((stage, index) => ({ stage, state: index < at ? 'success' : current }))
  return { ...rowOf(audit), state: scanned ? 'success' : current, jobs }
}

function sitemap(world: World, audit: Row<'audits'>): Row<'sitemaps'> {
  const site = world.find('projects', audit.project)?.url
  const paths = new Set(weaknessTests().map(({ path }) => path))
  return {
    ...rowOf(audit),
    name: 'sitetree',
    urls: [...paths].map((path) => `${typeof site === 'string' ? site : ''}${path}`),
  }
}

export function serveCoverage(router: Router): void {
  const forEachAudit = <R>(rowsOf: (world: World, audit: Row<'audits'>) => R | R[]): { rows: (call: Call) => R[] } => ({
    rows: ({ world }) => begun(world).flatMap((audit) => rowsOf(world, audit)),
  })
  router.list('testCases', { audit: byId }, forEachAudit(testCases))
  router.list('complianceChecks', { audit: byId, compliance: exact, result: exact }, forEachAudit(complianceChecks))
  const auditName = partial((row, world) => world.find('audits', row.audit)?.name)
  router.list('pipelines', { state: exact, 'audit.name': auditName }, forEachAudit(pipeline))
  const audit = withIds(related((row) => [row.audit]))
  router.list('sitemaps', { name: exact, 'auditJob.pipeline.audit': audit }, forEachAudit(sitemap))
}
