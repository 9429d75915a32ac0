import type { ReactElement } from 'react'
import { addSite } from '../../../actions/firewall/sites'
import { siteColumns, siteDetail } from '../../../present/firewall/sites'
import { useSeed } from '../../data'
import { defineKeys } from '../../keys'
import { siteQuery, sitesQuery } from '../../queries'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { PROTECTION_KEY, ProtectionMenu } from './protection'
import { AddSite, homeOf, SITE_KEYS, siteActions } from './site-forms'

const KEYS = defineKeys('Firewall', 'Sites', {
  protection: PROTECTION_KEY,
  add: { keys: ['+'], does: 'Add a site', hint: 'add', command: 'add-site', action: addSite },
  ...SITE_KEYS,
})

export function SitesScreen(): ReactElement {
  const ui = useUi()
  const seed = useSeed()
  return (
    <ListScreen
      title="Sites"
      query={sitesQuery}
      columns={siteColumns}
      preview={siteDetail}
      empty="No sites yet. Press + to add one, or Tab for your pentests."
      command={['sites', 'list']}
      web={(site) => site && homeOf(site)}
      onOpen={(site) => {
        seed(siteQuery(site.id), site)
        ui.go(homeOf(site))
      }}
      keys={KEYS}
      actions={({ row }) => ({
        protection: row && (() => ui.open(<ProtectionMenu site={row} />)),
        add: () => ui.open(<AddSite />),
        ...siteActions(ui, row),
      })}
    />
  )
}
