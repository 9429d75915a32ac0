import * as z from 'zod'
import { itemOf, requireRole, resolveIri, validate, type Call } from '../engine/call'
import { byId, exact, partial, related } from '../engine/collection'
import { Refusal, reply, violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'
import { slugOf } from '../sample/weaknesses'
import { FINDING_STATES, SEVERITIES } from '../tables/fields'

export const OPEN = ['unsolved', 'help_wanted', 'under_review']
export const STAFF_ROLES = ['ROLE_EMPLOYEE', 'ROLE_VAPT_ANALYST']
export const filled = z.string().regex(/\S/)

const section = z.string().optional()
const issueText = z.object({
  title: filled.max(255),
  severity: z.enum(SEVERITIES),
  description: section,
  impact: section,
  affectedComponents: section,
  proofOfConcept: section,
  suggestedFixes: section,
  additionalReferences: section,
})

const TRANSITIONS = new Map([
  ['publish', { from: ['draft'], to: 'unsolved' }],
  ['wait_for_review', { from: ['unsolved', 'help_wanted'], to: 'under_review' }],
  ['ask_for_help', { from: ['unsolved', 'under_review'], to: 'help_wanted' }],
  ['wont_fix', { from: OPEN, to: 'wont_fix' }],
  ['false_positive', { from: OPEN, to: 'false_positive' }],
  ['reopen', { from: ['solved', 'wont_fix', 'false_positive', 'help_wanted'], to: 'unsolved' }],
  ['reject_fix', { from: ['under_review'], to: 'unsolved' }],
])

export function enabledTransitions(status: string): { name: string; froms: string[]; tos: string[] }[] {
  return [...TRANSITIONS].flatMap(([name, { from, to }]) =>
    from.includes(status) ? [{ name, froms: [status], tos: [to] }] : [],
  )
}

function transition(call: Call): unknown {
  const issue = itemOf(call, 'issues')
  const { state } = validate(z.object({ state: z.string() }), call.body)
  const move = TRANSITIONS.get(state)
  if (!move) throw new Refusal(400, `Transition "${state}" is not defined for workflow "vapt_issue".`)
  if (!move.from.includes(issue.status)) {
    throw violation('state', `Transition "${state}" is not enabled for an issue that is ${issue.status}.`)
  }
  if (state === 'publish') requireRole(call, ...STAFF_ROLES)
  issue.status = move.to
  return serialize(call.world, 'issues', issue)
}

function solve(call: Call): unknown {
  const issue = itemOf(call, 'issues')
  if (issue.status === 'draft') throw violation('status', 'A draft cannot be solved.')
  for (const finding of call.world.state.findings) {
    if (finding.issue === issue.id && finding.state === 'unsolved') finding.state = 'solved'
  }
  issue.status = 'solved'
  return serialize(call.world, 'issues', issue)
}

export function serveIssues(router: Router): void {
  router.resource('issues', {
    filters: {
      audit: byId,
      assignedTo: byId,
      status: exact,
      severity: exact,
      title: partial(),
      'labels.slug': related(({ labels }, world) =>
        Array.isArray(labels) ? labels.map((id) => world.find('labels', id)?.slug) : [],
      ),
      'audit.project.subscription': (ids, _, world) => (issue) =>
        ids.some((id) => id === world.find('projects', world.find('audits', issue.audit)?.project)?.subscription),
    },
    create: (call) => {
      requireRole(call, ...STAFF_ROLES)
      const audit = resolveIri(call, 'audits', call.body.audit).id
      const fields = validate(issueText.extend({ status: z.enum(['draft', 'unsolved']).default('draft') }), call.body)
      return call.world.insert('issues', { ...fields, audit, labels: [], slug: slugOf(fields.title) })
    },
    update: (call) => {
      const fields = validate(issueText.partial(), call.body)
      if (Object.keys(fields).length > 0) requireRole(call, ...STAFF_ROLES)
      const { assignedTo } = call.body
      return assignedTo === undefined
        ? fields
        : { ...fields, assignedTo: assignedTo && resolveIri(call, 'users', assignedTo).id }
    },
  })
  router.on('DELETE', '/api/vapt/issues/:id', (call) => {
    const { world } = call
    requireRole(call, ...STAFF_ROLES)
    const { id } = itemOf(call, 'issues')
    for (const table of ['findings', 'comments'] as const)
      for (const row of world.rows(table).filter(({ issue }) => issue === id)) world.remove(table, row.id)
    world.remove('issues', id)
  })
  router.on('PATCH', '/api/vapt/issues/:id/state', transition)
  router.on('GET', '/api/vapt/issues/:id/state', (call) =>
    reply(enabledTransitions(itemOf(call, 'issues').status), 200, { 'content-type': 'application/json' }),
  )
  router.on('GET', '/api/vapt/issues/:id/mark-all-findings-as-solved', solve, { writes: true })
  router.on('GET', '/api/vapt/issues/:id/email', (call) => ({ issue: itemOf(call, 'issues').id, sent: true }), {
    writes: true,
  })

  router.on('POST', '/api/vapt/issues/:id/update-labels', (call) => {
    const { labelsPost } = validate(z.object({ labelsPost: z.array(z.string()) }), call.body)
    const labels = labelsPost.map((iri) => resolveIri(call, 'labels', iri).id)
    return serialize(call.world, 'issues', Object.assign(itemOf(call, 'issues'), { labels }))
  })
  router.resource('labels', {})
  serveFindings(router)
}

function serveFindings(router: Router): void {
  const text = z.object({ url: z.string().max(2048), description: z.string() }).partial()
  router.resource('findings', {
    filters: { issue: byId, state: exact },
    create: (call) => {
      requireRole(call, ...STAFF_ROLES)
      const issue = resolveIri(call, 'issues', call.body.issue).id
      return call.world.insert('findings', { ...validate(text, call.body), issue, state: 'unsolved' })
    },
    update: (call) => {
      requireRole(call, ...STAFF_ROLES)
      return validate(text, call.body)
    },
  })
  router.on('PATCH', '/api/vapt/findings/:id/state', (call) => {
    const state = validate(z.object({ state: z.enum(FINDING_STATES) }), call.body)
    return serialize(call.world, 'findings', Object.assign(itemOf(call, 'findings'), state))
  })
  router.on('DELETE', '/api/vapt/findings/:id', (call) => {
    requireRole(call, ...STAFF_ROLES)
    call.world.remove('findings', itemOf(call, 'findings').id)
  })
}
