// The steps and checks that the booster actions share.
import type { Booster, BoosterFields } from '../../api/firewall/rules'
import type { Site } from '../../api/firewall/sites'
import { advice, astra } from '../../base/advice'
import { AstraError } from '../../base/errors'
import type { CheckedBooster } from '../../core/firewall/booster-match'
import { boosterName } from '../../core/firewall/boosters'
import type { StepOf } from '../../core/firewall/engine/steps'
import { toSiteBooster, stateOf } from '../../core/firewall/file/boosters'
import { siteName } from '../../core/names'
import type { RunInput } from './run'

export type BoosterStep = StepOf<'booster'>

/** Returns the step that changes these fields of a booster, or deletes it if `fields` is null. */
export function createStep(
  site: Site,
  all: readonly Booster[],
  booster: Booster,
  fields: Partial<BoosterFields> | null,
): BoosterStep {
  const { id } = booster
  const from = stateOf(toSiteBooster(booster))
  const others = all.flatMap((other) => (other.id === id ? [] : other.id))
  return { kind: 'booster', site, id, others, from, to: fields && { ...from, ...fields } }
}

export interface BoostersInput extends RunInput {
  site: Site
  boosters: readonly CheckedBooster[]
}

/** Refuses a booster that is not known to belong to the site, since the server may have ignored the site filter. */
export function checkOwnership({ site, boosters }: BoostersInput): AstraError | undefined {
  const stray = boosters.find((booster) => booster.site?.id !== site.id)
  if (!stray) return undefined
  const message = `The server does not say that ${boosterName(stray)} belongs to ${siteName(site)}, so it is left alone.`
  return new AstraError('not_found', message, { hint: advice`See: ${astra('doctor')}` })
}

/** Returns the current version of a booster that was read earlier, which may be a cached row of the interface. */
export function findCurrent(all: readonly CheckedBooster[], earlier: CheckedBooster): CheckedBooster {
  const current = all.find(({ id }) => id === earlier.id)
  if (current) return current
  throw new AstraError('not_found', `Nothing was changed: ${boosterName(earlier)} has been deleted.`)
}
