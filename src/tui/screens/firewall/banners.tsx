import { useEffect } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { SECOND } from '../../../base/time'
import { pluginStatus, type PluginStatus } from '../../../core/firewall/plugin'
import { protectionOf, type Protection } from '../../../core/firewall/protection'
import { reconnectSite } from '../../../core/firewall/sync'
import { siteName } from '../../../core/names'
import { useData } from '../../data'
import type { Banner } from '../../shell/banners'
import { useKept, useUi, type Ui } from '../../ui'
import { ConfirmUpdate, syncNow } from './plugin-actions'
import { ConfirmProtection } from './protection'

const LOCKOUT_MS = 10 * SECOND

function protectionBanner(site: Site, { open }: Ui): Banner | undefined {
  const action = (label: string, level: Protection): Banner['action'] => ({
    label,
    writes: 'sites.set-settings',
    run: () => open(<ConfirmProtection site={site} level={level} />),
  })
  const level = protectionOf(site.options)
  if (level === 'monitoring')
    return {
      text: 'Learning mode: nothing is blocked.',
      tone: 'warn',
      action: action('Enable Automatic Blocking', 'blocking'),
    }
  if (level !== 'off') return undefined
  // Turning it on brings back the mode that it had.
  const before = site.options.protectionMode === 'monitoring' ? 'monitoring' : 'blocking'
  return { text: 'Protection is off.', tone: 'danger', action: action('Turn On Protection', before) }
}

function outdatedBanner(site: Site, plugin: PluginStatus | undefined, { open }: Ui): Banner | undefined {
  if (!plugin?.outdated) return undefined
  return {
    text: `The plugin is outdated: ${plugin.workerVersion}, and ${plugin.latestVersion} is out.`,
    tone: 'warn',
    action: { label: 'Update Plugin', writes: 'update-jobs.create', run: () => open(<ConfirmUpdate site={site} />) },
  }
}

function syncBanner(site: Site, ui: Ui): Banner | undefined {
  if (site.gkSync !== false || site.state !== 'connected') return undefined
  return {
    text: `Not synced with the plugin. ${site.gkSyncErrorReason ?? ''}`,
    tone: 'warn',
    action: { label: 'Sync Now', writes: 'sites.sync', run: () => syncNow(ui, site) },
  }
}

function useConnectionBanner(site: Site | undefined): Banner | undefined {
  const { ctx, busy, say, refresh } = useUi()
  const [lockedUntil, setLockedUntil] = useKept(`reconnect ${site?.id}`, 0)
  useEffect(() => {
    const timer = lockedUntil ? setTimeout(() => setLockedUntil(() => 0), lockedUntil - ctx.now()) : undefined
    return () => clearTimeout(timer)
  }, [lockedUntil, setLockedUntil, ctx])
  if (site?.state !== 'disconnected') return undefined

  const retry = async (): Promise<void> => {
    setLockedUntil(() => ctx.now() + LOCKOUT_MS)
    await busy('Connecting', () => reconnectSite(ctx, site)).finally(refresh)
    say(`${siteName(site)} is connected again.`)
  }
  const wait = 'Wait 10 seconds between tries. Meanwhile, check that the site is up and that its plugin is active.'
  // The plugin goes on with the settings that it has, which protect the site only if they block.
  const still = protectionOf(site.options) === 'blocking' ? ' The site is still protected.' : ''
  return {
    text: `The plugin is disconnected.${still} ${site.disconnectedMessage ?? ''}`,
    tone: 'danger',
    action: { label: 'Retry Connection', writes: 'sites.set-state', run: lockedUntil ? wait : retry },
  }
}

export function useSiteBanners(site: Site | undefined): Banner[] {
  const ui = useUi()
  const plugin = useData(
    site && { key: ['plugin', site.id, site.workerVersion], load: (ctx) => pluginStatus(ctx, site) },
  )
  const connection = useConnectionBanner(site)
  if (!site) return []
  const banners = [connection, protectionBanner(site, ui), syncBanner(site, ui), outdatedBanner(site, plugin.data, ui)]
  return banners.filter((banner) => banner !== undefined)
}
