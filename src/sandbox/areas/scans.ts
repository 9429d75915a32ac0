import * as z from 'zod'
import { resolveIri, validate } from '../engine/call'
import { byId, exact, partial } from '../engine/collection'
import { violation } from '../engine/errors'
import type { Router } from '../engine/router'
import { addIssue, type Weakness } from '../sample/weaknesses'
import type { Row } from '../state'
import { AUDIT_MODES, SCAN_TYPES } from '../tables/fields'
import type { World } from '../world'
import { notify } from './notify'

const RUNNING = ['pending', 'started', 'automated', 'manual']

export const scanRequest = z.object({
  mode: z.enum(AUDIT_MODES).default('automated'),
  automatedScanType: z.enum(SCAN_TYPES).default('full'),
  name: z.string().min(1).optional(),
})
type ScanRequest = z.infer<typeof scanRequest>

/** What each kind of scan finds, in the order that it finds them. */
const FINDS: Record<string, Weakness[]> = {
  lightning: ['hsts', 'banner'],
  emerging_threat: ['library'],
  full: ['hsts', 'redirect', 'reflectedXss', 'cookie'],
}

function isRunning(audit: Row<'audits'>): boolean {
  return RUNNING.includes(audit.progress) && !audit.cancelledAt
}

export function startScan(world: World, project: Row<'projects'>, request: ScanRequest): Row<'audits'> {
  if (project.state !== 'active') throw violation('project', 'The project is not active.')
  // A pentest takes weeks, and scans go on beside it.
  const isPentest = request.mode === 'manual'
  const busy = world.state.audits.some(
    (audit) => audit.project === project.id && isRunning(audit) && (audit.mode === 'manual') === isPentest,
  )
  if (busy) throw violation('project', `A ${isPentest ? 'pentest' : 'scan'} is already running for this project.`)
  const automatedScanType = isPentest ? undefined : request.automatedScanType
  const kind = automatedScanType ? `${automatedScanType.replace('_', ' ')} scan` : 'pentest'
  const name = request.name ?? kind.replace(/^./, (letter) => letter.toUpperCase())
  const { mode } = request
  const audit = world.insert('audits', { mode, automatedScanType, name, project: project.id, progress: 'pending' })
  if (!isPentest) world.insert('scanRuns', { audit: audit.id, startedAt: world.now(), found: 0 })
  project.currentAudit = audit.id
  return audit
}

/** Brings every scan that is under way up to the clock. */
export function advanceScans(world: World): void {
  for (const run of [...world.state.scanRuns]) {
    const audit = world.find('audits', run.audit)
    if (!audit || !isRunning(audit)) {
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
    // A vetted scan waits for an analyst to go through what it found.
    const end = audit.mode === 'vetted' ? 'review' : 'completed'
    audit.progress = done === 1 ? end : done < 0.05 ? 'pending' : done < 0.15 ? 'started' : 'automated'
    if (audit.progress === 'completed') notify(world, { event: 'audit_progress_changed', note: '$ is complete', audit })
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
      'auditors.userAccount.firstName': partial((audit, world) =>
        world.state.auditAuditors
          .filter((row) => row.audit === audit.id)
          .map((row) => world.find('users', row.userAccount)?.firstName)
          .join('\n'),
      ),
    },
    create: (call) =>
      startScan(call.world, resolveIri(call, 'projects', call.body.project), validate(scanRequest, call.body)),
    update: ({ body }) =>
      validate(
        z.object({ name: z.string().min(1), dueAt: z.iso.datetime({ offset: true }).nullable() }).partial(),
        body,
      ),
  })
}
