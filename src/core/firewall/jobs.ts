// Work that a site's plugin does in the background: malware scans and updates.
import type { Site } from '../../api/firewall/sites'
import { collectAll, type Listing } from '../../api/listing'
import { AstraError, invalid } from '../../base/errors'
import { newestFirst } from '../../base/time'
import { createAndConfirm } from '../confirm-write'
import { siteName } from '../names'

export type Outcome = 'running' | 'done' | 'failed' | 'unknown'

interface Job {
  id: string
  createdAt: string | null
}

/** The service's words for these states are only partly known. Any other word is never taken for success. */
export function outcomeOf(state: string | null): Outcome {
  if (/^(running|started|pending|queued|scanning|in[_-]?progress)$/i.test(state ?? '')) return 'running'
  if (/^(completed?|success|finished)$/i.test(state ?? '')) return 'done'
  return /^(failed|error|stopped|aborted|cancell?ed)$/i.test(state ?? '') ? 'failed' : 'unknown'
}

/** Newest first, whatever order the server chose. */
export async function history<T extends Job>(listing: Listing<T>, what: string): Promise<T[]> {
  return (await collectAll(listing, what)).sort((a, b) => newestFirst(a, b) || Number(b.id) - Number(a.id))
}

/** Why a job that was waited for cannot be called done, if it cannot. `check` is the command that shows it. */
export function unfinished(
  what: string,
  state: string | null,
  outcome: Outcome,
  check: string,
): AstraError | undefined {
  const hint = `See: ${check}`
  if (outcome === 'done') return undefined
  if (outcome === 'failed')
    return new AstraError('server', `${what} did not finish: its state is "${state}".`, { hint })
  const why = outcome === 'running' ? 'is still running' : `is in a state that astra does not know: "${state ?? ''}"`
  return new AstraError('unconfirmed', `${what} ${why}.`, { hint })
}

/** Whether a plugin was ever connected. */
export function isSetUp(site: Site): boolean {
  return site.state === 'connected' || site.state === 'disconnected'
}

/** Why the site's plugin cannot be asked to do anything, if it cannot. */
export function connectionRefusal(site: Site): string | undefined {
  if (site.state === 'connected' || site.state === null) return undefined
  return `The plugin on ${siteName(site)} is ${isSetUp(site) ? 'disconnected' : 'not set up yet'}.`
}

export function requireConnected(site: Site): void {
  const refusal = connectionRefusal(site)
  if (refusal) throw invalid(refusal, `First run: astra sites ${isSetUp(site) ? 'reconnect' : 'setup'} ${site.id}`)
}

/** Starts a job once. If the answer is lost, a job that was not there before shows that it did start. */
export async function startJob<T extends Job>(start: () => Promise<T>, list: () => Promise<T[]>): Promise<T> {
  const before = new Set((await list()).map((job) => job.id))
  return createAndConfirm({ create: start, list, isIt: (job) => !before.has(job.id), missing: 'it lists nothing new' })
}
