// What to call a record in a message. Any field but the id may be missing.
import type { IssueStatus } from '../api/vocabulary'
import { entryOf } from '../base/json'

interface Named {
  id: string
  name: string | null
}

export interface Person {
  id: string
  firstName: string | null
  lastName: string | null
}

export function siteName(site: Named & { domain: string | null }): string {
  return site.domain || site.name || `site ${site.id}`
}

export function projectName(project: Named): string {
  return project.name || `project ${project.id}`
}

export function auditName(audit: Named): string {
  return audit.name || `audit ${audit.id}`
}

export function issueName(issue: { id: string; title: string | null }): string {
  return issue.title || `issue ${issue.id}`
}

export function personName(person: Person): string {
  return [person.firstName, person.lastName].filter(Boolean).join(' ') || `user ${person.id}`
}

const STATUS_NAMES: Record<IssueStatus, string> = {
  draft: 'Draft',
  unsolved: 'Unsolved',
  under_review: 'In review',
  help_wanted: 'Help wanted',
  wont_fix: 'Accept Risk',
  false_positive: 'False positive',
  solved: 'Solved',
}

export function statusName(status: string | null): string {
  return entryOf(STATUS_NAMES, status) ?? status ?? 'unknown'
}
