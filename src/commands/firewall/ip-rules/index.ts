import { asWarnings, listMessages } from '../../../base/diagnostic'
import { AstraError, invalid } from '../../../base/errors'
import { plural } from '../../../base/text'
import { command } from '../../../cli/command'
import { required, text } from '../../../cli/input'
import { explainReference } from '../../../core/firewall/attacks'
import { checkAddress, RECENT_MS, toAddressCheckJson } from '../../../core/firewall/ip/check'
import { parseOneEntry } from '../../../core/firewall/ip/entry'
import { exportCsv, exportRules } from '../../../core/firewall/ip/export'
import { snapshotSites } from '../../../core/firewall/ip/plan'
import { warnOfRulesWithoutSite } from '../../../core/firewall/ip/rules'
import { formatAddressCheck } from '../../../present/firewall/ip-check'
import { severalSites, resolveSitesInput } from '../../targets'
import { since } from '../shared'
import { add, remove, update } from './edit'
import { onlyTag, onlyType } from './flags'
import { list } from './list'
import { importList, parse, sync } from './lists'
import { ruleHistory, ruleUndo } from '../runs'

const check = command({
  name: 'check',
  summary: 'Find out why an address is blocked',
  details:
    'It looks at every site, unless you name some, and shows the rules that contain the address, the boosters that may apply, and its recent threats and logins.',
  examples: ['astra ip-rules check 198.51.100.23', 'astra ip-rules check 2001:db8::7 --since 30d --json'],
  inputs: {
    address: required(text('<address>', 'An IP address')),
    ...severalSites,
    since: since('How far back to look for threats and logins', '7d'),
  },
  async run(ctx, input) {
    const typed = await ctx.io.readId(input.address)
    const explained = await explainReference(ctx, typed)
    if (explained) throw invalid(explained.message, explained.hint)
    const address = parseOneEntry(typed)
    const sites = await resolveSitesInput(ctx, { ...input, allSites: input.allSites || input.site.length === 0 })
    const found = await checkAddress(
      ctx,
      sites,
      address,
      input.since === undefined ? RECENT_MS : ctx.now() - input.since,
    )
    const unread = listMessages(found.diagnostics, 'inconclusive')
    const error =
      unread.length > 0
        ? new AstraError('incomplete', 'Part of the answer could not be read.', { hint: unread })
        : undefined
    const data = toAddressCheckJson(found, ctx.io.formatAdvice)
    return { data, text: (format) => formatAddressCheck(found, format), error }
  },
})

const exportList = command({
  name: 'export',
  summary: 'Print the rules in force, as a list that import reads back',
  details:
    'Text has one address a line and one type, block by default. With --format csv or --json, both types come with their notes and expiries: read them back with import --use-columns.',
  examples: [
    'astra ip-rules export --site shop.example.com > blocked.txt',
    'astra ip-rules export --all-sites --format csv > rules.csv',
  ],
  inputs: { ...severalSites, type: onlyType, tag: onlyTag },
  async run(ctx, input) {
    const sites = await resolveSitesInput(ctx, input)
    const snapshots = await snapshotSites(ctx, sites)
    const isText = ctx.format === 'table'
    const withSite = input.allSites || sites.length > 1
    const { rows: all, unreadable } = exportRules(snapshots, {
      type: input.type,
      tag: input.tag,
      withSite,
      now: ctx.now(),
    })
    // A bare address cannot show whether it is blocked or trusted, so text output has only one type of rule.
    const rows = isText ? all.filter((row) => row.type === (input.type ?? 'block')) : all
    const diagnostics = asWarnings([
      rows.length < all.length &&
        `Left out ${plural(all.length - rows.length, 'trust rule')}. Use --type trust, --format csv or --json.`,
      unreadable.length > 0 && `Left out because the address or type is not valid: rule ${unreadable.join(', ')}.`,
      ...snapshots.flatMap(({ site, unplaced }) => warnOfRulesWithoutSite(site, unplaced)),
    ])
    if (ctx.format !== 'csv' || ctx.hasFields)
      return { data: rows, raw: [...new Set(rows.map((row) => row.ipAddress))].join('\n'), diagnostics }
    await ctx.io.write(exportCsv(rows, withSite))
    ctx.io.printDiagnostics(diagnostics)
    return 0
  },
})

export const commands = [list, add, update, remove, check, parse, importList, sync, exportList, ruleHistory, ruleUndo]
