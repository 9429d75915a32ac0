import type { ReactElement } from 'react'
import { SECOND } from '../../../base/time'
import { parseDashboardIds, sitePath } from '../../../core/dashboard'
import { isSetUp } from '../../../core/firewall/jobs'
import { setupBlocks } from '../../../present/firewall/site-setup'
import { siteStateLabel } from '../../../present/firewall/sites'
import { success } from '../../../present/kit/document'
import { useData } from '../../data'
import { defineKeys, useKeys } from '../../keys'
import { siteQuery } from '../../queries'
import { useUi } from '../../ui'
import { DetailPane } from '../../widgets/detail-pane'
import { useSubject } from '../../widgets/subject'
import { CREDENTIALS_KEY, showCredentials } from './site-actions'

const KEYS = defineKeys('Firewall', 'Site setup', {
  overview: { keys: ['enter'], does: 'Go to the site, once its plugin has connected', hint: 'overview' },
  credentials: { ...CREDENTIALS_KEY, hint: 'credentials' },
})

/** The only page of a site that is available before its plugin connects. The page polls until the plugin has connected. */
export function GettingStarted(): ReactElement {
  const ui = useUi()
  const { url } = ui.place
  const id = parseDashboardIds(url).site ?? ''
  const { data: site, error } = useData({
    ...siteQuery(id),
    every: (read) => read?.state !== 'connected' && 5 * SECOND,
  })
  const reinstall = url.searchParams.get('step') === 're-install'
  useKeys(KEYS, {
    overview: site && isSetUp(site) ? () => ui.go(sitePath(id)) : undefined,
    credentials: site && (() => showCredentials(ui, site)),
  })
  useSubject({ ids: [id], command: ['sites', 'setup', id] })
  const blocks = site && [
    ...(site.state === 'connected' && !reinstall ? [success('The plugin has connected.'), ''] : []),
    ...setupBlocks(site, ui.ctx.settings.dashboardUrl, reinstall, ui.formatAdvice),
  ]
  return (
    <DetailPane title="Getting started" facts={[site && siteStateLabel(site.state)]} blocks={blocks} error={error} />
  )
}
