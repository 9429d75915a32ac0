// Each audit files its own copy of an issue, under a new id. This says which copies are the same issue.
import type { Issue } from '../../api/resources/issues'

const FIELDS = ['alertReference', 'slug', 'title'] as const

function valueOf(issue: Issue, field: (typeof FIELDS)[number]): string | undefined {
  return issue[field]?.trim() || undefined
}

/** The names that an issue goes by, the surest first. */
function namesOf(issue: Issue): string[] {
  const known = FIELDS.filter((field) => valueOf(issue, field))
  return [...known.map((field) => `${field}:${valueOf(issue, field)}`), `id:${issue.id}`]
}

/** What stays the same about an issue from one audit to the next. */
export function identityOf(issue: Issue): string {
  return namesOf(issue)[0] ?? issue.id
}

/** The first field that both have decides: two alert references that differ are not overruled by a shared title. */
function isSameIssue(a: Issue, b: Issue): boolean {
  const field = FIELDS.find((name) => valueOf(a, name) && valueOf(b, name))
  return a.id === b.id || (field !== undefined && valueOf(a, field) === valueOf(b, field))
}

/** Gives a function that finds an issue's copies among these. */
export function copiesAmong(issues: readonly Issue[]): (issue: Issue) => Issue[] {
  const byName = new Map<string, Issue[]>()
  for (const issue of issues) {
    for (const name of namesOf(issue)) {
      const known = byName.get(name)
      if (known) known.push(issue)
      else byName.set(name, [issue])
    }
  }
  return (issue) =>
    [...new Set(namesOf(issue).flatMap((name) => byName.get(name) ?? []))].filter((copy) => isSameIssue(issue, copy))
}

/** When several issues share a reference, the closest likenesses are paired first. */
const LIKENESSES: ((a: Issue, b: Issue) => boolean)[] = [
  (a, b) => a.id === b.id,
  (a, b) => a.title === b.title && a.severity === b.severity && a.status === b.status,
  (a, b) => a.title === b.title,
  (a, b) => a.severity === b.severity,
  () => true,
]

/**
 * Each later issue's earlier self. An earlier issue answers for one later issue only, so a second injection found by
 * the same scanner rule is new.
 */
export function pairUp(earlier: readonly Issue[], later: readonly Issue[]): Map<Issue, Issue> {
  const copiesOf = copiesAmong(earlier)
  const pairs = new Map<Issue, Issue>()
  const taken = new Set<Issue>()
  for (const isAlike of LIKENESSES) {
    for (const issue of later) {
      const copy = pairs.has(issue) ? undefined : copiesOf(issue).find((old) => !taken.has(old) && isAlike(issue, old))
      if (!copy) continue
      pairs.set(issue, copy)
      taken.add(copy)
    }
  }
  return pairs
}
