import type { RuleType } from '../../../api/vocabulary'
import { csvCell } from '../../../base/text'
import { isoSeconds, timeOf } from '../../../base/time'
import type { RuleState } from '../../../store/firewall/journal'
import { siteName } from '../../names'
import { FORMULA_GUARD } from './formats/columns'
import type { Network } from './network'
import type { SiteSnapshot } from './plan'
import { isExpired, networkOf, tagOf } from './rules'

export interface ExportedRule extends RuleState {
  /** Only in an export of several sites, so that one site's rules can be imported into another. */
  site?: { id: string; domain: string }
}

export interface ExportOptions {
  type?: RuleType | undefined
  tag?: string | undefined
  withSite: boolean
  now: number
}

function byAddress(a: Network, b: Network): number {
  return a.family - b.family || Number(a.first - b.first) || a.prefix - b.prefix
}

/** The rules in force, in address order, so that two exports can be compared line by line. */
export function exportRules(
  snapshots: readonly SiteSnapshot[],
  options: ExportOptions,
): { rows: ExportedRule[]; unreadable: string[] } {
  const { type, tag, withSite, now } = options
  const unreadable: string[] = []
  const rows = snapshots.flatMap(({ site, rules }) =>
    rules
      .filter((rule) => !isExpired(rule, now) && (!type || rule.type === type) && (!tag || tagOf(rule.note) === tag))
      .flatMap((rule) => {
        const network = networkOf(rule)
        // A row without a type would come back as a block.
        if (network && (rule.type === 'block' || rule.type === 'trust')) return [{ rule, network }]
        return (unreadable.push(rule.id), [])
      })
      .sort(
        (a, b) =>
          byAddress(a.network, b.network) ||
          `${a.rule.type}${a.rule.note}`.localeCompare(`${b.rule.type}${b.rule.note}`),
      )
      .map(({ rule, network }): ExportedRule => {
        const end = timeOf(rule.expiresAt)
        return {
          ipAddress: network.text,
          type: rule.type,
          note: rule.note || null,
          expiresAt: end === null ? null : isoSeconds(end),
          ...(withSite && { site: { id: site.id, domain: siteName(site) } }),
        }
      }),
  )
  return { rows, unreadable }
}

export function exportCsv(rows: readonly ExportedRule[], withSite: boolean): string {
  // A note that itself starts like a guarded formula gets a second guard, since reading takes one off.
  const guarded = (note: string): string => (FORMULA_GUARD.test(note) ? `'${note}` : note)
  const cells = rows.map(({ ipAddress, type, note, expiresAt, site }) => [
    ipAddress,
    type,
    guarded(note ?? ''),
    expiresAt,
    ...(site ? [site.domain] : []),
  ])
  return [['ipAddress', 'type', 'note', 'expiresAt', ...(withSite ? ['site'] : [])], ...cells]
    .map((row) => `${row.map((cell) => csvCell(cell ?? '')).join(',')}\n`)
    .join('')
}
