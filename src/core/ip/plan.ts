import type { IpRuleFields } from '../../api/resources/ip-rules'
import type { Site } from '../../api/resources/sites'
import type { RuleType } from '../../api/vocabulary'
import type { Context } from '../context'
import type { Held, HoldCheck } from './held'
import type { Network } from './network'
import { isExpired, networkOf, rulesOf } from './rules'

export interface Addition {
  site: Site
  fields: IpRuleFields
}

export interface Plan {
  add: Addition[]
  unchanged: number
  held: Held[]
}

export interface Wanted {
  networks: readonly Network[]
  type: RuleType
  note?: string | undefined
  expiresAt?: string | null | undefined
}

/** What is missing from each site. Networks are compared in canonical form, and an expired rule counts as absent. */
export async function planAdditions(
  ctx: Context,
  sites: readonly Site[],
  wanted: Wanted,
  check: HoldCheck,
): Promise<Plan> {
  const { type, note, expiresAt } = wanted
  const plan: Plan = { add: [], unchanged: 0, held: [] }
  const addresses = new Set<string>()
  for (const network of new Map(wanted.networks.map((entry) => [entry.text, entry])).values()) {
    const reason = check(network, type)
    if (reason) plan.held.push({ ipAddress: network.text, reason })
    else addresses.add(network.text)
  }
  for (const site of sites) {
    const inForce = (await rulesOf(ctx, site, type)).filter((rule) => !isExpired(rule, ctx.now()))
    const present = new Set(inForce.map((rule) => networkOf(rule)?.text))
    for (const ipAddress of addresses) {
      if (present.has(ipAddress)) plan.unchanged++
      else plan.add.push({ site, fields: { type, ipAddress, note, expiresAt } })
    }
  }
  return plan
}
