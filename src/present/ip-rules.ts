import type { IpRule } from '../api/resources/ip-rules'
import type { Held } from '../core/ip/held'
import type { Plan } from '../core/ip/plan'
import { isExpired } from '../core/ip/rules'
import { siteName } from '../core/names'
import { plural, withCommas } from '../core/text'
import { firstOf, indented, muted, toned, warning, type Block, type Column } from './document'
import { dateColumn, idColumn, relative } from './format'

export const ipRuleColumns: Column<IpRule>[] = [
  idColumn,
  { header: 'Address', value: (rule) => rule.ipAddress },
  {
    header: 'Type',
    value: (rule) => rule.type,
    show: (rule) => toned(rule.type ?? '', rule.type === 'trust' ? 'good' : 'danger'),
  },
  { header: 'Note', value: (rule) => rule.note, shrinkTo: 10 },
  {
    header: 'Expires',
    value: (rule) => rule.expiresAt,
    show: (rule, format) =>
      isExpired(rule, format.now) ? toned('expired', 'warn') : relative(rule.expiresAt, format) || muted('never'),
  },
  dateColumn('Added', (rule) => rule.createdAt),
]

export function heldBlocks(held: readonly Held[]): Block[] {
  if (held.length === 0) return []
  return [
    warning(`${plural(held.length, 'network is', 'networks are')} held back. To include one, name it in --allow-held.`),
    ...firstOf(held, ({ ipAddress, reason }) => indented(ipAddress, muted(`  ${reason}`))),
  ]
}

export function planBlocks(plan: Plan): Block[] {
  return [
    ...firstOf(
      plan.add,
      ({ site, fields }) =>
        indented(toned(`+ ${fields.type} ${fields.ipAddress}`, 'good'), muted(`  ${siteName(site)}`)),
      10,
    ),
    ...heldBlocks(plan.held),
    `${withCommas(plan.add.length)} to add, ${withCommas(plan.unchanged)} already there, ${withCommas(plan.held.length)} held back.`,
  ]
}
