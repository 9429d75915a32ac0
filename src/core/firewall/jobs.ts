// Work that a site's plugin does in the background: malware scans and updates.
import type { Site } from '../../api/firewall/sites'
import { collectAll, type Listing } from '../../api/listing'
import { advice, astra, type Message, type NextStep } from '../../base/advice'
import { invalid, type AstraError } from '../../base/errors'
import { newestFirst } from '../../base/time'
import { siteName } from '../names'

export type JobState = 'running' | 'done' | 'failed' | 'unknown'

interface Job {
  id: string
  createdAt: string | null
}

/**
 * Classifies a job's state. The service's states are only partly known, so an unknown state never counts as success.
 */
export function classifyJobState(state: string | null): JobState {
  if (/^(running|started|pending|queued|scanning|in[_-]?progress)$/i.test(state ?? '')) return 'running'
  if (/^(completed?|success|finished)$/i.test(state ?? '')) return 'done'
  return /^(failed|error|stopped|aborted|cancell?ed)$/i.test(state ?? '') ? 'failed' : 'unknown'
}

/** Collects the jobs and sorts them newest first, whatever order the server used. */
export async function collectJobs<T extends Job>(listing: Listing<T>, what: string): Promise<T[]> {
  return sortJobs(await collectAll(listing, what))
}

/** Sorts jobs newest first. */
export function sortJobs<T extends Job>(jobs: readonly T[]): T[] {
  return jobs.toSorted((a, b) => newestFirst(a, b) || Number(b.id) - Number(a.id))
}

/** Whether a plugin was ever connected. */
export function isSetUp(site: Site): boolean {
  return site.state === 'connected' || site.state === 'disconnected'
}

/** Whether the site has never had a plugin. A site whose state is missing is assumed to have a plugin. */
export function lacksPlugin(site: Site): boolean {
  return site.state !== null && !isSetUp(site)
}

export function warnOfMissingPlugins(sites: readonly Site[]): Message[] {
  return sites
    .filter(lacksPlugin)
    .map(
      (site) =>
        advice`${siteName(site)} has no plugin yet, so this has no effect until one is installed. See: ${astra('sites setup', site.id)}`,
    )
}

/**
 * Returns `step` if the site's plugin is connected. Otherwise returns the command that sets up or reconnects the
 * plugin.
 */
export function adviseOnPlugin(site: Site, step: NextStep): NextStep {
  if (lacksPlugin(site)) return astra('sites setup', site.id)
  return site.state === 'disconnected' ? astra('sites reconnect', site.id) : step
}

/** Returns an error if the site's plugin is disconnected or not set up. */
export function checkPluginConnected(site: Site): AstraError | undefined {
  if (site.state === 'connected' || site.state === null) return undefined
  const [state, command] = isSetUp(site) ? ['disconnected', 'sites reconnect'] : ['not set up yet', 'sites setup']
  return invalid(`The plugin on ${siteName(site)} is ${state}.`, advice`First run: ${astra(command, site.id)}`)
}
