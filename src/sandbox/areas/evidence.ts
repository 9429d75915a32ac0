import * as z from 'zod'
import { requireRole, resolveIri, validate, type Call } from '../engine/call'
import { byId, exact } from '../engine/collection'
import { notFound, Refusal, reply, violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { serialize } from '../engine/serialize'
import { PERSON } from '../schema'
import { DAY } from '../world'
import { isReported } from './audit-work'
import { filled, STAFF_ROLES } from './issues'

const MAX_UPLOAD = 100 * 1024 * 1024
const date = z.iso.datetime({ offset: true })
const terms = z.object({ issuedTo: filled, expiresAt: date, revokedAt: date }).partial()

/** Only the file's name and size are kept. */
function upload(call: Call): Response {
  const { world, upload: form } = call
  const file = form?.get('file')
  if (!form || !file || typeof file === 'string') throw new Refusal(400, '"file" is required')
  if (file.size > MAX_UPLOAD) throw new Refusal(413, 'The file is too large.')
  const fields = validate(z.object({ category: filled, tags: z.array(filled) }), {
    category: form.get('category'),
    tags: form.getAll('tags[]'),
  })
  const row = world.insert('attachments', {
    ...fields,
    name: file.name,
    size: file.size,
    audit: form.has('audit') ? resolveIri(call, 'audits', form.get('audit')).id : undefined,
    project: form.has('project') ? resolveIri(call, 'projects', form.get('project')).id : undefined,
  })
  return reply(serialize(world, 'attachments', row), 201)
}

export function serveEvidence(router: Router): void {
  router.on('POST', '/api/vapt/attachments', upload, { multipart: true })
  router.resource('attachments', { filters: { audit: byId, project: byId, category: exact }, delete: true })

  router.resource('certificates', {
    filters: { audit: byId },
    create: (call) => {
      const { world, body } = call
      requireRole(call, ...STAFF_ROLES)
      const audit = resolveIri(call, 'audits', body.audit)
      if (!isReported(audit)) throw violation('audit', 'The audit has not been reported yet.')
      const defaults = { issuedTo: world.find('projects', audit.project)?.name, expiresAt: world.ago(-180 * DAY) }
      const certificate = world.insert('certificates', { ...defaults, ...validate(terms, body), audit: audit.id })
      audit.certificate = certificate.id
      return certificate
    },
    update: (call) => {
      requireRole(call, ...STAFF_ROLES)
      return validate(terms, call.body)
    },
  })

  router.open('GET', '/api/vapt/verify-certificate/:id', ({ world, id }) => {
    const certificate = world.find('certificates', id)
    if (!certificate) throw notFound()
    return {
      ...serialize(world, 'certificates', certificate, ['issuedTo', 'expiresAt', 'revokedAt', 'createdAt']),
      target: world.find('projects', world.find('audits', certificate.audit)?.project)?.url,
      valid: !certificate.revokedAt && Date.parse(String(certificate.expiresAt)) > world.now(),
    }
  })

  router.open('GET', '/api/vapt/researchers/:id', ({ world, id }) => {
    const user = world.find('users', id)
    if (!user?.roles.includes('ROLE_VAPT_ANALYST')) throw notFound()
    const audits = world.state.auditAuditors.filter((row) => row.userAccount === id).map((row) => row.audit)
    return {
      ...serialize(world, 'users', user, [...PERSON, 'createdAt']),
      bio: 'Tests web applications and their APIs.',
      auditCount: audits.length,
      issueCount: world.state.issues.filter((issue) => audits.includes(issue.audit) && issue.status !== 'draft').length,
    }
  })
}
