// Runs the reads that each job's commands make, so that a verdict on a job rests on what those commands would see.
import { collect, where, type Listing } from '../../api/listing'
import type { Project } from '../../api/pentest/projects'
import { OPEN_STATUSES } from '../../api/vocabulary'
import { listSteps } from '../../base/advice'
import { throwIfFatal, type AstraError } from '../../base/errors'
import { plural } from '../../base/text'
import type { Context } from '../context'
import { loadSiteRules } from '../firewall/ip/rules'
import { listAssignments, listAuditors } from '../pentest/assignment'
import { Examiner } from '../pentest/gate/examiner'
import { listInconclusiveReasons } from '../pentest/gate/judge'
import { planGate } from '../pentest/gate/policy'
import { isActive, explainUntested } from '../pentest/standing'
import type { JobName } from './job-needs'

/** `empty` means that the account has no record to read. A reason is safe to publish. */
export type ReadResult = { status: 'works' } | { status: 'empty' | 'forbidden' | 'broken'; reason: string }

/** The start of the reason that is given when the gate is inconclusive. */
export const UNDECIDED = 'it cannot be sure of'

const PROJECTS_TO_JUDGE = 5
const WORKS = { status: 'works' } as const

async function readFirst<T>(listing: Listing<T>): Promise<T | undefined> {
  return (await collect(listing, 1)).rows[0]
}

/** `untested` is a project whose gate is inconclusive only because nothing has tested it yet. */
async function judgeProject(ctx: Context, project: Project): Promise<'decided' | 'untested' | 'undecided'> {
  const subject = { project, audit: undefined, baseline: undefined, saved: undefined }
  // The text of the gate's diagnostics is not used here, so advice needs no formatting.
  const examiner = new Examiner(ctx, subject, { ...planGate({}), waivers: [] }, (message) =>
    typeof message === 'string' ? message : '',
  )
  const judgement = examiner.judge(await examiner.read())
  const doubts = listInconclusiveReasons(judgement)
  if (doubts.length === 0) return 'decided'
  return doubts.every((doubt) => doubt === explainUntested(judgement.audits)) ? 'untested' : 'undecided'
}

/** Tries the gate. A failing gate with incomplete data also counts as undecided, since it could never pass. */
async function readGate(ctx: Context): Promise<ReadResult> {
  const projects = (await collect(where(ctx.api.projects.list({}, { ahead: 1 }), isActive), PROJECTS_TO_JUDGE)).rows
  const results = await Promise.all(projects.map((project) => judgeProject(ctx, project)))
  const undecided = results.filter((result) => result === 'undecided').length
  if (undecided > 0)
    return { status: 'broken', reason: `${UNDECIDED} ${undecided} of ${plural(projects.length, 'project')} tried` }
  return results.includes('decided') ? WORKS : { status: 'empty', reason: 'no project has been tested yet' }
}

async function readTriage({ api }: Context): Promise<ReadResult> {
  const urgent = await readFirst(
    api.issues.list({ status: OPEN_STATUSES, severity: ['critical', 'high'] }, { ahead: 1 }),
  )
  const issue = urgent ?? (await readFirst(api.issues.list({}, { ahead: 1 })))
  if (!issue) return { status: 'empty', reason: 'the account has no issue' }
  await Promise.all([api.issues.view(issue.id), collect(api.comments.list(issue.id))])
  return WORKS
}

async function readIpRules(ctx: Context): Promise<ReadResult> {
  const site = await readFirst(ctx.api.sites.list({ ahead: 1 }))
  if (!site) return { status: 'empty', reason: 'the account has no site' }
  const { unplaced } = await loadSiteRules(ctx, site, undefined, { settled: true })
  return unplaced > 0 ? { status: 'broken', reason: 'rules come without their site' } : WORKS
}

async function readAssign(ctx: Context): Promise<ReadResult> {
  await listAuditors(ctx)
  const audit = await readFirst(ctx.api.audits.list({}, { ahead: 1 }))
  if (!audit) return { status: 'empty', reason: 'the account has no audit' }
  await listAssignments(ctx, audit)
  return WORKS
}

const READS: Record<JobName, (ctx: Context) => Promise<ReadResult>> = {
  'sign-in': ({ api }) => api.users.me().then(() => WORKS),
  gate: readGate,
  triage: readTriage,
  'ip-rules': readIpRules,
  assign: readAssign,
}

/**
 * Describes a failure by its code and the field to correct. The error's message is not used, as it may quote a record.
 */
function describeFailure({ code, hint }: AstraError): string {
  const key = hint.flatMap(listSteps).find(({ command }) => command === 'config set')?.args[0]
  const field = /^(?:fields|values)\.([\w-]+\.\w+)/.exec(key ?? '')?.[1]
  return field ? `${field} needs a correction` : `a read failed (${code})`
}

/** Runs one job's reads. `ctx` must have a client that refuses to write. */
export async function runJobReads(ctx: Context, job: JobName): Promise<ReadResult> {
  try {
    return await READS[job](ctx)
  } catch (error) {
    throwIfFatal(error)
    if (error.code === 'forbidden') return { status: 'forbidden', reason: 'this account may not read what it needs' }
    return { status: 'broken', reason: describeFailure(error) }
  }
}
