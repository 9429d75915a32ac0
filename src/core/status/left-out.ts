// Decides whether an area that the account may not list prevents a verdict.
import { collectAll } from '../../api/listing'
import { advice, option } from '../../base/advice'
import { listSubscriptions } from '../account/billing'
import type { Context } from '../context'
import { isPartialFailure, type Collector } from './items'

/** For each area that can be left out, the product of the other area and the way to judge only that one. */
const OTHER_AREA = {
  sites: { product: 'vapt', hint: advice`To judge only projects, name each with ${option('project', 'PROJECT')}.` },
  projects: { product: 'waf', hint: advice`To judge only the sites, pass ${option('site', '*')}.` },
}

/** Whether the account has subscriptions, and all of them are known to be for this product. */
async function subscribesOnlyTo(ctx: Context, product: string): Promise<boolean> {
  try {
    const [all, matching] = await Promise.all([
      collectAll(ctx.api.billing.listSubscriptions(), 'subscriptions'),
      collectAll(listSubscriptions(ctx, { product }), 'subscriptions'),
    ])
    return all.length > 0 && all.length === matching.length
  } catch (error) {
    if (!isPartialFailure(error)) throw error
    return false
  }
}

/**
 * A 403 can mean that the account lacks the product, or that the user has lost the permission to see it. Only the
 * subscriptions can show the first, so otherwise the area is unknown.
 */
export async function checkLeftOutArea(ctx: Context, area: keyof typeof OTHER_AREA, found: Collector): Promise<void> {
  const { product, hint } = OTHER_AREA[area]
  if (!(await subscribesOnlyTo(ctx, product)))
    found.addInconclusive(advice`The account may have ${area} that this user may not list. ${hint}`)
}
