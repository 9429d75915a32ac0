// What stands for a project with very many issues, through the server's filters and counts. It is good enough for a
// screen that says so, and never for an exit code.
import { collect, distinct, incomplete } from '../../api/listing'
import type { Issue } from '../../api/pentest/issues'
import type { Project } from '../../api/pentest/projects'
import { OPEN_STATUSES, SEVERITIES, type Severity } from '../../api/vocabulary'
import type { Context } from '../context'
import { severityRank } from '../pentest/issues'
import { readStanding, type Standing } from '../pentest/standing'
import { listAudits } from '../pentest/standing/readings'
import { issuesIn, longScope, openCounts } from '../pentest/worklist'

export interface QuickStanding extends Standing {
  /** The server's counts of open issues, where `issues` has only the serious ones and the user's own. */
  counts?: ReadonlyMap<string | null, number | null>
}

export async function readStandingQuickly(
  ctx: Context,
  project: Project,
  lowest: Severity,
  assigned: () => Promise<Iterable<Issue>>,
): Promise<QuickStanding> {
  const list = await listAudits(ctx, project)
  const scope = await longScope(ctx, project, list)
  if (!scope) return readStanding(ctx, project, { list })
  const severity = SEVERITIES.slice(0, severityRank(lowest) + 1)
  const [{ rows, problem }, counts, mine] = await Promise.all([
    collect(issuesIn(ctx, scope, { status: OPEN_STATUSES, severity })),
    openCounts(ctx, scope),
    assigned(),
  ])
  const own = [...mine].filter(({ audit }) => scope.audits.some(({ id }) => id === audit?.id))
  const unlisted = severity.find((one) => (counts.get(one) ?? 0) > rows.filter((row) => row.severity === one).length)
  const gaps = [
    scope.doubt,
    problem && incomplete('issues', problem).message,
    unlisted && `The server counts more open ${unlisted} issues than it lists.`,
    [...counts.values()].includes(null) && 'The server does not give its counts of open issues.',
  ].flatMap((gap) => gap || [])
  const issues = distinct([...own, ...rows]).map((issue) => ({ ...issue, firstSeenAt: issue.createdAt }))
  return { audits: list.audits, standing: scope.audits, issues, gaps, doubts: gaps, readings: [], counts }
}
