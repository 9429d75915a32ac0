import * as z from 'zod'
import { itemOf, requireRole, resolveIri, validate, type Call } from '../engine/call'
import { byId } from '../engine/collection'
import { notFound, violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'
import { isObject, type Row } from '../state'
import { VERIFICATION_METHODS, VERIFICATION_STATES } from '../tables/fields'
import { filled, STAFF_ROLES } from './issues'

const account = z.object({ role: filled, username: filled, password: filled })

function integrationLimit({ limits }: Row<'teams'>): number {
  return isObject(limits) && typeof limits.integrationLimit === 'number' ? limits.integrationLimit : 3
}

function serveVerification(router: Router): void {
  const change = (call: Call, fields: object): unknown =>
    serialize(call.world, 'verifications', Object.assign(itemOf(call, 'verifications'), fields))
  router.resource('verifications', {
    update: ({ body }) => validate(z.object({ method: z.enum(VERIFICATION_METHODS) }).partial(), body),
  })
  router.on('PATCH', '/api/vapt/verification/:id/state', (call) => {
    requireRole(call, ...STAFF_ROLES)
    return change(call, validate(z.object({ state: z.enum(VERIFICATION_STATES) }), call.body))
  })
  // The sandbox looks at no website: the proof is taken to be in place.
  for (const [path, state] of Object.entries({ verification: 'verified', manual: 'under_review' })) {
    router.on('GET', `/api/vapt/${path}/:id/verify`, (call) => change(call, { state }), { writes: true })
  }
}

export function serveProjectSettings(router: Router): void {
  serveVerification(router)
  const projectIn = (call: Call): Row<'projects'> => resolveIri(call, 'projects', call.body.project)

  router.resource('ruleExceptions', {
    filters: { project: byId },
    create: (call) =>
      call.world.insert('ruleExceptions', {
        project: projectIn(call).id,
        ...validate(z.object({ alertReference: filled, reason: filled }), call.body),
      }),
    delete: true,
  })

  router.resource('scanLogins', {
    filters: { project: byId },
    create: (call) => call.world.insert('scanLogins', { project: projectIn(call).id, ...validate(account, call.body) }),
    update: ({ body }) => validate(account.partial(), body),
  })

  router.on('GET', '/api/waf/teams/:id', (call) => {
    const team = itemOf(call, 'teams')
    return { ...serialize(call.world, 'teams', team, ['name']), limits: { integrationLimit: integrationLimit(team) } }
  })

  router.resource('integrations', {
    filters: { team: byId, project: byId },
    create: (call) => {
      const { world, body } = call
      const project = projectIn(call)
      const team = world.find('teams', project.team)
      if (!team) throw notFound()
      const fields = validate(
        z.object({ type: filled, name: filled, url: z.url().optional(), token: filled.optional() }),
        body,
      )
      if (world.state.integrations.filter((row) => row.team === team.id).length >= integrationLimit(team))
        throw violation('team', 'The integration limit has been reached.')
      return world.insert('integrations', { ...fields, project: project.id, team: team.id })
    },
    delete: true,
  })
}
