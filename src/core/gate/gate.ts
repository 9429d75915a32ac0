import { collect } from '../../api/listing'
import type { Audit } from '../../api/resources/audits'
import type { Project } from '../../api/resources/projects'
import type { Severity } from '../../api/vocabulary'
import { invalid } from '../../base/errors'
import type { Context } from '../context'
import { findAudit, findProject, type Scope } from '../lookup'
import { projectName } from '../names'
import { chooseAudits } from './choose-audits'
import { judge, type AuditReading, type Evidence, type Judgement } from './judge'

export interface GateOptions extends Scope {
  failOn?: Severity | undefined
}

export type GateResult = Judgement & { project: Project }

export async function runGate(ctx: Context, options: GateOptions): Promise<GateResult> {
  const failOn = options.failOn ?? (await ctx.projectFile()).gate?.failOn ?? 'critical'
  if (options.audit === undefined) {
    const project = await projectToJudge(ctx, options.project)
    return { ...judge(await readProject(ctx, project), failOn), project }
  }
  const audit = await findAudit(ctx, options)
  const [project, reading] = await Promise.all([
    audit.project ? ctx.api.projects.view(audit.project.id) : projectToJudge(ctx, options.project),
    readAudit(ctx, audit),
  ])
  return { ...judge({ readings: [reading], problem: null }, failOn), project }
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

async function readProject(ctx: Context, project: Project): Promise<Evidence> {
  const { default: pLimit } = await import('p-limit')
  const { rows, problem } = await collect(ctx.api.audits.list({ project: project.id }))
  const current = project.currentAudit
  const lostCurrent =
    current && !rows.some((audit) => audit.id === current.id) ? `the current audit, ${current.id}, is not in it` : null
  const readings = await pLimit(6).map(chooseAudits(rows), (audit) => readAudit(ctx, audit))
  return { readings, problem: problem ?? lostCurrent }
}

/** All of an audit's issues. A status filter that failed silently on the server could hide the one that blocks. */
async function readAudit(ctx: Context, audit: Audit): Promise<AuditReading> {
  const { rows, problem } = await collect(ctx.api.issues.list({ audit: audit.id }))
  return { audit, issues: rows, problem }
}
