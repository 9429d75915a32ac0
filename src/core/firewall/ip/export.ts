import type { RuleType } from '../../../api/vocabulary'
import { escapeCsvCell } from '../../../base/text'
import { isoSeconds, parseTimestamp } from '../../../base/time'
import type { RuleState } from '../../../store/firewall/journal'
import { siteName } from '../../names'
import { FORMULA_GUARD } from './formats/columns'
import { compareNetworks } from './network'
import type { SiteSnapshot } from './plan'
import { isExpired, parseRuleNetwork, parseNoteTag } from './rules'

export interface ExportedRule extends RuleState {
  /**
   * The site is set only in an export of several sites, so that one site's export can be imported into another site.
   */
  site?: { id: string; domain: string }
}

export interface ExportOptions {
  type?: RuleType | undefined
  tag?: string | undefined
  withSite: boolean
  now: number
}

/** Returns the unexpired rules in address order, so that two exports can be compared line by line. */
export function exportRules(
  snapshots: readonly SiteSnapshot[],
  options: ExportOptions,
): { rows: ExportedRule[]; unreadable: string[] } {
  const { type, tag, withSite, now } = options
  const unreadable: string[] = []
  const rows = snapshots.flatMap(({ site, rules }) =>
    rules
      .filter(
        (rule) => !isExpired(rule, now) && (!type || rule.type === type) && (!tag || parseNoteTag(rule.note) === tag),
      )
      .flatMap((rule) => {
        const network = parseRuleNetwork(rule)
        // A rule with an unknown type is left out, because an import would read it as a block.
        if (network && (rule.type === 'block' || rule.type === 'trust')) return [{ rule, network }]
        return (unreadable.push(rule.id), [])
      })
      .sort(
        (a, b) =>
          compareNetworks(a.network, b.network) ||
          `${a.rule.type}${a.rule.note}`.localeCompare(`${b.rule.type}${b.rule.note}`),
      )
      .map(({ rule, network }): ExportedRule => {
        const end = parseTimestamp(rule.expiresAt)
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
  // Import removes one formula guard from a note, so a note that already starts with a guard needs a second guard.
  const guarded = (note: string): string => (FORMULA_GUARD.test(note) ? `'${note}` : note)
  const cells = rows.map(({ ipAddress, type, note, expiresAt, site }) => [
    ipAddress,
    type,
    guarded(note ?? ''),
    expiresAt,
    ...(site ? [site.domain] : []),
  ])
  return [['ipAddress', 'type', 'note', 'expiresAt', ...(withSite ? ['site'] : [])], ...cells]
    .map((row) => `${row.map((cell) => escapeCsvCell(cell ?? '')).join(',')}\n`)
    .join('')
}
