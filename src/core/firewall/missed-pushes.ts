// Changes that the service has and a site's plugin may not, as far as this machine knows.
import type { Site } from '../../api/firewall/sites'
import { advice, astra, type Message } from '../../base/advice'
import { DAY, isoSeconds, timeOf } from '../../base/time'
import type { MissedPush, MissedPushStore } from '../../store/missed-pushes'
import type { Context } from '../context'
import { siteName } from '../names'
import { lacksPlugin } from './jobs'

export type { MissedPush }

async function storeOf({ config, settings }: Context): Promise<MissedPushStore> {
  const { MissedPushStore } = await import('../../store/missed-pushes')
  return new MissedPushStore(config.dir, settings.origin)
}

/** By site id. After a day the plugin has fetched the change by itself. */
export async function missedPushes(ctx: Context): Promise<Map<string, MissedPush>> {
  return new Map([...(await (await storeOf(ctx)).all())].filter(([, { at }]) => ctx.now() - (timeOf(at) ?? 0) < DAY))
}

/** A plugin that is installed later starts with the rules as they are then. */
export async function rememberMissedPush(ctx: Context, site: Site, reason: string): Promise<void> {
  if (!lacksPlugin(site)) await (await storeOf(ctx)).save(site.id, { at: isoSeconds(ctx.now()), reason })
}

export async function forgetMissedPush(ctx: Context, site: Site): Promise<void> {
  return (await storeOf(ctx)).forget(site.id)
}

export function missedPushWarning(site: Site, { reason }: MissedPush): Message {
  return advice`The plugin on ${siteName(site)} may not have the latest change. ${reason} To push it: ${astra('sites sync', site.id)}`
}
