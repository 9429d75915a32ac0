import type { IpRule } from '../../../api/firewall/ip-rules'
import { RULE_TYPES, type RuleType } from '../../../api/vocabulary'
import { invalid } from '../../../base/errors'
import { writeCommand } from '../../../cli/command'
import type { CliContext } from '../../../cli/host'
import { choice, text, texts } from '../../../cli/input'
import { alreadyThere, handChangeWarnings } from '../../../core/firewall/ip/effects'
import { isEntry, parseEntries } from '../../../core/firewall/ip/entry'
import { loadHoldCheck } from '../../../core/firewall/ip/held'
import { matchRules } from '../../../core/firewall/ip/match'
import {
  planAdditions,
  planRemovals,
  planUpdates,
  snapshotSites,
  snapshotsOfIds,
  type SiteSnapshot,
} from '../../../core/firewall/ip/plan'
import { parseExpiry, refuseHeld } from '../../../core/firewall/ip/rules'
import { siteName } from '../../../core/names'
import { severalSites, sitesOf } from '../../targets'
import { changeOf } from './change'
import { allowHeld, applying, expires, note, onlyType, type } from './flags'

const rules = texts('<rule...>', 'Addresses, networks or rule ids; - reads them from stdin')

/** Only the first word of a piped line is used, so a second address on it would be lost. */
function refuseSeveral([first = '', ...rest]: string[]): void {
  if (isEntry(first) && rest.some(isEntry))
    throw invalid(
      `The line of stdin that starts with ${first} holds more than one address.`,
      'Put one on each line. To do that for any list: astra ip-rules parse FILE',
    )
}

async function choose(
  ctx: CliContext,
  input: { rules: string[]; site: string[]; allSites: boolean },
  only?: RuleType,
): Promise<{ snapshots: SiteSnapshot[]; chosen: IpRule[] }> {
  const typed = await ctx.io.idsOf(input.rules, refuseSeveral)
  // An id says which site it is on, so a piped list of them needs no --site.
  const byId = !input.allSites && input.site.length === 0 && typed.every((text) => /^[\w-]+$/.test(text))
  const snapshots = byId ? await snapshotsOfIds(ctx, typed) : await snapshotSites(ctx, await sitesOf(ctx, input))
  const candidates = snapshots.flatMap((snapshot) => snapshot.rules).filter((rule) => !only || rule.type === only)
  const where = byId
    ? 'any site'
    : snapshots.length > 2
      ? 'these sites'
      : snapshots.map(({ site }) => siteName(site)).join(' or ')
  return { snapshots, chosen: matchRules(candidates, typed, where) }
}

export const add = writeCommand({
  name: 'add',
  summary: 'Block or trust addresses',
  examples: [
    'astra ip-rules add 203.0.113.7 198.51.100.0/24 --site shop.example.com --note scraper --expires 7d',
    'astra ip-rules add 192.0.2.10 --type trust --all-sites',
  ],
  inputs: {
    addresses: texts('<address...>', 'Addresses, networks or ranges (A-B); - reads them from stdin'),
    ...severalSites,
    type,
    note,
    expires,
    allowHeld,
    ...applying,
  },
  async plan(ctx, input) {
    const networks = parseEntries(await ctx.io.idsOf(input.addresses, refuseSeveral))
    const expiresAt = input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now())
    const check = await loadHoldCheck(ctx, input.allowHeld)
    refuseHeld(networks, input.type, check)
    const sites = await sitesOf(ctx, input)
    const wanted = { networks, type: input.type, note: input.note, expiresAt }
    const plan = await planAdditions(ctx, sites, wanted, check)
    const warnings = alreadyThere(plan, wanted, ctx.now())
    return changeOf(ctx, { plan, label: { command: 'add' }, flags: input, asks: sites.length > 1, warnings })
  },
})

export const update = writeCommand({
  name: 'update',
  summary: 'Change the type, note or expiry of rules',
  examples: [
    'astra ip-rules update 203.0.113.7 --expires 30d',
    "astra ip-rules update 41 --type trust --note 'Our monitor'",
  ],
  inputs: {
    rules,
    ...severalSites,
    type: choice('--type <type>', 'The new type', RULE_TYPES),
    note: text('--note <text>', "The new note; '' removes it"),
    expires,
    allowHeld,
    ...applying,
  },
  async plan(ctx, input) {
    if ((input.type ?? input.note ?? input.expires) === undefined)
      throw invalid('There is nothing to change.', 'Pass --type, --note or --expires.')
    const fields = {
      type: input.type,
      note: input.note === '' ? null : input.note,
      expiresAt: input.expires === undefined ? undefined : parseExpiry(input.expires, ctx.now()),
    }
    const { snapshots, chosen } = await choose(ctx, input)
    const plan = planUpdates(snapshots, chosen, fields, await loadHoldCheck(ctx, input.allowHeld))
    const warnings = await handChangeWarnings(ctx, plan)
    return changeOf(ctx, { plan, label: { command: 'update' }, flags: input, asks: chosen.length > 1, warnings })
  },
})

export const remove = writeCommand({
  name: 'remove',
  summary: 'Remove rules',
  details: 'Only exact matches are removed. For an address that lies inside a blocked range, the range is named.',
  examples: [
    'astra ip-rules remove 203.0.113.7 --site shop.example.com --yes',
    'astra ip-rules list --expired | astra ip-rules remove - --yes',
  ],
  inputs: { rules, ...severalSites, type: onlyType, ...applying },
  async plan(ctx, input) {
    const { snapshots, chosen } = await choose(ctx, input, input.type)
    const plan = planRemovals(snapshots, chosen)
    const warnings = await handChangeWarnings(ctx, plan)
    return changeOf(ctx, { plan, label: { command: 'remove' }, flags: input, asks: true, warnings })
  },
})
