import * as z from 'zod'
import { resolveIri, validate } from '../engine/call'
import { byId, exact, partial } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { addIssue, type Weakness } from '../sample/weaknesses'
import type { Row } from '../state'
import type { World } from '../world'

const RUNNING = ['pending', 'started', 'automated', 'manual']

export const scanRequest = z.object({
  mode: z.enum(['automated', 'vetted', 'manual']).default('automated'),
  automatedScanType: z.enum(['lightning', 'emerging_threat', 'full']).default('full'),
  name: z.string().min(1).optional(),
})
type ScanRequest = z.infer<typeof scanRequest>

/** What each kind of scan finds, in the order that it finds them. */
const FINDS: Record<string, Weakness[]> = {
  lightning: ['hsts', 'banner'],
  emerging_threat: ['library'],
  full: ['hsts', 'redirect', 'reflectedXss', 'cookie'],
}

export function startScan(world: World, project: Row<'projects'>, request: ScanRequest): Row<'audits'> {
  if (project.state !== 'active') throw violation('project', 'The project is not active.')
  const busy = world.state.audits.some(
    (audit) => audit.project === project.id && RUNNING.includes(audit.progress) && !audit.cancelledAt,
  )
  if (busy) throw violation('project', 'A scan is already running for this project.')
  const name =
    request.name ?? `${request.automatedScanType.replace('_', ' ')} scan`.replace(/^./, (c) => c.toUpperCase())
  const audit = world.insert('audits', { ...request, name, project: project.id, progress: 'pending' })
  world.insert('scanRuns', { audit: audit.id, startedAt: world.now(), found: 0 })
  project.currentAudit = audit.id
  return audit
}

/** Brings every scan that is under way up to the clock. */
export function advanceScans(world: World): void {
  for (const run of [...world.state.scanRuns]) {
    const audit = world.find('audits', run.audit)
    if (!audit || audit.cancelledAt || !RUNNING.includes(audit.progress)) {
      world.remove('scanRuns', run.id)
      continue
    }
    const elapsed = world.now() - run.startedAt
    const done = elapsed >= world.scanMs ? 1 : elapsed / world.scanMs
    const finds = FINDS[String(audit.automatedScanType)] ?? []
    for (const weakness of finds.slice(run.found, Math.floor(done * (finds.length + 1)))) {
      addIssue(world, audit.id, weakness)
      run.found++
    }
    audit.progress = done === 1 ? 'completed' : done < 0.05 ? 'pending' : done < 0.15 ? 'started' : 'automated'
  }
}

export function serveScans(router: Router): void {
  router.resource('audits', {
    filters: {
      project: byId,
      mode: exact,
      progress: exact,
      name: partial(),
      'project.name': partial((audit, world) => world.find('projects', audit.project)?.name),
    },
    create: (call) =>
      startScan(call.world, resolveIri(call, 'projects', call.body.project), validate(scanRequest, call.body)),
    update: ({ body }, audit) => {
      const changes = z.object({ name: z.string().min(1), cancelledAt: z.iso.datetime({ offset: true }) }).partial()
      const fields = validate(changes, body)
      if (fields.cancelledAt && (audit.cancelledAt || !RUNNING.includes(audit.progress))) {
        throw violation('cancelledAt', 'Only a running audit can be cancelled.')
      }
      return fields
    },
  })
}
