// The routes, fields and transitions that each job needs, and which of those routes a browser has used so far.
import { resolveRoutePath } from '../../api/http/paths'
import type { IssueTransition } from '../../api/vocabulary'
import { routes, type FieldPath, type RouteName } from '../../api/wire'
import type { Corrections } from '../../api/wire/corrections'
import { distinctBy } from '../../base/json'
import { succeeded, toExchanges, type Exchange, type RecordedCall } from './recording'
import { scorePathLikeness, LIKENESS, listRouteRoots, plainPath, rootOf, tailOf, type Root } from './roots'

export interface Needs {
  reads: RouteName[]
  fields?: FieldPath[]
  /** Each write, with the fields that its body must take. */
  writes?: Partial<Record<RouteName, string[]>>
  transitions?: IssueTransition[]
}

const JOBS = {
  'sign-in': { reads: ['users.me'], writes: { 'auth.token': [] } },
  gate: {
    reads: ['projects.list', 'audits.list', 'audits.view', 'issues.list'],
    fields: [
      'audits.project',
      'audits.mode',
      'audits.progress',
      'audits.cancelledAt',
      'issues.severity',
      'issues.status',
      'issues.audit',
    ],
  },
  triage: {
    reads: ['issues.list', 'issues.view', 'comments.list'],
    fields: ['issues.severity', 'issues.status', 'comments.content'],
    writes: { 'comments.create': ['issue', 'content'], 'issues.set-state': ['transition'] },
    transitions: ['wait_for_review', 'ask_for_help', 'wont_fix', 'false_positive', 'reopen'],
  },
  'ip-rules': {
    reads: ['sites.list', 'ip-rules.list'],
    fields: ['ip-rules.ipAddress', 'ip-rules.type', 'ip-rules.site'],
    writes: { 'ip-rules.create': ['site', 'type', 'ipAddress'], 'ip-rules.delete': [] },
  },
  assign: {
    reads: ['audits.list', 'auditors.list', 'users.auditors'],
    fields: ['auditors.audit', 'auditors.userAccount'],
    writes: { 'auditors.assign': ['audit', 'role', 'userAccount'] },
  },
} satisfies Record<string, Needs>
export type JobName = keyof typeof JOBS

export const JOB_NEEDS = Object.entries(JOBS) as [JobName, Needs][]

export interface UnconfirmedJob {
  job: JobName
  /** The job's routes that no successful call has used. */
  routes: RouteName[]
}

/** Whether a call uses the route, at its current path or at a path that `doctor --fix` would match to it. */
function usesRoute({ method, path }: Exchange, name: RouteName, root: Root, corrections: Corrections): boolean {
  const usual = routes[name].method
  // A server may use POST where astra sends PATCH, but reads and removals must match the method exactly.
  if (method !== usual && [method, usual].some((one) => one === 'GET' || one === 'DELETE')) return false
  if (path === resolveRoutePath(name, corrections)) return true
  const place = rootOf(path)
  const hasSameTail = plainPath(path.slice(place.length)) === plainPath(tailOf(root, name))
  return hasSameTail && scorePathLikeness(root, place) >= LIKENESS.close
}

/**
 * Lists the jobs with routes that the calls have not used. It reads no bodies and sends nothing, so it suits a live
 * display.
 */
export function findUnconfirmedJobs(calls: readonly RecordedCall[], corrections: Corrections): UnconfirmedJob[] {
  const answered = calls.flatMap(toExchanges).filter(succeeded)
  const exchanges = distinctBy(answered, ({ method, path }) => `${method} ${path}`)
  const roots = listRouteRoots()
  const isConfirmed = (name: RouteName): boolean =>
    roots.some((root) => root.routes.includes(name) && exchanges.some((one) => usesRoute(one, name, root, corrections)))
  return JOB_NEEDS.flatMap(([job, { reads, writes = {} }]) => {
    const needed = [...reads, ...(Object.keys(writes) as RouteName[])].filter((name) => !routes[name].signIn)
    const unconfirmed = needed.filter((name) => !isConfirmed(name))
    return unconfirmed.length > 0 ? [{ job, routes: unconfirmed }] : []
  })
}
