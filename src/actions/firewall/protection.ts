import type { Site } from '../../api/firewall/sites'
import { plural } from '../../base/text'
import { alike, fleetError, readSites, siteNames, siteRef, unlessFailed } from '../../core/firewall/fleet'
import { lacksPlugin } from '../../core/firewall/jobs'
import {
  protectionStatus,
  writeProtection,
  type Protection,
  type ProtectionStatus,
} from '../../core/firewall/protection'
import { siteName } from '../../core/names'
import { PROTECTION_MEANS, protectionLabel } from '../../present/firewall/sites'
import { indented, muted, success } from '../../present/kit/document'
import type { Plan } from '../action'
import { failedRows, inSteps, type Changes } from '../plans'
import { pushingAction, type Pushing } from './push'

interface ProtectionInput extends Pushing {
  sites: readonly Site[]
  level: Protection
}

type Planned = Changes<ProtectionStatus & { to?: Protection }>

export const setProtection = pushingAction({
  command: 'protection set',
  writes: 'sites.set-settings',
  sites: ({ sites }: ProtectionInput) => sites,
  async plan(ctx, input: ProtectionInput): Promise<Plan<Changes<ProtectionStatus>, Planned>> {
    const { sites, level } = input
    const { done, failed: unread } = await readSites(ctx, sites, (site) => protectionStatus(ctx, site))
    const all = done.map(({ item, result }) => ({ site: item, status: result }))
    const steps = all.filter(({ status }) => status.protection !== level)
    const same = all.filter(({ status }) => status.protection === level)
    const unchanged = same.map(({ status }) => status)
    const already = same[0]
      ? [`${siteNames(same.map(({ site }) => site))} ${same[1] ? 'are' : 'is'} already ${level}.`]
      : []
    const failed = failedRows({ done: [], failed: unread }, siteRef)
    const error = fleetError(unread, sites.length)
    const [first, second] = steps
    if (!first) return { data: { changed: [], unchanged, failed }, text: already, error }
    const count = plural(steps.length, 'site')
    return inSteps<Changes<ProtectionStatus>, Planned, Site, ProtectionStatus>({
      title: `Set protection of ${second ? count : siteName(first.site)} to ${level}`,
      question: level === 'off' || sites.length > 1 ? `Set protection to ${level} on ${count}?` : undefined,
      preview: {
        data: { changed: steps.map(({ status }) => ({ ...status, to: level })), unchanged, failed },
        error,
        text: [
          ...alike(steps, ({ status }) => status.protection ?? '').map((group) =>
            indented(
              `${siteNames(group.map(({ site }) => site))}  `,
              protectionLabel(group[0].status.protection),
              muted(' → '),
              protectionLabel(level),
            ),
          ),
          PROTECTION_MEANS[level],
        ],
      },
      steps: [...steps.map(({ site }) => site), ...unread.map(({ item }) => item)],
      name: siteName,
      make: { each: unlessFailed(unread, (site) => writeProtection(ctx, site, level)), areSites: true },
      repeatable: true,
      report: (outcome, done) => ({
        data: {
          changed: outcome.done.map(({ result }) => result),
          unchanged,
          failed: failedRows(outcome, siteRef),
        },
        text: [...(done[0] ? [success(`Protection of ${siteNames(done)} is now ${level}.`)] : []), ...already],
        warnings: level !== 'blocking' && !done.every(lacksPlugin) ? [PROTECTION_MEANS[level]] : [],
      }),
    })
  },
})
