import { describeRule } from '../core/firewall/booster-logic'
import { boosterName } from '../core/firewall/boosters'
import type { AddressCheck, SiteCheck, Verdict } from '../core/ip/check'
import { plural, shellQuote } from '../core/text'
import { loginColumns, threatColumns } from './attacks'
import {
  bold,
  heading,
  indented,
  line,
  muted,
  table,
  toned,
  type Block,
  type Column,
  type Format,
  type Tone,
} from './document'
import { ipRuleColumns } from './ip-rules'

const RECENT = 5

const VERDICTS: Record<Verdict, [string, Tone]> = {
  blocked: ['Blocked by a rule', 'danger'],
  trusted: ['Trusted', 'good'],
  not_enforced: ['Has a block rule, but the site is not blocking', 'warn'],
  partly: ['Has rules for parts of it', 'warn'],
  no_rule: ['No rule in force', 'muted'],
  unknown: ['Could not tell', 'warn'],
}

function siteBlocks({ site, verdict, rules, boosters }: SiteCheck, format: Format): Block[] {
  return [
    line(bold(site.domain), '  ', toned(...VERDICTS[verdict])),
    ...(rules.length > 0 ? [table(ipRuleColumns, rules, format, 2)] : []),
    ...boosters.map((booster) =>
      indented(
        toned(
          `Booster "${boosterName(booster)}" ${booster.certain ? 'will' : 'may'} ${booster.action ?? 'match'} it`,
          'warn',
        ),
        muted(`: ${describeRule(booster.jsonLogicFormat.rule)}`),
      ),
    ),
    '',
  ]
}

function recentBlocks<T extends { site: { id: string } | null }>(
  { sites }: AddressCheck,
  noun: string,
  rows: T[],
  columns: Column<T>[],
  format: Format,
): Block[] {
  if (rows.length === 0) return []
  const where: Column<T> = {
    header: 'Site',
    value: (row) => sites.find(({ site }) => site.id === row.site?.id)?.site.domain,
    shrinkTo: 12,
  }
  const shown = columns.map((column) => (column.header === 'Address' ? where : column))
  const title = `${plural(rows.length, noun)}${rows.length > RECENT ? `, of which the last ${RECENT}` : ''}`
  return [heading(title), table(shown, rows.slice(0, RECENT), format, 2), '']
}

export function checkBlocks(check: AddressCheck, format: Format): Block[] {
  const { ipAddress, sites, threats, logins, problems } = check
  const isQuiet = ({ verdict, rules, boosters }: SiteCheck): boolean =>
    verdict === 'no_rule' && rules.length + boosters.length === 0
  const quiet = sites.filter(isQuiet).map(({ site }) => site.domain)
  const blocked = sites
    .filter(({ verdict }) => verdict === 'blocked')
    .map(({ site }) => `--site ${shellQuote(site.domain)}`)
  return [
    ...sites.filter((site) => !isQuiet(site)).flatMap((site) => siteBlocks(site, format)),
    ...recentBlocks(check, 'recent threat', threats, threatColumns, format),
    ...recentBlocks(check, 'recent login', logins, loginColumns, format),
    ...(quiet.length > 0
      ? [`No rule for ${ipAddress} on ${quiet.length > 5 ? plural(quiet.length, 'site') : quiet.join(', ')}.`]
      : []),
    ...(threats.length + logins.length + problems.length === 0 ? ['No recent threats or logins.'] : []),
    ...(blocked.length > 0
      ? [
          'To let it through, remove the rule, or trust it:',
          indented(`astra ip-rules add ${ipAddress} --type trust ${blocked.join(' ')}`),
        ]
      : []),
  ]
}
