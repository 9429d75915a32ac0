import type { Site } from '../../../api/firewall/sites'
import { pushToPlugin } from '../../../core/firewall/sync'
import type { Ui } from '../../ui'

/** Ends a change to a site: pushes it to the plugin, and says what was done, with a warning if the push was not. */
export async function pushAndTell(
  { ctx, say, warn }: Ui,
  site: Site,
  done: string,
  warnings: readonly string[] = [],
): Promise<void> {
  const push = await pushToPlugin(ctx, site)
  const all = push.outcome === 'pushed' ? warnings : [...warnings, push.warning]
  if (all.length === 0) say(done)
  else warn([done, ...all].join(' '))
}
