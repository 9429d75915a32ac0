import type { Check } from './checks'
import type { Repair } from './fix'
import type { Job } from './jobs'
import type { RouteReport } from './probe'

export interface Findings {
  checks: Check[]
  jobs: Job[]
  routes: RouteReport[]
  /** Whether the replies call for corrections that are not in force. */
  hasLessons?: boolean
  /** Undefined when no repair was tried. */
  repair?: Repair | undefined
  hadRecording?: boolean
}

/** The one thing to do now. Safe to publish. */
export function nextStep({ checks, jobs, routes, hasLessons, repair, hadRecording }: Findings): string | null {
  const failed = checks.find(({ check, status }) => status === 'problem' && check !== 'sign-in')
  const has = (status: Job['status']): boolean => jobs.some((job) => job.status === status)
  const lost = routes.find(({ status }) => status === 'path_not_found')
  const isOdd = routes.some(({ status }) => status === 'different_shape')
  if (failed) return `Put right the ${failed.check} check below, and then: astra doctor`
  if (checks.some(({ detail }) => detail.startsWith('not_signed_in'))) return 'Sign in: astra login'
  if (!repair && (hasLessons === true || lost || isOdd))
    return "Learn this server's paths and names: astra doctor --fix"
  if (repair?.questions.length) return 'Settle the questions below, and then: astra doctor --fix'
  if (routes.length === 0 || routes.some(({ status }) => status === 'failed'))
    return 'Try again in a while. For a bug report: astra doctor --json'
  if (!hadRecording && (has('broken') || has('unchecked')))
    return 'Record a visit to the dashboard, and then: astra doctor --fix --har FILE'
  if (lost) return `Set a path that you know: astra config set routes.${lost.route} PATH`
  return has('broken') || isOdd ? 'Please report this, with the output of: astra doctor --json' : null
}
