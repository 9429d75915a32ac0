import { AstraError, invalid } from '../../../base/errors'
import { command } from '../../../cli/command'
import { required, text } from '../../../cli/input'
import { checkAddress, RECENT_MS } from '../../../core/firewall/ip/check'
import { parseOneEntry } from '../../../core/firewall/ip/entry'
import { explainReference } from '../../../core/firewall/references'
import { checkBlocks } from '../../../present/firewall/ip-check'
import { severalSites, sitesOf } from '../../targets'
import { since } from '../shared'

export const check = command({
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
    const typed = await ctx.io.idOf(input.address)
    const explained = await explainReference(ctx, typed)
    if (explained) throw invalid(explained.message, explained.hint)
    const address = parseOneEntry(typed)
    const sites = await sitesOf(ctx, { ...input, allSites: input.allSites || input.site.length === 0 })
    const found = await checkAddress(
      ctx,
      sites,
      address,
      input.since === undefined ? RECENT_MS : ctx.now() - input.since,
    )
    const error =
      found.problems.length > 0
        ? new AstraError('incomplete', 'Part of the answer could not be read.', { hint: found.problems })
        : undefined
    const { spell } = ctx.io
    const spelled = found.sites.map((site) => ({ ...site, caveats: site.caveats.map(spell) }))
    const data = { ...found, sites: spelled, problems: found.problems.map(spell) }
    return { data, text: (format) => checkBlocks(found, format), error }
  },
})
