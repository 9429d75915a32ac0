import type { IpRule } from '../../../api/firewall/rules'
import type { Site } from '../../../api/firewall/sites'
import { createListing, sorted, type Listing } from '../../../api/listing'
import { parseTimestamp } from '../../../base/time'
import { listCommand, type Listed } from '../../../cli/command'
import type { CliContext } from '../../../cli/host'
import { choice, duration, toggle, type Values } from '../../../cli/input'
import { createRuleComparison, RULE_ORDERS } from '../../../core/firewall/ip/order'
import { loadRedundantRules } from '../../../core/firewall/ip/redundant'
import { isExpired, parseNoteTag } from '../../../core/firewall/ip/rules'
import { coveredByColumn, ipRuleColumns } from '../../../present/firewall/ip-rules'
import { resolveFleetInput, prefetchForSite, severalSites } from '../../targets'
import { listOn } from '../fleet'
import { sitePage } from '../shared'
import { onlyTag, onlyType } from './flags'

const filters = {
  type: onlyType,
  tag: onlyTag,
  expired: toggle('--expired', 'Only rules that have expired'),
  olderThan: duration('--older-than <duration>', 'Only rules that were added longer ago than this'),
  redundant: toggle('--redundant', 'Only rules that another rule covers for at least as long'),
}

function listRules(ctx: CliContext, site: Site, input: Values<typeof filters>): Listing<IpRule> {
  const { type, tag, expired, olderThan, redundant } = input
  const now = ctx.now()
  // Redundancy is decided among all of the site's rules, before any filter is applied.
  const listing: Listing<IpRule> = redundant
    ? createListing(loadRedundantRules(ctx, site).then((rules) => rules.filter((rule) => !type || rule.type === type)))
    : ctx.api.ipRules.list({ site: site.id, type })
  const fields: (keyof IpRule)[] = []
  if (tag) fields.push('note')
  if (expired) fields.push('expiresAt')
  if (olderThan !== undefined) fields.push('createdAt')
  return ctx.api.where(
    listing,
    fields,
    (rule) =>
      (!tag || parseNoteTag(rule.note) === tag) &&
      (!expired || isExpired(rule, now)) &&
      (olderThan === undefined || (parseTimestamp(rule.createdAt) ?? now) < now - olderThan),
  )
}

export const list = listCommand({
  name: 'list',
  summary: 'List IP rules',
  details:
    "A rule is redundant if another rule of the same type contains its addresses and lasts at least as long. A feed's rule makes no other rule redundant, except its own duplicates, because the feed may drop it. Removing every redundant rule changes nothing that is blocked or trusted.",
  examples: [
    'astra ip-rules list --site shop.example.com --type block',
    'astra ip-rules list --tag drop --json',
    'astra ip-rules list --older-than 90d --sort oldest',
    'astra ip-rules list --redundant | astra ip-rules remove - --yes',
  ],
  inputs: {
    ...severalSites,
    ...filters,
    sort: choice('--sort <order>', 'The order (expires: soonest first)', RULE_ORDERS),
  },
  noun: 'IP rules',
  columns: ipRuleColumns,
  web: sitePage('threats'),
  async load(ctx, input): Promise<Listed<IpRule>> {
    const order = input.sort && createRuleComparison(input.sort)
    await prefetchForSite(ctx, input, (site) => ctx.api.ipRules.list({ site, type: input.type }))
    const found = await listOn(ctx, await resolveFleetInput(ctx, input), (site) => listRules(ctx, site, input))
    const listed: Listed<IpRule> = 'listing' in found ? found : { listing: found, columns: (usual) => usual }
    return {
      ...listed,
      listing: order ? sorted(listed.listing, order) : listed.listing,
      columns: (usual) => listed.columns(input.redundant ? [...usual, coveredByColumn] : usual),
    }
  },
})
