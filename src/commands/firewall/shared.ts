// Flags that several firewall commands have in common.
import type { Site } from '../../api/firewall/sites'
import { invalid } from '../../base/errors'
import { DAY, parseDuration } from '../../base/time'
import type { CliContext } from '../../cli/host'
import { duration, parsed, text, toggle, type Values } from '../../cli/input'
import { sitePath } from '../../core/dashboard'
import type { AttackFilter } from '../../core/firewall/attacks'
import { parseNetwork } from '../../core/firewall/ip/network'
import { eitherOf, severalSites, site, siteOf } from '../targets'

/** For a `sites` command, which takes its site as an argument or as a flag. */
export const oneSite = { named: text('[site]', 'Id, domain, name or dashboard URL'), site }

export function namedSite(ctx: CliContext, input: Values<typeof oneSite>): Promise<Site> {
  return siteOf(ctx, eitherOf(input.named, input.site))
}

/** `--web` for one of a site's pages. */
export function sitePage(page: string): (ctx: CliContext, input: { site: string | undefined }) => Promise<string> {
  return async (ctx, input) => sitePath((await siteOf(ctx, input.site)).id, page)
}

export const wait = duration('--wait <duration>', 'Follow it to its end, for at most this long')
export const noSync = toggle('--no-sync', "Do not push the change to the site's plugin")

export const attackInputs = {
  site,
  allSites: severalSites.allSites,
  ip: parsed('--ip <address>', 'Only from this address or network', (value, name) => parseNetwork(value, name)),
  since: parsed('--since <duration>', 'How far back to look, or "all" (default: 7d)', (value, name) =>
    value === 'all' ? Infinity : parseDuration(value, name),
  ),
}

export async function attackFilter(ctx: CliContext, input: Values<typeof attackInputs>): Promise<AttackFilter> {
  const { allSites, ip, since = 7 * DAY } = input
  if (allSites && input.site !== undefined)
    throw invalid('--site cannot go with --all-sites.', 'Leave one of them out.')
  const site = allSites ? undefined : (await siteOf(ctx, input.site)).id
  return { site, ip, sinceMs: since === Infinity ? undefined : since }
}
