// Says which key tables can be active together, and so must not share a key.
import { isDialogTable, type KeyTable } from '.'

/** Each group lists tables that one screen or dialog binds together. A test opens every page to check the groups. */
const GROUPS = [
  ['site-overview', 'top-attackers'],
  ['malware-scan', 'malware-findings'],
  ['home', 'issue-status'],
  ['projects', 'project-actions'],
  ['project-settings', 'project-actions'],
  ['project-overview', 'audit-actions', 'issue-status'],
  ['issues', 'issue-actions', 'issue-status'],
  ['issue-page', 'issue-actions', 'issue-status'],
  ['ground-control', 'audit-actions'],
  ['moving', 'questions'],
  ['moving', 'notifications'],
  ['moving', 'search', 'reader'],
  ['forms', 'first-run', 'sign-in-password'],
  ['forms', 'sign-in-code'],
  ['first-run', 'sign-in-browser'],
]

function isOnEveryPage({ section, name }: KeyTable): boolean {
  return section === 'Everywhere' || section === 'Lists and pages' || name === 'rate-limit'
}

function isOnPage(table: KeyTable): boolean {
  return !isDialogTable(table) || isOnEveryPage(table)
}

export function canOverlap(a: KeyTable, b: KeyTable): boolean {
  if (a === b || GROUPS.some((group) => group.includes(a.name) && group.includes(b.name))) return true
  return isOnPage(a) && isOnPage(b) && (isOnEveryPage(a) || isOnEveryPage(b))
}
