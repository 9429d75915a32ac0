// Reads the sites' recent successful logins and monitored attacks, and converts them to requests for testing a policy.
import type { Login, Threat } from '../../../api/firewall/attacks'
import type { Site } from '../../../api/firewall/sites'
import { collect, createIncompleteListError, type Listing } from '../../../api/listing'
import { mapInParallel } from '../../../base/async'
import { throwIfFatal } from '../../../base/errors'
import { entryOf, groupBy } from '../../../base/json'
import { withCommas } from '../../../base/text'
import { DAY } from '../../../base/time'
import type { Context } from '../../context'
import { extractPath, listLogins, listThreats } from '../attacks'
import type { Visitor } from '../booster-match'

export const LOOKBACK_MS = 30 * DAY
/** Above this many sites, one list of the whole account takes fewer requests than a list for each site. */
const MOST_SITE_LISTS = 8
/** The limit on attacks read. Their count is only informative, so it must not delay a change on a site under attack. */
const MOST_ATTACKS = 5000

export interface TrafficRows<T> {
  onSite: (site: Site) => T[]
  /** Why rows may be missing. */
  problem: string | undefined
}

async function readRows<T extends Login | Threat>(
  sites: readonly Site[],
  noun: string,
  list: (site: string | undefined) => Listing<T>,
  limit?: number,
): Promise<TrafficRows<T>> {
  const bySite = new Map<string | undefined, T[]>()
  let problem: string | undefined
  const filters = sites.length > MOST_SITE_LISTS ? [undefined] : sites.map(({ id }) => id)
  await mapInParallel(filters, async (filter) => {
    try {
      const { rows, more, problem: short } = await collect(list(filter), limit)
      if (short) problem ??= createIncompleteListError(noun, short).message
      if (more) problem ??= `Only the newest ${withCommas(rows.length)} ${noun} were read.`
      for (const [id, own] of groupBy(rows, (row) => row.site?.id ?? filter ?? '')) bySite.set(id, own)
    } catch (error) {
      throwIfFatal(error)
      problem ??= `The ${noun} could not be read. ${error.message}`
    }
  })
  if (bySite.has('')) problem ??= `Some ${noun} came without a site.`
  return { onSite: ({ id }) => bySite.get(id) ?? [], problem }
}

export async function readTraffic(
  ctx: Context,
  sites: readonly Site[],
): Promise<{ logins: TrafficRows<Login>; attacks: TrafficRows<Threat> }> {
  const sinceMs = LOOKBACK_MS
  const [logins, attacks] = await Promise.all([
    readRows(sites, 'logins', (site) => listLogins(ctx, { site, sinceMs, result: ['success'] })),
    readRows(sites, 'attacks', (site) => listThreats(ctx, { site, sinceMs, status: ['monitored'] }), MOST_ATTACKS),
  ])
  return { logins, attacks }
}

/** Returns a path as the plugin sees it: a script gets a slash after it, and a rewritten path gets one before it. */
function toUriPath(path: string): string {
  return path === '/' ? path : path.endsWith('.php') ? `${path}/` : `/${path}`
}

/** Each platform's default pages for signing in. */
const LOGIN_PATHS: Record<string, string[]> = {
  wordpress: ['/wp-login.php', '/wp-admin', '/wp-admin/'],
  joomla: ['/administrator', '/administrator/', '/administrator/index.php'],
  drupal: ['/user/login', '/user', '/admin'],
  opencart: ['/admin', '/admin/', '/admin/index.php'],
  magento: ['/admin', '/admin/', '/customer/account/login'],
}

/**
 * Lists the requests that a login implies. Neither a login nor a site records the sign-in page, so the home page and the
 * platform's default pages are assumed, both at the domain's root and in the folder of the site's URL.
 */
export function listLoginRequests({ cms, url }: Site, { country, userAgent }: Login): Visitor[] {
  const defaults = entryOf(LOGIN_PATHS, cms?.replace(/[\d.]+$/, '')) ?? ['/login', '/admin']
  const folder = extractPath(url ?? '').replace(/\/+$/, '')
  const folders = folder.startsWith('/') ? ['', folder] : ['']
  const paths = folders.flatMap((start) => defaults.map((path) => start + path))
  const toRequest = (method: string, path: string): Visitor => ({
    country,
    request: {
      'request.method': method,
      'request.uriPath': toUriPath(path),
      'request.userAgent': userAgent ?? undefined,
    },
  })
  return [
    ...folders.map((start) => toRequest('GET', `${start}/`)),
    ...paths.flatMap((path) => [toRequest('GET', path), toRequest('POST', path)]),
  ]
}

export function toAttackRequest({ country, useragent, attackedUrl, rawHttpRequest }: Threat): Visitor {
  const path = attackedUrl === null ? undefined : extractPath(attackedUrl)
  return {
    country,
    request: {
      'request.method': /^[A-Z]+(?= )/.exec(rawHttpRequest ?? '')?.[0],
      'request.uriPath': path === undefined ? undefined : toUriPath(path || '/'),
      'request.userAgent': useragent ?? undefined,
    },
  }
}
