// The journal's record of a change to a site's protection, settings or boosters.
import * as z from 'zod'

const protection = z.enum(['off', 'monitoring', 'blocking'])

/** Null for a value that is not set. A threshold that is not set follows the security level. */
const settings = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string()), z.null()]))

export const boosterState = z.object({
  name: z.string(),
  action: z.enum(['block', 'trust']),
  status: z.boolean(),
  priority: z.number(),
  jsonLogicFormat: z.object({ rule: z.unknown(), data: z.unknown().optional() }),
})
export type BoosterState = z.infer<typeof boosterState>

export const siteChange = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('protection'),
    /** A level is null if the two settings that it consists of are not both usable. */
    from: protection.nullable(),
    to: protection.nullable(),
    /**
     * The two settings, which an exact undo needs: a site keeps its mode while protection is off, and a new site may
     * have neither. Null means that a setting is not set, and undefined that it was not recorded.
     */
    fromMode: z.string().nullish(),
    toMode: z.string().nullish(),
    fromEnabled: z.boolean().nullish(),
    toEnabled: z.boolean().nullish(),
  }),
  z.object({ kind: z.literal('settings'), from: settings, to: settings }),
  z.object({
    kind: z.literal('booster'),
    /** The booster's id, or null for a booster that has not been created yet. */
    id: z.string().nullable(),
    /**
     * The ids of the site's other boosters, which must not be mistaken for this booster even if they have the same
     * name.
     */
    others: z.array(z.string()),
    from: boosterState.nullable(),
    to: boosterState.nullable(),
  }),
])
export type SiteChange = z.infer<typeof siteChange>
