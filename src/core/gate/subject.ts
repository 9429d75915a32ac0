// Works out what the gate is about: the project, the one audit if one was named, and the baseline.
import type { Audit } from '../../api/resources/audits'
import type { Project } from '../../api/resources/projects'
import { invalid } from '../../base/errors'
import { hasEnded } from '../audits'
import type { Context } from '../context'
import { find } from '../find'
import { auditKind, findAudit, findProject } from '../lookup'
import { auditName, projectName } from '../names'
import { readAudit, type AuditReading } from './evidence'
import type { GateOptions, GatePlan } from './policy'

export interface Subject {
  project: Project
  /** Judged alone, in place of the audits that speak for the project. */
  audit: Audit | undefined
  baseline: AuditReading | undefined
}

export async function findSubject(ctx: Context, plan: GatePlan, flags: GateOptions): Promise<Subject> {
  // An audit that only the file names must not lead away from the project that the pipeline or the file names.
  const isNamed = Boolean(ctx.env.ASTRA_PROJECT_ID || (await ctx.projectFile()).project)
  const mustFit = plan.audit !== undefined && flags.audit === undefined && isNamed
  const scope = mustFit ? { ...plan, project: (await projectToJudge(ctx, plan.project)).id } : plan
  const audit = plan.audit === undefined ? undefined : await findAudit(ctx, scope)
  const project = await (audit?.project ? ctx.api.projects.view(audit.project.id) : projectToJudge(ctx, plan.project))
  const baseline = plan.baseline === undefined ? undefined : await readBaseline(ctx, project, plan.baseline)
  return { project, audit, baseline }
}

/** Elsewhere the environment simply wins. A release must not be judged on a project that its repository disowns. */
async function projectToJudge(ctx: Context, flag: string | undefined): Promise<Project> {
  const [fromEnv, file] = [ctx.env.ASTRA_PROJECT_ID, await ctx.projectFile()]
  if (flag !== undefined || !fromEnv || !file.project || fromEnv === file.project) return findProject(ctx, flag)
  const [first, second] = await Promise.all([findProject(ctx, fromEnv), findProject(ctx, file.project)])
  if (first.id === second.id) return first
  throw invalid(
    `ASTRA_PROJECT_ID names ${projectName(first)}, but ${file.path} names ${projectName(second)}.`,
    'Say which to judge with --project.',
  )
}

/** A baseline that moved would take in each new issue, and a second run would pass what the first had failed. */
async function readBaseline(ctx: Context, project: Project, typed: string): Promise<AuditReading> {
  const audit = await find(
    { ...auditKind(ctx, undefined), search: undefined, list: () => ctx.api.audits.list({ project: project.id }) },
    typed,
  )
  const hint = 'Name a finished audit of this project. astra audits list shows them.'
  if (audit.project && audit.project.id !== project.id)
    throw invalid(`The baseline, ${auditName(audit)}, is not an audit of ${projectName(project)}.`, hint)
  if (!hasEnded(audit))
    throw invalid(
      `The baseline, ${auditName(audit)}, has not finished, so it would excuse whatever it finds next.`,
      hint,
    )
  return readAudit(ctx, audit)
}
