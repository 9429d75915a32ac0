import { wordCorrectionOf } from '../api/absent'
import { collectAll } from '../api/listing'
import type { Issue } from '../api/resources/issues'
import {
  ISSUE_STATUSES,
  LISTED_STATUSES,
  OPEN_STATUSES,
  SEVERITIES,
  TRANSITION_TARGETS,
  type IssueStatus,
  type IssueTransition,
} from '../api/vocabulary'
import type { RouteName } from '../api/wire'
import { AstraError, hasCode, invalid } from '../base/errors'
import { isOneOf } from '../base/json'
import { writeAndConfirm } from './confirm-write'
import type { Context } from './context'
import { addComment } from './pentest/comments'
import { afterwards } from './records'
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

export function mayBeOpen({ status }: Issue): boolean {
  return isOneOf(OPEN_STATUSES, status) || !isOneOf(ISSUE_STATUSES, status)
}

/** For a verdict. A status or severity filter that failed on the server could hide the issue that decides it. */
export async function allIssuesOf(ctx: Context, audit: { id: string }): Promise<Issue[]> {
  return ctx.api.need(await collectAll(ctx.api.issues.list({ audit: audit.id }), 'issues'), 'status', 'severity')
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

/** The service does not publish its transitions, so this rules out only what makes no sense. The server has the last word. */
const STARTS: Partial<Record<IssueAction, readonly IssueStatus[]>> = {
  'reject-fix': ['under_review'],
  reopen: ['solved', 'wont_fix', 'false_positive', 'help_wanted'],
}

/** Whether an action is worth offering for an issue. With a status that we do not know, every one is. */
export function canMove({ status }: Issue, action: IssueAction): boolean {
  if (!isOneOf(ISSUE_STATUSES, status)) return true
  return status !== ISSUE_ACTIONS[action].leadsTo && (STARTS[action] ?? OPEN_STATUSES).includes(status)
}

/** Asked before a reason is saved, which would otherwise stand beside a status that never changed. */
async function refuseIfNotAllowed(ctx: Context, issue: Issue, action: IssueAction): Promise<void> {
  if (canMove(issue, action)) return
  const { label, leadsTo } = ISSUE_ACTIONS[action]
  const moves = await ctx.api.issues.transitions(issue.id).catch(() => undefined)
  if (moves?.every(({ tos }) => tos.length > 0 && !tos.includes(leadsTo)))
    throw new AstraError(
      'rejected',
      `The server does not allow ${label} for issue ${issue.id}, which is ${issue.status}.`,
      {
        hint: 'Nothing was changed. Reopen it first.',
      },
    )
}

export const STILL_BLOCKS = 'An issue that is ready for review still blocks the gate until the fix is verified.'

export function routeOfAction(action: IssueAction): RouteName {
  return ISSUE_ACTIONS[action].transition ? 'issues.set-state' : 'issues.mark-solved'
}

export function checkComment(action: IssueAction, comment: string | undefined): void {
  const { label, needsComment } = ISSUE_ACTIONS[action]
  if (needsComment && !comment?.trim())
    throw invalid(`${label} needs a comment that gives the reason.`, "Add --comment 'Why it is safe'.")
}

/** Adds a comment, unless an earlier attempt has left it as the latest. */
async function sayOnce(ctx: Context, issue: Issue, text: string): Promise<void> {
  const comments = await collectAll(ctx.api.comments.list(issue.id), 'comments')
  if (comments.at(-1)?.content !== text) await addComment(ctx, issue, text)
}

/** A server that refuses a transition's name may list its own names for the moves that it allows. */
async function withTransitionName(
  ctx: Context,
  issue: Issue,
  transition: IssueTransition,
  error: unknown,
): Promise<unknown> {
  if (!hasCode(error, 'rejected')) return error
  const moves = await ctx.api.issues.transitions(issue.id).catch(() => [])
  const [move, rival] = moves.filter(({ tos }) => tos.includes(TRANSITION_TARGETS[transition]))
  const key = `values.issues.transition.${transition}`
  if (!move?.name || rival || move.name === (ctx.api.client.options.corrections[key] ?? transition)) return error
  const hint = `The server calls this move "${move.name}": ${wordCorrectionOf('issues', 'transition', transition, move.name)}`
  return new AstraError(error.code, error.message, { hint, status: error.status })
}

function move(ctx: Context, issue: Issue, { transition, leadsTo }: Resolution): Promise<Issue> {
  const { issues } = ctx.api
  return writeAndConfirm({
    write: () =>
      transition
        ? issues.transition(issue.id, transition).catch(async (error: unknown) => {
            throw await withTransitionName(ctx, issue, transition, error)
          })
        : issues.markFindingsSolved(issue.id),
    read: () => issues.view(issue.id),
    shows: (read) => read.status === leadsTo,
    wanted: { status: leadsTo },
    describe: (read) => `issue ${issue.id} is ${read.status ?? 'without a status'}, not ${leadsTo}`,
  })
}

/**
 * Moves an issue and adds the comment. A reason for dismissing it is saved first, so that no issue is dismissed without
 * one. Running it again finishes what a failure left.
 */
export async function resolveIssue(ctx: Context, issue: Issue, action: IssueAction, comment?: string): Promise<Issue> {
  checkComment(action, comment)
  const resolution = ISSUE_ACTIONS[action]
  const { leadsTo, needsComment } = resolution
  const text = tidyText(comment ?? '')
  if (issue.status === leadsTo) {
    const comments = text ? await collectAll(ctx.api.comments.list(issue.id), 'comments') : []
    if (text && !comments.some((row) => row.content === text)) await addComment(ctx, issue, text)
    return issue
  }
  if (needsComment) {
    await refuseIfNotAllowed(ctx, issue, action)
    await sayOnce(ctx, issue, text)
    const done = `The reason is saved on issue ${issue.id}, but its status has not changed.`
    return afterwards(done, 'Do the same again to change it.', () => move(ctx, issue, resolution))
  }
  const moved = await move(ctx, issue, resolution)
  const done = `Issue ${issue.id} is now ${leadsTo}, but the comment was not saved.`
  if (text) await afterwards(done, 'Do the same again to add the comment.', () => addComment(ctx, issue, text))
  return moved
}
