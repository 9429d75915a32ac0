// Flags and steps that several firewall commands have in common.
import type { Site } from '../../api/firewall/sites'
import type { RouteName } from '../../api/wire'
import { invalid } from '../../base/errors'
import { DAY, parseDuration } from '../../base/time'
import type { Change, Result } from '../../cli/command'
import type { CliContext } from '../../cli/host'
import { duration, parsed, text, toggle, type Values } from '../../cli/input'
import { runEach } from '../../core/bulk'
import { sitePath } from '../../core/dashboard'
import type { AttackFilter } from '../../core/firewall/attacks'
import { parseNetwork } from '../../core/firewall/ip/network'
import { pushToPlugin } from '../../core/firewall/sync'
import { success, warning, type Block } from '../../present/kit/document'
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

/** Pushes a change to each site's plugin, and gives a warning for each that it did not reach. */
export async function pushNotices(ctx: CliContext, sites: readonly Site[], skip: boolean): Promise<Block[]> {
  const { done } = await runEach(skip ? [] : sites, (target) => pushToPlugin(ctx, target))
  return done.flatMap(({ result }) => (result.outcome === 'pushed' ? [] : [warning(ctx.io.spell(result.warning))]))
}

/** Starts a plugin's job unless one is running, and follows it if `waitMs` is given. */
export function jobChange<T>(
  ctx: CliContext,
  job: {
    /** Such as "a malware scan of shop.example.com". */
    what: string
    route: RouteName
    running: T | undefined
    start: () => Promise<T>
    data: (job: T | undefined) => unknown
    /** The command that shows how it is going. */
    check: string
    waitMs: number | undefined
    follow: (job: T, waitMs: number) => Promise<Result>
  },
): Change {
  const { what, running, waitMs } = job
  const already = `There is already ${what} running.`
  return {
    route: running ? undefined : job.route,
    preview: { data: job.data(running), text: [running ? already : `This would start ${what}.`] },
    async apply() {
      const current = running ?? (await job.start())
      const said = running ? already : success(`Started ${what}.`)
      if (!waitMs) return { data: job.data(current), text: [said, `Follow it with: ${job.check}`] }
      if (ctx.io.isTerminal) ctx.io.notice(said)
      return job.follow(current, waitMs)
    },
  }
}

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
