import type { Site, SiteSettings } from '../../api/firewall/sites'
import { AstraError, throwIfFatal } from '../../base/errors'
import { writeAndConfirm } from '../confirm-write'
import type { Context } from '../context'
import { siteName } from '../names'

export const PROTECTION_LEVELS = ['off', 'monitoring', 'blocking'] as const
export type Protection = (typeof PROTECTION_LEVELS)[number]

type Switches = Pick<SiteSettings, 'protectionEnabled' | 'protectionMode'>

/** The two switches as one word. Null when the server did not say, or named a mode that we do not know. */
export function protectionOf({ protectionEnabled, protectionMode }: Switches): Protection | null {
  if (protectionEnabled === false) return 'off'
  return protectionEnabled && (protectionMode === 'monitoring' || protectionMode === 'blocking') ? protectionMode : null
}

export interface ProtectionStatus extends Switches {
  id: string
  domain: string | null
  state: string | null
  protection: Protection | null
}

export async function protectionStatus(ctx: Context, site: Site): Promise<ProtectionStatus> {
  const { protectionEnabled, protectionMode } = await ctx.api.sites.settings(site.id)
  const switches = { protectionEnabled, protectionMode }
  return { id: site.id, domain: site.domain, state: site.state, protection: protectionOf(switches), ...switches }
}

export function writeProtection(ctx: Context, site: Site, level: Protection): Promise<ProtectionStatus> {
  const { sites } = ctx.api
  return writeAndConfirm({
    async write() {
      // The mode goes first, so that a site which is to be monitored never blocks, even for a moment.
      if (level !== 'off') await sites.setSetting(site.id, 'protectionMode', level)
      await sites.setSetting(site.id, 'protectionEnabled', level !== 'off').catch(async (error: unknown) => {
        throwIfFatal(error)
        if (level === 'off' || error.mayHaveArrived) throw error
        // The mode has been written, which is all that a site whose protection was on needed.
        if ((await protectionStatus(ctx, site)).protection === level) return
        throw new AstraError(
          'partial',
          `The mode of ${siteName(site)} is now ${level}, but protection is still off. ${error.message}`,
          { hint: error.hint },
        )
      })
    },
    read: () => protectionStatus(ctx, site),
    shows: (status) => status.protection === level,
    describe: (status) => `${siteName(site)} is ${status.protection ?? 'in an unknown mode'}`,
  })
}
