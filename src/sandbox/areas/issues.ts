import * as z from 'zod'
import { itemOf, resolveIri, validate, type Call } from '../engine/call'
import { byId, exact, partial } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'

export const OPEN = ['unsolved', 'help_wanted', 'under_review']

const TRANSITIONS = new Map([
  ['wait_for_review', { from: ['unsolved', 'help_wanted'], to: 'under_review' }],
  ['ask_for_help', { from: ['unsolved', 'under_review'], to: 'help_wanted' }],
  ['wont_fix', { from: OPEN, to: 'wont_fix' }],
  ['false_positive', { from: OPEN, to: 'false_positive' }],
  ['reopen', { from: ['solved', 'wont_fix', 'false_positive', 'help_wanted'], to: 'unsolved' }],
  ['reject_fix', { from: ['under_review'], to: 'unsolved' }],
])

function transition(call: Call): unknown {
  const issue = itemOf(call, 'issues')
  const { state } = validate(z.object({ state: z.string() }), call.body)
  const move = TRANSITIONS.get(state)
  if (!move?.from.includes(issue.status)) {
    throw violation('state', `Transition "${state}" is not enabled for an issue that is ${issue.status}.`)
  }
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
    filters: { audit: byId, assignedTo: byId, status: exact, severity: exact, title: partial() },
  })
  router.on('PATCH', '/api/vapt/issues/:id/state', transition)
  router.on('GET', '/api/vapt/issues/:id/mark-all-findings-as-solved', solve, { writes: true })
  router.on('GET', '/api/vapt/issues/:id/email', (call) => ({ issue: itemOf(call, 'issues').id, sent: true }), {
    writes: true,
  })

  router.resource('findings', { filters: { issue: byId, state: exact } })
  router.resource('labels', {})
  router.resource('comments', {
    filters: { issue: byId },
    create: (call) => {
      const issue = resolveIri(call, 'issues', call.body.issue).id
      const { content } = validate(z.object({ content: z.string().regex(/\S/) }), call.body)
      return call.world.insert('comments', { issue, content, createdBy: call.user.id })
    },
  })
}
