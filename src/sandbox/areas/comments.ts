import * as z from 'zod'
import { itemOf, requireRole, resolveIri, validate, visibleTo, type Call } from '../engine/call'
import { byId, exact } from '../engine/collection'
import { notFound, reply } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'
import type { Row } from '../state'
import { filled } from './issues'
import { notify } from './notify'

const PATH = '/api/vapt/comments'
const text = z.object({ content: filled })

/** A comment belongs to an issue or to a project, so no one relation decides who sees it. */
function isVisible(call: Call, comment: Row<'comments'>): boolean {
  const table = comment.issue ? 'issues' : 'projects'
  const parent = call.world.find(table, comment.issue ?? comment.project)
  return parent !== undefined && visibleTo(call, table)(parent)
}

function commentOf(call: Call): Row<'comments'> {
  const comment = call.world.find('comments', call.id)
  if (!comment || !isVisible(call, comment)) throw notFound()
  return comment
}

function ownComment(call: Call): Row<'comments'> {
  const comment = commentOf(call)
  if (comment.createdBy !== call.user.id) requireRole(call)
  return comment
}

function add(call: Call, where: object): Response {
  const row = call.world.insert('comments', { ...where, ...validate(text, call.body), createdBy: call.user.id })
  const issue = call.world.find('issues', row.issue)
  const audit = call.world.find('audits', issue?.audit)
  notify(call.world, { event: 'comment_added', note: 'New comment on $', audit, issue, by: call.user.id })
  return reply(serialize(call.world, 'comments', row), 201)
}

export function serveComments(router: Router): void {
  router.list(
    'comments',
    { issue: byId, project: byId, alertReference: exact },
    { rows: (call) => call.world.state.comments.filter((comment) => isVisible(call, comment)) },
  )
  router.on('GET', `${PATH}/:id`, (call) => serialize(call.world, 'comments', commentOf(call)))
  router.on('POST', PATH, (call) =>
    add(
      call,
      call.body.project === undefined
        ? { issue: resolveIri(call, 'issues', call.body.issue).id }
        : {
            project: resolveIri(call, 'projects', call.body.project).id,
            ...validate(z.object({ alertReference: filled }), call.body),
          },
    ),
  )
  router.on('PATCH', `${PATH}/:id`, (call) =>
    serialize(call.world, 'comments', Object.assign(ownComment(call), validate(text.partial(), call.body))),
  )
  router.on('DELETE', `${PATH}/:id`, (call) => call.world.remove('comments', ownComment(call).id))

  router.on('POST', '/api/vapt/chatbot/issues/:id/comments', (call) => {
    const { id, suggestedFixes } = itemOf(call, 'issues')
    const asked = add(call, { issue: id })
    const fixes = typeof suggestedFixes === 'string' ? suggestedFixes : 'None has been written yet.'
    call.world.insert('comments', {
      issue: id,
      content: `The sandbox's chatbot only repeats the suggested fixes:\n\n${fixes}`,
    })
    return asked
  })
}
