import * as z from 'zod'
import { collect, collectAll, createIncompleteListError, sorted } from '../api/listing'
import { SEVERITIES } from '../api/vocabulary'
import { advice, type FormatAdvice, type Message } from '../base/advice'
import type { Context } from '../core/context'
import { findProject } from '../core/lookup'
import { personName, projectName } from '../core/names'
import { queryIssues } from '../core/pentest/issue-query'
import { listProjectIssues, type ProjectIssueOptions } from '../core/pentest/issue-search'
import { ISSUE_ORDERS, STATUS_FILTERS } from '../core/pentest/issues'
import { labelName } from '../core/pentest/labels'
import { explainUntested } from '../core/pentest/standing'

const name = z.string().trim().min(1).max(500)

export const issueListInput = z.strictObject({
  project: name.optional().describe('Id or name of a project. By default every project.'),
  search: name.optional().describe('Part of the title'),
  severity: z.array(z.enum(SEVERITIES)).min(1).optional(),
  status: z.array(z.enum(STATUS_FILTERS)).min(1).default(['open']),
  assignee: name.optional().describe('me, none, an id, a full name or an email address'),
  labels: z.array(name).optional().describe('Only issues with all of these labels'),
  limit: z.int().min(1).max(1000).default(50),
})

/** Answers with a short row for each issue. The evidence is left to `show_issue`. */
export async function listIssuesBriefly(
  ctx: Context,
  { project, limit, ...query }: z.infer<typeof issueListInput>,
  formatAdvice: FormatAdvice,
): Promise<object> {
  const projects = project ? [await findProject(ctx, project)] : await collectAll(ctx.api.projects.list(), 'projects')
  const untested: Message[] = []
  const onRead: ProjectIssueOptions['onRead'] = (read, { standing }) => {
    const reason = explainUntested(standing)
    if (reason) untested.push(advice`${projectName(read)}: ${reason}`)
  }
  const listing = queryIssues(
    ctx,
    (filter) => listProjectIssues(ctx, projects, filter, { formatAdvice, onRead }),
    query,
  )
  const { rows, total, more, problem } = await collect(sorted(listing, ISSUE_ORDERS.urgency), limit)
  if (problem) throw createIncompleteListError('issues', problem)
  await ctx.api.notifyOfBlankFields(rows, 'title', 'assignedTo', 'labels')
  const issues = rows.map(({ id, title, severity, status, firstSeenAt, url, audit, assignedTo, labels }) => ({
    ...{ id, title, severity, status, firstSeenAt, url },
    project: audit?.project ? projectName(audit.project) : null,
    assignee: assignedTo && personName(assignedTo),
    labels: labels.map(labelName),
  }))
  return { untested, total, hasMoreThanLimit: more, issues }
}
