import { advice, astra, type Advice } from '../../../base/advice'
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
export function nextStep({ checks, jobs, routes, hasLessons, repair, hadRecording }: Findings): Advice | null {
  const [fix, json] = [astra('doctor', { fix: true }), astra('doctor', { json: true })]
  const failed = checks.find(({ check, status }) => status === 'problem' && check !== 'sign-in')
  const has = (status: Job['status']): boolean => jobs.some((job) => job.status === status)
  const lost = routes.find(({ status }) => status === 'path_not_found')
  const isOdd = routes.some(({ status }) => status === 'different_shape')
  if (failed) return advice`Put right the ${failed.check} check below, and then: ${astra('doctor')}`
  if (checks.some(({ detail }) => detail.startsWith('not_signed_in'))) return advice`Sign in: ${astra('login')}`
  if (!repair && (hasLessons === true || lost || isOdd)) return advice`Learn this server's paths and names: ${fix}`
  if (repair?.questions.length) return advice`Settle the questions below, and then: ${fix}`
  if (routes.length === 0 || routes.some(({ status }) => status === 'failed'))
    return advice`Try again in a while. For a bug report: ${json}`
  if (!hadRecording && (has('broken') || has('unchecked')))
    return advice`Record a visit to the dashboard, and then: ${astra('doctor', { fix: true, har: 'FILE' })}`
  if (lost) return advice`Set a path that you know: ${astra('config set', `routes.${lost.route}`, 'PATH')}`
  return has('broken') || isOdd ? advice`Please report this, with the output of: ${json}` : null
}
