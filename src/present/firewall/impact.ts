// Describes the impact of a firewall change.
import { asWarnings, type Diagnostic } from '../../base/diagnostic'
import { plural, withCommas } from '../../base/text'
import { DAY, parseTimestamp } from '../../base/time'
import { groupInOrder, abbreviateNames } from '../../core/firewall/fleet'
import type { Assessment, Impact, LockOut } from '../../core/firewall/impact'

const MOST_ADDRESSES = 10
const MOST_NAMES = 3

export interface ImpactText {
  /** The count of stopped requests. If there is a lock-out, the count is in the first warning instead. */
  note: string | undefined
  /** The lock-outs, and the reasons why there may be more. */
  diagnostics: Diagnostic[]
}

function listReasons({ diagnostics }: Assessment, figure: keyof Impact): string[] {
  return diagnostics.flatMap(({ about, message }) => (about === figure ? message : []))
}

function describeStopped(assessment: Assessment): string | undefined {
  const { stopped } = assessment.impact
  const [reason] = listReasons(assessment, 'stopped')
  if (stopped === null) return `It is unknown how many requests would have been stopped. ${reason ?? ''}`
  if (stopped === 0) return undefined
  return `Would have stopped ${reason ? 'at least ' : ''}${plural(stopped, 'request')}.`
}

function listOnce(names: readonly string[]): string {
  return abbreviateNames([...new Set(names)], MOST_NAMES)
}

/** Describes the lock-outs of one address. `same` is sorted most recent first. */
function describeAddress(same: [LockOut, ...LockOut[]], namesSites: boolean, now: number): string {
  const [{ ipAddress, lastLoginAt }] = same
  const users = listOnce(same.map(({ username }) => username || 'a user'))
  const sites = namesSites ? ` of ${listOnce(same.map(({ site }) => site.domain ?? `site ${site.id}`))}` : ''
  const days = Math.floor((now - (parseTimestamp(lastLoginAt) ?? now)) / DAY)
  const when = days > 0 ? `${plural(days, 'day')} ago` : lastLoginAt ? 'less than a day ago' : 'recently'
  return `Would lock out ${ipAddress}, where ${users}${sites} signed in ${when}.`
}

/** Builds the note and warnings for an impact. `namesSites` is set when the change affects several sites. */
export function describeImpact(assessment: Assessment, namesSites: boolean, now: number): ImpactText {
  const byAddress = groupInOrder(assessment.impact.lockedOut ?? [], ({ ipAddress }) => ipAddress)
  const [first, ...others] = byAddress.slice(0, MOST_ADDRESSES).map((same) => describeAddress(same, namesSites, now))
  const stopped = describeStopped(assessment)
  const more = byAddress.length - MOST_ADDRESSES
  const reasons = listReasons(assessment, 'lockedOut')
  const unknown = first ? 'It may lock out others too.' : 'The impact is unknown, so this may lock someone out.'
  return {
    note: first ? undefined : stopped,
    diagnostics: asWarnings([
      ...(first ? [stopped ? `${stopped} ${first}` : first, ...others] : []),
      ...(more > 0 ? [`Would lock out ${withCommas(more)} more. The plan's JSON lists them all.`] : []),
      ...(reasons.length > 0 ? [[unknown, ...reasons].join(' ')] : []),
    ]),
  }
}

/** Puts the lock-outs into the question, which stays in view however long the preview is. */
export function buildLockOutQuestion(lockedOut: readonly LockOut[], question: string = 'Go ahead?'): string {
  const users = lockedOut.map(({ username, ipAddress }) => `${username || 'a user'} at ${ipAddress}`)
  return `This locks out ${listOnce(users)}. ${question}`
}
