import { collect } from '../api/listing'
import type { Issue } from '../api/resources/issues'
import {
  ISSUE_STATUSES,
  LISTED_STATUSES,
  OPEN_STATUSES,
  SEVERITIES,
  type IssueStatus,
  type IssueTransition,
} from '../api/vocabulary'
import type { RouteName } from '../api/wire'
import { AstraError, hasCode, invalid } from '../base/errors'
import { writeAndConfirm } from './confirm-write'
import type { Context } from './context'
import { addComment } from './pentest/comments'
import { tidyText } from './text'
import { newestFirst } from './time'

export const STATUS_FILTERS = ['open', 'all', ...ISSUE_STATUSES] as const
export type StatusFilter = (typeof STATUS_FILTERS)[number]

export function statusesFor(filters: readonly StatusFilter[] | undefined): IssueStatus[] {
  const expand = (filter: StatusFilter): readonly IssueStatus[] =>
    filter === 'open' ? OPEN_STATUSES : filter === 'all' ? ISSUE_STATUSES : [filter]
  return [...new Set(filters?.flatMap(expand) ?? LISTED_STATUSES)]
}

/** 0 for critical. An unknown severity comes last. */
export function severityRank(severity: string | null): number {
  const rank = SEVERITIES.findIndex((known) => known === severity)
  return rank === -1 ? SEVERITIES.length : rank
}

export const ISSUE_ORDERS = {
  newest: newestFirst,
  oldest: (a, b) => newestFirst(b, a),
  severity: (a, b) => severityRank(a.severity) - severityRank(b.severity) || newestFirst(a, b),
  score: (a, b) => (a.securityScoreNumeric ?? Number.MAX_VALUE) - (b.securityScoreNumeric ?? Number.MAX_VALUE),
  title: (a, b) => (a.title ?? '').localeCompare(b.title ?? ''),
} satisfies Record<string, (a: Issue, b: Issue) => number>
export type IssueOrder = keyof typeof ISSUE_ORDERS

interface Resolution {
  label: string
  /** Without one, the issue is solved through its findings. */
  transition?: IssueTransition
  leadsTo: IssueStatus
  /** Dismissing an issue lets releases through, so it needs a reason on record. */
  needsComment?: true
}

const ACTIONS = {
  ready: { label: 'Mark Ready for Review', transition: 'wait_for_review', leadsTo: 'under_review' },
  help: { label: 'Ask for Help', transition: 'ask_for_help', leadsTo: 'help_wanted' },
  'accept-risk': { label: 'Accept Risk', transition: 'wont_fix', leadsTo: 'wont_fix', needsComment: true },
  'false-positive': {
    label: 'False Positive',
    transition: 'false_positive',
    leadsTo: 'false_positive',
    needsComment: true,
  },
  solved: { label: 'Mark Solved', leadsTo: 'solved' },
  reopen: { label: 'Reopen', transition: 'reopen', leadsTo: 'unsolved' },
  'reject-fix': { label: 'Reject Fix', transition: 'reject_fix', leadsTo: 'unsolved' },
} satisfies Record<string, Resolution>
export type IssueAction = keyof typeof ACTIONS
export const ISSUE_ACTIONS: Record<IssueAction, Resolution> = ACTIONS

export const STILL_BLOCKS = 'An issue that is ready for review still blocks the gate until the fix is verified.'

export function routeOfAction(action: IssueAction): RouteName {
  return ISSUE_ACTIONS[action].transition ? 'issues.set-state' : 'issues.mark-solved'
}

export function checkComment(action: IssueAction, comment: string | undefined): void {
  const { label, needsComment } = ISSUE_ACTIONS[action]
  if (needsComment && !comment?.trim())
    throw invalid(`${label} needs a comment that gives the reason.`, "Add --comment 'Why it is safe'.")
}

/** Moves an issue, reads its status back, then adds the comment. Running it again finishes what a failure left. */
export async function resolveIssue(ctx: Context, issue: Issue, action: IssueAction, comment?: string): Promise<Issue> {
  checkComment(action, comment)
  const { transition, leadsTo } = ISSUE_ACTIONS[action]
  const { issues, comments } = ctx.api
  const alreadyThere = issue.status === leadsTo
  const moved = alreadyThere
    ? issue
    : await writeAndConfirm({
        write: () => (transition ? issues.transition(issue.id, transition) : issues.markFindingsSolved(issue.id)),
        read: () => issues.view(issue.id),
        shows: (read) => read.status === leadsTo,
        describe: (read) => `issue ${issue.id} is ${read.status ?? 'without a status'}, not ${leadsTo}`,
      })
  const text = tidyText(comment ?? '')
  if (!text) return moved
  try {
    const saidBefore = alreadyThere && (await collect(comments.list(issue.id))).rows.some((row) => row.content === text)
    if (!saidBefore) await addComment(ctx, issue, text)
  } catch (error) {
    if (!(error instanceof AstraError) || hasCode(error, 'interrupted')) throw error
    throw new AstraError(
      alreadyThere ? error.code : 'partial',
      `Issue ${issue.id} is now ${leadsTo}, but the comment was not saved. ${error.message}`,
      {
        hint: 'Do the same again to add the comment.',
      },
    )
  }
  return moved
}
