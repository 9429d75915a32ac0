import { reconnectSite, syncSites } from '../../../actions/firewall/connection'
import { updatePlugin } from '../../../actions/firewall/jobs'
import { setProtection } from '../../../actions/firewall/protection'
import type { Site } from '../../../api/firewall/sites'
import { SECOND } from '../../../base/time'
import { sitePath } from '../../../core/dashboard'
import type { PluginStatus } from '../../../core/firewall/plugin'
import { protectionOf, type Protection } from '../../../core/firewall/protection'
import { useData } from '../../data'
import { explainAccountRefusal } from '../../keys'
import { pluginQuery } from '../../queries'
import { useAfter, useRemembered, useUi, type Ui } from '../../ui'
import type { Banner } from '../../widgets/banner'
import { createActionHandler, press } from '../../widgets/perform'

const LOCKOUT_MS = 10 * SECOND

function protectionBanner(site: Site, ui: Ui): Banner | undefined {
  const offer = (label: string, level: Protection): Banner['offer'] => ({
    label,
    choose: createActionHandler(ui, setProtection, { sites: [site], level }, { ask: true }),
  })
  const level = protectionOf(site.options)
  if (level === 'monitoring')
    return {
      text: 'Learning mode: nothing is blocked.',
      tone: 'warn',
      offer: offer('Enable Automatic Blocking', 'blocking'),
    }
  if (level !== 'off') return undefined
  // Turning protection on restores the site's previous mode.
  const before = site.options.protectionMode === 'monitoring' ? 'monitoring' : 'blocking'
  return { text: 'Protection is off.', tone: 'danger', offer: offer('Turn On Protection', before) }
}

function outdatedBanner(site: Site, plugin: PluginStatus | undefined, ui: Ui): Banner | undefined {
  if (!plugin?.outdated) return undefined
  const onDone = (): void => ui.go(sitePath(site.id, 'settings'))
  const choose = createActionHandler(ui, updatePlugin, { site }, { ask: true, onDone })
  return {
    text: `The plugin is outdated: ${plugin.workerVersion}, and ${plugin.latestVersion} is out.`,
    tone: 'warn',
    offer: { label: 'Update Plugin', choose },
  }
}

function syncBanner(site: Site, ui: Ui): Banner | undefined {
  if (site.gkSync !== false || site.state !== 'connected') return undefined
  return {
    text: `Not synced with the plugin. ${site.gkSyncErrorReason ?? ''}`,
    tone: 'warn',
    offer: { label: 'Sync Now', choose: createActionHandler(ui, syncSites, { sites: [site] }) },
  }
}

function useConnectionBanner(site: Site | undefined): Banner | undefined {
  const ui = useUi()
  const { ctx } = ui
  const [lockedUntil, setLockedUntil] = useRemembered(`reconnect ${site?.id}`, 0)
  useAfter(lockedUntil - ctx.now(), lockedUntil, () => setLockedUntil(() => 0))
  if (site?.state !== 'disconnected') return undefined

  const reconnect = createActionHandler(ui, reconnectSite, { site })
  const retry = (): unknown => {
    setLockedUntil(() => ctx.now() + LOCKOUT_MS)
    return press(ui, reconnect)
  }
  const wait = 'Wait 10 seconds between tries. Meanwhile, check that the site is up and that its plugin is active.'
  // A disconnected plugin keeps its last settings, so the site is still protected only in blocking mode.
  const still = protectionOf(site.options) === 'blocking' ? ' The site is still protected.' : ''
  return {
    text: `The plugin is disconnected.${still} ${site.disconnectedMessage ?? ''}`,
    tone: 'danger',
    offer: {
      label: 'Retry Connection',
      choose: explainAccountRefusal(ui, reconnectSite) ?? (lockedUntil ? wait : retry),
    },
  }
}

export function useSiteBanners(site: Site | undefined): Banner[] {
  const ui = useUi()
  const plugin = useData(site && pluginQuery(site))
  const connection = useConnectionBanner(site)
  if (!site) return []
  const banners = [connection, protectionBanner(site, ui), syncBanner(site, ui), outdatedBanner(site, plugin.data, ui)]
  return banners.filter((banner) => banner !== undefined)
}
