// The CI webhook. It takes no bearer token: each body carries a project's CI token.
import * as z from 'zod'
import { validate, type OpenCall } from '../engine/call'
import { notFound, Refusal } from '../engine/errors'
import type { Router } from '../engine/router'
import type { Row } from '../state'
import { SEVERITIES } from '../tables/fields'
import { evaluateCriterion } from './criterion'
import { OPEN } from './issues'
import { scanRequest, startScan } from './scans'

const startRequest = z.object({
  projectId: z.string().min(1),
  mode: z.enum(['automated', 'manual', 'web_crawl']),
  automatedScanType: scanRequest.shape.automatedScanType.unwrap(),
  targetScopeUri: z.string().max(2048),
})
const statusRequest = z.object({ auditId: z.string().min(1), jobExitCriterion: z.string().min(1) })

function projectOf({ world, body, headers }: OpenCall): Row<'projects'> {
  if (!headers.get('content-type')?.startsWith('application/json')) throw new Refusal(415, 'Unsupported Media Type')
  const project = world.state.projects.find(({ ciToken }) => ciToken && ciToken === body.accessToken)
  if (!project) throw new Refusal(401, 'Invalid access token.')
  return project
}

function start(call: OpenCall): unknown {
  const project = projectOf(call)
  const { projectId, mode, automatedScanType } = validate(startRequest, call.body)
  if (projectId !== project.id) throw new Refusal(403, 'The access token belongs to another project.')
  const audit = startScan(call.world, project, { mode, automatedScanType })
  const vulnerabilitesPageLink = `https://dashboard.invalid/vapt/${project.id}/vulnerabilities?audit=${audit.id}`
  return { auditId: audit.id, vulnerabilitesPageLink }
}

function status(call: OpenCall): unknown {
  const project = projectOf(call)
  const { auditId, jobExitCriterion } = validate(statusRequest, call.body)
  const audit = call.world.find('audits', auditId)
  if (audit?.project !== project.id) throw notFound()
  const open = call.world.state.issues.filter((issue) => issue.audit === audit.id && OPEN.includes(issue.status))
  const counts = new Map(SEVERITIES.map((name) => [name, open.filter(({ severity }) => severity === name).length]))
  return { auditProgress: audit.progress, exitCriteriaEvaluation: evaluateCriterion(jobExitCriterion, counts) }
}

export function serveCi(router: Router): void {
  router.open('POST', '/webhooks/integrations/ci-cd', start)
  router.open('POST', '/webhooks/integrations/ci-cd/scan-status', status)
}
