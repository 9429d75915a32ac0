import { plural } from '../../../base/text'
import { command } from '../../../cli/command'
import { exportCsv, exportRules } from '../../../core/firewall/ip/export'
import { snapshotSites } from '../../../core/firewall/ip/plan'
import { unplacedWarning } from '../../../core/firewall/ip/rules'
import { warning } from '../../../present/kit/document'
import { severalSites, sitesOf } from '../../targets'
import { onlyTag, onlyType } from './flags'

export const exportList = command({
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
    const sites = await sitesOf(ctx, input)
    const snapshots = await snapshotSites(ctx, sites)
    const isText = ctx.format === 'table'
    const withSite = input.allSites || sites.length > 1
    const { rows: all, unreadable } = exportRules(snapshots, {
      type: input.type,
      tag: input.tag,
      withSite,
      now: ctx.now(),
    })
    // A bare address cannot say whether it is blocked or trusted, so text never mixes the two.
    const rows = isText ? all.filter((row) => row.type === (input.type ?? 'block')) : all
    const notices = [
      rows.length < all.length &&
        `Left out ${plural(all.length - rows.length, 'trust rule')}. Use --type trust, --format csv or --json.`,
      unreadable.length > 0 && `Left out for want of a valid address or type: rule ${unreadable.join(', ')}.`,
      ...snapshots.flatMap(({ site, unplaced }) => unplacedWarning(site, unplaced)),
    ].flatMap((text) => (text ? [warning(ctx.io.spell(text))] : []))
    if (ctx.format !== 'csv')
      return { data: rows, text: [], raw: [...new Set(rows.map((row) => row.ipAddress))].join('\n'), notices }
    await ctx.io.write(exportCsv(rows, withSite))
    ctx.io.notice(...notices)
    return 0
  },
})
