import { useEffect, useRef, type ReactElement } from 'react'
import { syncSites } from '../../../actions/firewall/connection'
import { updatePlugin } from '../../../actions/firewall/jobs'
import { changeSettings } from '../../../actions/firewall/settings'
import type { Site } from '../../../api/firewall/sites'
import { SECOND } from '../../../base/time'
import { SITES_PATH } from '../../../core/dashboard'
import { classifyJobState } from '../../../core/firewall/jobs'
import { listUpdateJobs } from '../../../core/firewall/plugin'
import { listSettingWarnings } from '../../../core/firewall/settings'
import { updateLabel, versionLabel } from '../../../present/firewall/plugin'
import { settingsBlock, setupPath } from '../../../present/firewall/site-setup'
import { siteDetail } from '../../../present/firewall/sites'
import { warning } from '../../../present/kit/document'
import { useData } from '../../data'
import { actionKey, defineKeys, useKeys } from '../../keys'
import { useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { createActionHandler } from '../../widgets/perform'
import { useSubject } from '../../widgets/subject'
import { EditSettings, settingsQuery } from './settings-form'
import {
  CREDENTIALS_KEY,
  PROTECTION_KEY,
  ProtectionMenu,
  showCredentials,
  SITE_KEYS,
  createSiteHandlers,
} from './site-actions'
import { pluginQuery } from '../../queries'

const KEYS = defineKeys('Firewall', 'Site settings', {
  edit: actionKey(changeSettings, 'e', 'Edit the settings', 'edit'),
  protection: PROTECTION_KEY,
  sync: actionKey(syncSites, 'S', 'Make the plugin fetch its rules now', 'sync'),
  update: actionKey(updatePlugin, 'u', 'Update the plugin', 'update', 'update-plugin'),
  reinstall: { keys: ['i'], does: 'Show how to re-install the plugin', hint: 're-install', command: 'reinstall' },
  credentials: CREDENTIALS_KEY,
  ...SITE_KEYS,
})

export function SettingsScreen({ site }: { site: Site }): ReactElement {
  const ui = useUi()
  const settings = useData(settingsQuery(site))
  const jobs = useData({
    key: ['update jobs', site.id],
    load: (ctx) => listUpdateJobs(ctx, site),
    every: (all) => classifyJobState(all?.[0]?.status ?? null) === 'running' && 2 * SECOND,
  })
  const plugin = useData(pluginQuery(site))
  const [job] = jobs.data ?? []
  useRefreshAfter(classifyJobState(job?.status ?? null) === 'running')

  const current = settings.data
  useKeys(KEYS, {
    edit: current ? () => ui.open(<EditSettings site={site} settings={current} />) : 'The settings have not loaded.',
    protection: () => ui.open(<ProtectionMenu site={site} />),
    sync: createActionHandler(ui, syncSites, { sites: [site] }),
    update: createActionHandler(ui, updatePlugin, { site }, { ask: true }),
    reinstall: () => ui.go(setupPath(site, true)),
    credentials: () => showCredentials(ui, site),
    ...createSiteHandlers(ui, site, () => ui.go(SITES_PATH, { replace: true })),
  })
  useSubject({ ids: [site.id], command: ['sites', 'settings', site.id] })

  const format = ui.format()
  const about = { version: plugin.data && versionLabel(plugin.data), update: job && updateLabel(job, format) }
  const blocks = [
    ...siteDetail(site, format, about),
    ...(current ? ['', settingsBlock(current), ...listSettingWarnings(current).map(warning)] : []),
  ]
  const error = settings.error ?? jobs.error ?? plugin.error
  return <DetailPane title="Settings" blocks={current || error ? blocks : undefined} error={error} />
}

/** Refreshes all data when a plugin update ends, because every cached copy of the plugin's version is then stale. */
function useRefreshAfter(running: boolean): void {
  const { refresh } = useUi()
  const wasRunning = useRef(false)
  useEffect(() => {
    if (wasRunning.current && !running) refresh()
    wasRunning.current = running
  }, [running, refresh])
}
