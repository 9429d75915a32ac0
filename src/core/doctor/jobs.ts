// Judges whether each job will work. A job's reads are run as its commands run them. Its writes cannot be tried, so they
// are compared with what the server and recorded traffic say about them.
import { resolveRouteMethod, resolveRoutePath } from '../../api/http/paths'
import { extractIdFromIri } from '../../api/records/source'
import type { IssueTransition } from '../../api/vocabulary'
import { routes, type FieldPath, type ResourceName, type RouteName } from '../../api/wire'
import { isRuledOut, type Corrections } from '../../api/wire/corrections'
import { Translator } from '../../api/wire/translate'
import { advice, astra, type Advice } from '../../base/advice'
import { awaitLater } from '../../base/async'
import { valueAt } from '../../base/json'
import type { Context } from '../context'
import type { MachineCheck, Examination } from './checks'
import { namesIn, listObservedNames } from './evidence'
import type { Repair } from './fix'
import { JOB_NEEDS, type JobName } from './job-needs'
import { runJobReads, UNDECIDED, type ReadResult } from './job-reads'
import type { RouteReport } from './probe'
import type { Server } from './server'
import { leadsToTarget } from './transitions'

/** The statuses of a job, worst first. */
const STATUSES = ['broken', 'forbidden', 'unchecked', 'works'] as const
export type JobStatus = (typeof STATUSES)[number]

/** The verdict on one job. It is safe to publish, because it contains only astra's own names. */
export interface Job {
  job: JobName
  status: JobStatus
  reasons: string[]
}

type JobObstacle = [status: JobStatus, reason: string]

function checkRead(name: RouteName, { probe }: Examination): JobObstacle[] {
  const report = probe.reports.find(({ route }) => route === name)
  if (!report || report.status === 'working') return []
  if (report.status === 'forbidden') return [['forbidden', `this account may not read ${name}`]]
  if (report.status === 'path_not_found') return [['broken', `no path for ${name}`]]
  if (report.status === 'no_data' || report.status === 'skipped') return [['unchecked', name]]
  return [['broken', `${name}: ${report.detail ?? 'failed'}`]]
}

function checkField(path: FieldPath, { corrections, evidence, lessons }: Examination): JobObstacle[] {
  const [resource, name] = path.split('.') as [ResourceName, string]
  const isAbout = (key: string): boolean => key === `fields.${path}` || key.startsWith(`values.${path}.`)
  const isAsked = lessons.questions.some(({ choices }) => choices.flatMap(Object.keys).some(isAbout))
  const findField = (known: Corrections): ReturnType<Translator['fieldsOf']>[number] | undefined =>
    new Translator(known).fieldsOf(resource).find((one) => one.name === name)
  const { theirs = name, path: [root] = [name], field } = findField(corrections) ?? {}
  // Enum values are read in any case and with any separator, so such a difference alone does not break the job.
  if (isAsked || findField(lessons.corrections)?.theirs !== theirs) return [['broken', `${path} needs a correction`]]
  if (isRuledOut(corrections, path))
    return [[field?.always ? 'broken' : 'unchecked', `${path}, which the server lacks`]]
  const { described, rows = [], recordedRows = [] } = evidence.get(resource) ?? {}
  if (described?.includes(root) || [...rows, ...recordedRows].some((row) => root in row)) return []
  return [
    described && !lessons.has(`fields.${path}`)
      ? ['broken', `the server has no ${path}`]
      : ['unchecked', `the field ${path}`],
  ]
}

async function checkWrite(
  server: Server,
  name: RouteName,
  needed: string[],
  examination: Examination,
): Promise<JobObstacle[]> {
  const { corrections, evidence, probe, lessons } = examination
  const path = resolveRoutePath(name, corrections)
  // A route may require a particular id format, so only a real id can prove that the route is missing.
  const [row] = [...probe.samples].find(([list]) => list === name.replace(/\..*/, '.list'))?.[1].records ?? []
  const iri = valueAt(row, ['@id'])
  const id = typeof iri === 'string' ? extractIdFromIri(iri) : undefined
  const answer = await server.has(resolveRouteMethod(name, corrections), path, id)
  if (answer === 'no' && (id !== undefined || !path.includes('{id}'))) return [['broken', `no path for ${name}`]]
  if (answer !== 'yes') return [['unchecked', `the path of ${name}`]]
  const { of } = routes[name]
  const body = of && evidence.get(of)?.bodies.find(({ route }) => route === name)
  if (!of || !body || needed.length === 0) return []
  const ours = new Translator(corrections).fieldsOf(of).filter((one) => needed.includes(one.name))
  const listUntaken = (names: string[]): string[] =>
    ours.flatMap((one) => (names.includes(one.path[0]) ? [] : one.name))
  if (listUntaken(listObservedNames(body)).length === 0) return []
  const untaken = listUntaken(namesIn(body))
  // The docs cannot disprove a correction, because the correction may have come from recorded traffic.
  const refuted = body.documented.length > 0 ? untaken.filter((one) => !lessons.has(`fields.${of}.${one}`)) : []
  if (refuted.length > 0) return [['broken', `${name} takes no ${refuted.join(', ')}`]]
  if (untaken.length > 0) return [['unchecked', `the body of ${name}`]]
  const wantsMore = body.documented.some((one) => one.isRequired && !ours.some(({ theirs }) => theirs === one.name))
  return wantsMore ? [['unchecked', `the body of ${name}, which requires more than is sent`]] : []
}

