import type { Comment } from '../api/resources/comments'
import type { Finding } from '../api/resources/findings'
import type { Issue } from '../api/resources/issues'
import { auditName, issueName, personName } from '../core/names'
import { bold, fields, heading, indented, line, muted, type Block, type Format } from './document'
import { calendar } from './format'
import { severityLabel, statusLabel } from './issues'
import { richText, section } from './rich-text'

export function issueDetail(issue: Issue, format: Format): Block[] {
  return [
    line(bold(issueName(issue))),
    line(severityLabel(issue.severity), muted(' · '), statusLabel(issue.status), muted(` · issue ${issue.id}`)),
    '',
    fields(
      ['Audit', issue.audit && auditName(issue.audit)],
      ['Found', calendar(issue.createdAt, format)],
      ['Assignee', issue.assignedTo && personName(issue.assignedTo)],
      ['Labels', issue.labels.map((label) => label.name ?? label.slug ?? label.id).join(', ')],
    ),
    ...section('Description', issue.description),
    ...section('Impact', issue.impact),
    ...section('Affected components', issue.affectedComponents),
    ...section('Proof of concept', issue.proofOfConcept),
    ...section('Suggested fixes', issue.suggestedFixes),
    ...section('References', issue.additionalReferences),
  ]
}

export function findingBlocks(findings: readonly Finding[]): Block[] {
  const rows = findings.flatMap((finding) => [
    indented(statusLabel(finding.state), `  ${finding.url ?? `finding ${finding.id}`}`),
    ...(finding.description ? richText(finding.description, 4) : []),
  ])
  return ['', heading(`Findings (${findings.length})`), ...rows]
}

export function commentBlocks(comments: readonly Comment[], format: Format): Block[] {
  const rows = comments.flatMap((comment, index) => [
    ...(index > 0 ? [''] : []),
    indented(
      bold(comment.createdBy ? personName(comment.createdBy) : 'Unknown author'),
      muted(`  ${calendar(comment.createdAt, format)}`),
    ),
    ...richText(comment.content ?? '', 2),
  ])
  return ['', heading(`Comments (${comments.length})`), ...rows]
}
