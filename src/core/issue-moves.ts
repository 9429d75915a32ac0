import type { Issue } from '../api/resources/issues'
import { ISSUE_STATUSES, OPEN_STATUSES, type IssueStatus } from '../api/vocabulary'
import { isOneOf } from '../base/json'
import { ISSUE_ACTIONS, type IssueAction } from './issues'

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