function checkTransitions(transitions: IssueTransition[], { steps, corrections }: Examination): JobObstacle[] {
  const whose = (verdict: boolean | undefined): string =>
    transitions.filter((transition) => leadsToTarget(transition, steps, corrections) === verdict).join(', ')
  const doubts: JobObstacle[] = []
  if (whose(false)) doubts.push(['broken', `wrong transition names: ${whose(false)}`])
  if (whose(undefined)) doubts.push(['unchecked', `the transition names ${whose(undefined)}`])
  return doubts
}

function summarizeJob(job: JobName, doubts: JobObstacle[]): Job {
  const status = STATUSES.find((one) => doubts.some(([found]) => found === one)) ?? 'works'
  return { job, status, reasons: [...new Set(doubts.flatMap(([found, reason]) => (found === status ? [reason] : [])))] }
}

/**
 * Judges a job's reads by running them. The route probe only explains a failure, or is used if there was no record to
 * read.
 */
function checkReads(result: ReadResult, reads: RouteName[], examination: Examination): JobObstacle[] {
  const probed = reads.flatMap((name) => checkRead(name, examination))
  if (result.status === 'works') return []
  if (result.status === 'empty')
    return [['unchecked', result.reason], ...probed.filter(([status]) => status !== 'unchecked')]
  const explained = probed.filter(([status]) => status === result.status)
  return explained.length > 0 ? explained : [[result.status, result.reason]]
}

/** A sign-in that came from the dashboard or from a pasted token never calls the token route. */
async function usesTokenRoute({ session }: Context): Promise<boolean> {
  return session.client(session.source === 'stored' ? await session.vault.read() : undefined) !== undefined
}

/** The jobs' reads do not depend on doctor's other checks, so they run at the same time. */
export function judgeJobs(ctx: Context, server: Server, examining: Promise<Examination>): Promise<Job[]> {
  return Promise.all(
    JOB_NEEDS.map(async ([job, { reads, fields = [], writes = {}, transitions = [] }]) => {
      const reading = awaitLater(runJobReads(ctx, job))
      const examination = await examining
      const written = (Object.entries(writes) as [RouteName, string[]][]).map(async ([name, needed]) =>
        name === 'auth.token' && !(await usesTokenRoute(ctx)) ? [] : checkWrite(server, name, needed, examination),
      )
      const [result, ...writeDoubts] = await Promise.all([reading, ...written])
      return summarizeJob(job, [
        ...checkReads(result, reads, examination),
        ...fields.flatMap((path) => checkField(path, examination)),
        ...writeDoubts.flat(),
        ...checkTransitions(transitions, examination),
      ])
    }),
  )
}

/** Returns the jobs' verdicts for a server that could not be examined at all. */
export function listBlockedJobs(checks: MachineCheck[]): Job[] {
  const cause = checks.findLast(({ status }) => status === 'problem')
  return JOB_NEEDS.map(([job]) =>
    summarizeJob(job, [
      job === 'sign-in' ? ['broken', cause?.detail ?? 'failed'] : ['unchecked', 'it needs a sign-in'],
    ]),
  )
}

export interface Diagnosis {
  checks: MachineCheck[]
  jobs: Job[]
  routes: RouteReport[]
  /** Whether the replies call for corrections that are not in force. */
  hasLessons?: boolean
  /** Undefined when no repair was tried. */
  repair?: Repair | undefined
  hadRecording?: boolean
}

/** Suggests the single most useful next step. The advice is safe to publish. */
export function suggestDoctorStep({
  checks,
  jobs,
  routes,
  hasLessons,
  repair,
  hadRecording,
}: Diagnosis): Advice | null {
  const fix = astra('doctor', { fix: true })
  const json = astra('doctor', { json: true })
  const failed = checks.find(({ check, status }) => status === 'problem' && check !== 'sign-in')
  const has = (status: Job['status']): boolean => jobs.some((job) => job.status === status)
  const lost = routes.find(({ status }) => status === 'path_not_found')
  const isOdd = routes.some(({ status }) => status === 'different_shape')
  if (failed) return advice`Fix the ${failed.check} check below, and then: ${astra('doctor')}`
  if (checks.some(({ detail }) => detail.startsWith('not_signed_in'))) return advice`Sign in: ${astra('login')}`
  if (!repair && (hasLessons === true || lost || isOdd)) return advice`Learn this server's paths and names: ${fix}`
  if (repair?.questions.length) return advice`Answer the questions below, and then: ${fix}`
  if (routes.length === 0 || routes.some(({ status }) => status === 'failed'))
    return advice`Try again in a while. For a bug report: ${json}`
  if (jobs.some(({ job, reasons }) => job === 'gate' && reasons.some((reason) => reason.startsWith(UNDECIDED))))
    return advice`See why the gate is inconclusive: ${astra('gate', { allProjects: true })}`
  if (!hadRecording && (has('broken') || has('unchecked')))
    return advice`Learn from a visit to the dashboard: ${astra('doctor', { fix: true, browser: true })}`
  if (lost) return advice`Set a path that you know: ${astra('config set', `routes.${lost.route}`, 'PATH')}`
  return has('broken') || isOdd ? advice`Please report this, with the output of: ${json}` : null
}
