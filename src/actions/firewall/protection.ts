import type { Site } from '../../api/firewall/sites'
import { asWarnings } from '../../base/diagnostic'
import { plural } from '../../base/text'
import type { StepOf } from '../../core/firewall/engine/steps'
import { groupInOrder, combineSiteErrors, readSites, siteNames, siteRef } from '../../core/firewall/fleet'
import { lacksPlugin } from '../../core/firewall/jobs'
import {
  loadProtectionStatus,
  toProtectionStatus,
  type Protection,
  type ProtectionStatus,
} from '../../core/firewall/protection'
import { siteName } from '../../core/names'
import { PROTECTION_MEANS, protectionLabel } from '../../present/firewall/sites'
import { indented, muted, success } from '../../present/kit/document'
import { listFailedRows, type Changes } from '../plans'
import { firewallAction, propose, type Proposed, type RunInput } from './run'

interface ProtectionInput extends RunInput {
  sites: readonly Site[]
  level: Protection
}

type Planned = Changes<ProtectionStatus & { to?: Protection }>

export const setProtection = firewallAction({
  command: 'protection set',
  writes: 'sites.set-settings',
  sites: ({ sites }: ProtectionInput) => sites,
  async propose(ctx, { sites, level }: ProtectionInput): Promise<Proposed<Changes<ProtectionStatus>, Planned>> {
    const { done: read, failed: unread } = await readSites(ctx, sites, (site) => loadProtectionStatus(ctx, site))
    const due = read.filter(({ result }) => result.protection !== level)
    const same = read.filter(({ result }) => result.protection === level)
    const unchanged = same.map(({ result }) => result)
    const already = same[0]
      ? [`${siteNames(same.map(({ item }) => item))} ${same[1] ? 'are' : 'is'} already ${level}.`]
      : []
    const failed = listFailedRows({ done: [], failed: unread }, siteRef)
    const error = combineSiteErrors(unread, sites.length)
    const [first, second] = due
    if (!first) return { sites, result: { data: { changed: [], unchanged, failed }, text: already, error } }

    const count = plural(due.length, 'site')
    const steps = due.map(({ item, result }): StepOf<'protection'> => ({
      kind: 'protection',
      site: item,
      from: result.protection,
      to: level,
    }))
    const isWeakened = level !== 'blocking' && !due.every(({ item }) => lacksPlugin(item))
    return propose({
      title: `Set protection of ${second ? count : siteName(first.item)} to ${level}`,
      label: { command: 'protection set' },
      sites,
      steps,
      question: level === 'off' || sites.length > 1 ? `Set protection to ${level} on ${count}?` : undefined,
      diagnostics: asWarnings([
        isWeakened && `With protection set to ${level}, ${PROTECTION_MEANS[level].toLowerCase()}`,
      ]),
      preview: {
        data: { changed: due.map(({ result }) => ({ ...result, to: level })), unchanged, failed },
        error,
        text: [
          ...groupInOrder(steps, ({ from }) => from ?? '').map((group) =>
            indented(
              `${siteNames(group.map(({ site }) => site))}  `,
              protectionLabel(group[0].from),
              muted(' → '),
              protectionLabel(level),
            ),
          ),
          ...(isWeakened ? [] : [PROTECTION_MEANS[level]]),
        ],
      },
      name: ({ site }) => siteName(site),
      failures: 'reported',
      report(outcome) {
        const changed = outcome.done.flatMap(({ item, result }) =>
          result.settings ? toProtectionStatus(item.site, result.settings) : [],
        )
        const done = outcome.done.map(({ item }) => item.site)
        const failures = [...outcome.failed.map(({ item, error }) => ({ item: item.site, error })), ...unread]
        const said = done[0] ? `Protection of ${siteNames(done)} is now ${level}.` : undefined
        return {
          data: { changed, unchanged, failed: listFailedRows({ done: [], failed: failures }, siteRef) },
          summary: said && [said, ...already].join(' '),
          text: [...(said ? [success(said)] : []), ...already],
          error: combineSiteErrors(failures, sites.length, done.length > 0),
        }
      },
    })
  },
})
