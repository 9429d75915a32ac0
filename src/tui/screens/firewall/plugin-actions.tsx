// What can be asked of a site's plugin, from its settings or from a banner.
import type { ReactElement } from 'react'
import type { Site } from '../../../api/firewall/sites'
import { sitePath } from '../../../core/dashboard'
import { runningUpdate, startUpdate } from '../../../core/firewall/plugin'
import { syncSite, syncWouldStopScan } from '../../../core/firewall/sync'
import { siteName } from '../../../core/names'
import { credentialRows } from '../../../present/firewall/site-setup'
import { fields, warning } from '../../../present/kit/document'
import type { KeySpec } from '../../keys'
import { useUi, type Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Reader } from '../../widgets/reader'

export function syncNow({ ctx, open, busy, say, refresh }: Ui, site: Site): Promise<void> {
  const sync = async (): Promise<string> => {
    await syncSite(ctx, site)
    return `${siteName(site)} is synced with its plugin.`
  }
  const body = [warning('A sync stops the malware scan that is running.')]
  return busy('Syncing', async () => {
    if (await syncWouldStopScan(ctx, site))
      open(<Confirm title="Sync" body={body} question="Sync anyway?" onYes={sync} />)
    else say(await sync())
  }).finally(refresh)
}

export function ConfirmUpdate({ site }: { site: Site }): ReactElement {
  const { ctx, go } = useUi()
  return (
    <Confirm
      title="Update the plugin"
      body={['The plugin downloads its latest version and replaces itself.']}
      question={`Update the plugin on ${siteName(site)}?`}
      onYes={async () => {
        const running = await runningUpdate(ctx, site)
        if (!running) await startUpdate(ctx, site)
        go(sitePath(site.id, 'settings'))
        return running ? 'An update is running already.' : 'The update has started.'
      }}
    />
  )
}

export const CREDENTIALS_KEY: KeySpec = {
  keys: ['c'],
  does: "Show the plugin's credentials, after asking",
  command: 'credentials',
}

export function showCredentials({ ctx, open }: Ui, site: Site): void {
  open(
    <Confirm
      title="Plugin credentials"
      body={['They are secret: whoever has them can act as the plugin.']}
      question="Show them on the screen?"
      onYes={async () => {
        const rows = credentialRows(await ctx.api.sites.credentials(site.id), true)
        open(<Reader title="Plugin credentials" blocks={[fields(...rows)]} width={120} />)
      }}
    />,
  )
}
