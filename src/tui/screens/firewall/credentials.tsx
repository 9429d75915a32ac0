import type { Site } from '../../../api/firewall/sites'
import { credentialRows } from '../../../present/firewall/site-setup'
import { fields } from '../../../present/kit/document'
import type { KeySpec } from '../../keys'
import type { Ui } from '../../ui'
import { Confirm } from '../../widgets/confirm'
import { Reader } from '../../widgets/reader'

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
