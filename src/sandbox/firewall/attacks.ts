import { itemOf, type Call } from '../engine/call'
import { after, boolean, byId, exact, partial, strictlyBefore } from '../engine/collection'
import type { Router } from '../engine/router'
import { DAY } from '../world'

const TOP_ATTACKERS = 10

/** The site's attacks of the last `dateOffset` days, counted by one field, most first. */
function tally(call: Call, by: 'ipAddress' | 'country'): { ipAddress: string; country: string; count: number }[] {
  const site = itemOf(call, 'sites')
  const since = call.world.now() - (Number(call.url.searchParams.get('dateOffset')) || 7) * DAY
  const counts = new Map<string, { ipAddress: string; country: string; count: number }>()
  for (const threat of call.world.state.threats) {
    if (threat.site !== site.id || Date.parse(threat.createdAt) < since) continue
    const { ipAddress, country } = threat
    counts.set(threat[by], { ipAddress, country, count: (counts.get(threat[by])?.count ?? 0) + 1 })
  }
  return [...counts.values()].sort((a, b) => b.count - a.count)
}

export function serveAttacks(router: Router): void {
  const common = { site: byId, ipAddress: partial(), country: exact }
  router.resource('threats', {
    filters: {
      ...common,
      blockingStatus: exact,
      blockRefId: exact,
      'createdAt[after]': after,
      'createdAt[strictly_before]': strictlyBefore,
    },
  })
  router.resource('logins', {
    filters: { ...common, username: partial(), success: boolean, blocked: boolean, 'loggedAt[after]': after },
  })
  router.on('GET', '/api/waf/sites/:id/top-attackers', (call) => tally(call, 'ipAddress').slice(0, TOP_ATTACKERS))
  router.on('GET', '/api/waf/sites/:id/attack-origin', (call) =>
    tally(call, 'country').map(({ country, count }) => ({ country, count })),
  )
}
