import type { Site } from '../../api/firewall/sites'
import { advice, astra } from '../../base/advice'
import { plural } from '../../base/text'
import { isSetUp } from '../../core/firewall/jobs'
import {
  protectionStatuses,
  writeProtection,
  type Protection,
  type ProtectionStatus,
} from '../../core/firewall/protection'
import { siteName } from '../../core/names'
import { PROTECTION_MEANS, protectionLabel } from '../../present/firewall/sites'
import { firstOf, indented, muted, success } from '../../present/kit/document'
import type { Plan } from '../action'
import { failedRows, inSteps, type Changes } from '../plans'
import { pushingAction, pushTo, type Pushing } from './push'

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
    const all = await protectionStatuses(ctx, sites)
    const steps = all.filter(({ status }) => status.protection !== level)
    const same = all.filter(({ status }) => status.protection === level)
    const unchanged = same.map(({ status }) => status)
    const already = firstOf(same, ({ site }) => `${siteName(site)} is already ${level}.`)
    const warnings = sites
      .filter((site) => site.state !== null && !isSetUp(site))
      .map(
        (site) =>
          advice`${siteName(site)} has no plugin yet, so this has no effect until one is installed. See: ${astra('sites setup', site.id)}`,
      )
    const [first, second] = steps
    if (!first) return { data: { changed: [], unchanged, failed: [] }, text: already, warnings }
    const count = plural(steps.length, 'site')
    return inSteps<Changes<ProtectionStatus>, Planned, typeof first, ProtectionStatus>({
      title: `Set protection of ${second ? count : siteName(first.site)} to ${level}`,
      question: level === 'off' || all.length > 1 ? `Set protection to ${level} on ${count}?` : undefined,
      warnings,
      preview: {
        data: { changed: steps.map(({ status }) => ({ ...status, to: level })), unchanged, failed: [] },
        text: [
          ...firstOf(steps, ({ site, status }) =>
            indented(`${siteName(site)}  `, protectionLabel(status.protection), muted(' → '), protectionLabel(level)),
          ),
          PROTECTION_MEANS[level],
        ],
      },
      steps,
      name: ({ site }) => siteName(site),
      make: { each: ({ site }) => writeProtection(ctx, site, level) },
      repeatable: true,
      report: (outcome) => ({
        data: {
          changed: outcome.done.map(({ result }) => result),
          unchanged,
          failed: failedRows(outcome, ({ site }) => ({ id: site.id, domain: site.domain })),
        },
        text: [
          ...firstOf(outcome.done, ({ item }) => success(`Protection of ${siteName(item.site)} is now ${level}.`)),
          ...already,
        ],
        warnings: level !== 'blocking' && outcome.done.length > 0 ? [PROTECTION_MEANS[level]] : [],
      }),
      afterwards: pushTo(ctx, ({ site }: typeof first) => site, input, sites),
    })
  },
})
