import type { ReactElement } from 'react'
import { sitePath } from '../../../core/dashboard'
import { siteRefusal } from '../../../core/guards'
import { siteColumns, siteDetail } from '../../../present/sites'
import { useSeed } from '../../data'
import { defineKeys } from '../../keys'
import { siteQuery, sitesQuery } from '../../queries'
import { useUi } from '../../ui'
import { ListScreen } from '../../widgets/list-screen'
import { PROTECTION_KEY, ProtectionMenu } from './protection'

const KEYS = defineKeys('Firewall', 'Sites', { protection: PROTECTION_KEY })

export function SitesScreen(): ReactElement {
  const { go, open, warn } = useUi()
  const seed = useSeed()
  return (
    <ListScreen
      title="Sites"
      query={sitesQuery}
      columns={siteColumns}
      preview={siteDetail}
      empty="No sites yet. Add one with astra sites add, or press Tab for your pentests."
      command={['sites', 'list']}
      web={(site) => site && sitePath(site.id, siteRefusal(site) ? 'getting-started' : 'dashboard')}
      onOpen={(site) => {
        const refusal = siteRefusal(site)
        if (refusal) return warn(`${refusal} Press o for the steps.`)
        seed(siteQuery(site.id), site)
        go(sitePath(site.id))
      }}
      keys={KEYS}
      actions={({ row }) => ({ protection: row && (siteRefusal(row) ?? (() => open(<ProtectionMenu site={row} />))) })}
    />
  )
}
