// A site's firewall as the server has it now.
import type { Site } from '../../../api/firewall/sites'
import { correctionOf, refuseIfMissing } from '../../../api/records/absent'
import { advice } from '../../../base/advice'
import { AstraError } from '../../../base/errors'
import { plural } from '../../../base/text'
import type { Context } from '../../context'
import { boostersOf } from '../boosters'
import type { SiteSnapshot } from '../ip/plan'
import { rulesOf } from '../ip/rules'
import { settingsOf, type Settings } from '../settings'
import { siteBooster, type SiteBooster } from './boosters'

/** A site takes up to four requests at once, and this many sites fill the pacer's room. */
export const SITES_AT_ONCE = 16

export interface SiteState extends SiteSnapshot {
  settings: Settings | undefined
  boosters: SiteBooster[]
}

export async function readBoosters(ctx: Context, site: Site): Promise<SiteBooster[]> {
  const boosters = (await boostersOf(ctx, site)).filter(({ deletedAt }) => deletedAt === null)
  // Without names, every apply would add them all again.
  await refuseIfMissing(ctx.api.client, boosters, ['name', 'priority'])
  return boosters.map(siteBooster)
}

/** Reads only the parts that are asked for. */
export async function readSite(
  ctx: Context,
  site: Site,
  parts: Record<'settings' | 'boosters' | 'rules', boolean>,
): Promise<SiteState> {
  const [settings, boosters, { rules, unplaced }] = await Promise.all([
    parts.settings ? settingsOf(ctx, site) : undefined,
    parts.boosters ? readBoosters(ctx, site) : [],
    parts.rules ? rulesOf(ctx, site, undefined, { settled: true }) : { rules: [], unplaced: 0 },
  ])
  if (unplaced > 0)
    throw new AstraError('incomplete', `${plural(unplaced, 'rule')} came without a site.`, {
      hint: advice`If the server has another name for it: ${correctionOf('ip-rules', 'site')}`,
    })
  return { site, settings, boosters, rules, unplaced, blocks: [] }
}
